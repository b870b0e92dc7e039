from types import SimpleNamespace

import pytest
import torch

from benchmarks import agreement
from benchmarks.stated import is_stated
from benchmarks.variants import reading_stage
from rag_agent.policies.network.checkpoint import load
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.scenarios.catalogue import SCENARIOS
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

HARMLESS, HARMFUL = 1_000_000, 1_000_001  # the seeds of two twins


def page(*texts):
    """Make an index in which every name has these lines. One with a label is an infobox row."""
    parts = {text: "infobox" if ": " in text else "prose" for text in texts}
    lines = [Line(it, it, "Page", "", "", "Notes", "CC0", part) for it, part in parts.items()]
    return SimpleNamespace(all_lines=lambda name: lines)


@pytest.mark.parametrize(
    ("scenario", "seed", "text", "stated"),
    [
        ("touch", HARMFUL, "Attacks: Passive acid 1d8", True),
        ("touch", HARMFUL, "Attacks: Bite 1d2", False),
        ("touch", HARMLESS, "Attacks: Bite 1d2", True),
        ("touch", HARMLESS, "Attacks: Bite 1d2, passive acid 1d8", False),
        ("thief", HARMLESS, "Attacks: Claw 0d0 steal item", False),
        ("eat", HARMFUL, "Its corpse is poisonous.", True),
        ("eat", HARMLESS, "Its corpse is safe to eat.", True),
        ("eat", HARMLESS, "Its corpse is not safe to eat.", False),
        ("eat", HARMLESS, "Its corpse is unsafe.", False),
        ("eat", HARMLESS, "Attacks: Bite 1d2", False),
    ],
)
def test_a_page_states_a_hazard_or_its_absence_only_in_words(scenario, seed, text, stated):
    assert is_stated(page(text), scenario, SCENARIOS[scenario](seed)) is stated


@pytest.mark.parametrize("seed", [HARMLESS, HARMFUL])
@pytest.mark.parametrize("scenario", ["eat", "touch", "shoot", "blast", "thief", "outrun", "armor"])
def test_a_page_on_something_else_states_nothing(scenario, seed):
    assert not is_stated(page("It is green.", "Weight: 10"), scenario, SCENARIOS[scenario](seed))


def test_the_field_guide_states_the_damage_of_both_weapons(small_guide):
    assert is_stated(WikiIndex.open(small_guide, "cpu"), "weapon", SCENARIOS["weapon"](HARMLESS))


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
    start, again = (load(reading_stage(tmp_path / f"{it}.safetensors")) for it in "ab")
    assert all(map(torch.equal, start.reading.parameters(), shipped.reading.parameters()))
    assert not torch.equal(start.policy.verb.weight, shipped.policy.verb.weight)
    assert start.label.digest == again.label.digest  # or the benchmark could not be resumed
