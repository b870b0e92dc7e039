"""Play one job and write its record."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from enum import Enum, auto
from functools import partial
from itertools import count
from math import inf
from pathlib import Path

from rag_agent.agent import Agent
from rag_agent.arms.on import IndexKnowledge
from rag_agent.defaults import BALROG
from rag_agent.episode.endings import Ending, Referee, StallWatch, StepLimit, Verdict
from rag_agent.episode.episode import Episode, Spectator, Tally
from rag_agent.episode.progression import progression
from rag_agent.episode.record import End, Start, recorded, write_record
from rag_agent.facts.facts import Facts
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.policies.policy import Policy
from rag_agent.runner.aims import aim_of, passed_if
from rag_agent.runner.check import asked_about, has_page
from rag_agent.runner.explaining import explain, played_with
from rag_agent.runner.job import Footprint, GameResult, Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import can_be_asked_twice
from rag_agent.scenarios.referee import MilestoneReferee
from rag_agent.scenarios.trial import Trial
from rag_base.errors import Unfinished

_games = count(1)


class Explain(Enum):
    """When to work out what the policy would have chosen without its passages."""

    AT_ONCE = auto()  # for a game that someone watches
    AFTER = auto()  # when a trial ends, or when a full game's replay is first made
    NEVER = auto()


def play_job(
    job: Job,
    resources: Resources,
    record: Path | None,
    spectator: Spectator | None = None,
    make_agent: Callable[[Policy, Facts], Agent] = Agent,
    explain_when: Explain = Explain.AFTER,
) -> GameResult:
    """Play the game. With no `record` none is written, and nothing is explained after it."""
    if changes := resources.changes(job):
        raise Unfinished(
            f"Changed since the run started: {changes}. The games so far are kept. "
            "Undo the change and give the same command again, or give --out a new folder."
        )
    facts = resources.facts(job)
    reads = facts.reader.reads and job.knowledge != "off"
    if explain_when is Explain.AFTER and reads and not facts.reader.standalone:
        explain_when = Explain.AT_ONCE  # what it reads with may not be there later
    make_policy = (
        resources.explained_policy if explain_when is Explain.AT_ONCE else resources.policy
    )
    agent = make_agent(make_policy(job), facts)
    later = record and explain_when is Explain.AFTER and reads and can_be_asked_twice(job)
    setup = Setup(job.seed, job.character, job.des)
    stall = StallWatch(inf) if job.protocol == BALROG else StallWatch()  # it counts only steps
    referees: list[Referee] = [stall, StepLimit(job.max_steps)]
    if trial := job.trial():
        setup, referees = trial.setup, [trial.referee(), *referees]
    if (task := job.instruction(trial)).words:
        agent.assign(task)

    start = Start(
        setup=setup,
        settings=job.recorded_settings(),
        unexplained=played_with(job, resources) if later else "",
        aim=aim_of(job),
        passed_if=passed_if(job, trial) if trial else "",
    )
    started = time.perf_counter()
    with Game(setup) as game:
        if isinstance(referees[0], MilestoneReferee):
            referees[0].game = game
        episode = Episode(game, agent, referees, spectator)
        if record:
            write_record(record, recorded(start, episode.decisions(), partial(_end, episode)))
        else:
            deque(episode.decisions(), 0)
    seconds = round(time.perf_counter() - started, 3)
    assert episode.verdict
    asked, no_page = [], []
    if reads and job.knowledge == "on" and isinstance(facts.knowledge, IndexKnowledge):
        asked = asked_about(facts, episode.queries)
        no_page = [it for it in asked if not has_page(facts.knowledge.index, it)]
    explains = later and trial and episode.verdict.ending is not Ending.CRASHED
    pages = episode.pages()
    if explains and record:
        pages = dict(explain(record, resources, facts).most_common())
    return _result(job, trial, episode.tally, episode.verdict).model_copy(
        update={
            "seconds": seconds,
            "record": record and str(record),
            "log_line": game.over.log_line if game.over and game.over.how == "ascended" else None,
            "milestone_turns": game.milestones,
            "role": agent.memory.attributes.identity.role if agent.memory else "",
            "traceback": episode.traceback or None,
            "turns_by_verb": dict(episode.turn_use.turns.most_common()),
            "wasted_by_verb": dict(episode.turn_use.wasted.most_common()),
            "pages": pages,
            "asked_about": asked,
            "no_page": no_page,
            "declared_done": episode.declared_done,
            "invalid_answers": episode.invalid_answers,
            "fault": episode.fault,
            "unanswered": agent.unanswered,
            "footprint": _footprint(episode),
        }
    )


def lost_game(job: Job, cause: str = "the game's process died") -> GameResult:
    """Make the result of a game whose process died."""
    return _result(job, job.trial(), Tally(), Verdict(Ending.CRASHED, cause))


def _end(episode: Episode) -> End:
    assert episode.verdict
    return End(**asdict(episode.verdict), **asdict(episode.tally))


def _result(job: Job, trial: Trial | None, tally: Tally, verdict: Verdict) -> GameResult:
    ascended = verdict.ending is Ending.ASCENDED
    return GameResult(
        **asdict(tally),
        seed=job.seed,
        progression=1.0 if ascended else progression(tally.depth, tally.xp_level),
        seconds=0.0,
        ending=verdict.ending,
        cause=verdict.cause,
        success=verdict.ending.passes if job.scenario else None,
        record=None,
        arm=job.arm,
        policy=job.policy,
        mode=job.prompting.mode if job.policy == "lm" else None,
        knowledge=job.knowledge,
        role="",
        scenario=job.scenario,
        retrieval=job.retrieval,
        baseline=job.baseline,
        stratum=job.stratum,
        protocol=job.protocol,
        task=job.instruction(trial).words or None,
        subject=trial.subject if trial else None,
        kind=trial.kind if trial else None,
        twinned=bool(job.custom and job.custom.twin),
    )


def _footprint(episode: Episode) -> Footprint:
    """Measure this process's memory after a game, and its speed during it."""
    # Not from getrusage, whose peak a spawned worker inherits from its parent.
    status = Path("/proc/self/status").read_bytes()

    def megabytes(field: bytes) -> float:
        return round(int(status.partition(field)[2].split()[0]) * 1024 / 1e6, 2)

    return Footprint(
        games=next(_games),
        resident_mb=megabytes(b"\nVmRSS:"),
        peak_mb=megabytes(b"\nVmHWM:"),
        lap_seconds=episode.lap_seconds(),
    )
