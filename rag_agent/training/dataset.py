"""The dataset: an .npz file for each game, of its decisions as the network's inputs and labels."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag_agent.policies.network.history import LASTING, RECENT
from rag_agent.policies.network.inputs import MONSTERS, AimInputs, Inputs
from rag_base.atomic import replacing
from rag_base.errors import UserError

FORMAT = 2
OPTIONS_KEPT = 16  # of some 90: the likeliest, and others at random
AIMS_KEPT = 24

Sample = dict[str, Any]  # one row of each array of `DECISIONS`, or of `REVIEWS`
Dataset = dict[str, NDArray[Any]]  # those arrays, and `things`

# docs/formats.md says what each holds.
DECISIONS = (*Inputs._fields, "ranks", "urge", "verdicts", "mistake", "turn", "death")
REVIEWS = (*AimInputs._fields, "right", "wrong_aim")
TRIED = "chances", "taken", "outcome", "usual"  # only of the decisions of rollouts
NUMBERED = "species", "means"  # these refer to rows of `things`

_LENGTHS = {"monsters": MONSTERS, "species": MONSTERS, "recent": RECENT, "lasting": LASTING}
_LENGTHS |= dict.fromkeys(
    ("options", "verbs", "means", "targets", "ranks", "chances"), OPTIONS_KEPT
)
_LENGTHS |= dict.fromkeys(("aims", "right"), AIMS_KEPT)


def stack(decisions: Sequence[Sample], reviews: Sequence[Sample], things: Sequence[Any]) -> Dataset:
    """Pad one game's rows to the same lengths, and stack them in small types."""
    dataset = {"things": np.array(things, np.float16)}
    for names, samples in (DECISIONS + TRIED, decisions), (REVIEWS, reviews):
        for name in (it for it in names if samples and it in samples[0]):
            column = [sample[name] for sample in samples]
            first = np.asarray(column[0])
            small = {"f": np.float16, "i": np.int32}.get(first.dtype.kind, first.dtype)
            kind = np.float32 if name == "ranks" else small  # whose fractions break ties
            if length := _LENGTHS.get(name):
                dataset[name] = np.zeros((len(column), length, *first.shape[1:]), kind)
                for row, given in zip(dataset[name], column, strict=True):
                    row[: len(given)] = given[:length]
            else:
                dataset[name] = np.array(column, kind)
    return dataset


def concatenate(games: Sequence[Dataset]) -> Dataset:
    """Join several games. Each numbers its own things, and those that are alike become one."""
    joined = {
        name: np.concatenate(arrays)
        for name in (*DECISIONS, *REVIEWS, *(it for it in TRIED if all(it in one for one in games)))
        if (arrays := [game[name] for game in games if name in game])
    }
    numbers: dict[bytes, int] = {}
    renumbered: dict[str, list[NDArray[Any]]] = {name: [] for name in NUMBERED}
    for game in games:
        new = [numbers.setdefault(row.tobytes(), len(numbers)) for row in game["things"]]
        for name, arrays in renumbered.items():
            arrays.append(np.array(new, np.int32)[game[name]])
    things = np.frombuffer(b"".join(numbers), np.float16).reshape(len(numbers), -1)
    return (
        joined | {name: np.concatenate(it) for name, it in renumbered.items()} | {"things": things}
    )


def write_dataset(path: Path, dataset: Dataset) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **dataset)


def read_dataset(path: Path) -> Dataset:
    try:
        with np.load(path) as file:
            if file["format"] != FORMAT:
                raise UserError(f"{path} was recorded for another kind of network. Leave it out.")
            names = "things", *DECISIONS, *(it for it in (*REVIEWS, *TRIED) if it in file)
            return {name: file[name] for name in names}
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged. Delete it.") from error
