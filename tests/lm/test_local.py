"""Local models that choose, and their caches."""

import math
import re
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import caches
from rag_agent.llm.constrained import answer_chances
from rag_agent.llm.local import LanguageModel
from rag_agent.policies.lm.prompting import Prompting
from rag_agent.policies.policy import PromptTooLong
from rag_agent.runner.resources import Resources

CITIES = ["London", "Paris is big", "Paris", "Rome"]
LASTING = "You are a helpful teacher of geography. " * 8


@pytest.fixture(scope="module")
def causal():
    return LanguageModel("HuggingFaceTB/SmolLM2-135M-Instruct", "cpu")


def test_the_cache_changes_no_score_and_spares_the_shared_part(causal):
    france = f"{LASTING}Name the capital of France."
    prompts = [france, f"{LASTING}We flew south. Name the capital of Italy.", france, france]
    fresh = []
    for prompt in prompts:
        causal.cache.forget()
        fresh.append(causal.pick(prompt, CITIES))
    before = causal.cache.computed
    for prompt, expected in zip(prompts, fresh, strict=True):
        assert causal.pick(prompt, CITIES).scores == pytest.approx(expected.scores, abs=2e-4)
    assert causal.cache.computed - before < causal.count(LASTING)
    assert [it.said[:4] for it in fresh] == ["Pari", "Rome", "Pari", "Pari"]


def test_it_writes_through_the_cache_what_the_library_would(causal):
    prompt = "What is the capital of France?"
    assert causal.write(prompt, 12) == causal.complete(prompt, 12)
    assert "Paris" in causal.write(prompt, 12)


def test_a_question_longer_than_the_model_can_take_is_a_fault_and_is_not_cut(causal):
    with pytest.raises(PromptTooLong, match="of the model's 8192"):
        causal.pick("word " * 9000, CITIES)


def test_an_encoder_decoder_chooses_and_writes():
    model = LanguageModel("google/flan-t5-small", "cpu")
    for city in ("Rome", "London"):
        prompt = f"Ann lives in {city}. Where does Ann live?"
        assert model.pick(prompt, CITIES).said == model.write(prompt, 8) == city


def test_the_benchmark_compares_the_same_decisions(small_guide, capsys, monkeypatch, causal):
    monkeypatch.setattr(Resources, "_load_language_model", lambda self, name: causal)
    monkeypatch.setattr(caches, "Prompting", partial(Prompting, context=600, look_ups=0))
    caches.main("small", small_guide, 1, 2)
    said = capsys.readouterr().out
    cached, fresh = map(int, re.findall(r"(\d+) tokens", said))
    assert cached < fresh
    assert "2 decisions" in said
    assert "The same choice: 100.0%" in said


@given(
    st.lists(
        st.lists(st.integers(1, 3), max_size=3).map(tuple), min_size=1, max_size=9, unique=True
    )
)
def test_the_search_finds_the_likeliest_answer(answers):
    def logits(said):
        return torch.randn(4, generator=torch.Generator().manual_seed(abs(hash(said)))) * 2

    def chance(answer):
        steps = []
        for at, token in enumerate((*answer, 0)):
            rivals = {(*it, 0)[at] for it in answers if it[:at] == answer[:at]}
            weights = logits(answer[:at]).exp()
            steps.append(float(weights[token] / weights[list(rivals)].sum()))
        return math.prod(steps)

    found, exact = answer_chances(answers, logits, [0]), list(map(chance, answers))
    assert max(found) == pytest.approx(max(exact), abs=1e-3)
    assert exact[found.index(max(found))] == pytest.approx(max(exact), abs=1e-3)
    assert sum(found) == pytest.approx(1, abs=1e-3)
