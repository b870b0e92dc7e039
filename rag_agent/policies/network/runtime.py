"""Run the network on one decision at a time, with ONNX Runtime.

The graph is exported from the PyTorch model with the weights as inputs. That takes some seconds,
so it is kept in the user's cache folder, where it serves every checkpoint of that architecture.
"""

import logging
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

# Before it is imported, or it would report to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from platformdirs import user_cache_path
from torch import Tensor, nn
from torch.func import functional_call

from rag_agent.defaults import ATTENTION_HEADS
from rag_agent.facts.readers import layers
from rag_agent.policies.network import aim_features, features, history
from rag_agent.policies.network.inputs import STATE, AimArrays, AimInputs, Arrays, Inputs
from rag_agent.policies.network.model import PolicyNetwork
from rag_base.atomic import write
from rag_base.digests import digest, source_digest
from wiki_index.models import Vectors

Example = Mapping[str, tuple[Tensor, str | None]]  # by name: an input, and the name of its length


class Scores(NamedTuple):
    options: Vectors  # logits, as are the next two
    urge: Vectors
    death: float
    core: Vectors


class Runtime:
    """The compiled form of a network, whose weights must not change afterwards."""

    def __init__(self, network: PolicyNetwork) -> None:
        self.network, width = network, network.architecture.width
        self.first_core = np.zeros((1, width), np.float32)
        named = network.architecture.model_dump(exclude={"reads"})

        def score_aims(model: Callable[..., Any], *inputs: Tensor) -> Any:
            return model(AimInputs(*inputs), padded=False)

        def score_options(model: Callable[..., Any], *inputs: Tensor) -> Any:
            return model(Inputs(*inputs[:-1]), inputs[-1], padded=False)[: len(Scores._fields)]

        self._aims = _Session("aims", network.planner, score_aims, _example_aims())
        self._options = _Session(f"options {named}", network, score_options, _example(width))

    @torch.inference_mode()
    def embed(self, rows: list[Vectors]) -> Vectors:
        return self.network.embed(torch.from_numpy(np.array(rows))).numpy()

    def score_aims(self, inputs: AimArrays) -> Vectors:
        logits: Vectors = self._aims.run(inputs._asdict())[0][0]
        return logits

    def score_options(self, inputs: Arrays, embedded: Vectors, core: Vectors) -> Scores:
        """Score one decision. `embedded` has a row for each of the game's things."""
        things = {"species": embedded[inputs.species], "means": embedded[inputs.means]}
        options, urge, death, core = self._options.run(
            inputs._asdict() | things | {"core": core[0]}
        )
        return Scores(options[0], urge[0], float(death[0]), core)


class _Session:
    def __init__(
        self, name: str, model: nn.Module, call: Callable[..., Any], example: Example
    ) -> None:
        weights = {f"weights.{key}": it.detach().cpu() for key, it in model.named_parameters()}
        sources = source_digest([Path(__file__).parent, Path(layers.__file__)])
        shapes = [it.shape for it in (*weights.values(), *(it for it, _ in example.values()))]
        key = digest([f"{name} {shapes} {ATTENTION_HEADS} {sources} {torch.__version__}".encode()])
        path = user_cache_path("nethack-rag") / f"graph-{key}.onnx"
        if not path.exists():  # two processes may both export it, and write the same
            write(path, _export(_Functional(model, call, len(example)), example, weights))
        graph = onnx.load_model_from_string(path.read_bytes())
        for given in [it for it in graph.graph.input if it.name in weights]:
            graph.graph.input.remove(given)
            values = weights[given.name].numpy()
            graph.graph.initializer.append(onnx.numpy_helper.from_array(values, given.name))
        onnxruntime.disable_telemetry_events()  # in case it was imported before this module
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # more are slower, and would not survive a fork
        settings.log_severity_level = 3  # errors
        self._session = onnxruntime.InferenceSession(
            graph.SerializeToString(), settings, providers=["CPUExecutionProvider"]
        )
        self._needed = [it.name for it in self._session.get_inputs()]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[Vectors]:
        outputs: list[Vectors] = self._session.run(
            None, {it: inputs[it][None] for it in self._needed}
        )
        return outputs


class _Functional(nn.Module):
    """A model that is given its inputs and then its weights as arguments."""

    def __init__(self, model: nn.Module, call: Callable[..., Any], inputs: int) -> None:
        super().__init__()
        self._parts = model, call, inputs, [name for name, _ in model.named_parameters()]

    def forward(self, arguments: list[Tensor]) -> Any:
        model, call, count, names = self._parts
        weights = dict(zip(names, arguments[count:], strict=True))
        return call(
            lambda *some, **named: functional_call(model, weights, some, named), *arguments[:count]
        )


def _export(model: nn.Module, example: Example, weights: Mapping[str, Tensor]) -> bytes:
    lengths = [{1: length} if length else {} for _, length in example.values()]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model.eval(),
            ([*(it for it, _ in example.values()), *weights.values()],),
            input_names=[*example, *weights],
            dynamic_shapes=([*lengths, *({} for _ in weights)],),
            verbose=False,
        )
    assert program
    serialized: bytes = program.model_proto.SerializeToString()
    return serialized


def _example_aims() -> Example:
    return {
        "progress": (torch.zeros(1, aim_features.PROGRESS.size), None),
        "aims": (torch.zeros(1, 5, aim_features.AIM.size), "aims"),
    }


def _example(width: int) -> Example:
    return {
        "state": (torch.zeros(1, sum(it.size for it in STATE)), None),
        "monsters": (torch.zeros(1, 2, features.MONSTER.size), "monsters"),
        "species": (torch.zeros(1, 2, width), "monsters"),
        "options": (torch.zeros(1, 7, features.OPTION.size), "options"),
        "verbs": (torch.zeros(1, 7, dtype=torch.int64), "options"),
        "means": (torch.zeros(1, 7, width), "options"),
        "targets": (torch.zeros(1, 7, dtype=torch.int64), "options"),
        "recent": (torch.zeros(1, 3, 1 + history.OUTCOME), "recent"),
        "lasting": (torch.zeros(1, 5, 3), "lasting"),
        "core": (torch.zeros(1, width), None),
    }
