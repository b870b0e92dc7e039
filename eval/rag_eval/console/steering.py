"""The agent with a person in the loop."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

from rag_agent.agent import Agent, Decision, Resigned
from rag_agent.episode.counterfactual import Explained
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.memory.situation import Situation
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import NEVER, Choice, Policy, ServerDown, tell_taken
from rag_agent.policies.tasks import Instructable, Instruction
from rag_agent.skills.option import Option
from rag_base.errors import UserError
from rag_eval.console import mind, panels
from rag_eval.console.board import Board
from rag_eval.console.controls import CLOSED, Controls, Terms, Word


class _Snapshot(NamedTuple):
    """A policy between two decisions. Only copies are asked, so a decision can be made again."""

    policy: Policy
    task: Instruction | None = None  # the last that it was told of


class SteeredAgent(Agent):
    """A plan or a recurrent state keeps traces of what was read.

    So with retrieval off, the game is played by a second copy of the policy that has never read.
    """

    def __init__(self, policy: Policy, facts: Facts, controls: Controls, board: Board) -> None:
        super().__init__(copy(policy), facts)
        self._source, self._controls, self._board = facts, controls, board
        self._nothing = Facts(NoKnowledge(), facts.reader)
        self._latest = self._unread = self._fresh = _Snapshot(policy)
        self._log = panels.Log()
        self.set_task: Instruction | None = None  # a scenario's, which its referee marks
        self.deciding = False

    def decide(self, situation: Situation) -> Decision:
        assert self.memory
        self._show(self.memory.seen)
        self._board.show(memory=mind.remembered(situation))
        try:
            self.deciding = True
            while True:
                if decision := self._consult(situation):
                    return decision
        except KeyboardInterrupt:
            raise Resigned(CLOSED) from None  # so that the record is kept
        finally:
            self.deciding = False

    def hand_in(self, reason: str) -> None:
        if self.task is self.set_task:
            super().hand_in(reason)
        self._controls.pause(f"The agent {reason}.", finished=self.task)
        self.assign(None)
        self._latest = _Snapshot(self.policy)

    def watch(self, seen: Observation, decision: Decision) -> None:
        """The episode's spectator."""
        self._show(seen)
        if self._controls.pace():
            self.interrupt()

    def finish(self, last: Observation | None) -> None:
        super().finish(last)
        self._board.show(messages=self._log.lines())
        if last:
            self._show(last)

    def _show(self, seen: Observation) -> None:
        self._board.show(**panels.of_sight(seen), messages=self._log.lines())

    def _consult(self, situation: Situation) -> Decision | None:
        """None if the decision must be made again."""
        terms = self._controls.think()
        decision = self._ask(situation, terms)
        scored = {option.verb for option in decision.options}
        others = [it for it in self._skills.offer_for_task(situation) if it.verb not in scored]
        shown: panels.Fields = {
            "decision": panels.of_decision(decision, others, self._log.decisions + 1),
            "passages": panels.of_passages(decision),
            "beliefs": mind.believed(self.facts, situation),
        }
        word = self._controls.propose(terms, len(decision.options) + len(others), shown)
        if word is Word.THINK_AGAIN or (word is Word.GO and not decision.options):
            return None
        offered, by_hand = decision.options, word is not Word.GO
        if word is not Word.GO:
            decision = _overruled(decision, word, others)
        self._settle(situation, terms, offered, decision.chosen, by_hand)
        self._log.add(decision, by_hand)
        return decision

    def _ask(self, situation: Situation, terms: Terms) -> Decision:
        before = self._latest if terms.retrieval else self._unread
        self.policy = copy(before.policy)
        self.facts = self._source if terms.retrieval else self._nothing
        if terms.task is not self.task:
            self.assign(terms.task)
        elif terms.task is not before.task and isinstance(self.policy, Instructable):
            self.policy.instruct(terms.task.words if terms.task else "")
        try:
            return super().decide(situation)
        except (
            UserError,
            ServerDown,
        ) as error:  # a model's server may come back, and hands still work
            self._controls.pause(f"{str(error).rstrip('.')}. Step asks the policy again.")
            words = terms.task.words if terms.task else ""
            return Decision(situation.hero, [], Evidence(self.facts), Choice(0, ()), task=words)

    def _settle(
        self, situation: Situation, terms: Terms, offered: list[Option], taken: Option, picked: bool
    ) -> None:
        """Keep the policies as they are after this decision, and tell them what was played."""
        self._latest = _Snapshot(self.policy, self.task)
        if picked and taken in offered:  # it knows no other verbs
            tell_taken(self.policy, taken, situation)
        if not terms.retrieval:
            self._unread = self._latest
        elif isinstance(self.policy, Explained):
            self._unread = _Snapshot(self.policy.without_reading())
        else:  # it may cost seconds or money to ask twice, so this one will start afresh
            self._unread = self._fresh


def _overruled(decision: Decision, picked: int, others: list[Option]) -> Decision:
    """The passages and the thought were behind the policy's choice, and not behind this one."""
    options, scores = decision.options, decision.choice.scores
    if picked >= len(options):
        unscored = others[picked - len(options)]
        options, scores, picked = [*options, unscored], (*scores, NEVER), len(options)
    elif picked == decision.choice.index:
        return decision
    choice = Choice(picked, scores, goal=decision.choice.goal, exchanges=decision.choice.exchanges)
    return replace(decision, options=options, choice=choice)
