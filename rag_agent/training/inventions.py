"""Invent species and items with facts of their own, for the variations of a situation.

Some abilities belong only to things that are held out, and the others come in few combinations.
A network that has met invented ones must go by the facts, whatever has them.
"""

import random
from dataclasses import replace
from functools import cache

from rag_agent.facts.fact import FACTS, Answer, AnswerType, Fact, Value
from rag_agent.facts.facts import Facts
from rag_agent.observation.glyphs import Category, Slot
from rag_agent.observation.things import Item, item
from rag_agent.policies.network.things import OF_ITEM, OF_MONSTER
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.spoilers.truth import true_values
from rag_agent.training.held_out import is_held_out

OF_EACH_SORT = 40  # in one game
NO_PAGE, NO_FIGURE = 0.2, 0.1  # the shares of things, and of figures
# The chance that an answer of yes or no is drawn afresh, and that it is then yes.
MUTATES, YES = 0.4, {True: 0.2, False: 0.5}  # by whether it is a species
DOUBTFUL = 0.1  # the share of those answers of which the reader is not sure


class Inventor:
    """Adds invented things to one game's `Facts`. Each starts from one of the training split."""

    def __init__(self, facts: Facts, rng: random.Random) -> None:
        self._facts, self._rng, self._made = facts, rng, set[str]()

    def species(self, most_level: int) -> str:
        name = f"invented beast {most_level}-{self._rng.randrange(OF_EACH_SORT)}"
        if name not in self._made:
            asked = *OF_MONSTER, *OF_ITEM[Category.FOOD]
            self._invent(name, self._rng.choice(_species_up_to(most_level)), asked, True)
        return name

    def corpse(self, most_level: int) -> Item:
        return _renamed(item("a corpse"), self.species(most_level), form="corpse")

    def like(self, thing: Item) -> Item:
        """Give an invented item of the same class, in the same state."""
        sort = thing.slot or thing.category
        if sort not in _kinds_by_sort() or thing.name.form or thing.unidentified or thing.relic:
            return thing
        name = f"invented {sort} {self._rng.randrange(OF_EACH_SORT)}"
        if name not in self._made:
            model = self._rng.choice(_kinds_by_sort()[sort])
            self._invent(name, model, OF_ITEM.get(thing.category, ()), False)
        return _renamed(thing, name)

    def transplanted(self, thing: Item) -> Item:
        """Give an invented item of any class, that can do what a training kind can."""
        other = item(f"a {self.any_kind()}", None, thing.letter)
        name = f"invented {other.slot or other.category} like {thing.name.base}"
        if name not in self._made:
            self._invent(name, other.name.base, OF_ITEM[other.category], False)
            for fact in (it for it in FACTS if it.type is AnswerType.CHANCE):
                if value := true_values(fact).get(thing.name.base):
                    self._facts.answers[name, fact] = Answer(value)
        return _renamed(other, name)

    def any_kind(self) -> str:
        """Name a training kind of any class, for `like` to start from."""
        sort = self._rng.choice([*OF_ITEM])
        sort_or_slot = self._rng.choice([*Slot]) if sort is Category.ARMOR else sort
        return self._rng.choice(_kinds_by_sort()[sort_or_slot])

    def _invent(self, name: str, model: str, mutable: tuple[Fact, ...], alive: bool) -> None:
        rng, has_page = self._rng, self._rng.random() > NO_PAGE
        self._made.add(name)
        for fact in FACTS:
            value: Value | None = true_values(fact).get(model)
            if fact.type is AnswerType.CHANCE:
                if fact in mutable and rng.random() < MUTATES:
                    value = float(rng.random() < YES[alive])
                # As a reader gives them: nearly sure, or the prior of a page that is silent.
                value = rng.choice([1, value, rng.uniform(0.7, 1)] if value else [0, fact.prior])
                if fact in mutable and rng.random() < DOUBTFUL:
                    value = rng.uniform(0.05, 0.7)
            elif fact.type is AnswerType.NUMBER and rng.random() < NO_FIGURE:
                value = None
            self._facts.answers[name, fact] = Answer(value if has_page else None)


def _renamed(thing: Item, name: str, form: str = "") -> Item:
    renamed = replace(
        thing, text=f"{thing.text} as {name}", name=replace(thing.name, base=name, form=form)
    )
    return replace(renamed, category=Category.FOOD, is_corpse=True) if form else renamed


@cache
def _kinds_by_sort() -> dict[str, list[str]]:
    """List the training kinds by their class or, for armor, their slot."""
    found: dict[str, list[str]] = {}
    for kind in all_kinds():
        thing = item(kind.name)
        if thing.category in OF_ITEM and not (is_held_out(kind.name) or thing.relic):
            found.setdefault(thing.slot or thing.category, []).append(kind.name)
    return found


@cache
def _species_up_to(level: int) -> list[str]:
    return [it.name for it in all_species() if it.level <= level and not is_held_out(it.name)]
