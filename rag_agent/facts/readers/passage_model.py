"""The reading model: a pretrained encoder, with an adapter, that reads a question and a passage.

The adapter is a low-rank change to each linear layer (LoRA) and two heads. One says yes, no or not
stated, and the other points at the words that answer. Only the adapter is trained and shipped.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from rag_agent.facts.readers.layers import MASKED
from rag_agent.facts.readers.saved_readings import Reading
from wiki_index.models import load_model, weights_fingerprint

VERDICTS = YES, NO, NOT_STATED = range(3)  # a question that is not of yes or no has YES if stated
RANK = 16
WINDOW = 288  # tokens; the default embedder reads 256 of a line, and a question is short
LONGEST_SPAN = 40  # tokens
_ADVICE = "It comes from Hugging Face on first use. To play without it, give --policy parser."


class Scores(NamedTuple):
    verdicts: Tensor  # logits [pairs, 3]
    bounds: Tensor  # logits [pairs, tokens, 2], for the first and last token of the answer
    offsets: Tensor  # [pairs, tokens, 2], each token's characters in the passage, or 0 and 0


class PassageModel:
    def __init__(self, start: str, device: str) -> None:
        """Load the pretrained model `start`. Call `adapt` before reading."""
        self._tokenizer, self._encoder = load_model(
            _pretrained, "reading model", start, device, _ADVICE
        )
        self._encoder.requires_grad_(False).eval().to(device)
        self.fingerprint, self._device = weights_fingerprint(self._encoder), device
        # Keep the order of its pretraining: a premise comes first, but a passage after a question.
        self._passage_at = int("entailment" not in self._encoder.config.label2id)
        self._layers = {
            name.replace(".", "/"): layer
            for name, layer in self._encoder.named_modules()
            if isinstance(layer, nn.Linear) and "layer." in name
        }
        for layer in self._encoder.modules():
            if hasattr(layer, "pos_ebd_size"):
                layer.register_forward_pre_hook(_keep_near_positions, with_kwargs=True)

    def new_adapter(self) -> nn.ParameterDict:
        """Make an adapter that does not yet change the pretrained model."""
        width = self._encoder.config.hidden_size
        weights = {"verdict": torch.zeros(width, 3), "bounds": torch.zeros(width, 2)}
        for name, layer in self._layers.items():
            weights[f"{name}/down"] = torch.randn(layer.in_features, RANK) / layer.in_features**0.5
            weights[f"{name}/up"] = torch.zeros(RANK, layer.out_features)
        return nn.ParameterDict(weights)

    def adapt(self, adapter: nn.ParameterDict) -> None:
        self._adapter = adapter.to(self._device)
        for name, layer in self._layers.items():
            layer.register_forward_hook(partial(self._add_change, name))

    def _add_change(self, name: str, _: nn.Module, given: tuple[Tensor], output: Tensor) -> Tensor:
        change: Tensor = given[0] @ self._adapter[f"{name}/down"] @ self._adapter[f"{name}/up"]
        return output + change

    def scores(self, questions: Sequence[str], passages: Sequence[str]) -> Scores:
        texts = (questions, passages) if self._passage_at else (passages, questions)
        tokens = self._tokenizer(
            *map(list, texts),
            padding=True,
            truncation=True,
            max_length=WINDOW,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        sides = [tokens.sequence_ids(row) for row in range(len(passages))]
        inside = torch.tensor([[it == self._passage_at for it in row] for row in sides])[..., None]
        offsets = tokens.pop("offset_mapping") * inside
        states = self._encoder(**tokens.to(self._device)).last_hidden_state
        bounds = (states @ self._adapter["bounds"]).cpu().masked_fill(~inside, MASKED)
        return Scores((states[:, 0] @ self._adapter["verdict"]).cpu(), bounds, offsets)

    @torch.inference_mode()
    def read(self, questions: Sequence[str], passages: Sequence[str]) -> list[Reading]:
        """Read each passage for its question."""
        found = zip(passages, *self.scores(questions, passages), strict=True)
        return [_reading(*it) for it in found]


def _keep_near_positions(layer: Any, given: tuple[Tensor, ...], named: dict[str, Any]) -> None:
    """Spare a DeBERTa layer the relative positions that are further than its input is long.

    The result is the same. For a sentence, those positions would be half of the work.
    """
    middle = len(named["rel_embeddings"]) // 2
    layer.pos_ebd_size = reach = min(given[0].shape[1], middle)
    named["rel_embeddings"] = named["rel_embeddings"][middle - reach : middle + reach]


def _reading(passage: str, verdict: Tensor, bounds: Tensor, offsets: Tensor) -> Reading:
    spans = bounds[:, None, 0] + bounds[None, :, 1]
    allowed = torch.ones_like(spans, dtype=torch.bool).triu().tril(LONGEST_SPAN)
    first, last = divmod(int(spans.masked_fill(~allowed, -torch.inf).argmax()), len(bounds))
    start, end = int(offsets[first, 0]), int(offsets[last, 1])
    start += passage[start : start + 1] == " "  # some tokenizers count the space before a word
    # Widened to whole words, since a token may be half a number.
    words = passage[passage.rfind(" ", 0, start) + 1 : end] + passage[end:].partition(" ")[0]
    yes, no, _ = (round(it, 2) for it in verdict.softmax(-1).tolist())
    return Reading(yes, no, words)


def _pretrained(name: str, device: str, local_files_only: bool) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    usual = logging.get_verbosity()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]  # it lists the unused head
    try:
        encoder = AutoModel.from_pretrained(name, local_files_only=local_files_only)
    finally:
        logging.set_verbosity(usual)
    encoder.pooler = None  # it is not used, and may have been made at random
    # "[SEP]" in a page is text.
    options = {"local_files_only": local_files_only, "split_special_tokens": True}
    return AutoTokenizer.from_pretrained(name, **options), encoder.float()
