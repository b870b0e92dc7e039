"""Write the replay of a game as one HTML file that needs nothing else."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rag_agent.episode.record import read_start
from rag_agent.game.session import stderr_muted
from rag_agent.runner.explaining import explain
from rag_agent.runner.job import GameResult
from rag_base.atomic import write
from rag_base.digests import digest
from rag_base.errors import UserError
from rag_eval.replay.encoding import encode_game
from rag_eval.replay.frames import ending_of, name_of, record_of, shareable

_HERE = Path(__file__).parent
_TEMPLATES = Environment(loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined)


def replay_path(result: GameResult, folder: Path) -> Path:
    return folder / f"{name_of(result)}.html"


def write_replay(result: GameResult, folder: Path) -> Path:
    """Write a game's page, unless this code already has from the same record and result."""
    record, path = record_of(result), replay_path(result, folder)
    with stderr_muted():
        with suppress(UserError):  # `encode_game` reports a damaged record, with the remedy
            explain(record)
        outcome = result.model_dump_json(exclude={"record"})  # the path changes if a run is moved
        stamp = digest([_page_sources(), record.read_bytes(), outcome.encode()])
        if path.is_file() and stamp.encode() in path.read_bytes():
            return path
        encoded = encode_game(result)
    text = _TEMPLATES.get_template("replay.html.jinja").render(
        stamp=stamp,
        name=name_of(result),
        game=result,
        ending=ending_of(shareable(result)),
        encoded=encoded,
        unexplained=bool(read_start(record).unexplained),
    )
    write(path, text)
    return path


@cache
def _page_sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(_HERE.iterdir()) if path.is_file())
