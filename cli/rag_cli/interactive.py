"""Read tasks from the terminal and print each decision, for `play --interactive`."""

import io
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rag_agent.agent import Agent, Decision
from rag_agent.episode.interactive import InteractiveAgent
from rag_agent.facts.facts import Facts
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import Policy
from rag_agent.policies.tasks import Instruction
from rag_cli.live import SCREEN_WIDTH, screen
from rag_cli.terminal import notices, notify


class _Terminal:
    def ask(self, seen: Observation | None) -> str:
        if seen:
            notices.print(screen(seen, min(SCREEN_WIDTH, notices.width)))
        notices.print("Task> ", style="bold", end="")
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            notify(line.encode(errors="replace").decode().strip())
        if not line:
            raise EOFError
        return line

    def show(self, decision: Decision) -> None:
        if decision.choice.thought:
            notify(decision.choice.thought, style="italic")
        notify(f"Turn {decision.hero.turn}: {decision.chosen}", style="bold")

    def tell(self, words: str) -> None:
        notify(words)


@contextmanager
def at_the_keyboard(terms: Instruction) -> Iterator[Callable[[Policy, Facts], Agent]]:
    """Yield a maker of agents that take tasks from the terminal, with the limits of `terms`."""

    def make(policy: Policy, facts: Facts) -> Agent:
        agent = InteractiveAgent(policy, facts, _Terminal(), terms)
        signal.signal(signal.SIGINT, agent.on_ctrl_c)
        notify("Type a task. Ctrl+C interrupts it; quit or Ctrl+D ends the game.")
        return agent

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")  # which `task_words` refuses
    before = signal.getsignal(signal.SIGINT)
    try:
        yield make
    finally:
        signal.signal(signal.SIGINT, before)
