"""The agent that shows each decision on the console, and lets the user overrule it."""

from collections import deque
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
from rag_agent.skills.catalogue import ALL_SKILLS
from rag_agent.skills.option import Option
from rag_base.errors import UserError
from rag_eval.console import panels
from rag_eval.console.controls import Conditions, Controls
from rag_eval.replay.explanation import Basis
from rag_eval.replay.frames import CLOSED, cells_of

DECISIONS_SHOWN = 40  # in the panel of messages


class _Saved(NamedTuple):
    """A policy between two decisions. Only copies are asked, so a decision can be made again."""

    policy: Policy
    task: Instruction | None = None  # the last that it was given


class ConsoleAgent(Agent):
    """Plays under the console's controls.

    A plan or a recurrent state keeps traces of what was read. So while retrieval is off, a second
    copy of the policy plays, which has never read.
    """

    def __init__(self, policy: Policy, facts: Facts, controls: Controls, basis: Basis) -> None:
        super().__init__(copy(policy), facts)
        self._controls, self._basis = controls, basis
        self._retrieved, self._nothing = facts, Facts(NoKnowledge(), facts.reader)
        self._fresh = self._latest = self._unaided = _Saved(policy)
        self._played: deque[Decision] = deque(maxlen=DECISIONS_SHOWN)
        self._number = 1  # of the next decision
        self.scenario_task: Instruction | None = None  # finishing it ends the game
        self.deciding = False

    def decide(self, situation: Situation) -> Decision:
        assert self.memory
        self._show(self.memory.seen)
        self._controls.show(memory=panels.memory_panel(situation))
        try:
            self.deciding = True
            while True:
                if decision := self._propose(situation):
                    return decision
        except KeyboardInterrupt:
            raise Resigned(CLOSED) from None  # so that the record is kept
        finally:
            self.deciding = False

    def end_task(self, reason: str) -> None:
        if self.task is self.scenario_task:
            super().end_task(reason)
        self._controls.pause(f"The agent {reason}.", finished=self.task)
        self.assign(None)
        self._latest = _Saved(self.policy)

    def watch(self, seen: Observation, decision: Decision) -> None:
        """Show the screen before a key, and slow the game to the chosen speed."""
        self._show(seen)
        if self._controls.wait_one_key():
            self.interrupt()

    def finish(self, last: Observation | None) -> None:
        super().finish(last)
        self._show(last)

    def _show(self, seen: Observation | None) -> None:
        self._controls.show(messages=panels.messages_panel(self._played))
        if seen:
            pack = [(item.letter, item.text) for item in seen.pack]
            self._controls.show(screen=cells_of(seen).tolist(), pack=pack)

    def _propose(self, situation: Situation) -> Decision | None:
        """Ask the policy and then the user. Return None if the decision must be made again."""
        conditions = self._controls.begin_decision()
        decision = self._ask_policy(situation, conditions)
        decision.retrieval = "on" if conditions.retrieval else "off"
        offered, verbs = decision.options, {option.verb for option in decision.options}
        unscored = [it for it in self._skills.offer(situation, ALL_SKILLS) if it.verb not in verbs]
        reply = self._controls.propose(
            conditions,
            len(offered) + len(unscored),
            **panels.decision_panels(decision, unscored, self._number, self._basis),
            beliefs=panels.beliefs_panel(self.facts, situation),
        )
        if isinstance(reply, int):
            decision = _overruled(decision, reply, unscored)
            others = [it for it in unscored if it is not decision.chosen]
            shown = panels.decision_panels(decision, others, self._number, self._basis)
            self._controls.show(**shown)
            if reply < len(offered):  # the policy knows no other verbs
                tell_taken(self.policy, decision.chosen, situation)
        elif reply == "outdated" or not offered:
            return None
        self._save_policies(conditions)
        self._played.append(decision)
        self._number += 1
        return decision

    def _ask_policy(self, situation: Situation, conditions: Conditions) -> Decision:
        policy, known_task = self._latest if conditions.retrieval else self._unaided
        self.policy = copy(policy)
        self.facts = self._retrieved if conditions.retrieval else self._nothing
        words = conditions.task.words if conditions.task else ""
        if conditions.task is not self.task:
            self.assign(conditions.task)
        elif conditions.task is not known_task and isinstance(self.policy, Instructable):
            self.policy.instruct(words)
        try:
            return super().decide(situation)
        except (UserError, ServerDown) as error:
            # A model's server may come back, and the user can pick options meanwhile.
            self._controls.pause(f"{str(error).rstrip('.')}. Step asks the policy again.")
            return Decision(situation.hero, [], Evidence(self.facts), Choice(0, ()), task=words)

    def _save_policies(self, conditions: Conditions) -> None:
        self._latest = _Saved(self.policy, self.task)
        if not conditions.retrieval:
            self._unaided = self._latest
        elif isinstance(self.policy, Explained):
            self._unaided = _Saved(self.policy.without_reading())
        else:  # asking it twice may cost seconds or money, so its second copy starts afresh
            self._unaided = self._fresh


def _overruled(decision: Decision, picked: int, unscored: list[Option]) -> Decision:
    """Put the user's pick in place of the policy's choice, without its citations and thought."""
    options, scores = decision.options, decision.choice.scores
    proposed = decision.choice.index if options else None
    if picked >= len(options):
        extra = unscored[picked - len(options)]
        options, scores, picked = [*options, extra], (*scores, NEVER), len(options)
    elif picked == proposed:
        return replace(decision, by_hand=True)
    choice = Choice(picked, scores, goal=decision.choice.goal, exchanges=decision.choice.exchanges)
    return replace(decision, options=options, choice=choice, by_hand=True, proposed=proposed)
