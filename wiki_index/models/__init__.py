"""Load the embedder and the cross-encoder on a device. Torch is imported only then."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rag_base.atomic import explaining_full_disk
from rag_base.errors import UserError
from rag_base.paths import expanded
from wiki_index.models.devices import check_device, resolve_device

__all__ = [
    "Embedder",
    "Reranker",
    "Vectors",
    "check_device",
    "load_model",
    "model_name",
    "resolve_device",
    "weights_fingerprint",
]

Vectors = NDArray[np.float32]
Model = TypeVar("Model")

_BATCH = {"cpu": 16, "cuda": 256}
# The first E5 models need these, and do not say so in their settings.
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}


def model_name(name: str) -> str:
    """Spell a model's name in full: a folder by its path, and a hub model with its owner."""
    name = name.strip()
    if name and (folder := expanded(name)).is_dir():
        return str(folder.resolve())
    return name if "/" in name else f"sentence-transformers/{name}"


class Embedder:
    """Any sentence-transformers model. Vectors have length 1, so a dot product is a cosine."""

    def __init__(self, name: str, device: str = "auto") -> None:
        from sentence_transformers import SentenceTransformer

        self.name = model_name(name)
        self.device = resolve_device(device)
        self._model = load_model(SentenceTransformer, "embedder", self.name, self.device)
        prompts = self._model.prompts
        if "e5" in Path(self.name).name.lower().split("-") and not any(prompts.values()):
            prompts |= _E5_PROMPTS
        # The library adds an empty "document" prompt, which would hide one under another name.
        named = (prompts.get(name) for name in ("document", "passage", "corpus"))
        prompts["document"] = next(filter(None, named), "")
        self.fingerprint = weights_fingerprint(
            self._model, f"{prompts['query']}|{prompts['document']}"
        )

    @property
    def window(self) -> int:
        """How many tokens of a document the model reads. It silently drops the rest."""
        frame = self._model.tokenizer(self._model.prompts["document"])["input_ids"]
        return int(self._model.max_seq_length or 512) - len(frame)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        if not texts:
            return []
        tokens = self._model.tokenizer(
            list(texts),
            add_special_tokens=False,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )
        return [len(ids) for ids in tokens["input_ids"]]

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._encode(texts, self._model.encode_document)

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode(texts, self._model.encode_query)

    def _encode(self, texts: Sequence[str], encode: Callable[..., Any]) -> Vectors:
        vectors = encode(
            list(texts),
            batch_size=_BATCH[self.device],
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        return np.asarray(vectors, dtype=np.float32)


class Reranker:
    """A cross-encoder, which reads the query and a passage together."""

    def __init__(self, name: str, device: str = "auto") -> None:
        from sentence_transformers import CrossEncoder
        from torch.nn import Identity

        self._device = resolve_device(device)
        self._model = load_model(CrossEncoder, "reranker", name.strip(), self._device)
        self._model.activation_fn = Identity()  # some would squash their logits to between 0 and 1
        self.fingerprint = weights_fingerprint(self._model)

    def scores(self, query: str, texts: Sequence[str]) -> Vectors:
        pairs: Any = [(query, text) for text in texts]
        scores = self._model.predict(
            pairs, batch_size=_BATCH[self._device], show_progress_bar=False
        )
        return np.asarray(scores, dtype=np.float32)


def weights_fingerprint(model: Any, prompts: str = "") -> str:
    digest = hashlib.sha256(prompts.encode())
    for weights in model.parameters():
        digest.update(weights.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def load_model(
    kind: Callable[..., Model], role: str, name: str, device: str, advice: str | None = None
) -> Model:
    """Load a model by `kind`. `advice` replaces the usual last line of the error."""
    from safetensors import SafetensorError
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()  # type: ignore[no-untyped-call]
    # The copy on disk comes first: an update on the hub would change the weights under an index.
    for on_disk in (True, False):
        try:
            with explaining_full_disk():
                return kind(name, device=device, local_files_only=on_disk)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
    advice = advice or f"Give --{role} the name of a model on Hugging Face, or the folder of one."
    raise UserError(f"Cannot load the {role} {name!r}: {cause}\n{advice}")
