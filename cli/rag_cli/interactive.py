"""Read tasks from the terminal and print each decision, for `play --interactive`."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from rag_agent.agent import Agent, Decision
from rag_agent.episode.interactive import InteractiveAgent, closing_signals
from rag_agent.facts.facts import Facts
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import Policy
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_cli.live import SCREEN_WIDTH, screen
from rag_cli.terminal import notices, notify


class _Terminal:
    """Where the terminal has been closed, input has ended and output is dropped."""

    def ask(self, seen: Observation | None) -> str:
        line = ""
        with suppress(OSError):
            if seen:
                notices.print(screen(seen, min(SCREEN_WIDTH, notices.width)))
            notices.print("Task> ", style="bold", end="")
            line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            self.tell(line.encode(errors="replace").decode().strip())
        if not line:
            raise EOFError
        return line

    def show(self, decision: Decision) -> None:
        if decision.choice.thought:
            self.tell(decision.choice.thought, "italic")
        self.tell(f"Turn {decision.hero.turn}: {decision.chosen}", "bold")

    def tell(self, words: str, style: str | None = None) -> None:
        with suppress(OSError):
            notify(words, style)


def play_interactively(run: Run, job: Job, resources: Resources) -> Iterator[GameResult]:
    """Play one game, whose tasks are typed at the terminal."""

    def make(policy: Policy, facts: Facts) -> Agent:
        agent = InteractiveAgent(policy, facts, _Terminal(), job.instruction(job.trial()))
        signal.signal(signal.SIGINT, agent.on_ctrl_c)
        for number in closing_signals():
            signal.signal(number, agent.on_close)
        notify("Type a task. Ctrl+C interrupts it; quit or Ctrl+D ends the game.")
        return agent

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")  # which `task_words` refuses
    before = {it: signal.getsignal(it) for it in (signal.SIGINT, *closing_signals())}
    try:
        [result] = run.play([job], resources, make_agent=make)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    yield result
