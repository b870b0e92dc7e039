"""What the agent remembers of the real game, and what it concludes about unknown items."""

import ast
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.facts.catalogue import CROSSES_WATER, HARMS
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.memory import grids
from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.fight import MOVES_KEPT
from rag_agent.memory.item_clues import Clue, Quote
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command, Reply
from rag_agent.observation.geometry import COLUMNS, ROWS, STEPS
from rag_agent.observation.glyphs import BOULDER, Category, Terrain
from rag_agent.observation.hero import Branch
from rag_agent.observation.things import item
from rag_agent.scenarios.trial import use, wish
from rag_agent.spoilers.truth import true_values

PRAY = Command("\xf0", (("sure", "y"),))


def watched(game, *commands):
    memory = Memory(game.observation)
    for command in commands:
        memory.observe(game.perform(command))
    return memory


def beliefs(facts=True):
    return Evidence(Facts(NoKnowledge(), ExactReader(true_values) if facts else Reader()))


def unknown(memory):
    return next(it for it in memory.seen.pack if it.unidentified)


def test_a_level_is_remembered_with_what_was_left_there(level):
    game = level('STAIR: (2,2), down\nALTAR: (6,1), law, altar\nOBJECT: "mace", (6,3)')
    memory = watched(game, Command("l"), Command(">"))
    assert memory.seen.hero.depth == 2
    first = memory.dungeon[Branch.MAIN, 1]
    assert [pile[0].name.base for pile in first.piles.values()] == ["mace"]
    assert len(first.squares(Terrain.ALTAR)) == 1
    assert list(first.links.values()) == [(Branch.MAIN, 2)]


def test_a_corpse_ages_from_the_blow_that_made_it(level):
    game = level('MONSTER: "lizard", (2,2), hostile, paralyzed: 127')
    memory = watched(game)
    while game.observation.monsters and not game.over:
        memory.observe(game.perform(Command("l")))
    killed = game.observation.hero.turn
    memory.observe(game.perform(Command("30s")))
    [corpse] = [it for it in memory.situation().floor if it.item.is_corpse]
    assert corpse.age == game.observation.hero.turn - killed == 30


@pytest.mark.parametrize(("wait", "god_angry"), [("400s", False), ("s", True)])
def test_a_prayer_is_remembered_with_its_answer(level, wait, god_angry):
    memory = watched(level(), Command(wait), PRAY, Command("20s"))
    assert memory.situation().since_prayer == 20
    assert memory.attributes.god_angry is god_angry


def test_an_intrinsic_is_kept_from_one_message_until_it_is_lost(level, grown):
    put_on = Command("P", (("want to", "*"), ("Right or Left", "r")), pick=" ring")
    game = level(prelude=[wish("uncursed ring of slow digestion"), put_on])
    memory = watched(game, grown(7), *[Command("999s")] * 3)
    assert memory.seen.hero.turn > 2000
    assert memory.attributes.intrinsics == {Intrinsic.SPEED}
    memory.observe(game.perform(grown(6)))
    assert not memory.attributes.intrinsics


def test_a_monster_is_remembered_by_its_moves_and_the_damage_that_it_dealt(level, grown):
    game = level('MONSTER: "jackal", (7,2), hostile, awake', [grown(5)])
    memory, lost = watched(game), 0
    for _ in range(20):
        before = game.observation.hero.hit_points
        memory.observe(game.perform(Command("s")))
        lost += max(before - game.observation.hero.hit_points, 0)
    [track] = memory.fight.tracks.values()
    assert len(track.moves) == MOVES_KEPT
    assert sum(columns for _, columns in track.moves) < 0
    assert track.damage == memory.fight.behaviour["jackal"].damage == lost > 0


def test_a_price_narrows_an_item_only_for_one_who_knows_prices(shop, play, grown):
    game = shop("scroll shop", prelude=[grown(7)])
    memory = play(game, 120).memory
    goods = {it.item.name.base: it.item for it in memory.situation().goods if it.item.unidentified}
    scrolls = [it for it in goods.values() if it.category is Category.SCROLL]
    assert len(scrolls) > 2
    for scroll in scrolls:
        chances = beliefs().candidates(scroll, memory.clues)
        assert 0 < len(chances) < 15
        assert sum(chances.values()) == pytest.approx(1)
        assert not beliefs(facts=False).candidates(scroll, memory.clues)


def test_only_the_latest_prices_are_kept(level):
    memory = watched(level())
    for price in range(10, 20):
        memory.clues.see_prices(
            [item(f"a ruby ring (for sale, {price} zorkmids)")], memory.seen.hero, False
        )
    assert [quote.price for quote in memory.clues["ruby ring"].quotes] == [17, 18, 19]


def test_a_theft_is_laid_to_the_thief_and_not_to_what_bit_meanwhile(level):
    memory = watched(level())
    said = "The jackal bites!  The wood nymph charms you.  She stole a +3 small shield."
    memory.observe(Reply("s", (said,), (), memory.seen))
    assert [name for name, seen in memory.fight.behaviour.items() if seen.stole] == ["wood nymph"]


