"""Compares any two arms, of one run or of two, on the games that both played."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rag_agent.episode.record import read_start
from rag_agent.runner.job import GameResult
from rag_agent.runner.run import Run
from rag_base.digests import digest
from rag_base.errors import UserError
from rag_base.settings import known
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import (
    FOLLOWED,
    SUCCESS,
    Row,
    by_arm,
    compare,
    leading_arms,
    task_of,
)

_PLACE = "arm", "baseline", "stratum"  # settings that only label a game
_NAMED = "settings", "code", "index", "NLE"  # parts of a run that are compared by other means


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    metrics: dict[str, tuple[Row, Row]]  # the first row's `difference` is from the second
    unpaired: tuple[int, int]  # each side's games that the other did not play, and are left out
    differs: dict[str, tuple[object, object]]  # settings, code, index and models
    caveats: list[str]

    def sentences(self) -> Iterator[str]:
        """Put the result into words, the answer first."""
        for metric in (it for it in (SUCCESS, "progression") if it in self.metrics):
            yield wording.winner(*self.metrics[metric])
        alone = (f"{n} of {name}" for n, name in zip(self.unpaired, self.names, strict=True))
        yield f"Games that could not be paired, and are left out: {' and '.join(alone)}."
        yield f"They differ in: {', '.join(self.differs) or 'nothing that was recorded'}."
        yield from self.caveats


class _Side(NamedTuple):
    run: Run
    arms: dict[str, list[GameResult]]
    named: str | None


def compare_arms(first: str | Path, second: str | Path) -> Comparison:
    """Pair the games of two arms that played the same trial or seed. Each is `RUN` or `RUN:ARM`."""
    sides = _open(str(first)), _open(str(second))
    one_run = sides[0].run.folder.resolve() == sides[1].run.folder.resolve()
    arm = _arm(sides[0], None if one_run else sides[1].named)
    arms = arm, _arm(sides[1], None if one_run else arm)
    names = _names(sides, arms)
    ours, theirs = (
        {task_of(game): game.model_copy(update={"arm": name}) for game in side.arms[arm]}
        for side, arm, name in zip(sides, arms, names, strict=True)
    )
    if not (pairs := [(game, theirs[task]) for task, game in ours.items() if task in theirs]):
        raise UserError(
            f"No game can be paired. {names[0]} played {_played(sides[0].arms[arms[0]])}, and "
            f"{names[1]} played {_played(sides[1].arms[arms[1]])}. Play both with the same "
            "--scenario, --difficulty, --character and --seed, and one version of the program."
        )
    games = [game for pair in pairs for game in pair]
    rows = [row for row in compare(games, baseline=names[1]) if row.measure != FOLLOWED]
    caveats = [
        f"{side.run.folder.name}: {note}"
        for side in sides
        for note in wording.run_caveats(side.run.manifest, sum(map(len, side.arms.values())))
    ]
    differs: dict[str, tuple[object, object]] = {}
    # One pair stands for each scenario and stratum, since only the seed varies within those.
    for pair in {task_of(pair[0])[:2]: pair for pair in pairs}.values():
        settings = [_settings(game) for game in pair]
        differs = _differences(*settings) | differs
        if not all("level" in it for it in settings):
            caveats.append("A record is missing or damaged, so other settings may differ too.")
    both = zip(rows[::2], rows[1::2], strict=True)
    return Comparison(
        names=names,
        metrics={row.metric: (row, other) for row, other in both},
        unpaired=(len(ours) - len(pairs), len(theirs) - len(pairs)),
        differs=differs
        | _differences(*(_made_with(*it) for it in zip(sides, pairs[0], strict=True))),
        caveats=[*dict.fromkeys(caveats), *wording.game_caveats(games)],
    )


def _open(typed: str) -> _Side:
    """Open `RUN` or `RUN:ARM`. Both may hold colons, so try the longest path first."""
    paths = [typed[:at] for at in range(len(typed), 0, -1) if typed[at : at + 1] in ("", ":")]
    folder = next((it for it in paths if Path(it).is_dir()), typed)
    run, arm = Run.open(Path(folder)), typed[len(folder) + 1 :]
    if not (arms := by_arm(run.results())):
        raise UserError(f"{folder} has no finished game. Give the command that began it again.")
    return _Side(run, arms, known("arm", arm, arms) if arm else None)


def _arm(side: _Side, others: str | None) -> str:
    """Choose the arm that was named, or else the other side's, or else the main one."""
    if side.named or others in side.arms:
        return side.named or str(others)
    firsts = [games[0] for games in side.arms.values()]
    return (leading_arms(firsts) or firsts)[0].arm


def _names(sides: tuple[_Side, _Side], arms: tuple[str, str]) -> tuple[str, str]:
    """Name each side by its arm, after the part of its path that tells the runs apart."""
    first, second = (side.run.folder.resolve() for side in sides)
    if first != second:
        parts = zip(first.parts[::-1], second.parts[::-1], strict=False)
        ours, theirs = next(it for it in parts if it[0] != it[1])
        return f"{ours}:{arms[0]}", f"{theirs}:{arms[1]}"
    if arms[0] == arms[1]:
        raise UserError(
            f"Both are the arm {arms[0]} of one run. Give two runs, or two arms as RUN:ARM. "
            f"This run has: {', '.join(sides[0].arms)}."
        )
    return arms


def _played(games: list[GameResult]) -> str:
    kinds = (" ".join(filter(None, (it.scenario or "full games", it.stratum))) for it in games)
    seeds = [game.seed for game in games]
    return f"{', '.join(dict.fromkeys(kinds))} on seeds {min(seeds)} to {max(seeds)}"


def _settings(game: GameResult) -> dict[str, object]:
    """Read a game's settings from its record, or failing that the few that its result has."""
    found: dict[str, Any] = game.model_dump(include={"policy", "knowledge", "retrieval"})
    with suppress(UserError, OSError):
        start = read_start(Path(game.record or ""))
        found |= start.settings | {"level": digest([start.setup.des.encode()])}
    flat: dict[str, object] = {}
    for name, value in found.items():
        flat |= value if isinstance(value, dict) else {name: value}
    return {name: value for name, value in flat.items() if name not in _PLACE}


def _made_with(side: _Side, game: GameResult) -> dict[str, object]:
    made = side.run.manifest
    parts = {f"{name} digest": it for name, it in made.parts.items() if name not in _NAMED}
    return {
        **made.model_dump(include={"version", "code"}),
        "index": made.indexes.get(game.retrieval.index, made.index),
        "sources": ", ".join(source.name for source in made.sources) or None,
        "index's embedder": made.embedder,
        **parts,
        **made.libraries,
    }


def _differences(
    first: Mapping[str, object], second: Mapping[str, object]
) -> dict[str, tuple[object, object]]:
    """Pair the values that differ. One that only one side recorded is not known to differ."""
    return {it: (first[it], second[it]) for it in first if first[it] != second.get(it, first[it])}
