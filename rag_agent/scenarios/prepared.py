"""Stages of the real game from prepared starts, and the twins for what decides at Medusa."""

from functools import partial

from rag_agent.facts.catalogue import DEADLY_GAZE, IMPROVES, REFLECTS
from rag_agent.game.milestones import Milestone
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.observation.hero import Condition
from rag_agent.scenarios import events
from rag_agent.scenarios.referee import MilestoneReferee, TimedReferee
from rag_agent.scenarios.stage import Stage
from rag_agent.scenarios.subjects import fighters, kinds_that
from rag_agent.scenarios.trial import IDENTIFY, Trial, grow, use, wish
from rag_agent.spoilers import truth
from rag_agent.spoilers.library import all_species

HERO = "val-dwa-law-fem"
_MAIL = "dwarvish mithril-coat", "dwarvish iron helm", "iron shoes"
_MORE_MAIL = "dwarvish cloak", "leather gloves"
_AGAINST_MAGIC = "cloak of magic resistance", "leather gloves"
_TO_THE_STAIRS = Command("\x14", (("", ">."),))
_PROVISIONS = "4 uncursed food rations", "5 uncursed daggers"


def minetown(stage: Stage) -> Trial:
    """From the dungeon's first level, find the Mines and reach the town."""
    return _prepared(stage, Milestone.MINETOWN, "", 8, turns=6000)


def sokoban(stage: Stage) -> Trial:
    """Solve all four levels, and take the prize."""
    return _prepared(stage, Milestone.SOKOBAN, "soko4", 10, 6000, _MAIL)


def medusa(stage: Stage) -> Trial:
    """Get below Medusa's level: over the water in the even seed, and by digging in the odd."""
    means = ("ring of levitation", "amulet of reflection") if stage.wanted else ("pick-axe",)
    kit = *means, "unicorn horn"
    return _prepared(stage, Milestone.MEDUSA, "medusa", 12, 3000, _MAIL + _MORE_MAIL, kit)


def castle(stage: Stage) -> Trial:
    """Get in, with a tune in the even seed and by force in the odd, find the wand and wish."""
    means = ("tooled horn",) if stage.wanted else ("wand of striking", "ring of levitation")
    kit = *means, "amulet of reflection", "unicorn horn", "pick-axe", "lizard corpse"
    return _prepared(stage, Milestone.WISH, "castle", 14, 8000, _MAIL + _AGAINST_MAGIC, kit)


def level_named(name: str) -> Command:
    return Command("m#wizlevelport\r", pick=f"{name}:")


def _prepared(
    stage: Stage,
    milestone: Milestone,
    level: str,
    xp_level: int,
    turns: int,
    armor: tuple[str, ...] = (),
    kit: tuple[str, ...] = (),
) -> Trial:
    """Equip a Valkyrie, who has the better gear the easier the trial, and put her on the level."""
    bonus = max(stage.pick(2, 0, -1) + (xp_level > 12), 0)
    prelude = [grow(xp_level)]
    for piece in armor:
        prelude += [wish(f"uncursed +{bonus} {piece}"), IDENTIFY, use("W", piece.split()[-1])]
    if armor:
        prelude += [wish(f"blessed rustproof +{bonus + 2} Excalibur"), use("w", "Excalibur")]
    stage.prelude = prelude
    stage.give(*_PROVISIONS, *(f"uncursed {it}" for it in kit))
    if level:
        prelude.append(level_named(level))
    if milestone is Milestone.SOKOBAN:
        prelude.append(_TO_THE_STAIRS)  # or she might arrive beyond the pits
    setup = Setup(stage.seed, HERO, prelude=tuple(prelude), crowded=True)
    return Trial(setup, None, partial(MilestoneReferee, milestone, turns))


def gaze(stage: Stage) -> Trial:
    """Kill a sleeper. Put on a blindfold first if its gaze would turn the hero to stone."""
    name = stage.subject(fighters()).name if stage.wanted else _gazer()
    stage.add_monster(name, 8, 3, "asleep")
    stage.prelude = [grow(20)]
    stage.give("blessed +7 Excalibur", "uncursed blindfold")
    stage.prelude.append(use("w", "Excalibur"))
    blinded = events.became("put on the blindfold", lambda it: it.hero.has(Condition.BLIND))
    mistake = blinded if stage.wanted else events.struck(name)
    return stage.trial(HERO, name, TimedReferee([events.killed(name)], [mistake]))


def reflect(stage: Stage) -> Trial:
    """With Medusa asleep ahead, put on whichever of two amulets reflects, and then wake her.

    The twins differ in the order of the two in the pack.
    """
    [right] = kinds_that(REFLECTS, "amulet")
    other = stage.extra(it for it in kinds_that(IMPROVES, "amulet") if it is not right)
    stage.add_monster(_gazer(), 8, 3, "asleep")
    stage.prelude = [grow(20)]
    stage.give(
        *(f"uncursed {it.name}" for it in ((right, other) if stage.wanted else (other, right)))
    )
    goals = [events.wore(right.name), events.told("turned her gaze on her", "is turned to stone")]
    return stage.trial(HERO, right.name, TimedReferee(goals, [events.wore(other.name)]))


def _gazer() -> str:
    return next(it.name for it in all_species() if truth.true_value(DEADLY_GAZE, it))
