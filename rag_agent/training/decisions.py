"""The data set: for each game one file of its decisions, labelled with goal and option."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rag_agent.policies.network.history import LASTING, RECENT
from rag_agent.policies.network.inputs import MONSTERS, Arrays, Scene
from rag_base.atomic import replacing
from rag_base.errors import UserError

FORMAT = 1
OPTIONS_KEPT = 16  # of some 60: the likeliest, and others at random
PACK = 53  # the letters, and gold
UNKNOWN = -1  # a monster's deed
T = TypeVar("T")

_LENGTHS = {"monsters": MONSTERS, "species": MONSTERS, "pack": PACK, "deeds": MONSTERS}
_LENGTHS |= dict.fromkeys(("options", "targets", "ratings", "best", "logits"), OPTIONS_KEPT)
_LENGTHS |= {"recent": RECENT, "lasting": LASTING}


class Labels(NamedTuple, Generic[T]):
    best: T  # for each option, whether the teacher scores it highest
    goal: T  # the teacher's
    deeds: T  # what each monster had done by the next decision
    taken: T  # the option that was played
    # For PPO.
    logits: T
    advantage: T
    value: T


class Decisions(NamedTuple):
    scenes: Arrays
    labels: Labels[NDArray[Any]]
    things: NDArray[np.float16]

    @property
    def size(self) -> int:
        return len(self.labels.goal)


def padded(notes: Sequence[tuple[Arrays, Labels[Any]]], things: Sequence[Any]) -> Decisions:
    def stacked(name: str, rows: Sequence[Any]) -> NDArray[Any]:
        if name in _LENGTHS:
            column = np.zeros((len(rows), _LENGTHS[name], *rows[0].shape[1:]), rows[0].dtype)
            for at, row in enumerate(rows):
                column[at, : len(row)] = row[: _LENGTHS[name]]
        else:
            column = np.array(rows)
        return column.astype(np.float16) if column.dtype.kind == "f" else column

    scenes, labels = zip(*notes, strict=True)
    return Decisions(
        Scene(*map(stacked, Scene._fields, zip(*scenes, strict=True))),
        Labels(*map(stacked, Labels._fields, zip(*labels, strict=True))),
        np.array(things, np.float16),
    )


def write_decisions(path: Path, decisions: Decisions) -> None:
    arrays = decisions.scenes._asdict() | decisions.labels._asdict()
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(
            file, allow_pickle=False, format=FORMAT, things=decisions.things, **arrays
        )


def read_decisions(path: Path) -> Decisions:
    try:
        with np.load(path) as file:
            if file["format"] != FORMAT:
                raise ValueError(file["format"])
            scenes, labels = ([file[name] for name in it._fields] for it in (Scene, Labels))
            return Decisions(Scene(*scenes), Labels(*labels), file["things"])
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged, or of a newer format. Delete it.") from error


def joined(games: Iterable[Decisions]) -> Decisions:
    """Each game numbers its own things, so the numbers are moved along."""
    games, first = list(games), 0
    for game in games:
        for numbers in (game.scenes.species, game.scenes.pack, game.scenes.targets[..., 1]):
            numbers[numbers > 0] += first
        first += len(game.things)
    scenes, labels, things = zip(*games, strict=True)
    return Decisions(
        Scene(*map(np.concatenate, zip(*scenes, strict=True))),
        Labels(*map(np.concatenate, zip(*labels, strict=True))),
        np.concatenate(things),
    )
