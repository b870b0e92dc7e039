"""Weigh a game's decisions, so that the rare and the deadly are not lost among the rest."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag_agent.observation.glyphs import Category
from rag_agent.policies.network.aims import Purpose
from rag_agent.policies.network.things import PASSAGES
from rag_agent.policies.rules.priorities import Priority
from rag_agent.training.dataset import Dataset, read_dataset

COMMON_FROM = 40  # times in one game. Beyond that, a kind of decision counts by the square root
DEADLY = 3  # times the weight, shortly before a death, or where the teacher acts to stay alive
SCARCE, MOST_FACTOR = 0.005, 10  # a share of all decisions; and the most that scarcity adds
LAST_SURVIVAL = Priority.PRAY_WHEN_WEAK


def weighted(path: Path) -> Dataset:
    """Read a game, and add `weight`, `aim_weight` and `since`.

    That last is how many rows back the game's previous decision is, since variations come last.
    """
    return _weighted(path, path.stat().st_mtime_ns)


@cache  # each round of DAgger learns from all the games so far
def _weighted(path: Path, written: int) -> Dataset:
    game = read_dataset(path)
    chosen = _ranks(game).min(1).astype(int)
    weight = _rarity(chosen, game["mistake"], game["urge"], game["verdicts"][:, 0])
    urgent = (chosen > Priority.FREE_ACTION) & (chosen <= LAST_SURVIVAL)
    weight[urgent | (game["death"] > 0.5)] *= DEADLY
    game["weight"], rows, played = weight, np.arange(len(weight)), ~np.isnan(game["death"])
    previous = np.searchsorted(game["turn"][played], game["turn"]) - 1
    game["since"] = np.where(played, 1, rows - previous)
    if "right" in game:
        right = game["aims"][np.arange(len(game["right"])), game["right"].argmax(1)]
        # An aim's first features are its purpose, and whether it is the one being pursued.
        game["aim_weight"] = _rarity(*right[:, : len(Purpose) + 1].T, game["wrong_aim"])
    return game


def scarcity(dataset: Dataset) -> NDArray[np.float64]:
    """Give a factor for each decision, which is large if few in any game have a choice like it."""
    ranks, rows = _ranks(dataset), np.arange(len(dataset["ranks"]))
    best = ranks.argmin(1)
    classes = dataset["things"][:, PASSAGES.stop :][:, : len(Category)].argmax(1)
    kinds = ranks[rows, best].astype(int) * len(Category) + classes[dataset["means"][rows, best]]
    factors: NDArray[np.float64] = np.sqrt(SCARCE * len(rows) / np.bincount(kinds)[kinds])
    return factors.clip(1, MOST_FACTOR)


def _ranks(dataset: Dataset) -> NDArray[np.float32]:
    return np.where(dataset["ranks"] > 0, dataset["ranks"], np.inf)


def _rarity(*columns: NDArray[Any]) -> NDArray[np.float64]:
    _, kinds, counts = np.unique(
        np.stack(columns, 1), axis=0, return_inverse=True, return_counts=True
    )
    rarity: NDArray[np.float64] = np.minimum(np.sqrt(COMMON_FROM / counts[kinds]), 1)
    return rarity
