"""Remember which aim the network is pursuing, and how it has fared with each."""

from collections.abc import Mapping
from typing import NamedTuple

from rag_agent.memory.situation import Situation
from rag_agent.observation.hero import Branch, Place
from rag_agent.policies.goals import Goal
from rag_agent.policies.network.aims import Aim, Purpose

# The goals that may be put before the aim at any decision, without giving it up.
URGES = None, Goal.RECOVER, Goal.FIND_FOOD
REVIEW_EVERY = 50  # turns, if nothing else calls for it
_FIRST_LEVEL = Branch.MAIN, 1


class Attempt(NamedTuple):
    turns: int = 0  # spent on it in all
    most_stuck: int = 0  # the longest time with no progress
    reached: bool = False


class Course(NamedTuple):
    """All that is carried from one decision to the next about goals."""

    aim: Aim = Aim(Purpose.GROW, Goal.GROW, _FIRST_LEVEL, _FIRST_LEVEL)
    urge: Goal | None = None
    began: int = 0  # the turn on which the aim was picked
    passed: frozenset[Place] = frozenset()  # the levels that it has led through
    since: int = 0  # the turn on which the hero came to the last of those
    deepest: int = 1  # the deepest level at which the hero has meant to grow
    attempts: Mapping[tuple[Purpose, Place], Attempt] = {}
    reviewed: tuple[object, ...] = ()  # the circumstances in which the aim was last picked
    reviewed_on: int = 0

    @property
    def goal(self) -> Goal:
        return self.urge or self.aim.goal

    def stuck_for(self, situation: Situation) -> int:
        """Count the turns with no new square, and no new level on the way to the aim."""
        return min(situation.since_progress, situation.hero.turn - self.since)

    def attempt(self, aim: Aim) -> Attempt:
        return self.attempts.get((aim.purpose, aim.target), Attempt())

    def review(self, situation: Situation) -> "Course | None":
        """Give the course brought up to date, if enough has changed to pick the aim again."""
        hero, level, aim = situation.hero, situation.level, self.aim
        now = (
            *(hero.place, hero.xp_level, hero.hunger, hero.armor_class, len(situation.pack)),
            *(situation.unexplored is None, len(level.lost), hero.turn // REVIEW_EVERY),
        )
        if now == self.reviewed:
            return None
        course, earlier = self, self.attempt(aim)
        if hero.place not in self.passed:
            course = self._replace(passed=self.passed | {hero.place}, since=hero.turn)
        attempt = Attempt(
            earlier.turns + hero.turn - self.reviewed_on,
            max(earlier.most_stuck, course.stuck_for(situation)),
            earlier.reached or hero.place == aim.target,
        )
        attempts = {**self.attempts, (aim.purpose, aim.target): attempt}
        return course._replace(attempts=attempts, reviewed=now, reviewed_on=hero.turn)

    def pursuing(self, aim: Aim, situation: Situation) -> "Course":
        hero, course = situation.hero, self._replace(aim=aim)
        if aim.purpose is Purpose.GROW and hero.place <= aim.target:
            course = course._replace(deepest=max(self.deepest, aim.target[1]))
        if (aim.purpose, aim.target) == (self.aim.purpose, self.aim.target):
            return course
        return course._replace(began=hero.turn, passed=frozenset([hero.place]), since=hero.turn)
