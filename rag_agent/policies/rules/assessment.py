"""Assess the situation once for each decision, for all the rules to share."""

from rag_agent.facts.facts import Evidence
from rag_agent.memory.dungeon import UPWARD
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Burden, Condition
from rag_agent.observation.things import Monster
from rag_agent.policies.beliefs.endgame import LATE_GOALS, has_begun
from rag_agent.policies.beliefs.items import ItemBeliefs, readied
from rag_agent.policies.beliefs.ways import BOTTOM
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.danger import Danger, Foe
from rag_agent.policies.rules.plan import Plan, update_plan

HEALTHY_ABOVE = 0.85  # of the hit points, to take a risk that could wait
# A foe that has fled out of view comes back: this many turns, for a hero with this share left.
LIE_LOW_FOR, LIE_LOW_BELOW = 50, 0.4


class Assessment:
    """The danger, the worth of the items and the updated plan. The rules call it `now`."""

    def __init__(self, situation: Situation, evidence: Evidence, earlier: Plan) -> None:
        self.situation, self.evidence = situation, evidence
        self.hero = hero = situation.hero
        self.level, self.clues = situation.level, situation.clues
        self.items = ItemBeliefs(situation, evidence, earlier.readied or readied(situation.pack))
        self.late = has_begun(situation, self.items)
        self.danger = Danger(situation, evidence, self.items, self.late)
        floater = situation.floater
        # On the ground, or able to come down.
        self.grounded = not hero.has(Condition.LEVITATING) or bool(
            floater and floater.worn and not self.items.cursed(floater)
        )
        self.clear_shots: dict[Monster, Foe | None] = {}  # filled as each is asked for
        self.blockers: set[Monster | None] = set()  # who stands on the next square of a lead
        self.in_shop = bool(situation.level.shop[hero.position])
        self.healthy = hero.health > HEALTHY_ABOVE
        self.can_use_hands = not hero.polymorphed and hero.burden < Burden.STRAINED
        hurt_for = hero.turn - situation.fight.last_hurt
        self.lying_low = hero.health < LIE_LOW_BELOW and hurt_for < LIE_LOW_FOR
        # Free to spend a few turns on the pack, or on trying something out.
        distracted = situation.escorted or self.lying_low or hero.has(Condition.IMPAIRED)
        self.at_leisure = self.danger.calm and self.can_use_hands and not distracted
        self.follow(update_plan(earlier, situation, self.danger, self.items))

    def follow(self, plan: Plan) -> None:
        """Judge the options by this plan. A teacher calls it again, with its student's."""
        situation, hero = self.situation, self.hero
        self.plan = plan
        self.goal = self.plan.goal
        self.stuck_for = self.plan.leg.stuck_for(situation)
        self.recovering = self.goal is Goal.RECOVER
        self.arrived = self.plan.destination == hero.place
        downwards = self.plan.destination[1] == BOTTOM and self.goal is not Goal.FIND_FOOD
        self.diving = downwards and hero.place[0] != Branch.QUEST
        self.hurried = downwards or self.plan.leg.goal in LATE_GOALS
        # One who holds a relic retreats to the stairs to heal, and would escape by them.
        quarry, way_out = (
            self.plan.quarry,
            Terrain.STAIRS_DOWN if hero.place[0] in UPWARD else Terrain.STAIRS_UP,
        )
        hunting = quarry and quarry.at_large(situation) and not situation.dungeon.in_tower
        self.guards_stairs = bool(hunting and self.arrived and self.level.has(way_out))
