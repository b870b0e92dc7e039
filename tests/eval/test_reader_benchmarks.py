from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import fights, reader
from benchmarks.stated import is_stated
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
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


def test_the_speed_of_each_player_is_given_beside_the_game_alone(small_guide, capsys):
    reader.main(small_guide, games=2, max_steps=60)
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    speeds = {name[2:].split(",")[0]: float(speed.split()[0]) for name, speed, *_ in rows}
    assert list(speeds) == ["reader", "rules", "oracle", "NLE alone"] and min(speeds.values()) > 0


def test_both_policies_take_over_the_fights_of_a_death(small_guide, tmp_path):
    des = (
        "MAZE: \"test\", ' '\nGEOMETRY: center, center\nMAP\n..............\nENDMAP\n"
        'REGION: (0,0,13,0), lit, "ordinary"\nBRANCH: (0,0,0,0), (1,0,1,0)\n'
        'MONSTER: "newt", (3,0), hostile\nMONSTER: "Elvenking", (13,0), hostile\n'
    )
    jobs, resources = [Job(seed=2_000_000, character="tou", des=des)], Resources(small_guide)
    [game] = Run.create(jobs, resources, tmp_path).play(jobs, resources)
    fought = fights.fights_of(Path(game.record), game.cause, resources, None, rollouts=2)
    assert {(it.seed, it.player, it.held_out) for it in fought} == {(2_000_000, "rules", False)}
    assert not all(lived for it in fought for lived in it.lived)
