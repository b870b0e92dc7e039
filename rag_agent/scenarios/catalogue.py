"""The built-in scenarios, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from rag_agent.scenarios import crossing, emergencies, endgame, items, monsters, prepared
from rag_agent.scenarios.instructions import choices, mechanics, order, problems
from rag_agent.scenarios.instructions.stage import TaskStage
from rag_agent.scenarios.stage import Stage
from rag_agent.scenarios.trial import Difficulty, Family, Trial
from rag_agent.spoilers.splits import FIRST_VALIDATION_SEED


@dataclass(frozen=True, slots=True)
class Scenario:
    """Makes a trial from a seed. Seeds 2n and 2n + 1 are twins, with opposite right actions."""

    make: Callable[[Any], Trial]  # is given a `Stage`, or for instructions a `TaskStage`
    family: Family
    about: str
    needs_guide: bool = False  # it needs pages other than those of monsters, armor and weapons

    def __call__(self, seed: int, difficulty: Difficulty = Difficulty.NORMAL) -> Trial:
        stage = TaskStage if self.family is Family.INSTRUCTIONS else Stage
        return self.make(stage(seed, Difficulty(difficulty)))

    def subjects(self, seed: int, difficulty: Difficulty) -> set[str]:
        """Return every subject that can be drawn by the seeds of this seed's split."""
        found: set[str] = set()
        first = seed - seed % FIRST_VALIDATION_SEED
        for twin in (first, first + 1):
            drawn: set[str] = set()
            repeats = 0
            for number in count(twin, 2):
                name = self(number, difficulty).subject or ""
                repeats = repeats + 1 if name in drawn else 0
                drawn.add(name)
                if repeats == len(drawn):  # every kind has had a turn, and had nothing new
                    break
            found |= drawn
        return found


_NEED_GUIDE = "potion", "jewel", "price", "engrave", "cross", "journey"
SCENARIOS: dict[str, Scenario] = {
    make.__name__: Scenario(make, family, about, needs_guide=make.__name__ in _NEED_GUIDE)
    for make, family, about in (
        (monsters.eat, Family.PAGE, "Eat a corpse, unless it is harmful."),
        (monsters.touch, Family.PAGE, "Kill in melee, unless striking it hurts."),
        (items.armor, Family.PAGE, "Change armor, if the other protects better."),
        (items.weapon, Family.PAGE, "Change weapon, if the other hits harder."),
        (monsters.shoot, Family.PAGE, "Spend missiles only on a passive attacker."),
        (monsters.blast, Family.PAGE, "Step back and shoot, if it would explode."),
        (monsters.thief, Family.PAGE, "Attack a sleeper, unless it steals."),
        (emergencies.outrun, Family.PAGE, "Run, unless the monster is faster."),
        (emergencies.potion, Family.PAGE, "Drink when near death, if it heals."),
        (items.jewel, Family.PAGE, "Put on a ring or amulet, unless it harms."),
        (monsters.resist, Family.MEMORY, "Eat poison, if told long ago of a resistance to it."),
        (items.price, Family.IDENTIFICATION, "Buy an unknown scroll, if priced as a good one."),
        (items.engrave, Family.IDENTIFICATION, "Zap an unknown wand, if engraving shows a weapon."),
        (crossing.cross, Family.MEANS, "Cross water with the one item that can."),
        (crossing.journey, Family.STAGES, "Judge a meal, fetch, unlock, cross and descend."),
    )
}

# These come with a task in plain words, so no policy is trained on them and `all` leaves them out.
INSTRUCTIONS: dict[str, Scenario] = {
    make.__name__: Scenario(make, Family.INSTRUCTIONS, about)
    for make, about in (
        (order.fetch, "Order: pick up one thing, then go downstairs."),
        (order.sequence, "Order: pick up and drop, in the order that is asked."),
        (order.tour, "Order: visit three places in turn."),
        (choices.hungry, "Condition: eat if hungry, and else drop the food."),
        (choices.unless, "Condition: pick up a thing, unless a monster is there."),
        (choices.meal, "Condition: eat whichever corpse is safe."),
        (choices.foe, "Condition: attack whichever monster is safe to hit."),
        (choices.protect, "Condition: wear whichever armor protects better."),
        (choices.damage, "Condition: wield whichever weapon hits harder."),
        (mechanics.curse, "Mechanics: find the cursed piece on an altar."),
        (mechanics.trade, "Mechanics: sell one thing and buy another."),
        (mechanics.lock, "Mechanics: unlock a door, or break it."),
        (mechanics.unpack, "Mechanics: take two of the three things in a box."),
        (problems.escape, "Open-ended: get down a level, with one way forbidden."),
        (problems.hunt, "Open-ended: kill a monster, with one way forbidden."),
        (problems.become, "Open-ended: get into a state, by whatever the pack has."),
    )
}

# All but the last two are long, and have no twins. `all` leaves the family out.
PREPARED: dict[str, Scenario] = {
    make.__name__: Scenario(make, Family.PREPARED, about, needs_guide=True)
    for make, about in (
        (prepared.minetown, "Find the Mines, and reach their town."),
        (prepared.sokoban, "Solve Sokoban, and take the prize."),
        (prepared.medusa, "Get below Medusa's level."),
        (prepared.castle, "Enter the Castle, find its wand and wish."),
        (endgame.quest, "Find the Quest, and fetch the Bell."),
        (endgame.valley, "Cross the Valley and the first levels of Gehennom."),
        (endgame.vlad, "Fetch the Candelabrum, and seven candles."),
        (endgame.wizard, "Enter the Wizard's tower, and fetch the Book."),
        (endgame.invocation, "Find the vibrating square, and open the Sanctum."),
        (endgame.sanctum, "Open the Sanctum, and take the Amulet."),
        (endgame.climb, "Carry the Amulet up to the Planes."),
        (endgame.planes, "Cross the four Elemental Planes."),
        (endgame.offering, "Find the right altar on the Astral Plane, and ascend."),
        (endgame.ascension, "From the Castle, win the game."),
        (prepared.gaze, "Kill a sleeper, blindfolded if its gaze petrifies."),
        (prepared.reflect, "Put on the amulet that reflects, and wake Medusa."),
    )
}
BUILT_IN = SCENARIOS | INSTRUCTIONS | PREPARED
