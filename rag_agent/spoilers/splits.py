"""Which seeds, species and items serve evaluation, validation and training. Never change these."""

from enum import StrEnum

from rag_agent.spoilers.library import Kind, Species

FIRST_VALIDATION_SEED, FIRST_TRAINING_SEED = 1_000_000, 2_000_000
# A fifth and a tenth of the classes and of the species, picked from the game's data alone so that
# every split has species on both sides of every scenario.
_HELD_OUT_CLASSES, _VALIDATION_CLASSES = "achoqBCFNYZ:", "jkruHS"


class Split(StrEnum):
    EVALUATION = "evaluation"
    VALIDATION = "validation"
    TRAINING = "training"


def of_seed(seed: int) -> Split:
    if seed < FIRST_VALIDATION_SEED:
        return Split.EVALUATION
    return Split.VALIDATION if seed < FIRST_TRAINING_SEED else Split.TRAINING


def of_species(species: Species) -> Split:
    """Give the split of its whole class, since relatives share facts and pages."""
    if species.symbol in _HELD_OUT_CLASSES:
        return Split.EVALUATION
    return Split.VALIDATION if species.symbol in _VALIDATION_CLASSES else Split.TRAINING


def of_kind(kind: Kind) -> Split:
    if kind.number % 5 == 0:
        return Split.EVALUATION
    return Split.VALIDATION if kind.number % 10 == 3 else Split.TRAINING
