"""What each arm lost its full games and its turns to, largest first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

from rag_agent.episode.referees import Ending
from rag_agent.runner.job import GameResult
from rag_eval.analysis.causes import read_death
from rag_eval.analysis.comparison import FAULTS, grouped
from rag_eval.stats.means import Estimate, proportion, ratio

SEEDS_SHOWN = 3
FAULTY_SEEDS_SHOWN = 20  # each crash or stall may be a fault of its own


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    games: int
    share: Estimate  # of all the arm's games
    depth: float  # medians
    xp_level: float
    seeds: list[int]  # the first few


@dataclass(frozen=True, slots=True)
class Waste:
    verb: str
    turns: int
    wasted: int
    share: Estimate  # its wasted turns, of the turns of all verbs
    seeds: list[int]  # where it wasted the most


@dataclass(frozen=True, slots=True)
class Losses:
    arm: str
    games: int
    killers: list[Cause]
    circumstances: list[Cause]
    other_endings: list[Cause]  # crashes and stalls first
    waste: list[Waste]
    all_waste: Waste | None  # None if no game counted its turns


def losses(results: Sequence[GameResult]) -> list[Losses]:
    arms = grouped((it for it in results if not it.scenario), attrgetter("arm"))
    return [_losses(arm, games) for arm, games in arms.items()]


def _losses(arm: str, games: Sequence[GameResult]) -> Losses:
    def ranked(named: Iterable[tuple[str, GameResult]]) -> list[Cause]:
        return _ranked(named, len(games))

    def ended(*endings: Ending) -> list[Cause]:
        return ranked((f"{g.ending}: {g.cause}", g) for g in games if g.ending in endings)

    deaths = [(read_death(game.cause), game) for game in games if game.ending is Ending.DIED]
    counted = [game for game in games if game.turns_by_verb]
    verbs = sorted({verb for game in counted for verb in game.turns_by_verb})
    return Losses(
        arm=arm,
        games=len(games),
        killers=ranked((death.killer, game) for death, game in deaths),
        circumstances=ranked((d.circumstance, game) for d, game in deaths if d.circumstance),
        other_endings=ended(*FAULTS) + ended(*set(Ending) - {Ending.DIED, *FAULTS}),
        waste=sorted((_waste(v, [v], counted) for v in verbs), key=lambda row: -row.wasted),
        all_waste=_waste("all", verbs, counted) if counted else None,
    )


def _ranked(named: Iterable[tuple[str, GameResult]], total: int) -> list[Cause]:
    groups = defaultdict(list)
    for name, game in named:
        groups[name].append(game)
    causes = (
        Cause(
            name=name,
            games=len(games),
            share=proportion(len(games), total),
            depth=median(game.depth for game in games),
            xp_level=median(game.xp_level for game in games),
            seeds=[game.seed for game in games[: _seeds_shown(games[0])]],
        )
        for name, games in groups.items()
    )
    return sorted(causes, key=lambda cause: (-cause.games, cause.name))


def _seeds_shown(game: GameResult) -> int:
    return FAULTY_SEEDS_SHOWN if game.ending in FAULTS else SEEDS_SHOWN


def _waste(name: str, verbs: Sequence[str], games: Sequence[GameResult]) -> Waste:
    wasted = [sum(game.wasted_by_verb.get(verb, 0) for verb in verbs) for game in games]
    worst = sorted(zip(wasted, games, strict=True), key=lambda pair: -pair[0])[:SEEDS_SHOWN]
    return Waste(
        verb=name,
        turns=sum(game.turns_by_verb.get(verb, 0) for game in games for verb in verbs),
        wasted=sum(wasted),
        share=ratio(wasted, [sum(game.turns_by_verb.values()) for game in games], (0, 1)),
        seeds=[game.seed for turns, game in worst if turns],
    )
