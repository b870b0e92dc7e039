"""The dataset: an .npz file for each game, of its decisions as the network's inputs and labels."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rag_agent.policies.network.history import LASTING, RECENT
from rag_agent.policies.network.inputs import MONSTERS, Arrays, Inputs
from rag_base.atomic import replacing
from rag_base.errors import UserError

FORMAT = 1
OPTIONS_KEPT = 16  # of some 60: the likeliest, and others at random
PACK = 53  # the letters, and gold
UNKNOWN = -1  # a monster's action
T = TypeVar("T")

# The arrays whose names in a file differ from those in the code.
_STORED_NAMES = {"advice": "counsel", "monster_actions": "deeds"}
_LENGTHS = {"pack": PACK, "recent": RECENT, "lasting": LASTING}
_LENGTHS |= dict.fromkeys(("monsters", "species", "monster_actions"), MONSTERS)
_LENGTHS |= dict.fromkeys(("options", "targets", "ratings", "best", "logits"), OPTIONS_KEPT)


class Labels(NamedTuple, Generic[T]):
    best: T  # for each option, whether the teacher scores it highest
    goal: T  # the teacher's
    monster_actions: T  # what each monster had done by the next decision
    taken: T  # the option that was played
    # For PPO.
    logits: T
    advantage: T
    value: T


class Sample(NamedTuple):
    """One decision."""

    inputs: Arrays
    labels: Labels[Any]


class Dataset(NamedTuple):
    """Many decisions, with a row for each in every array of `inputs` and `labels`."""

    inputs: Arrays
    labels: Labels[NDArray[Any]]
    things: NDArray[np.float16]

    @property
    def size(self) -> int:
        return len(self.labels.goal)


def stack(samples: Sequence[Sample], things: Sequence[Any]) -> Dataset:
    """Pad one game's decisions to the same lengths, and stack them in half precision."""

    def column(name: str, rows: Sequence[Any]) -> NDArray[Any]:
        if name in _LENGTHS:
            array = np.zeros((len(rows), _LENGTHS[name], *rows[0].shape[1:]), rows[0].dtype)
            for at, row in enumerate(rows):
                array[at, : len(row)] = row[: _LENGTHS[name]]
        else:
            array = np.array(rows)
        return array.astype(np.float16) if array.dtype.kind == "f" else array

    inputs, labels = zip(*samples, strict=True)
    return Dataset(
        Inputs(*map(column, Inputs._fields, zip(*inputs, strict=True))),
        Labels(*map(column, Labels._fields, zip(*labels, strict=True))),
        np.array(things, np.float16),
    )


def concatenate(games: Sequence[Dataset]) -> Dataset:
    """Join several games. Each numbers its own things, so the numbers are shifted, in place."""
    first = 0
    for game in games:
        for numbers in (game.inputs.species, game.inputs.pack, game.inputs.targets[..., 1]):
            numbers[numbers > 0] += first
        first += len(game.things)
    inputs, labels, things = zip(*games, strict=True)
    return Dataset(
        Inputs(*map(np.concatenate, zip(*inputs, strict=True))),
        Labels(*map(np.concatenate, zip(*labels, strict=True))),
        np.concatenate(things),
    )


def write_dataset(path: Path, dataset: Dataset) -> None:
    arrays = dataset.inputs._asdict() | dataset.labels._asdict() | {"things": dataset.things}
    stored = {_STORED_NAMES.get(name, name): array for name, array in arrays.items()}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **stored)


def read_dataset(path: Path) -> Dataset:
    try:
        with np.load(path) as file:
            if file["format"] != FORMAT:
                raise ValueError(file["format"])
            inputs = Inputs(*(file[_STORED_NAMES.get(it, it)] for it in Inputs._fields))
            labels = Labels(*(file[_STORED_NAMES.get(it, it)] for it in Labels._fields))
            return Dataset(inputs, labels, file["things"])
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged, or of a newer format. Delete it.") from error
