"""A local Hugging Face model, encoder-decoder or causal, that reads or chooses."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import logging

from rag_agent.llm.constrained import Tokens, answer_chances
from rag_agent.llm.prefix_cache import PrefixCache
from rag_agent.policies.lm.conversation import Pick
from rag_agent.policies.policy import PromptTooLong
from rag_base.errors import UserError

ANSWER_TOKENS = 8  # room for the longest dice, "d8+2d6"
_SLOT = "\N{OBJECT REPLACEMENT CHARACTER}"


class LanguageModel:
    """Runs one prompt at a time, since padding would make an answer depend on its batch."""

    def __init__(self, name: str, device: str) -> None:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            config = AutoConfig.from_pretrained(name)
            self._seq2seq = bool(config.is_encoder_decoder)
            kind: Any = AutoModelForSeq2SeqLM if self._seq2seq else AutoModelForCausalLM
            dtype = torch.float32 if device == "cpu" else "auto"
            model, loading = kind.from_pretrained(name, dtype=dtype, output_loading_info=True)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
        except Exception as error:  # the hub and each file format raise kinds of their own
            raise _unusable(name, str(error).strip().partition("\n")[0]) from error
        if loading["missing_keys"]:
            raise _unusable(name, "it has no weights for producing text")
        self._model: Any = model.to(device).eval()
        self.device = device
        self._before, self._after = self._template_tokens()
        tokenizer = self._tokenizer
        self._control = {n for n, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._control |= {*tokenizer.all_special_ids}
        if tokenizer.unk_token_id != tokenizer.eos_token_id:
            self._control.discard(tokenizer.unk_token_id)
        self.window: int | None = getattr(config.get_text_config(), "max_position_embeddings", None)
        self.cache = None if self._seq2seq else PrefixCache(self._model)
        ends = self._model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._ends = {tokenizer.eos_token_id, *ends} - {None}
        self._yes, self._no = self._first_tokens("yes"), self._first_tokens("no")
        if not (self._yes and self._no):
            raise _unusable(name, 'its vocabulary has no single token for "yes" or for "no"')

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights, which can change under one name."""
        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().cpu().contiguous().view(torch.uint8).numpy().data)
        return digest.hexdigest()[:16]

    @torch.inference_mode()
    def log_odds_of_yes(self, prompt: str) -> float:
        inputs = {"input_ids": self._tensor(self._encode_prompt(prompt))}
        if self._seq2seq:
            start = self._model.generation_config.decoder_start_token_id
            inputs["decoder_input_ids"] = self._tensor([start])
        logits = self._model(**inputs).logits[0, -1].float()
        # Rounded, so that the number of threads cannot tip a choice.
        return round(float(logits[self._yes].logsumexp(0) - logits[self._no].logsumexp(0)), 3)

    @torch.inference_mode()
    def complete(self, prompt: str, most: int = ANSWER_TOKENS) -> str:
        tokens = self._tensor(self._encode_prompt(prompt))
        output = self._model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=most,
            do_sample=False,
        )[0]
        answer = output if self._seq2seq else output[tokens.shape[1] :]
        return str(self._tokenizer.decode(answer, skip_special_tokens=True)).strip()

    def count(self, text: str) -> int:
        return len(self._tokens(text))

    @torch.inference_mode()
    def pick(self, prompt: str, answers: Sequence[str]) -> Pick:
        space = " " * (not self._after)  # a model with no chat template goes on with the text
        encodings = [tuple(self._plain_tokens(space + answer)) for answer in answers]
        asked = self._within_window(prompt, max(map(len, encodings)))
        encoded = None if self.cache else self._model.get_encoder()(self._tensor(asked))

        def logits_after(said: Tokens) -> torch.Tensor:
            if self.cache:
                return self.cache.logits([*asked, *said])
            begun = self._tensor([self._model.generation_config.decoder_start_token_id, *said])
            logits: torch.Tensor = self._model(encoder_outputs=encoded, decoder_input_ids=begun)[0]
            return logits[0, -1].float()

        endings = sorted({*self._ends, *self._tokens(".")[-1:], *self._tokens("\n")[-1:]})
        scores = answer_chances(encodings, logits_after, endings)
        return Pick(answers[scores.index(max(scores))], scores)

    @torch.inference_mode()
    def write(self, prompt: str, tokens: int) -> str:
        asked = self._within_window(prompt, tokens)
        if not (self.cache and self.cache.rewinds):
            return self.complete(prompt, tokens)
        said: list[int] = []
        while len(said) < tokens:
            if (token := int(self.cache.logits(asked + said).argmax())) in self._ends:
                break
            said.append(token)
        return str(self._tokenizer.decode(said, skip_special_tokens=True)).strip()

    def _within_window(self, prompt: str, answer: int) -> list[int]:
        asked = self._encode_prompt(prompt)
        if self.window and (needed := len(asked) + answer) > self.window:
            raise PromptTooLong(f"the question needs {needed} tokens of the model's {self.window}")
        return asked

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _plain_tokens(self, text: str) -> list[int]:
        # Wiki text that spells a control token must not act as one.
        return [token for token in self._tokens(text) if token not in self._control]

    def _encode_prompt(self, prompt: str) -> list[int]:
        return self._before + self._plain_tokens(prompt) + self._after

    def _tensor(self, tokens: Sequence[int]) -> torch.Tensor:
        return torch.tensor([tokens], device=self.device)

    def _template_tokens(self) -> tuple[list[int], list[int]]:
        """Find the tokens that this model expects before and after a prompt."""
        if self._tokenizer.chat_template:
            chat = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": _SLOT}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,  # the next token must be the answer's
            )
            before, _, after = chat.partition(_SLOT)
            return self._tokens(before), self._tokens(after)
        framed, word = self._tokenizer.encode("the"), self._tokens("the")
        at = framed.index(word[0])
        return framed[:at], framed[at + len(word) :]

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (word, word.title(), f" {word}", f" {word.title()}")
        return sorted({tokens[0] for tokens in map(self._tokens, spellings) if len(tokens) == 1})


def _unusable(name: str, reason: str) -> UserError:
    return UserError(
        f"Cannot load the language model {name!r}: {reason}\n"
        "Give --model a Hugging Face name or a folder, such as google/flan-t5-base."
    )
