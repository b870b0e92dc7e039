"""Find the games that the user named: in a run, or by a record that belongs to none."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path, PurePath

from rag_agent.episode.endings import Ending
from rag_agent.episode.record import End, read_record, read_start
from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_eval.replay.frames import NOT_RECORDED

FEW_GAMES = 20  # a larger run needs names or --all, since a long game takes seconds to replay
_SUGGESTED = 3


def chosen_games(run: Run, names: Sequence[str], every: bool = False) -> list[GameResult]:
    if names and every:
        raise UserError("Give either the names of games or --all.")
    if names:
        planned = {name.lower(): name for name in run.manifest.games}
        return [_played(run, it) for it in dict.fromkeys(_game_name(it, planned) for it in names)]
    results = run.results()
    if not results:
        raise UserError(f"{run.folder} has no finished game. Play the run again.")
    if len(results) > FEW_GAMES and not every:
        raise UserError(
            f"{run.folder} has {len(results):,} games. "
            f"Name some, such as {run.manifest.games[0]}, or give --all."
        )
    return results


def lone_records(path: Path) -> list[Path]:
    """List the records at a path that is not a run: one file, or the console's folder."""
    if path.is_file():
        return [path]
    if path.name.endswith((".jsonl", ".jsonl.gz")):
        raise UserError(f"No record at {path}. Check the path.")
    in_run = (path / "run.json").exists()
    return [] if in_run else sorted(path.glob("[!.]*-console-*.jsonl.gz"))


def lone_game(record: Path) -> GameResult:
    """Make a result for a record that has none beside it, such as the console's."""
    settings, steps, depth = read_start(record).settings, 0, 0
    for last in read_record(record):
        steps, depth = steps + sum(map(len, last.keys)), max(depth, last.depth)
    figures = {"score": 0, "depth": depth, "xp_level": 0, "turns": last.turn, "steps": steps}
    end = last.end or End(ending=Ending.QUIT, cause=NOT_RECORDED, **figures)
    return GameResult.model_validate(
        dict(end)
        | {name: settings.get(name) for name in ("seed", "arm", "policy", "knowledge", "scenario")}
        | {"progression": 0, "seconds": 0, "mode": None, "role": "", "subject": None}
        | {"record": str(record), "success": end.ending.passes}
        | {"traceback": end.cause if end.ending is Ending.CRASHED else None}
    )


def _game_name(typed: str, planned: dict[str, str]) -> str:
    """Find a game by its name or by one of its files, which is what a shell completes to."""
    name = PurePath(typed.strip().lower()).name
    for suffix in (".jsonl.gz", ".json", ".html", ".ttyrec"):
        name = name.removesuffix(suffix)
    if name in planned:
        return planned[name]
    by_seed = [it for it in planned if it.endswith(f"-{name}")]
    nearest = by_seed or get_close_matches(name, planned, _SUGGESTED) or list(planned)
    listed = ", ".join(planned[it] for it in nearest[:_SUGGESTED])
    raise UserError(f"The run has no game {typed!r}. The nearest names are: {listed}.")


def _played(run: Run, name: str) -> GameResult:
    if result := run.result(name):
        return result
    raise UserError(f"{name} has not been played yet. Play the run again to finish it.")
