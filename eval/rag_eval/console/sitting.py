"""One game at the console, from its first decision until the person leaves."""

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
from rag_eval.console import panels
from rag_eval.console.board import Board
from rag_eval.console.controls import Controls, Obstacles, Terms
from rag_eval.console.steering import SteeredAgent
from rag_eval.replay.frames import ending_of

SEARCH_RESULTS = 8


class Sitting:
    """Its record goes into `folder`, and into no run: a steered game is no result of a study."""

    def __init__(self, job: Job, resources: Resources, folder: Path) -> None:
        started = datetime.now().strftime("%Y%m%d-%H%M%S")
        self._job = job.model_copy(update={"arm": "console", "interactive": started})
        self._resources = resources
        folder.mkdir(parents=True, exist_ok=True)
        self._record = folder.resolve() / f"{started}-{self._job.name}.jsonl.gz"
        self.calls = folder.resolve() / f"{started}-calls"  # to a server, if there is one
        resources.log_calls_in(self.calls)

        # The policy is made for the arm that reads, or it could not read once that is switched on.
        reading, no_retrieval, no_search = job, "", ""
        try:
            resources.open_index()
        except UserError as error:
            no_search = str(error)
        if job.knowledge == "off":
            try:
                resources.prepare([on := job.model_copy(update={"knowledge": "on"})])
                reading = on
            except UserError as error:
                no_retrieval = str(error)
        policy, task = resources.explained_policy(reading), job.instruction(job.trial())
        name = "lm, as a judge," if job.policy == "lm" else job.policy
        no_task = (
            f"The policy {name} cannot read a task. "
            "To give one, start the console with --policy lm --mode choose."
        ) * (not isinstance(policy, Instructable))

        self.board = Board()
        terms = Terms(job.knowledge != "off", task if task.words else None)
        self.controls = Controls(self.board, terms, Obstacles(no_retrieval, no_task, no_search))
        self._agent = SteeredAgent(policy, resources.facts(reading), self.controls, self.board)
        self._agent.set_task = terms.task if job.scenario else None
        facts = {
            "seed": str(job.seed),  # JavaScript would round a large number
            "policy": job.policy,
            "model": job.model if job.policy == "lm" else "",
            "arm": "" if reading.knowledge in ("on", "off") else reading.knowledge,
            "scenario": job.scenario,
        }
        self.board.show(facts=[fact for fact in facts.items() if fact[1]])

    def play(self) -> GameResult:
        """Returns when the game ends or the console is closed."""
        agent = self._agent
        result = play_job(
            self._job, self._resources, self._record, agent.watch, lambda *_: agent, Explain.AT_ONCE
        )
        self.controls.end(ending_of(result))
        if result.steps:
            return result
        self._record.unlink()
        return result.model_copy(update={"record": None})

    def search(self, query: str) -> list[panels.Fields]:
        """For the person only: the agent is told nothing of it."""
        found = self._resources.open_index().search(query, SEARCH_RESULTS)
        return list(map(panels.quoted, found))

    @contextmanager
    def closed_by_signals(self) -> Iterator[None]:
        """For the main thread, which must then be the one that plays."""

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
