"""`scripted`, `oracle` and `lm` share one set of rules, and differ only in their judge."""

from collections.abc import Sequence

from rag_agent.beliefs import Beliefs, Judge, NoJudge
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.policies.rules import RULES
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.policies.rules.strategy import OPENING, Plan
from rag_agent.policies.rules.urgency import NEVER
from rag_agent.retrieval.knowledge import Evidence, NoKnowledge
from rag_agent.skills.option import Option


class RuledPolicy:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._beliefs: Beliefs | None = None
        self._no_beliefs = Beliefs(NoJudge(), Evidence(NoKnowledge()))
        self._plan = OPENING

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        self._beliefs = self._beliefs or Beliefs(self._judge, evidence)
        earlier, outlook = self._plan, Outlook(situation, self._beliefs, self._plan)
        self._plan = outlook.plan
        scores = _scores(options, outlook)
        choice = Choice(scores.index(max(scores)), scores, goal=outlook.plan.goal)
        if not self._beliefs.grounds:
            return choice
        return self._explained(choice, situation, options, evidence, earlier)

    def _explained(
        self,
        choice: Choice,
        situation: Situation,
        options: Sequence[Option],
        evidence: Evidence,
        earlier: Plan,
    ) -> Choice:
        """Score the choice again with fresh beliefs, to learn which lines it rests on."""
        habits = _scores(options, Outlook(situation, self._no_beliefs, earlier))
        habit = habits.index(max(habits))
        beliefs = Beliefs(self._judge, evidence)
        outlook = Outlook(situation, beliefs, earlier)
        general = len(beliefs.grounds)  # the goal's, and the danger's
        # A passage is as much behind a choice when it ruled the habitual option out.
        _scores([options[choice.index], options[habit]], outlook)
        lines = beliefs.grounds[general:]
        if habit != choice.index:
            lines += beliefs.grounds[:general]
        passages = tuple(dict.fromkeys(lines))
        instead_of = None if habit == choice.index else habit
        return Choice(choice.index, choice.scores, passages, instead_of, choice.goal)


def _scores(options: Sequence[Option], outlook: Outlook) -> tuple[float, ...]:
    scores = [RULES[option.verb](option, outlook) for option in options]
    return tuple([score if score == NEVER else round(score, 3) for score in scores])
