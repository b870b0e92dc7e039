"""`nethack-rag console`"""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from rag_cli import folders, options
from rag_cli.lm_options import LmOptions, with_lm_options
from rag_cli.terminal import notify, say

PORT = 8642
RECORDS = folders.DATA / "console"


@with_lm_options
def console(
    index: options.Index = None,
    policy: options.Policy = None,
    model: options.Model = None,
    checkpoint: options.Checkpoint = None,
    retrieval: options.Retrieval = None,
    knowledge: options.Knowledge = None,
    character: options.Character = None,
    scenario: options.Scenario = None,
    difficulty: options.Difficulty = "normal",
    des: options.Des = None,
    seed: Annotated[int, Option(help="The game's seed.")] = 0,
    port: Annotated[int, Option(min=0, max=65535, help="0 for any free one.")] = PORT,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    out: Annotated[Path, Option(help="The folder for the game's record.")] = RECORDS,
    device: options.Device = "auto",
    *,
    lm: LmOptions,
) -> None:
    """Watch and steer one game on a local web page."""
    from rag_agent.runner.plan import plan_games
    from rag_cli.runs import load
    from rag_eval.console.server import listen, serving
    from rag_eval.console.session import ConsoleSession
    from rag_eval.replay.frames import ending_of

    [job] = plan_games(
        seed=seed,
        policy=policy,
        model=lm.model(model),
        checkpoint=checkpoint,
        knowledge=options.arm(retrieval, knowledge),
        character=character,
        scenario=scenario,
        difficulty=difficulty,
        des=des,
        device=device,
        **lm.prompting(),
    )
    if scenario and character:
        notify("A scenario brings its own hero, so --character is not used.", style="yellow")
    with listen(port) as listener:
        session = ConsoleSession(job, load([job], index, device, None, lm.connection()), out)
        with session.closed_by_signals(), serving(session, listener) as address:
            say(f"Console: {address}")
            notify("Ctrl+C closes it.")
            if browser:  # some browsers do not return until they are closed
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            with lm.metered(session.calls):
                result = session.play()
            if result.traceback or result.fault:
                notify(result.traceback or result.cause)
            say(f"{ending_of(result)}. Score {result.score}, {result.turns} turns.")
            if result.record:
                say(f"Record: {result.record}")
            session.controls.wait_until_closed()  # the last screen and the search stay
