"""Plays the headline study, or what is missing of it, and writes its tables."""

import json
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from rag_agent import defaults
from rag_agent.game.characters import RANDOM
from rag_agent.runner.job import GameResult, Job, file_name
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import MEMORIZER, READER
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_base.atomic import write
from rag_base.errors import UserError
from rag_base.lock import locked
from rag_base.settings import read_settings
from rag_eval.analysis.comparison import grouped
from rag_eval.analysis.decision_summary import replay_decisions
from rag_eval.report.exports import as_csv
from rag_eval.studies.arms import READING_REFERENCES
from rag_eval.studies.headline import tables
from rag_eval.studies.headline.summary import check_folder
from rag_eval.studies.headline.tables import EDITED, GAMES, ITEMS, METHODS, PAGES, WORDS
from rag_eval.studies.headline.two_words import TwoWords
from rag_eval.studies.study import READY, Study

Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]
Shares = list[dict[str, object]]

ARMS = (
    *("on", "off", "irrelevant", "shuffled", "partial:0.25", "partial:0.5", "partial:0.75"),
    *("monsters", "items", "infobox", "prose", "perfect"),
)
REPLAYED_ARM = "scripted"  # so that the recorded games favour no arm of the reader
IN_FULL_GAMES = {
    "arms": ("on", "off", "shuffled"),
    "references": (*READING_REFERENCES, MEMORIZER, REPLAYED_ARM),
}


@dataclass(frozen=True, slots=True)
class Design:
    """The size of the study."""

    pairs: int  # of twins, in each scenario that needs only monster, armor and weapon pages
    games: int  # for each of the two characters
    replayed: int  # games
    decisions: int  # from the start of each replayed game
    seed: int
    max_steps: int

    def studies(self) -> dict[str, Study]:
        def ready(name: str, **changes: Any) -> Study:
            return read_settings(
                READY[name], Study, {"seed": self.seed, "policy": READER} | changes
            )

        pages = ready("baselines", arms=ARMS, pairs=self.pairs)
        others = [it for it in SCENARIOS if it not in pages.scenarios]
        games = {"games": self.games, "max_steps": self.max_steps, **IN_FULL_GAMES}
        characters = defaults.CHARACTER, RANDOM
        simpler = partial(ready, "baselines", arms="on", references=(), pairs=self.pairs)
        return {
            PAGES: pages,
            METHODS: simpler(method=("keywords", "dense")),
            WORDS: simpler(policy=f"{TwoWords.__module__}:{TwoWords.__name__}", scenarios="eat"),
            # These have few subjects, which more trials would only repeat.
            ITEMS: ready("baselines", arms=ARMS, scenarios=others, pairs=max(self.pairs // 4, 1)),
            EDITED: ready("edited-page", pairs=self.pairs),
            GAMES: ready("on-off", scenarios=(), character=characters, **games),
        }


def replay_jobs() -> list[Job]:
    """List who answers the recorded decisions. Each also answers with nothing read, as `off`."""
    reading = [plan_games(policy=READER, knowledge=arm) for arm in ARMS if arm != "off"]
    reading += [plan_games(policy=it, arm=it) for it in READING_REFERENCES]
    others = [plan_games(policy=it, knowledge="off", arm=it) for it in (MEMORIZER, "scripted")]
    return [job for [job] in (*reading, *others)]


def play_headline(
    design: Design,
    resources: Resources,
    folder: Path,
    workers: int,
    progress: Progress,
    apart: bool = True,
) -> list[GameResult]:
    """Fill `folder` with the runs and their `tables`. `apart` is as for `Run.play`."""
    out, played = folder / tables.FOLDER, []
    check_folder(folder)
    if out.exists() and not (folder / GAMES / "run.json").exists():
        raise UserError(f"{out} is in use for something else. Give --out a new folder.")
    planned = {name: study.jobs() for name, study in design.studies().items()}
    # All are made first, so that a mistake shows before an hour has been spent.
    runs = {name: Run.create(jobs, resources, folder / name) for name, jobs in planned.items()}
    with locked(folder):
        for name, jobs in planned.items():
            with progress(f"Playing {name}") as advance:
                results = [*runs[name].play(jobs, resources, workers, None, advance, apart=apart)]
            tables.write_games(out, name, results)
            played += results
        tables.write_provenance(out, runs[GAMES].manifest, asdict(design))
        jobs, shares = replay_jobs(), []
        with progress("Replaying decisions") as advance:
            advance(0, len(jobs))
            for done, rows in enumerate(_replays(design, runs[GAMES], jobs, resources, workers), 1):
                shares += rows
                advance(done, len(jobs))
        write(out / tables.DECISIONS, as_csv(shares))
    return played


def _replays(
    design: Design, run: Run, jobs: Sequence[Job], resources: Resources, workers: int
) -> Iterator[Shares]:
    recorded = [it for it in run.results() if it.arm == REPLAYED_ARM and it.record]
    by_seed = grouped(recorded, lambda game: game.seed).values()
    # One game of each seed, by each character in turn.
    games = [same[at % len(same)] for at, same in enumerate(by_seed)][: design.replayed]
    replay = partial(_replay, games, run.folder / "decisions", design.decisions)
    resources.pin(jobs)  # a worker opens the index anew, and must find the one that was played
    if workers == 1:
        yield from (replay(lambda: resources, job) for job in jobs)
        return
    with ProcessPoolExecutor(min(workers, len(jobs)), get_context("spawn"), _start_worker) as pool:
        yield from pool.map(partial(replay, resources.for_worker()), jobs)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl+C ends it with no traceback
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def _replay(
    games: Sequence[GameResult], folder: Path, most: int, load: Callable[[], Resources], job: Job
) -> Shares:
    """Replay the games for one job, or read the figures that an earlier attempt saved."""
    name = file_name(f"{REPLAYED_ARM}-to-{job.policy}-{job.knowledge}-{len(games)}x{most}")
    if not (kept := folder / f"{name}.json").is_file():
        summary = replay_decisions(games, job, load(), folder / f"{name}.jsonl", most=most)
        write(kept, json.dumps([share.model_dump() for share in summary.shares]))
    return list(json.loads(kept.read_bytes()))
