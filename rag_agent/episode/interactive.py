"""A person gives one task after another, and Ctrl+C interrupts the task and not the game."""

from dataclasses import replace
from typing import Protocol

from rag_agent.agent import Agent, Decision, Resigned
from rag_agent.facts.facts import Facts
from rag_agent.memory.situation import Situation
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import NoAnswer, Policy
from rag_agent.policies.tasks import Instruction, task_words
from rag_base.errors import UserError

FAREWELLS = ("quit", "exit")


class Person(Protocol):
    def ask(self, seen: Observation | None) -> str:
        """The next line that is typed, having shown the game if given. EOFError at the end."""

    def show(self, decision: Decision) -> None: ...

    def tell(self, words: str) -> None: ...


class InteractiveAgent(Agent):
    def __init__(self, policy: Policy, facts: Facts, person: Person, terms: Instruction) -> None:
        """Each task is `terms` with other words."""
        super().__init__(policy, facts)
        self._person, self._terms = person, terms
        self._called_off = self._breakable = False
        self._last: Decision | None = None

    def on_ctrl_c(self, *_: object) -> None:
        """A command is never broken off half typed, but waiting and thinking are."""
        self._called_off = True
        self.interrupt()
        if self._breakable:
            self._breakable = False
            raise KeyboardInterrupt

    def hand_in(self, reason: str) -> None:
        self._report()
        self._person.tell(f"The agent {reason}.")
        self.assign(None)

    def decide(self, situation: Situation) -> Decision:
        self._report()
        while True:
            if self._called_off:
                hint = "Type quit, or press Ctrl+D, to end the game."
                self._person.tell("The task was interrupted." if self.task else hint)
                self.assign(None)
                self._called_off = False
            try:
                self._breakable = True
                if not self.task:
                    self.assign(self._next_task())
                decision = super().decide(situation)
                self._breakable = False
            except KeyboardInterrupt:
                self._called_off = True
            except (NoAnswer, UserError) as fault:  # a spent budget must not cost the record
                self._breakable = False
                self._person.tell(f"The task was dropped, and no move made: {fault}")
                self.assign(None)
            else:
                if not self._called_off:
                    self._last = decision
                    self._person.show(decision)
                    return decision

    def _report(self) -> None:
        for message in self._last.messages if self._last else ():
            self._person.tell(f"  {message}")
        self._last = None

    def _next_task(self) -> Instruction:
        seen = self.memory.seen if self.memory else None
        while True:
            try:
                typed = self._person.ask(seen)
            except EOFError:
                typed = FAREWELLS[0]
            if typed.strip().lower() in FAREWELLS:
                self._breakable = False
                raise Resigned("the player ended the game")
            seen = None
            try:
                if typed.strip():
                    return replace(self._terms, words=task_words(typed))
            except UserError as error:
                self._person.tell(str(error))
