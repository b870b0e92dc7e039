"""`nethack-rag console`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from rag_cli import folders, options
from rag_cli.lm_options import LmOptions
from rag_cli.terminal import notify, open_in_browser, say

PORT = 8642
RECORDS = folders.DATA / "console"


def console(
    game: options.GameOptions,
    index: options.Index = None,
    port: options.Port = PORT,
    browser: options.Browser = True,
    out: Annotated[Path, Option(help="The folder for the games' records.")] = RECORDS,
    device: options.Device = "auto",
    *,
    lm: LmOptions,
) -> None:
    """Watch and steer games on a local web page."""
    from rag_cli.runs import load
    from rag_eval.console.server import serving
    from rag_eval.console.session import ConsoleSession
    from rag_eval.loopback import listen
    from rag_eval.replay.frames import ending_of

    [job] = game.plan(lm, device=device)
    with listen(port) as listener:
        session = ConsoleSession(job, load([job], index, device, None, lm.connection()), out)
        with session.closed_by_signals(), serving(session, listener) as address:
            say(f"Console: {address}")
            notify("Ctrl+C closes it.")
            if browser:
                open_in_browser(address)
            while True:
                with lm.metered(session.calls):
                    result = session.play()
                if result.traceback or result.fault:
                    notify(result.traceback or result.cause)
                say(f"{ending_of(result)}. Score {result.score}, {result.turns} turns.")
                if result.record:
                    say(f"Record: {result.record}")
                if not session.await_new_game():  # meanwhile the last screen and the search stay
                    return
