"""One game at the console, from its first decision until the console is closed."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from rag_agent.policies.tasks import Instructable
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError
from rag_eval.console.agent import ConsoleAgent
from rag_eval.console.controls import Conditions, Controls
from rag_eval.replay.encoding import Fields, quoted
from rag_eval.replay.frames import ending_of

SEARCH_RESULTS = 8


class ConsoleSession:
    """Plays one game and records it in `folder`. It joins no run, since a person steered it."""

    def __init__(self, job: Job, resources: Resources, folder: Path) -> None:
        started = datetime.now().strftime("%Y%m%d-%H%M%S")
        self._job = job.model_copy(update={"arm": "console", "interactive": started})
        self._resources = resources
        folder.mkdir(parents=True, exist_ok=True)
        self._record = folder.resolve() / f"{started}-{self._job.name}.jsonl.gz"
        self.calls = folder.resolve() / f"{started}-calls"  # the log of calls to a model's server
        resources.log_calls_in(self.calls)

        reading, unavailable = job, {}
        try:
            resources.open_index()
        except UserError as error:
            unavailable["search"] = str(error)
        if job.knowledge == "off":  # prepare for `on` too, since the user may switch to it
            try:
                resources.prepare([on := job.model_copy(update={"knowledge": "on"})])
                reading = on
            except UserError as error:
                unavailable["retrieval"] = str(error)
        policy, task = resources.explained_policy(reading), job.instruction(job.trial())
        if not isinstance(policy, Instructable):
            name = "lm, as a judge," if job.policy == "lm" else job.policy
            unavailable["task"] = (
                f"The policy {name} cannot read a task. "
                "To give one, start the console with --policy lm --mode choose."
            )

        conditions = Conditions(job.knowledge != "off", task if task.words else None)
        self.controls = Controls(conditions, unavailable)
        self._agent = ConsoleAgent(policy, resources.facts(reading), self.controls)
        self._agent.scenario_task = conditions.task if job.scenario else None
        settings = {
            "seed": str(job.seed),  # JavaScript would round a large number
            "policy": job.policy,
            "model": job.model if job.policy == "lm" else "",
            "arm": "" if reading.knowledge in ("on", "off") else reading.knowledge,
            "scenario": job.scenario,
        }
        self.controls.show(settings=[row for row in settings.items() if row[1]])

    def play(self) -> GameResult:
        """Play until the game ends or the console is closed. Keep no record of a game not begun."""
        agent = self._agent
        result = play_job(
            self._job, self._resources, self._record, agent.watch, lambda *_: agent, Explain.AT_ONCE
        )
        self.controls.end(ending_of(result))
        if result.steps:
            return result
        self._record.unlink()
        return result.model_copy(update={"record": None})

    def search(self, query: str) -> list[Fields]:
        """Search the index for the user. The agent is not shown the results."""
        return list(map(quoted, self._resources.open_index().search(query, SEARCH_RESULTS)))

    @contextmanager
    def closed_by_signals(self) -> Iterator[None]:
        """Close the console on Ctrl+C or SIGTERM. The main thread must call this, and `play`."""

        def close(*_: object) -> None:
            self.controls.close()
            # A slow policy is cut short. A command is typed to its end, to keep the record whole.
            if self._agent.deciding:
                self._agent.deciding = False
                raise KeyboardInterrupt

        before = {it: signal.signal(it, close) for it in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
