"""`nethack-rag report`"""

from rag_cli import options
from rag_cli.terminal import notify


def report(run: options.Run, as_json: options.Json = False) -> None:
    """Show a run's results. Prints the answer, the main figures, causes of death and wasted turns,
    and writes the HTML report. It plays no game.
    """
    from rag_agent.runner.run import Run
    from rag_cli.runs import show_comparison
    from rag_eval.analysis.usage import saved_usage

    show_comparison(Run.open(run), as_json, with_losses=True)
    if usage := saved_usage(run):
        notify(usage.sentence())
