"""Ask the rules what they would do in their student's place."""

from collections.abc import Sequence

from rag_agent.facts.facts import Evidence, Facts
from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Place
from rag_agent.policies.goals import Goal
from rag_agent.policies.network.aims import TRIPS, Aim, Purpose
from rag_agent.policies.network.course import URGES, Course
from rag_agent.policies.rules import prayer, surviving
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.plan import OPENING, Plan, update_plan
from rag_agent.policies.rules.policy import rank_options
from rag_agent.policies.rules.priorities import Rank
from rag_agent.policies.rules.route import Leg
from rag_agent.policies.rules.trips import Trip, Trips
from rag_agent.skills.option import Option

VERDICTS = 14


class Teacher:
    """The rules, with the student's own facts. Call `observe` first at each decision.

    They keep a plan of their own, by which they judge the student's aims. But they rank the options
    by the aim that the student has picked, or the labels would rest on what it cannot see.
    """

    def __init__(self, facts: Facts) -> None:
        self._facts, self._plan = facts, OPENING

    def observe(self, situation: Situation, course: Course) -> None:
        earlier = self._plan._replace(goal=course.goal, deepest=course.deepest)
        self._now = Assessment(situation, Evidence(self._facts), earlier)
        self._plan = self._now.plan

    @property
    def urge(self) -> Goal | None:
        return self._plan.goal if self._plan.goal in URGES else None

    def right_aims(self, aims: Sequence[Aim]) -> list[bool]:
        """Mark the aims that come nearest to the rules' plan. There may be none."""
        now = self._now
        # The rules act on a wish to go deeper only at their next decision.
        plan = update_plan(self._plan, now.situation, now.danger, now.items)
        trip, goal, here = plan.trips.current, plan.leg.goal, now.hero.place
        if trip:
            goal = trip.goal
        elif plan.destination != plan.leg.destination and not now.late:
            goal = Goal.GROW

        def nearness(aim: Aim) -> int:
            hunts = aim.purpose is Purpose.LOST_GEAR
            if (aim.goal, hunts) != (goal, bool(trip and trip.is_hunt)):
                return 0
            same_way = _direction(here, aim.destination) == _direction(here, plan.destination)
            return (aim.destination == plan.destination) + (same_way or now.late)

        found = list(map(nearness, aims))
        return [0 < it == max(found) for it in found]

    def ranks(self, options: Sequence[Option], course: Course) -> list[Rank]:
        aim = course.aim
        trip = Trip(aim.goal, aim.target, aim.purpose is Purpose.LOST_GEAR)
        leg = Leg(aim.goal, aim.destination, since=course.since)
        trips = Trips(trip if aim.purpose in TRIPS else None)
        goal = self.urge or aim.goal
        self._now.follow(Plan(goal, aim.destination, leg, trips=trips))
        return rank_options(options, self._now)

    def verdicts(self) -> list[bool]:
        """Give the judgements that many rules share. To predict them is a side task of training."""
        now, danger = self._now, self._now.danger
        return [
            *(danger.grave, danger.mortal, danger.crowd, danger.outmatched, danger.overmatched),
            *(danger.elbereth_helps, surviving.cornered(now), surviving.needs_healing(now)),
            *(now.at_leisure, now.healthy, now.hurried, now.lying_low),
            *(prayer.due(now.situation, prayer.LIKELY), prayer.due(now.situation, prayer.SURE)),
        ]


def _direction(here: Place, there: Place) -> tuple[int, int]:
    """Give a level's branch and, if that is the hero's, whether it is below or above."""
    return there[0], (there > here) - (there < here) if there[0] == here[0] else 0
