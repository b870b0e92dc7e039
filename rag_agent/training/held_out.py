"""Tell by a thing's name whether it is held out of training."""

from collections.abc import Callable
from functools import cache

from rag_agent.arms.controls import Shuffled
from rag_agent.facts.knowledge import Knowledge
from rag_agent.observation.glyphs import Category, shape_of
from rag_agent.spoilers import effects, splits, truth
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.spoilers.splits import Split
from wiki_index.names import name_key


@cache
def _split_by_name() -> dict[str, Split]:
    """Give the split of each name that the game shows. A look is held out if any kind of it is."""
    found = {species.name: splits.of_species(species) for species in all_species()}
    found |= {kind.name: splits.of_kind(kind) for kind in all_kinds()}
    for look, kinds in truth.kinds_by_look().items():
        found.setdefault(look, min(map(splits.of_kind, kinds), key=list(Split).index))
    found |= {name: found[kind] for kind, names in effects.ARTIFACTS.items() for name in names}
    return found | {name: found[kind] for name, kind in effects.JAPANESE_NAMES.items()}


def is_held_out(name: str) -> bool:
    return _split_by_name().get(name, Split.TRAINING) is not Split.TRAINING


def held_out_of(knowledge: Knowledge) -> Callable[[str], bool]:
    """Make the test for what the policy network must not learn from, under one arm.

    That includes a thing which has been given a held-out thing's page. It does not include coins:
    they are a class of their own, about which nothing is read.
    """
    coins = {kind.name for kind in all_kinds() if shape_of(kind.name, None)[0] is Category.COINS}
    pages = {name_key(name) for name in _split_by_name() if is_held_out(name)}

    @cache
    def test(name: str) -> bool:
        borrowed = isinstance(knowledge, Shuffled) and knowledge.donor(name) in pages
        return name not in coins and (borrowed or is_held_out(name))

    return test


def names_of(split: Split) -> list[str]:
    return [name for name, its in _split_by_name().items() if its is split]
