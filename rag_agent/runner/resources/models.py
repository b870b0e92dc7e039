"""Load the index and the models, each at most once in a process and only when it is needed."""

import gc
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rag_agent import defaults
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.lm.server import Server
from rag_agent.runner.job import Job
from rag_agent.runner.resources.plugin_files import plugin_files
from rag_base.errors import UserError
from wiki_index.models import check_device, resolve_device

if TYPE_CHECKING:
    from rag_agent.llm.local import LanguageModel
    from rag_agent.llm.served import ServedModel
    from rag_agent.policies.checkpoint import Checkpoint
    from wiki_index.index import WikiIndex
    from wiki_index.searching.line_ranker import LineRanker

CHECKPOINTS_KEPT = 16
Pins = dict[tuple[object, ...], dict[str, str]]  # fingerprints by label, for each `Job.needs`


class Models:
    def __init__(
        self,
        index: Path | Mapping[str, Path],
        device: str = "auto",
        embedder: str | None = None,
        server: Server | None = None,
        *,
        identities: Mapping[str, str] | None = None,
        pinned: Pins | None = None,
        moved: Mapping[str, str] | None = None,
    ) -> None:
        """Load nothing yet. The keyword-only arguments are what a driver hands to its workers.

        Several indexes are given by the names that jobs have for them.
        `identities` are the fingerprints of the server's models, `pinned` those that each job must
        find, and `moved` says where the files that jobs name are on this machine.
        """
        self.indexes = dict(index) if isinstance(index, Mapping) else {"": index}
        self.device, self.embedder = check_device(device), embedder
        self.pinned, self.moved = pinned or {}, moved or {}
        self.server, self.identities = server, dict(identities or {})
        self.plugin_files = cache(plugin_files)
        self._index_at = cache(self._open_index)
        self.open_guide = cache(self._open_guide)
        self.ranker = cache(self._load_ranker)
        self.language_model = cache(self._load_language_model)
        self._served_model = cache(self._connect)
        self.checkpoint = lru_cache(CHECKPOINTS_KEPT)(self._load_checkpoint)
        self.trained_reader = lru_cache(CHECKPOINTS_KEPT)(self._make_trained_reader)
        self.language_model_reader = cache(self._make_language_model_reader)

    def index_path(self, name: str) -> Path:
        if name and name not in self.indexes:
            raise UserError(f"These games need an index named {name}. Give `Resources` one.")
        return self.indexes[name or next(iter(self.indexes))]

    def open_index(self, name: str = "") -> "WikiIndex":
        return self._index_at(self.index_path(name))

    def model(self, job: Job) -> "LanguageModel | ServedModel":
        if not job.prompting.served:
            return self.language_model(job.model)
        if not self.server:
            raise UserError("These games need a model server. Give `Resources` a `Server`.")
        return self._served_model(job.model, self.server, job.prompting.think)

    def unload(self) -> None:
        """Free the language model, to make room for the workers' own copies."""
        if self.language_model.cache_info().currsize:
            import torch

            self.language_model_reader.cache_clear()
            self.language_model.cache_clear()
            gc.collect()
            torch.cuda.empty_cache()

    def _open_index(self, path: Path) -> "WikiIndex":
        from wiki_index.index import WikiIndex  # FAISS is most of the size of an idle worker

        index = WikiIndex.open(path, self.device, self.embedder)
        index.check_embedder()
        return index

    def _open_guide(self) -> "WikiIndex":
        from rag_agent.runner.resources.guide_index import guide_index

        return guide_index(self.open_index(), self.device)

    def _load_ranker(
        self, index: "WikiIndex", method: str, embedder: str | None
    ) -> "LineRanker | None":
        """Load another way of ranking lines, or give None for the index's own."""
        if (method, embedder) == (defaults.METHODS[0], None):
            return None
        return index.line_ranker(method, embedder)

    def _load_language_model(self, model: str) -> "LanguageModel":
        from rag_agent.llm.local import LanguageModel

        return LanguageModel(self.moved.get(model, model), resolve_device(self.device))

    def _connect(self, name: str, server: Server, spare_tokens: int) -> "ServedModel":
        from rag_agent.llm.served import ServedModel, served_identity

        if name not in self.identities:
            self.identities[name] = served_identity(server, name)
        return ServedModel(name, server, self.identities[name], spare_tokens)

    def _make_language_model_reader(self, model: "LanguageModel | ServedModel") -> Reader:
        from rag_agent.facts.readers.language_model import LanguageModelReader

        return LanguageModelReader(model)

    def _load_checkpoint(self, checkpoint: str) -> "Checkpoint":
        from rag_agent.policies.checkpoint import load

        return load(Path(self.moved.get(checkpoint, checkpoint)))

    def _make_trained_reader(self, checkpoint: str, index: "WikiIndex | None") -> Reader:
        return self.checkpoint(checkpoint).reader(index, self.device)
