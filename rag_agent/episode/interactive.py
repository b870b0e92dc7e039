"""An agent that asks a person for one task after another. Ctrl+C ends a task, not the game."""

import signal
from dataclasses import replace
from typing import Protocol

from rag_agent.agent import Agent, Decision, Resigned
from rag_agent.facts.facts import Facts
from rag_agent.memory.situation import Situation
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import NoAnswer, Policy
from rag_agent.policies.tasks import Instruction, task_words
from rag_base.errors import UserError

QUIT_WORDS = ("quit", "exit")


def closing_signals() -> list[signal.Signals]:
    """List the signals on which a person's game must end and be saved. `nohup` is respected."""
    return [it for it in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(it) != signal.SIG_IGN]


class Person(Protocol):
    def ask(self, seen: Observation | None) -> str:
        """Show the game, if it is given, and read a line. Raise EOFError at the end of input."""

    def show(self, decision: Decision) -> None: ...

    def tell(self, words: str) -> None: ...


class InteractiveAgent(Agent):
    def __init__(self, policy: Policy, facts: Facts, person: Person, template: Instruction) -> None:
        """`template` holds the limits of every task."""
        super().__init__(policy, facts)
        self._person, self._template = person, template
        self._cancelled = self._interruptible = self._closed = False
        self._last: Decision | None = None

    def on_ctrl_c(self, *_: object) -> None:
        """Cancel the task: at once while waiting or choosing, or else after the game's command."""
        self._cancelled = True
        self.interrupt()
        if self._interruptible:
            self._interruptible = False
            raise KeyboardInterrupt

    def on_close(self, *_: object) -> None:
        """End the game as soon as Ctrl+C would end the task, so that its record is kept."""
        self._closed = True
        self.on_ctrl_c()

    def end_task(self, reason: str) -> None:
        self._show_messages()
        self._person.tell(f"The agent {reason}.")
        self.assign(None)

    def decide(self, situation: Situation) -> Decision:
        self._show_messages()
        while True:
            if self._closed:
                raise Resigned("the terminal was closed")
            if self._cancelled:
                hint = "Type quit, or press Ctrl+D, to end the game."
                self._person.tell("The task was interrupted." if self.task else hint)
                self.assign(None)
                self._cancelled = False
            try:
                self._interruptible = True
                if not self.task:
                    self.assign(self._next_task())
                decision = super().decide(situation)
                self._interruptible = False
            except KeyboardInterrupt:
                self._cancelled = True
            except (NoAnswer, UserError) as fault:  # a spent budget must not cost the record
                self._interruptible = False
                self._person.tell(f"The task was dropped, and no move made: {fault}")
                self.assign(None)
            else:
                if not self._cancelled:
                    self._last = decision
                    self._person.show(decision)
                    return decision

    def _show_messages(self) -> None:
        for message in self._last.messages if self._last else ():
            self._person.tell(f"  {message}")
        self._last = None

    def _next_task(self) -> Instruction:
        seen = self.memory.seen if self.memory else None
        while True:
            try:
                typed = self._person.ask(seen)
            except EOFError:
                typed = QUIT_WORDS[0]
            if typed.strip().lower() in QUIT_WORDS:
                self._interruptible = False
                raise Resigned("the player ended the game")
            seen = None
            try:
                if typed.strip():
                    return replace(self._template, words=task_words(typed))
            except UserError as error:
                self._person.tell(str(error))
