"""The report's page of all games, with a link to each replay that has been written."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_base.paths import without_folders
from rag_eval.analysis import wording
from rag_eval.replay.frames import name_of, shareable
from rag_eval.replay.page import replay_path
from rag_eval.report.files import write_all

SIGNATURE = "nethack-rag report</title>"
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.globals["wording"] = wording
TEMPLATES.filters["without_folders"] = without_folders


def write_game_list(run: Run, results: Sequence[GameResult]) -> None:
    folder = run.folder / "report"
    write_all(folder, {"games.html": game_list(folder, [*map(shareable, results)])}, SIGNATURE)


def game_list(report: Path, results: Sequence[GameResult]) -> str:
    games = [(game, game.record and name_of(game), replay_link(report, game)) for game in results]
    return TEMPLATES.get_template("games.html.jinja").render(games=games)


def replay_link(report: Path, game: GameResult) -> str | None:
    if game.record and (path := replay_path(game, report / "replays")).is_file():
        return path.relative_to(report).as_posix()
    return None
