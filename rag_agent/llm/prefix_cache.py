"""Reuse a causal model's key-value cache for the prefix that two prompts share."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

_ATTENTION = {"full_attention", "sliding_attention"}


class PrefixCache:
    def __init__(self, model: Any) -> None:
        self._model = model
        layers = getattr(model.config.get_text_config(), "layer_types", None) or ()
        # A recurrent state cannot be taken back to an earlier token.
        self.rewinds = _ATTENTION.issuperset(layers)
        self.computed = 0  # tokens
        self.forget()

    def empty(self) -> "PrefixCache":
        return PrefixCache(self._model)

    def forget(self) -> None:
        self._tokens: list[int] = []
        self._cache: Any = None

    def logits(self, tokens: Sequence[int]) -> torch.Tensor:
        """Compute the next token's logits, running the model only on what is not cached."""
        pairs = zip(self._tokens, tokens[:-1], strict=False)
        shared = next((at for at, (a, b) in enumerate(pairs) if a != b), None)
        kept = min(len(self._tokens), len(tokens) - 1) if shared is None else shared
        cache, spare = self._cache, len(self._tokens) - kept
        self.forget()  # so that Ctrl+C leaves no cache half written
        if not (kept and self.rewinds):
            kept, cache = 0, DynamicCache() if self.rewinds else None
        elif spare:
            cache.crop(-spare)
        new = torch.tensor([tokens[kept:]], device=self._model.device)
        output = self._model(new, cache=cache, use_cache=self.rewinds, logits_to_keep=1)
        if cache is not None and cache.get_seq_length() == len(tokens):  # the model has filled it
            self._tokens, self._cache = list(tokens), cache
        self.computed += len(tokens) - kept
        logits: torch.Tensor = output.logits[0, -1].float()
        return logits
