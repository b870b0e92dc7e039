"""Find the games of a run that the user named."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import PurePath

from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_base.errors import UserError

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
