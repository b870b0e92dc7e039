"""The report's page of all games, with a link to each one's replay."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_base.paths import without_folders
from rag_eval.analysis import wording
from rag_eval.replay.frames import ending_of, name_of, shareable
from rag_eval.replay.page import replay_path
from rag_eval.report.files import write_all

SIGNATURE = "nethack-rag report</title>"
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.globals |= {"wording": wording, "ending_of": ending_of}
TEMPLATES.filters["without_folders"] = without_folders


class _Row(NamedTuple):
    game: GameResult
    name: str  # empty if it has no record
    opens: bool
    result: str
    cause: str


def write_game_list(run: Run, results: Sequence[GameResult]) -> None:
    folder = run.folder / "report"
    page = game_list(results, lambda game: bool(replay_link(folder, game)))
    write_all(folder, {"games.html": page}, SIGNATURE)


def game_list(results: Sequence[GameResult], has_replay: Callable[[GameResult], bool]) -> str:
    rows = []
    for game in map(shareable, results):
        result, _, cause = ending_of(game).partition(": ")
        name = name_of(game) if game.record else ""
        rows.append(_Row(game, name, bool(name) and has_replay(game), result.lower(), cause))
    return TEMPLATES.get_template("games.html.jinja").render(rows=rows)


def replay_link(report: Path, game: GameResult) -> str | None:
    if game.record and (path := replay_path(game, report / "replays")).is_file():
        return path.relative_to(report).as_posix()
    return None
