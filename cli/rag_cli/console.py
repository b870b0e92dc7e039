"""`nethack-rag console`"""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from rag_cli import folders, options
from rag_cli.lm_options import LmOptions
from rag_cli.terminal import notify, say

PORT = 8642
RECORDS = folders.DATA / "console"


def console(
    game: options.GameOptions,
    index: options.Index = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 for any free one.")] = PORT,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    out: Annotated[Path, Option(help="The folder for the game's record.")] = RECORDS,
    device: options.Device = "auto",
    *,
    lm: LmOptions,
) -> None:
    """Watch and steer one game on a local web page."""
    from rag_cli.runs import load
    from rag_eval.console.server import listen, serving
    from rag_eval.console.session import ConsoleSession
    from rag_eval.replay.frames import ending_of

    [job] = game.plan(lm, device=device)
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
