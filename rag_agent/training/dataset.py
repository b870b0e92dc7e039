"""The dataset: an .npz file for each game, of its decisions as the network's inputs and labels."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from rag_agent.policies.network.features import ADVICE, GOALS
from rag_agent.policies.network.history import LASTING, RECENT
from rag_agent.policies.network.inputs import MONSTERS, Inputs
from rag_base.atomic import replacing
from rag_base.errors import UserError

FORMAT = 1
OPTIONS_KEPT = 16  # of some 60: the likeliest, and others at random
PACK = 53  # the letters, and gold
UNKNOWN = -1  # a monster's action

Sample = dict[str, Any]  # one decision: each field of `Inputs` and of `Labels`
Dataset = dict[str, NDArray[Any]]  # those with a row for each decision, and `things`

# The arrays whose names in a file differ from those in the code.
_STORED_NAMES = {"advice": "counsel", "monster_actions": "deeds"}
_LENGTHS = {"pack": PACK, "recent": RECENT, "lasting": LASTING}
_LENGTHS |= dict.fromkeys(("monsters", "species", "monster_actions"), MONSTERS)
_LENGTHS |= dict.fromkeys(("options", "targets", "ratings", "best", "logits"), OPTIONS_KEPT)


class Labels(NamedTuple):
    """The arrays that a dataset has besides `things` and the network's `Inputs`."""

    best: Tensor  # for each option, whether the teacher scores it highest
    goal: Tensor  # the teacher's
    monster_actions: Tensor  # what each monster had done by the next decision
    taken: Tensor  # the option that was played
    # For PPO.
    logits: Tensor
    advantage: Tensor
    value: Tensor


def stack(samples: Sequence[Sample], things: Sequence[Any]) -> Dataset:
    """Pad one game's decisions to the same lengths, and stack them in half precision."""
    dataset = {"things": np.array(things)}
    for name, first in samples[0].items():
        if length := _LENGTHS.get(name):
            dataset[name] = np.zeros((len(samples), length, *first.shape[1:]), first.dtype)
            for row, sample in zip(dataset[name], samples, strict=True):
                row[: len(sample[name])] = sample[name][:length]
        else:
            dataset[name] = np.array([sample[name] for sample in samples])
    return {
        name: it.astype(np.float16) if it.dtype.kind == "f" else it for name, it in dataset.items()
    }


def thing_numbers(dataset: Dataset) -> tuple[NDArray[Any], ...]:
    """Give views of the arrays that refer to rows of `things`."""
    return dataset["species"], dataset["pack"], dataset["targets"][..., 1]


def concatenate(games: Sequence[Dataset]) -> Dataset:
    """Join several games. Each numbers its own things, so the numbers are shifted, in place."""
    first = 0
    for game in games:
        for numbers in thing_numbers(game):
            numbers[numbers > 0] += first
        first += len(game["things"])
    return {name: np.concatenate([game[name] for game in games]) for name in games[0]}


def write_dataset(path: Path, dataset: Dataset) -> None:
    stored = {_STORED_NAMES.get(name, name): array for name, array in dataset.items()}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **stored)


def read_dataset(path: Path) -> Dataset:
    try:
        with np.load(path) as file:
            if file["format"] != FORMAT:
                raise ValueError(file["format"])
            names = "things", *Inputs._fields, *Labels._fields
            dataset = {name: file[_STORED_NAMES.get(name, name)] for name in names}
        newer = ADVICE - dataset["advice"].shape[1]  # goals, which come first in the advice
        dataset["advice"] = np.insert(dataset["advice"], [len(GOALS) - newer] * newer, 0, axis=1)
        return dataset
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged, or of a newer format. Delete it.") from error
