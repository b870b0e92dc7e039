"""Write the replay of a game as one HTML file that needs nothing else."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rag_agent.episode.record import read_start
from rag_agent.game.session import stderr_muted
from rag_agent.runner.explaining import explain
from rag_agent.runner.job import GameResult
from rag_base.atomic import write
from rag_base.digests import digest
from rag_base.errors import UserError
from rag_eval.replay.encoding import Screens, encode_decisions, encode_screens, is_long
from rag_eval.replay.explanation import Basis
from rag_eval.replay.frames import ending_of, name_of, record_of, shareable, what_was_right
from rag_eval.replay.twins import parting

TWIN_STEPS = 2000  # shown after two games part, by when they have little left in common
SIGNATURE = "a nethack-rag replay</title>"
_HERE = Path(__file__).parent
_TEMPLATES = Environment(loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined)


class _Twin(NamedTuple):
    arm: str
    ending: str
    parting: int | None  # the first decision that differs, from 0
    whole: bool
    screens: str
    decisions: str
    games: str  # the query that lists this seed's games


def replay_path(result: GameResult, folder: Path) -> Path:
    return folder / f"{name_of(result)}.html"


def write_replay(
    result: GameResult, folder: Path, twin: GameResult | None = None, in_run: bool = True
) -> Path:
    """Write a game's page, unless this code already has from the same record and results."""
    record, path = record_of(result), replay_path(result, folder)
    earlier = path.read_bytes() if path.is_file() else None
    if earlier is not None and SIGNATURE.encode() not in earlier:
        raise UserError(f"{path} may be your own file. Move it away, and run this again.")
    with stderr_muted():
        with suppress(UserError):  # `_screens` reports a damaged record, with the remedy
            explain(record)
        # A record's path changes if its run is moved.
        outcomes = (
            shareable(it).model_dump_json(exclude={"record"}) for it in (result, twin) if it
        )
        stamp = digest([_page_sources(), record.read_bytes(), *map(str.encode, outcomes)])
        if earlier and stamp.encode() in earlier:
            return path
        screens, beside = _screens(result), twin and _beside(result, twin)
    start = read_start(record)
    basis = Basis.of(start)
    text = _TEMPLATES.get_template("replay.html.jinja").render(
        stamp=stamp,
        name=name_of(result),
        game=result,
        in_run=in_run,
        aim=start.aim,
        ending=ending_of(shareable(result)),
        right="" if result.success else what_was_right(start),
        screens=screens.encoded,
        decisions=encode_decisions(result, screens, basis),
        basis=basis.name,
        brief=is_long(result),
        twin=beside,
    )
    write(path, text)
    return path


def _beside(result: GameResult, twin: GameResult) -> _Twin | None:
    try:
        parted = parting(result, twin)
        screens = _screens(twin, parted and parted.step + TWIN_STEPS)
        decisions = encode_decisions(twin, screens, None)
    except UserError:
        return None  # its own replay says what is wrong with its record
    whole, ending = len(screens.keys) > twin.steps, ending_of(shareable(twin))
    games = urlencode({"words": twin.seed, "scenario": twin.scenario or "game"})
    at = parted and parted.decision
    return _Twin(twin.arm, ending, at, whole, screens.encoded, decisions, games)


def _screens(game: GameResult, steps: int | None = None) -> Screens:
    """Encode a game's screens. Those of a short one are kept, for its twin's page."""
    if game.steps > TWIN_STEPS:
        return encode_screens(game, steps)
    return _short_screens(game.model_dump_json(), digest([record_of(game).read_bytes()]))


@lru_cache(64)
def _short_screens(result: str, record_digest: str) -> Screens:
    return encode_screens(GameResult.model_validate_json(result))


@cache
def _page_sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(_HERE.iterdir()) if path.is_file())
