"""Tell by a thing's name whether it is held out of training."""

from functools import cache

from rag_agent.spoilers import effects, splits, truth
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.spoilers.splits import Split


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


def names_of(split: Split) -> list[str]:
    return [name for name, its in _split_by_name().items() if its is split]
