"""Join an adapter to its pretrained model, which is loaded only when a passage is new."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

from huggingface_hub import try_to_load_from_cache
from platformdirs import user_cache_path
from torch import nn

from rag_agent.facts.readers import passage_model
from rag_agent.facts.readers.passage_model import PassageModel
from rag_agent.facts.readers.saved_readings import Reading, SavedReadings
from rag_base.digests import digest, source_digest
from rag_base.errors import UserError
from wiki_index.models import resolve_device

# Checkpoints that share an adapter, as those of one training do, share one model in memory.
_in_use = WeakValueDictionary[tuple[Path, str, str], SavedReadings]()


def adapted_reading(
    name: str, fingerprint: str, adapter: nn.ParameterDict, device: str
) -> SavedReadings:
    """Make the function that reads passages, and saves its readings in the user's cache folder."""

    @cache
    def model() -> PassageModel:
        loaded = PassageModel(name, resolve_device(device))
        if loaded.fingerprint != fingerprint:
            raise UserError(
                f"The model {name} now has other weights than the reader was trained on. Train "
                "again with: nethack-rag train --out FOLDER. Or play with --policy parser."
            )
        loaded.adapt(deepcopy(adapter))
        return loaded

    def read(questions: Sequence[str], passages: Sequence[str]) -> list[Reading]:
        return model().read(questions, passages)

    if Path(name).is_absolute() or not try_to_load_from_cache(name, "config.json"):
        model()  # download it now, so that a failure shows before any game
    code = source_digest([Path(passage_model.__file__)])
    weights = (adapter[it].detach().cpu().numpy().tobytes() for it in sorted(adapter))
    version = digest([fingerprint.encode(), code.encode(), *weights])
    path = user_cache_path("nethack-rag") / f"readings-{version}.sqlite"
    return _in_use.setdefault((path, name, device), SavedReadings(path, read))
