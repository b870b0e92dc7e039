import pytest
from hypothesis import given
from hypothesis import strategies as st
from nle import nethack

from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS, distance, line_of_fire, moved, towards
from rag_agent.observation.glyphs import Category, Slot, shape_of
from rag_agent.observation.prompts import Waiting, read_prompt
from rag_agent.observation.things import Attitude, item
from rag_agent.scenarios.trial import use, wish
from rag_agent.spoilers.library import all_kinds


def test_monsters_are_seen_with_their_attitude(level):
    game = level(
        'MONSTER: "gnome lord", (4,1), peaceful, paralyzed: 99\n'
        'MONSTER: "newt", (5,3), hostile, paralyzed: 99'
    )
    seen = {monster.species: monster.attitude for monster in game.observation.monsters}
    assert seen == {"gnome lord": Attitude.PEACEFUL, "newt": Attitude.HOSTILE}


def test_an_unidentified_item_keeps_its_true_name_to_itself(level):
    game = level("OBJECT: ('[', \"speed boots\"), (4,2)", [wish("wand of digging")])
    [boots] = game.observation.items.values()
    assert (boots.category, boots.slot) == (Category.ARMOR, Slot.FEET)
    assert "speed" not in repr(boots)
    assert game.observation.pack[-1].category is Category.WAND
    assert "digging" not in repr(game.observation.pack)


def test_a_hallucinating_hero_knows_no_species_and_no_item_on_the_map(level):
    contents = 'MONSTER: "newt", (5,3), hostile, paralyzed: 99\nOBJECT: "dagger", (4,2)'
    game = level(contents, [wish("uncursed potion of hallucination"), use("q", "potion")])
    assert [monster.species for monster in game.observation.monsters] == [""]
    assert not game.observation.items


def test_an_observation_outlives_the_next_step(level):
    game = level()
    first = game.observation
    kept = first.glyphs.tolist(), first.characters.tolist()
    game.step("l")
    assert game.observation.glyphs.tolist() != kept[0]
    assert (first.glyphs.tolist(), first.characters.tolist()) == kept


def test_armor_is_drawn_in_the_slot_that_the_game_gives_it():
    slots = [Slot.SUIT, Slot.SHIELD, Slot.HEAD, Slot.HANDS, Slot.FEET, Slot.CLOAK, Slot.SHIRT]
    for kind in (kind for kind in all_kinds() if kind.group == "armor"):
        expected = Category.ARMOR, slots[kind.subtype]
        assert shape_of("", nethack.GLYPH_OBJ_OFF + kind.number) == expected
        assert shape_of(kind.name, None) == expected


@pytest.mark.parametrize(
    ("text", "worn", "wielded", "for_sale"),
    [
        ("a +1 long sword (weapon in hand)", False, True, False),
        ("a two-handed sword (weapon in hands)", False, True, False),
        ("a +0 dagger (alternate weapon; not wielded)", False, False, False),
        ("an uncursed +3 small shield (being worn)", True, False, False),
        ("2 food rations (for sale, 60 zorkmids)", False, False, True),
    ],
)
def test_an_item_says_how_it_is_held(text, worn, wielded, for_sale):
    assert (item(text).worn, item(text).wielded, item(text).for_sale) == (worn, wielded, for_sale)


@pytest.mark.parametrize(
    ("text", "category", "unidentified"),
    [
        ("an amulet versus poison", "amulet", False),
        ("an oval amulet", "amulet", True),
        ("a gray stone", "stone", False),
        ("2 red gems", "stone", False),
        ("a tin of spinach", "food", False),
        ("the blessed +1 Excalibur", "weapon", False),
        ("a Hawaiian shirt", "armor", False),
    ],
)
def test_an_item_in_a_pile_is_known_by_its_words(text, category, unidentified):
    assert (item(text).category, item(text).unidentified) == (category, unidentified)


def test_a_samurai_knows_armor_by_its_japanese_name():
    assert (item("a pair of yugake").slot, item("a wakizashi").category) == (
        Slot.HANDS,
        Category.WEAPON,
    )


def test_a_menu_is_answered_on_a_later_page(level):
    kinds = [kind.name for kind in all_kinds() if kind.group == "weapon"][15:45]
    game = level("\n".join(f'OBJECT: "{name}", (1,2)' for name in [*kinds, "pancake"]))
    reply = game.perform(Command(",", pick="pancake"))
    assert reply.observation.prompt is None
    assert [
        it.name.base for it in reply.observation.pack if it.name.base in ("pancake", "katana")
    ] == ["pancake"]


def test_a_question_that_was_not_foreseen_is_declined(level):
    game = level()
    reply = game.perform(Command("\xf0"))
    assert reply.says("Are you sure you want to pray?")
    assert not reply.says("You begin praying")
    assert reply.observation.prompt is None


def test_an_answer_that_is_refused_is_not_given_again(level):
    reply = level().perform(Command("d", (("want to drop", "Z"),)))
    assert reply.keys.count("Z") == 1
    assert reply.observation.prompt is None


def test_a_line_of_text_is_typed(level):
    game = level()
    game.perform(Command("E", (("write with", "-"), ("write in the dust", "hello"))))
    assert game.perform(Command(":")).says('You read: "hello"')


def test_the_cursor_prompt_is_left(level):
    game = level()
    reply = game.perform(Command("#wizwish\r", (("wish", "ring of teleport control"),)))
    game.perform(Command("P", (("put on", reply.observation.pack[-1].letter), ("finger", "r"))))
    reply = game.perform(Command("\x14"))
    assert reply.keys.endswith("\x1b")
    turn = game.observation.hero.turn
    assert game.perform(Command("5s")).observation.hero.turn > turn


def test_a_count_does_not_repeat_the_last_message(level):
    game = level('OBJECT: "dagger", (1,2)')
    assert game.perform(Command(":")).says("dagger")
    assert game.perform(Command("10s")).messages == ()


@given(st.lists(st.text("abc ()-.", max_size=30), min_size=1, max_size=20), st.integers(1, 40))
def test_a_window_is_read_apart_from_the_map_beside_it(lines, left):
    rows = ["#" * (left - 1) + " " + line for line in [*lines, "(end)"]]
    screen = "".join(row.ljust(80) for row in rows).ljust(24 * 80).encode()
    prompt = read_prompt([0, 0, 1], "", screen, 80, [len(lines), left + 6])
    assert prompt.kind is Waiting.WINDOW
    assert prompt.lines == tuple(line.strip() for line in lines if line.strip())


@given(st.sampled_from(list(STEPS)), st.integers(1, 8))
def test_a_line_of_fire_holds_the_squares_between(key, length):
    squares = [(10, 10)]
    for _ in range(length):
        squares.append(moved(squares[-1], key))
    assert line_of_fire(squares[0], squares[-1]) == squares[1:-1]
    assert towards(squares[0], squares[-1]) == key
    assert distance(squares[0], squares[-1]) == length
    assert line_of_fire((10, 10), (10 + length, 11 + length)) is None
