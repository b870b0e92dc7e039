"""The games at the console, one after another, until it is closed."""

import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from rag_agent.episode.counterfactual import Explained
from rag_agent.episode.interactive import closing_signals
from rag_agent.episode.record import read_start
from rag_agent.policies.tasks import Instructable
from rag_agent.runner.aims import aim_of
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError
from rag_eval.console.agent import ConsoleAgent
from rag_eval.console.controls import Conditions, Controls
from rag_eval.console.search import search
from rag_eval.replay.explanation import Basis, Fields
from rag_eval.replay.frames import ending_of, what_was_right


class ConsoleSession:
    """Plays games and records them in `folder`. They join no run, since a person steered them."""

    def __init__(self, job: Job, resources: Resources, folder: Path) -> None:
        self._job, self._resources, self._folder = job, resources, folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        self.calls = self._folder / f"{_now()}-calls"  # the log of calls to a model's server
        resources.log_calls_in(self.calls)

        self._knowledge, unavailable = job.knowledge, {}
        try:
            resources.open_index()
        except UserError as error:
            unavailable["search"] = str(error)
        if job.knowledge == "off":  # prepare for `on` too, since the user may switch to it
            try:
                resources.prepare([job.model_copy(update={"knowledge": "on"})])
                self._knowledge = "on"
            except UserError as error:
                unavailable["retrieval"] = str(error)
        if not isinstance(resources.explained_policy(job), Instructable):
            name = "lm, as a judge," if job.policy == "lm" else job.policy
            unavailable["task"] = (
                f"The policy {name} cannot read a task. "
                "To give one, start the console with --policy lm --mode choose."
            )
        self.controls = Controls(unavailable)
        self._begin(job.seed)

    def play(self) -> GameResult:
        """Play until the game ends or the console is closed. Keep no record of a game not begun."""
        agent, job = self._agent, self._job
        names = (f"{job.interactive}-{job.name}{f'-{n}' * (n > 1)}.jsonl.gz" for n in count(1))
        record = next(path for name in names if not (path := self._folder / name).exists())
        result = play_job(
            job, self._resources, record, agent.watch, lambda *_: agent, Explain.AT_ONCE
        )
        over: Fields = {"ending": ending_of(result), "next": str(job.seed + 1)}
        if result.steps:
            right = "" if result.success else what_was_right(read_start(record))
            command = f"nethack-rag replay {shlex.quote(str(record))}"
            over |= {"right": right, "command": command}
        else:
            record.unlink()
            result = result.model_copy(update={"record": None})
        self.controls.end(over)
        return result

    def await_new_game(self) -> bool:
        """Wait until the user asks for another game, and set it up, or closes the console."""
        if (step := self.controls.await_new_game()) is not None:
            self._begin(self._job.seed + step)
        return step is not None

    def search(self, query: str) -> Fields:
        return search(self._resources.open_index(), query)

    @contextmanager
    def closed_by_signals(self) -> Iterator[None]:
        """Close on Ctrl+C, SIGTERM or SIGHUP. The main thread must call this, and `play`."""

        def close(*_: object) -> None:
            self.controls.close()
            # A slow policy is cut short. A command is typed to its end, to keep the record whole.
            if self._agent.deciding:
                self._agent.deciding = False
                raise KeyboardInterrupt

        before = {it: signal.signal(it, close) for it in (signal.SIGINT, *closing_signals())}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _begin(self, seed: int) -> None:
        job = self._job.model_copy(update={"seed": seed, "arm": "console", "interactive": _now()})
        self._job, reading = job, job.model_copy(update={"knowledge": self._knowledge})
        policy, task = self._resources.explained_policy(reading), job.instruction(job.trial())
        basis = Basis.TESTED if isinstance(policy, Explained) else Basis.UNTESTED
        conditions = Conditions(job.knowledge != "off", task if task.words else None)
        self._agent = ConsoleAgent(policy, self._resources.facts(reading), self.controls, basis)
        self._agent.scenario_task = conditions.task if job.scenario else None
        settings = {
            "seed": str(seed),  # JavaScript would round a large number
            "policy": job.policy,
            "model": job.model if job.policy == "lm" else "",
            "arm": "" if reading.knowledge in ("on", "off") else reading.knowledge,
            "scenario": job.scenario,
            "aim": aim_of(job),
        }
        self.controls.begin_game(conditions, settings=[row for row in settings.items() if row[1]])


def _now() -> str:
    return datetime.now().strftime("%Y%m%d-%H%M%S")
