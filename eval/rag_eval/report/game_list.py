"""The report's page of all games, with a link to each replay that has been written."""

from collections.abc import Sequence
from pathlib import Path

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_eval.replay.frames import name_of
from rag_eval.replay.page import replay_path
from rag_eval.report.files import render, write


def write_game_list(run: Run, results: Sequence[GameResult]) -> None:
    folder = run.folder / "report"
    games = [(game, game.record and name_of(game), replay_link(folder, game)) for game in results]
    write(folder / "games.html", render("games.html.jinja", games=games))


def replay_link(report: Path, game: GameResult) -> str | None:
    if game.record and (path := replay_path(game, report / "replays")).is_file():
        return path.relative_to(report).as_posix()
    return None
