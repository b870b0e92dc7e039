"""All that the rules share at one decision."""

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Burden, Condition
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.danger import Danger
from rag_agent.policies.rules.kit import Kit
from rag_agent.policies.rules.strategy import Plan, revised

FIT_ABOVE = 0.85  # of the hit points, to take a risk that could wait


class Outlook:
    def __init__(self, situation: Situation, evidence: Evidence, earlier: Plan) -> None:
        hero = situation.hero
        self.situation, self.hero, self.evidence = situation, hero, evidence
        self.kit = Kit(situation, evidence)
        self.danger = Danger(situation, evidence, self.kit)
        self.plan = revised(earlier, situation, self.danger, self.kit)
        self.goal = self.plan.goal
        self.in_shop = bool(situation.level.shop[hero.position])
        self.fit = hero.health > FIT_ABOVE
        self.handy = not hero.polymorphed and hero.burden < Burden.STRAINED
        # Free to spend a few turns on the pack, or on trying something out.
        self.at_leisure = (
            self.danger.calm
            and self.handy
            and not (situation.escorted or hero.has(Condition.IMPAIRED))
        )
        self.hurried = self.plan.diving and self.goal is not Goal.FIND_FOOD
