"""Save and load the weights that read and those that choose as one file, and check that it fits."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import torch
from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialized
from torch import Tensor, nn

from rag_agent.facts.readers.adapted import adapted_reading
from rag_agent.facts.readers.reader import Reader
from rag_agent.facts.readers.small import network as small
from rag_agent.facts.readers.small.reader import SmallReader
from rag_agent.facts.readers.trained import TrainedReader
from rag_agent.policies.advised import features
from rag_agent.policies.advised.model import AdvisedArchitecture, AdvisedNetwork
from rag_agent.policies.advised.policy import AdvisedPolicy
from rag_agent.policies.network.architecture import Architecture
from rag_agent.policies.network.inputs import VERBS
from rag_agent.policies.network.model import PolicyNetwork
from rag_agent.policies.policy import Policy
from rag_base.atomic import write
from rag_base.errors import UserError

if TYPE_CHECKING:
    from rag_agent.policies.network.runtime import Runtime
    from wiki_index.index import WikiIndex

_RETRAIN = "Train one with: nethack-rag train --out FOLDER"
_QUESTIONS = tuple(small.STORED_NAMES.values())
VOCABULARY = (*VERBS, *features.GOALS, *_QUESTIONS)
_VERB_TABLES = "policy.verb.weight", "policy.recent.verb.weight"
# The advised network's weights that have an entry for each goal: its dimension, and the first.
_BY_GOAL = {
    "policy.hero.0.weight": (1, features.HERO),
    "policy.goal.weight": (1, 0),
    "policy.heads.weight": (0, 0),
    "policy.heads.bias": (0, 0),
}
_NEVER_PICKED = 30  # less in a goal's logit
# The layers whose names in a file of format 1 or 2 differ from those in the code.
_STORED_LAYERS = {
    "policy": "deciding",
    "encoder": "watching",
    "decoder": "weighing",
    "recent": "remembered",
    "lasting": "recalled",
    "goal": "aim",
    "key_value": "offer",
    "query": "ask",
    "output": "take",
    "feed_forward": "think",
}


class Label(BaseModel):
    """The metadata that is stored beside the weights."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1, 2, 3] = 3
    shape: AdvisedArchitecture | Architecture  # the first in formats 1 and 2
    pretrained: str = ""  # the model that the adapter fits. Without one, the small network answers
    pretrained_fingerprint: str = ""
    embedder: str = ""  # whose vectors a small network of format 1 learned to read
    embedder_fingerprint: str = ""
    vector_size: int = 1
    vocabulary: tuple[str, ...] = VOCABULARY  # as it was trained
    stage: str = ""  # of training, after which it was saved
    digest: str = ""  # of the weights


class Checkpoint(nn.Module):
    """What answers questions, and the policy network, which are trained and stored together.

    The first is an adapter for a pretrained model, or else the small network.
    """

    def __init__(self, label: Label, adapter: nn.ParameterDict | None = None) -> None:
        super().__init__()
        self.label = label
        self.reading = small.SmallNetwork(label.vector_size) if adapter is None else adapter
        shape = label.shape
        self.policy = (
            AdvisedNetwork(shape)
            if isinstance(shape, AdvisedArchitecture)
            else PolicyNetwork(shape)
        )

    def player(self) -> Policy:
        """Make a policy for one game."""
        if isinstance(self.policy, AdvisedNetwork):
            return AdvisedPolicy(self.policy)
        from rag_agent.policies.network.policy import NetworkPolicy

        return NetworkPolicy(self.runtime)

    @cached_property
    def runtime(self) -> "Runtime":
        """The policy network, compiled as it is when this is first asked for."""
        from rag_agent.policies.network.runtime import Runtime  # `rules` need not wait for ONNX

        assert isinstance(self.policy, PolicyNetwork)
        return Runtime(self.policy)

    def reader(self, index: "WikiIndex | None", device: str = "auto") -> Reader:
        """Make the reader of facts. Only a small network that reads needs the index."""
        label = self.label
        if isinstance(self.reading, nn.ParameterDict):
            base = label.pretrained, label.pretrained_fingerprint
            return TrainedReader(adapted_reading(*base, self.reading, device))
        if index and index.embedder.fingerprint != label.embedder_fingerprint:
            raise UserError(
                f"This checkpoint reads the vectors of {label.embedder}, and the index at "
                f"{index.path} has others, of {index.embedder_name}. Leave out --checkpoint: "
                "the shipped reader takes any index."
            )
        return SmallReader(self.reading, index.line_vectors if index else None, label.shape.reads)


