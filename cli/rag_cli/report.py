"""`nethack-rag report`"""

import threading
from contextlib import ExitStack, suppress
from typing import Annotated

from typer import Option

from rag_cli import options
from rag_cli.terminal import notify, open_in_browser

PORT = 8643


def report(
    run: options.Run,
    as_json: options.Json = False,
    serve: Annotated[
        bool, Option("--serve", help="Serve it, and make any game's replay when it is opened.")
    ] = False,
    port: options.Port = PORT,
    browser: options.Browser = True,
) -> None:
    """Show a run's results. Prints the answer, the main figures, causes of death and wasted turns,
    and writes the HTML report. It plays no game.
    """
    from rag_agent.runner.run import Run
    from rag_cli.runs import show_comparison
    from rag_eval.analysis.usage import saved_usage
    from rag_eval.loopback import listen
    from rag_eval.report.server import serving

    opened = Run.open(run)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(port)) if serve else None
        show_comparison(opened, as_json, with_losses=True, with_replays=not serve)
        if usage := saved_usage(run):
            notify(usage.sentence())
        if listener:
            address = stack.enter_context(serving(opened, listener, notify))
            with suppress(KeyboardInterrupt):
                notify(f"Serving it at {address}\nCtrl+C stops.")
                if browser:
                    open_in_browser(address)
                threading.Event().wait()
