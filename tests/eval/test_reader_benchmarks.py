import torch

from benchmarks import agreement
from benchmarks.stated import is_stated
from benchmarks.variants import first_half
from rag_agent.policies.network.checkpoint import load
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.scenarios.catalogue import SCENARIOS
from wiki_index.index import WikiIndex

SEED = 1_000_000


class Without:
    def __init__(self, index, word):
        self._index, self._word = index, word

    def all_lines(self, name):
        return [it for it in self._index.all_lines(name) if self._word not in it.masked.lower()]


def test_a_fact_is_stated_only_if_a_line_has_it(small_guide):
    index = WikiIndex.open(small_guide, "cpu")
    assert SCENARIOS["touch"](SEED).wanted
    for scenario, seed, word in (("touch", SEED + 1, "passive"), ("weapon", SEED, "damage")):
        assert is_stated(index, scenario, seed, "normal")
        assert not is_stated(Without(index, word), scenario, seed, "normal")
    assert is_stated(Without(index, "passive"), "touch", SEED, "normal")
    assert not is_stated(Without(index, ""), "touch", SEED, "normal")


def test_checkpoints_replayed_together_agree_as_often_as_alone(small_guide, tmp_path, monkeypatch):
    monkeypatch.setattr(agreement, "MAX_STEPS", 300)
    resources, twin = Resources(small_guide), tmp_path / "twin.safetensors"
    twin.write_bytes((shipped := SHIPPED / "reader.safetensors").read_bytes())
    records = agreement.oracle_games(resources, tmp_path, 1)
    [alone] = agreement.tallies(records, [shipped], resources)[shipped]
    assert alone.decisions / 2 < alone.agreed <= alone.decisions
    for [tally] in agreement.tallies(records, [shipped, twin], resources).values():
        assert (tally.decisions, tally.agreed) == (alone.decisions, alone.agreed)


def test_variants_read_as_the_shipped_reader_does_and_have_not_learned_to_choose(tmp_path):
    shipped = load(SHIPPED / "reader.safetensors")
    start, again = (load(first_half(tmp_path / f"{it}.safetensors")) for it in "ab")
    assert all(map(torch.equal, start.reading.parameters(), shipped.reading.parameters()))
    assert not torch.equal(start.policy.verb.weight, shipped.policy.verb.weight)
    assert start.label.digest == again.label.digest  # or the benchmark could not be resumed
