"""Replays the decisions of a run's games, and counts the flips: those that reading changed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from rag_agent.arms.registry import EDITING
from rag_agent.episode.record import read_record
from rag_agent.policies.policy import NoAnswer, ServerDown
from rag_agent.runner.job import GameResult, Job, file_name
from rag_agent.runner.plan import plan_games
from rag_agent.runner.plan.names import known_arm
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.run import Run
from rag_agent.scenarios.edits import EDITS
from rag_base.atomic import replacing
from rag_base.errors import Unfinished, UserError
from rag_base.paths import without_folders
from rag_base.settings import known
from rag_eval.analysis.comparison import Cluster, by_arm, cluster_of
from rag_eval.analysis.decision_replay import Effect, Flip, Replayed, replay_record
from rag_eval.stats.means import Estimate, ratio
from wiki_index.lines import Line

FOLDER = "decisions"  # in a run's folder
_log = logging.getLogger(__name__)
_MEASURES: dict[str, Callable[[Replayed], object]] = {
    "agreement": lambda it: it.agrees,
    "agreement_off": lambda it: it.agrees_unread,
    "flipped": lambda it: it.flip,
    "flipped_better": lambda it: it.flip and it.flip.effect is Effect.BETTER,
    "flipped_worse": lambda it: it.flip and it.flip.effect is Effect.WORSE,
    "flipped_by_one_passage": lambda it: it.flip and it.flip.passages,
}


class Share(BaseModel):
    """A share of the replayed decisions, as in the command line's JSON."""

    arm: str
    metric: str
    n: int
    clusters: int
    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> Estimate:
        return Estimate(self.mean, self.low, self.high)


class Summary(NamedTuple):
    decisions: int
    shares: list[Share]
    passages: dict[Effect, Counter[Line]]  # how many flips each one decided


def replay_decisions(
    games: Sequence[GameResult],
    job: Job,
    resources: Resources,
    flips: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    most: int | None = None,
) -> Summary:
    """Replay up to `most` decisions a game, and write those that retrieval changed to `flips`.

    Stop if the index, the code or a model is no longer what `resources.pin` found for `job`.
    """
    counts: dict[Cluster, Counter[str]] = defaultdict(Counter)
    passages: dict[Effect, Counter[Line]] = {effect: Counter() for effect in Effect}
    if flips.exists():
        read_flips(flips)  # refuses a user's own file of that name
    with replacing(flips) as draft, draft.open("w", encoding="utf-8") as file:
        for done, game in enumerate(games):
            progress(done, len(games))
            if changes := resources.changes(job):
                raise Unfinished(
                    f"Changed since the replay started: {changes}. "
                    "Undo the change, and give the same command again."
                )
            if not (game.record and Path(game.record).is_file()):
                raise UserError(f"The record of seed {game.seed} is missing. Play the run again.")
            record = Path(game.record)
            for answer in islice(_answers(record, job, resources), most):
                held = (name for name, holds in _MEASURES.items() if holds(answer))
                counts[cluster_of(game)].update(("decisions", *held))
                if answer.flip:
                    passages[answer.flip.effect].update(answer.flip.passages)
                    print(answer.flip.model_dump_json(), file=file)
        progress(len(games), len(games))
        if not counts:
            raise UserError("The policy answered at no decision, so there is nothing to report.")
    totals = [count["decisions"] for count in counts.values()]
    shares = []
    for name in _MEASURES:
        share = asdict(ratio([count[name] for count in counts.values()], totals, (0, 1)))
        shares.append(Share(arm=job.arm, metric=name, n=sum(totals), clusters=len(totals), **share))
    return Summary(sum(totals), shares, passages)


def read_flips(path: Path) -> list[Flip]:
    try:
        return list(map(Flip.model_validate_json, path.read_bytes().splitlines()))
    except ValidationError as error:
        raise UserError(f"{path} is not as `decisions` wrote it. Move it away.") from error


def _answers(record: Path, job: Job, resources: Resources) -> Iterator[Replayed]:
    # Control arms draw their pages by the seed, and edits depend on the scenario.
    start = next((it.start for it in read_record(record)), None)
    played = Job.model_validate(start.settings) if start else job
    same = {name: getattr(played, name) for name in ("seed", "scenario", "difficulty")}
    try:
        yield from replay_record(record, job.model_copy(update=same), resources)
    except ServerDown as fault:
        raise Unfinished(f"{fault}. Give the same command again.") from fault
    except NoAnswer as fault:
        _log.warning(f"The rest of {record.name} is left out: {fault}")


def plan_replay(
    results: Sequence[GameResult],
    arm: str | None,
    most: int | None,
    knowledge: str,
    settings: Mapping[str, Any],
) -> tuple[list[GameResult], Job]:
    """Choose up to `most` games of one arm, and plan the player that will answer their decisions.

    `settings` are for `plan_games`. Unless they say otherwise, it retrieves as the games did.
    """
    recorded, editing = [it for it in results if it.record], known_arm(knowledge) in EDITING
    if editing and not (recorded := [it for it in recorded if it.scenario in EDITS]):
        raise UserError(f"That arm edits pages only for trials of {', '.join(EDITS)}. Play some.")
    if not (arms := by_arm(recorded)):
        raise UserError("The run has no recorded game. Make one with: nethack-rag play")
    games = arms[next(iter(arms)) if arm is None else known("arm", arm, arms)][:most]
    given = games[0].retrieval.model_dump(exclude={"index"})
    given |= {name: it for name, it in settings.items() if it is not None}
    [job] = plan_games(
        knowledge=knowledge, scenario=games[0].scenario if editing else None, **given
    )
    return games, job


def flips_path(run: Run, game: GameResult, job: Job, resources: Resources) -> Path:
    """Name the file of flips after the player and its arm, so that each replay keeps its own."""
    words = [game.arm, "to", job.policy]
    words += [job.model, job.prompting.digest()] if job.policy == "lm" else []
    words += [resources.checkpoint(job.checkpoint).label.digest] if job.checkpoint else []
    words += [job.knowledge]
    words += [str(it[1]) for it in job.retrieval if it[1] and it not in game.retrieval]
    if reads_index(job) and (index := resources.open_index().fingerprint) != run.manifest.index:
        words += [index]
    return run.folder / FOLDER / f"{file_name('-'.join(map(without_folders, words)))}.jsonl"