@pytest.mark.parametrize("kind", ["scroll of identify", "potion of speed", "wand of death"])
@pytest.mark.parametrize("character", ["val-dwa", "kni-hum", "tou-hum"])
def test_the_true_kind_fits_the_price_that_the_shop_asks(shop, play, kind, character):
    symbol = {"scroll": "?", "potion": "!", "wand": "/"}[kind.split()[0]]
    ware = f"OBJECT: ('{symbol}', \"{kind.partition(' of ')[2]}\"), (7,2), uncursed"
    game = shop("shop", ware, character=character)
    memory = play(game, 150, orders=["browse"] * 12).memory
    narrowed = [beliefs().candidates(it.item, memory.clues) for it in memory.situation().goods]
    assert any(kind in chances for chances in narrowed)


def test_engraving_tells_a_wand_to_one_who_has_read_of_wands(level, play):
    memory = play(level(prelude=[wish("wand of cold")]), 60).memory
    wand = unknown(memory)
    assert beliefs().candidates(wand, memory.clues) == {"wand of cold": 1}
    assert beliefs().of_item(wand, CROSSES_WATER, memory.clues) == 1
    assert beliefs(facts=False).of_item(wand, CROSSES_WATER, memory.clues) is None


def test_what_a_potion_did_is_a_clue_to_the_rest_of_the_stack(level):
    game = level(prelude=[wish("2 uncursed potions of fruit juice")])
    letter = next(it.letter for it in game.observation.pack if it.unidentified)
    memory = watched(game, Command("q", (("want to drink", letter),)))
    chances = beliefs().candidates(unknown(memory), memory.clues)
    assert "potion of fruit juice" in chances
    assert len(chances) <= 2


def test_what_the_pet_shuns_is_taken_to_be_cursed(level):
    game = level(prelude=[wish("cursed ring of hunger"), use("d", "ring")])
    memory = watched(game, Command(":"))
    [ring] = memory.level.piles[game.observation.hero.position]
    said = f"The kitten steps reluctantly over {ring.text}."
    memory.observe(Reply("s", (said,), (), game.observation))
    assert memory.clues[ring.name.base].cursed


def test_a_curse_makes_a_harmful_kind_likelier(level):
    ring, clues = item("a wooden ring"), watched(level()).clues
    harm = []
    for cursed in (False, True):
        clues["wooden ring"] = Clue((Quote(100, 12, False),), cursed=cursed)
        harm.append(beliefs().of_item(ring, HARMS, clues))
    assert 0 < harm[0] < harm[1] < 1


WORDS = st.sampled_from(
    [
        *("The ", "It ", "jackal ", "hits! ", "stole ", "throws ", "You see here ", "a ", "2 "),
        *("(for sale, 5 zorkmids)", ".  ", "reluctantly over ", 'You read: "', '". ', "\\", "("),
        *("Welcome to Izchak's s", "You kill ", "Things that are here:", "a - x 1 y 5% z", ""),
    ]
)
TEXTS = st.lists(st.lists(WORDS | st.text(max_size=3), max_size=8).map("".join), max_size=3)


def test_any_words_leave_memory_able_to_give_a_situation(level):
    seen = level('MONSTER: "jackal", (2,2), hostile').observation

    @given(st.sampled_from(["s", "l", ":", "+", "E-", "qa"]), TEXTS, TEXTS)
    def check(keys, messages, window):
        memory = Memory(seen)
        memory.observe(Reply(keys, tuple(messages), tuple(window), seen))
        assert memory.situation().hero == seen.hero

    check()


def test_compiled_code_takes_no_constant_from_another_file():
    """Numba would go on running the old value after an upgrade that changed only that file."""
    for path in Path(grids.__file__).parents[1].rglob("*.py"):
        if "@njit" in (source := path.read_text()):
            body = ast.parse(source).body
            ours = (it for it in body if isinstance(it, ast.ImportFrom) and "rag_" in it.module)
            imported = {name.asname or name.name for it in ours for name in it.names}
            compiled = [it for it in body if "njit" in str(decorators(it))]
            constants = [it for it in body if isinstance(it, ast.Assign)]
            assert compiled
            used = {
                it.id for f in compiled + constants for it in ast.walk(f) if type(it) is ast.Name
            }
            assert not used & imported, path


def decorators(node):
    return [ast.unparse(it) for it in getattr(node, "decorator_list", ())]


def test_the_constants_of_the_compiled_code_are_the_map_s():
    copied = [it for it in Terrain if hasattr(grids, f"_{it.name}")]
    assert len(copied) == 8
    assert [getattr(grids, f"_{it.name}") for it in copied] == copied
    assert (grids.ROWS, grids.COLUMNS, grids._BOULDER) == (ROWS, COLUMNS, BOULDER)
    assert tuple(STEPS.values()) == grids._STEPS
