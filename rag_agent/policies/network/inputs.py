"""Encode one decision as the arrays that the network is given and that training stores."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rag_agent.facts.catalogue import spell_page
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.things import Monster
from rag_agent.policies.beliefs.endgame import has_begun
from rag_agent.policies.beliefs.threats import Threats, size_up
from rag_agent.policies.network import aim_features, features
from rag_agent.policies.network.aims import Aim
from rag_agent.policies.network.course import Course
from rag_agent.policies.network.history import OUTCOME, History
from rag_agent.policies.network.item_features import PACK, PackView
from rag_agent.policies.network.things import NOTHING, OF_MONSTER, OF_SPELL
from rag_agent.skills.catalogue import SKILLS
from rag_agent.skills.option import Option

MONSTERS = 8  # the most that are shown
VERBS = {skill.verb: number for number, skill in enumerate(SKILLS, 1)}  # 0 is padding
# The parts of the state, in order. The course is last, since a network may go without it.
STATE = features.HERO, features.SURROUNDINGS, features.FIGHT, PACK, aim_features.COURSE
T = TypeVar("T")


class Inputs(NamedTuple, Generic[T]):
    """What an option is chosen from. A thing is given as the number of its row in `Things`.

    A batch has one more dimension in front, and is padded with zeros.
    """

    state: T  # [STATE]
    monsters: T  # [monsters, MONSTER]
    species: T  # [monsters]: things
    options: T  # [options, OPTION]
    verbs: T  # [options]
    means: T  # [options]: things
    targets: T  # [options]: monsters, counted from 1
    recent: T  # [decisions, 1 + OUTCOME]
    lasting: T  # [facts, 3]


class AimInputs(NamedTuple, Generic[T]):
    """What an aim is chosen from."""

    progress: T  # [PROGRESS]
    aims: T  # [aims, AIM]


Arrays = Inputs[NDArray[Any]]
AimArrays = AimInputs[NDArray[Any]]


class Scene:
    """What is believed of the monsters at one decision, and which of them the network is shown."""

    def __init__(
        self, situation: Situation, options: Sequence[Option], evidence: Evidence, pack: PackView
    ) -> None:
        self.situation, self.things = situation, pack.things
        self.late = has_begun(situation, pack.items)
        foes = size_up(situation, evidence, pack.items, self.late)
        self.threats = Threats(foes, situation, evidence, pack.items, self.late)
        self.shown = list(situation.monsters)
        if len(self.shown) > MONSTERS:
            self.shown = shown_monsters(situation, options)


def shown_monsters(situation: Situation, options: Sequence[Option]) -> list[Monster]:
    """Choose the monsters that the network sees: those aimed at, and then the nearest."""
    aimed = [option.monster for option in options if option.monster]
    return list(dict.fromkeys([*aimed, *situation.monsters]))[:MONSTERS]


def encode(
    situation: Situation,
    options: Sequence[Option],
    evidence: Evidence,
    scene: Scene,
    pack: PackView,
    course: Course,
    history: History,
) -> Arrays:
    threats, things, items, shown = scene.threats, pack.things, pack.items, scene.shown
    state = [
        *features.of_hero(situation),
        *features.of_surroundings(situation, items, scene.late),
        *features.of_fight(threats, situation),
        *pack.features,
        *aim_features.of_course(course, situation),
    ]
    places: dict[Monster | None, int] = {monster: at for at, monster in enumerate(shown, 1)}
    means = [pack.number(it.item) if it.item else NOTHING for it in options]
    rows = np.zeros((len(options), features.OPTION.size), np.float32)
    if apart := [at for at, it in enumerate(options) if it.position or it.spell]:
        bound = course.aim.destination
        rows[apart] = [features.of_option(options[at], situation, items, bound) for at in apart]
        for at in apart if situation.attributes.spells else ():
            if spell := options[at].spell:
                means[at] = things.named(spell_page(spell.name), OF_SPELL, evidence)
    monsters = [features.of_monster(it, threats, situation) for it in shown]
    return Inputs(
        state=np.array(state, np.float32),
        monsters=as_rows(monsters, features.MONSTER.size),
        species=np.array(
            [things.named(it.species, OF_MONSTER, evidence) for it in shown], np.int64
        ),
        options=rows,
        verbs=np.array([VERBS[it.verb] for it in options], np.int64),
        means=np.array(means, np.int64),
        targets=np.array([places.get(it.monster, 0) for it in options], np.int64),
        recent=as_rows(history.recent, 1 + OUTCOME),
        lasting=as_rows(history.lasting(situation), 3),
    )


def encode_aims(
    situation: Situation, aims: Sequence[Aim], pack: PackView, course: Course
) -> AimArrays:
    progress = aim_features.of_progress(situation, pack.items, course)
    rows = [aim_features.of_aim(aim, situation, course) for aim in aims]
    return AimInputs(np.array(progress, np.float32), np.array(rows, np.float32))


def as_rows(rows: Sequence[Sequence[float]], width: int) -> NDArray[np.float32]:
    """Make an array that has this width even if there is no row."""
    return np.array(rows, np.float32).reshape(len(rows), width)