def save(checkpoint: Checkpoint, path: Path, stage: str) -> None:
    """Write the weights in half precision, which halves the file."""
    weights = {name: it.detach().cpu().half() for name, it in checkpoint.state_dict().items()}
    if not all(it.isfinite().all() for it in weights.values()):
        raise UserError(f"The weights are no longer finite, so {path} was left as it was.")
    label = checkpoint.label.model_copy(
        update={"format": 3, "vocabulary": VOCABULARY, "stage": stage, "digest": _digest(weights)}
    )
    write(path, serialized(weights, {"label": label.model_dump_json()}))


def load(path: Path) -> Checkpoint:
    if not path.is_file():
        raise UserError(f"No checkpoint at {path}. {_RETRAIN}")
    try:
        with safe_open(path, "pt") as file:
            label = Label.model_validate_json((file.metadata() or {}).get("label", ""))
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, ValidationError) as error:
        raise UserError(
            f"{path} is damaged, is no checkpoint of a reader, or is from a newer nethack-rag. "
            f"{_RETRAIN}"
        ) from error
    if _digest(weights) != label.digest:
        raise UserError(f"{path} is damaged: its weights are not those that were saved. {_RETRAIN}")
    with torch.random.fork_rng([]):
        checkpoint = Checkpoint(label, _adapter_like(weights) if label.pretrained else None)
    words, rest = label.vocabulary[: -len(_QUESTIONS)], label.vocabulary[-len(_QUESTIONS) :]
    verbs = tuple(takewhile(lambda it: it != features.GOALS[0], words))
    if label.format < 3:
        weights = _renamed(weights, {stored: name for name, stored in _STORED_LAYERS.items()})
        for name in _BY_GOAL.keys() & weights.keys():
            weights[name] = _for_present_goals(
                weights[name], len(words) - len(verbs), *_BY_GOAL[name]
            )
    for name in _VERB_TABLES:
        if len(weights.get(name, ())) == 1 + len(verbs):
            weights[name] = _for_present_skills(weights[name], verbs)
    if _shapes(weights) != _shapes(checkpoint.state_dict()) or rest != _QUESTIONS:
        raise UserError(f"{path} was trained for other goals, questions or features. {_RETRAIN}")
    checkpoint.load_state_dict(weights)
    return checkpoint.eval()


def _adapter_like(weights: Mapping[str, Tensor]) -> nn.ParameterDict:
    """Make an adapter of the stored shapes, which the pretrained model need not be loaded for."""
    own = {it.removeprefix("reading."): weights[it] for it in weights if it.startswith("reading.")}
    return nn.ParameterDict({name: torch.zeros(it.shape) for name, it in own.items()})


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}


def _renamed(weights: Mapping[str, Tensor], names: Mapping[str, str]) -> dict[str, Tensor]:
    return {
        ".".join(names.get(part, part) for part in path.split(".")): tensor
        for path, tensor in weights.items()
    }


def _for_present_skills(table: Tensor, verbs: Sequence[str]) -> Tensor:
    """Reorder the verbs' rows. A new skill gets the mean row."""
    rows, typical = dict(zip(verbs, table[1:], strict=True)), table[1:].mean(0)
    return torch.stack([table[0], *(rows.get(verb, typical) for verb in VERBS)])


def _for_present_goals(weight: Tensor, trained: int, dimension: int, start: int) -> Tensor:
    """Add the goals that are newer than the weights. Each is seen as the first, and not picked."""
    places = list(range(weight.shape[dimension]))
    places[start + trained : start + trained] = [start] * (len(features.GOALS) - trained)
    weight = weight.index_select(dimension, torch.tensor(places))
    if weight.dim() == 1:
        weight[trained : len(features.GOALS)] -= _NEVER_PICKED
    return weight


def _digest(weights: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()[:16]
