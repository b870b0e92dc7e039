"""The stages from the Castle to the offering, and the means that they call for."""

from dataclasses import replace

import numpy as np
import pytest

from rag_agent.episode.record import read_record
from rag_agent.game.session import Game
from rag_agent.memory.leads import note_plane
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Reply
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Branch, Condition, Plane
from rag_agent.observation.relics import Relic
from rag_agent.observation.things import item, relics_in
from rag_agent.policies.rules import prayer
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.scenarios.catalogue import PREPARED
from rag_agent.scenarios.trial import IDENTIFY, use, wish

SEED = 2_000_000
LAKE = """\
---------------
|...}}}.}}}...|
|...}}}.}}}...|
|...}}}.}}}...|
---------------"""


def known(*things):
    return [*map(wish, things), IDENTIFY]


def attempt(play, name, seed, steps):
    trial = PREPARED[name](seed, "easy")
    with Game(trial.setup) as game:
        return play(game, steps, referee=trial.referee())


@pytest.mark.parametrize(
    ("name", "seed", "said"),
    [
        ("quest", 2, "Talk to whom?"),
        ("vlad", 0, "Vlad the Impaler!"),
        ("wizard", 2, "Wizard of Yendor!"),
        ("sanctum", 0, "the top of a stairwell"),
        ("planes", 0, "The Amulet of Yendor named real feels"),
    ],
)
def test_it_passes_a_stage_from_its_prepared_start(play, name, seed, said):
    played = attempt(play, name, SEED + seed, 8000)
    assert played.episode.verdict.ending == "solved"
    assert said in played.messages


def test_an_offering_passes_and_keeps_the_games_own_log_line(tmp_path):
    job = Job(seed=SEED, policy="oracle", knowledge="off", scenario="offering")
    result = play_job(job, Resources(tmp_path), tmp_path / "game.jsonl")
    assert (result.ending, result.success) == ("ascended", True)
    said = (it for decision in read_record(tmp_path / "game.jsonl") for it in decision.messages)
    assert any("You offer the Amulet of Yendor to Tyr" in it for it in said)
    assert "death=ascended" in result.log_line.split("\t")


def test_the_climb_starts_with_the_true_amulet_and_the_wizard_at_its_heels(play):
    with Game(PREPARED["climb"](SEED).setup) as game:
        assert game.observation.hero.place[0] == Branch.GEHENNOM
        assert relics_in(game.observation.pack).keys() == {Relic.AMULET}
        assert not any("imitation" in it.text for it in game.observation.pack)
        signs = "vaguely nervous", "glow surrounding", "voice booms", "aware of your"
        said = play(game, 900).messages
    assert any(it in said for it in signs)


def test_in_gehennom_it_neither_prays_nor_writes_elbereth(play):
    trial = PREPARED["valley"](SEED)
    with Game(trial.setup) as game:
        situation = Memory(game.observation).situation()
        late = replace(situation, hero=situation.hero._replace(turn=5000))
        assert not prayer.due(late, prayer.SURE)
        above = replace(late, hero=late.hero._replace(place=(Branch.MAIN, 25)))
        assert prayer.due(above, prayer.SURE)
        played = play(game, 600)
    assert "melee" in played.verbs
    assert "write Elbereth" not in played.verbs


def test_it_floats_over_water_as_its_way_needs_and_lands_to_go_down(level, play, grown):
    game = level("STAIR: (12,2), down", [grown(3), *known("uncursed ring of levitation")], LAKE)
    played = play(game, 150)
    assert (Branch.MAIN, 2) in played.memory.dungeon
    assert "fall into the water" not in played.messages
    assert not played.decisions[-1].hero.has(Condition.LEVITATING)


def test_it_keeps_scrolls_in_a_bag_and_takes_one_out_against_a_curse(level, play, grown):
    kit = "blessed ring of levitation", "blessed sack", "3 blessed scrolls of remove curse"
    played = play(level(prelude=[grown(14), *known(*kit)]), 60)
    assert list(played.memory.clues.stowed) == ["scroll of remove curse"]
    assert "read" not in played.verbs

    game = level(prelude=[grown(14), *known(*kit, "cursed unicorn horn")])
    played = play(game, 120, orders=["apply .*sack", "stow"])
    assert [it for it in played.verbs if it in ("stow", "take out", "read")][:4] == [
        *("stow", "take out", "read", "stow")
    ]
    assert not any(it.name.blessing == "cursed" for it in game.observation.pack)


def test_it_recharges_a_wand_of_wishing_once_it_is_empty(level, play):
    kit = "uncursed wand of wishing (0:1)", "2 blessed scrolls of charging"
    played = play(level(prelude=known(*kit)), 400)
    assert played.messages.count("For what do you wish?") == 4
    assert played.messages.count("glows blue") == 1


def test_it_knows_an_item_by_its_letter_after_amnesia(level):
    game = level(prelude=[*known("uncursed ring of levitation")])
    memory = Memory(game.observation)
    memory.observe(game.perform(use("P", "levitation", ("Right or Left", "r"))))
    pack = tuple(
        item("an opal ring", None, it.letter) if it.category is Category.RING else it
        for it in memory.seen.pack
    )
    memory.observe(Reply("s", (), (), memory.seen._replace(pack=pack)))
    assert memory.floater().text == "an opal ring"


@pytest.mark.parametrize(
    ("text", "relic", "category", "candles"),
    [
        ("a silver bell", Relic.BELL, Category.TOOL, 0),
        ("the Bell of Opening (0:3)", Relic.BELL, Category.TOOL, 0),
        ("a candelabrum (no candles attached)", Relic.CANDELABRUM, Category.TOOL, 0),
        ("the Candelabrum of Invocation (7 candles, lit)", Relic.CANDELABRUM, Category.TOOL, 7),
        ("a papyrus spellbook", Relic.BOOK, Category.SPELLBOOK, 0),
        ("the cursed Amulet of Yendor", Relic.AMULET, Category.AMULET, 0),
        ("a bell", None, Category.TOOL, 0),
    ],
)
def test_a_relic_is_known_by_its_name_or_its_look(text, relic, category, candles):
    thing = item(text)
    assert (thing.relic, thing.category, thing.candles) == (relic, category, candles)


def test_the_amulets_warmth_narrows_down_a_portal(level):
    seen, plane = level().observation, Level()
    for here, words in (((5, 30), "very warm."), ((5, 36), "hot!")):
        hero = seen.hero._replace(place=Plane.FIRE, position=here)
        said = (f"The Amulet of Yendor feels {words}",)
        note_plane(plane, hero, Reply("s", said, (), seen._replace(hero=hero)))
    rows, columns = np.indices(plane.portal_chances.shape)
    both = ((rows - 5) ** 2 + (columns - 30) ** 2 <= 64) & (
        (rows - 5) ** 2 + (columns - 36) ** 2 <= 9
    )
    assert plane.portal_chances[both].sum() > 0.9
    assert plane.portal_chances[5, 36] == 0


def test_a_hero_with_a_full_kit_takes_the_castles_wand_and_wishes_for_wands_of_death(play):
    with Game(PREPARED["ascension"](SEED + 3, "easy").setup) as game:
        played = play(game, 1200)
    assert "blessed wand of death" in "".join(key for it in played.decisions for key in it.keys)
