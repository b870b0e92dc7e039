"""Encode one decision as the arrays that the network is given."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.things import Monster
from rag_agent.policies.advised import features
from rag_agent.policies.advised.things import NOTHING, Things
from rag_agent.policies.network.history import OUTCOME, History
from rag_agent.policies.network.inputs import VERBS, as_rows, shown_monsters
from rag_agent.policies.rules.policy import Advice
from rag_agent.skills.option import Option

T = TypeVar("T")


class Inputs(NamedTuple, Generic[T]):
    """The network's input. A thing is given as the number of its row in `Things`.

    A batch has one more dimension in front.
    """

    hero: T  # [HERO]
    advice: T  # [ADVICE]
    monsters: T  # [monsters, MONSTER]
    species: T  # [monsters]: things
    pack: T  # [items]: things
    options: T  # [options, OPTION]
    targets: T  # [options, 3]: the verb, the thing, and the monster counted from 1
    ratings: T  # [options, RATING]
    recent: T  # [decisions, 1 + OUTCOME]
    lasting: T  # [facts, 3]


Arrays = Inputs[NDArray[Any]]


def encode(
    situation: Situation,
    options: Sequence[Option],
    advice: Advice,
    evidence: Evidence,
    things: Things,
    history: History,
) -> Arrays:
    hero, clues, shown = situation.hero, situation.clues, shown_monsters(situation, options)
    places: dict[Monster | None, int] = {monster: at for at, monster in enumerate(shown, 1)}
    pack = {id(item): things.item(item, clues, evidence) for item in situation.pack}

    def means(option: Option) -> int:
        if item := option.item:
            return pack.get(id(item)) or things.item(item, clues, evidence)
        return things.spell(option.spell.name, evidence) if option.spell else NOTHING

    return Inputs(
        hero=np.array(features.of_hero(situation), np.float32),
        advice=np.array(features.of_advice(advice.assessment), np.float32),
        monsters=as_rows([features.of_monster(it, situation) for it in shown], features.MONSTER),
        species=np.array([things.species(monster, evidence) for monster in shown], np.int32),
        pack=np.array([*pack.values()], np.int32),
        options=as_rows([features.of_option(option, hero) for option in options], features.OPTION),
        targets=np.array(
            [(VERBS[it.verb], means(it), places.get(it.monster, 0)) for it in options], np.int32
        ),
        ratings=features.of_scores(advice.scores),
        recent=as_rows(history.recent, 1 + OUTCOME),
        lasting=np.array(history.lasting(situation), np.int32).reshape(-1, 3),
    )
