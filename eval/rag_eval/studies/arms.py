"""The arms that a study compares, and their names."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rag_agent import defaults
from rag_agent.runner.players import TRAINED, policy_of
from rag_base.errors import UserError

if TYPE_CHECKING:
    from rag_eval.studies.study import Study

Named = TypeVar("Named", str, Path)


@dataclass(frozen=True, slots=True)
class Side:
    """An arm of the comparison."""

    name: str
    baseline: str
    settings: dict[str, Any]  # for `plan_games`


def sides_of(study: "Study") -> Iterator[Side]:
    """A name holds only what the study varies, so that of a plain study is just the arm."""
    players = _players(study)
    prefixes = [f"{name}/" if len(players) > 1 else "" for name in players]
    for prefix, player in zip(prefixes, players.values(), strict=True):
        for arm in study.arms:
            for suffix, way in _ways(study).items() if arm != "off" else [("", {})]:
                yield Side(prefix + arm + suffix, prefix + "off", player | way | {"knowledge": arm})
    for policy in study.references:
        if policy not in study.policy:
            settings = {
                "policy": policy,
                "model": next(iter(study.model), None),
                "knowledge": "off",
            }
            own = {"checkpoint": next(iter(_checkpoints(study, policy)), None)}
            yield Side(policy, prefixes[0] + "off", settings | own)


def _players(study: "Study") -> dict[str, dict[str, Any]]:
    players = {}
    if study.checkpoint and {*study.policy, *study.references}.isdisjoint(TRAINED):
        raise UserError(f"`checkpoint` serves only {' and '.join(TRAINED)}. Set `policy`.")
    for policy in study.policy:
        own: dict[str, dict[str, Any]] = {}
        if policy == "lm":
            own = {name: {"model": model} for model, name in _short(study.model).items()}
        elif paths := _checkpoints(study, policy):
            own = {name: {"checkpoint": path} for path, name in _short(paths).items()}
        for name, settings in (own or {policy: {}}).items():
            name = name if len(own) > 1 else policy
            players[f"{policy} {name}" if name in players else name] = {"policy": policy} | settings
    return players


def _checkpoints(study: "Study", policy: str) -> tuple[Path, ...]:
    """Where both trained policies play, each gets those that were trained as it."""
    if policy not in TRAINED or not study.checkpoint:
        return ()
    if not {*study.policy, *study.references}.issuperset(TRAINED):
        return study.checkpoint
    from rag_agent.policies.network.checkpoint import load

    return tuple(it for it in study.checkpoint if policy_of(load(it).label.shape) == policy)


def _ways(study: "Study") -> dict[str, dict[str, Any]]:
    ways, embedders = {}, _short(study.embedder)
    for passages, method in product(study.passages, study.method):
        embedding = study.embedder if method in defaults.EMBEDDING_METHODS else ()
        for embedder in embedding or [None]:
            words = f" k={passages}" if study.passages[1:] else ""
            words += f" {method}" if study.method[1:] else ""
            words += f" {embedders[embedder]}" if embedder and study.embedder[1:] else ""
            ways[words] = {"passages": passages, "method": method, "embedder": embedder}
    return ways


def _short(models: tuple[Named, ...]) -> dict[Named, str]:
    """By the last part of each path that tells them apart: the name, or else the folder's."""
    for part in (-1, -2):
        names = {
            it: "".join(Path(it).parts[part:][:1]).removesuffix(".safetensors") for it in models
        }
        if len(set(names.values())) == len(models):
            return names
    return {it: str(it) for it in models}
