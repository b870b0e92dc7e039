"""What a name brings back: the right page, the right species, and the right game."""

import numpy as np
import pytest

from wiki_index.build import build_index
from wiki_index.index import WikiIndex

EAT = "is it safe to eat?"


def said(index, name):
    return " ".join(line.text for line in index.all_lines(name))


def test_a_question_ranks_the_lines(index):
    assert index.lines("kobold corpse", EAT, 1)[0].text == "A kobold is poisonous to eat."
    attacks = index.lines("peaceful kobold", "what do its attacks do?", 2)
    assert [attacks[0].text, attacks[0].part, len(attacks)] == ["Attacks: Weapon 1d4", "infobox", 2]
    assert (attacks[0].url, attacks[0].licence) == (
        "https://wiki.example/wiki/Kobold",
        "CC BY-SA 3.0",
    )


def test_lines_are_cached_by_entity_and_not_by_spelling(index):
    assert index.lines("2 kobold corpses", EAT, 3) is index.lines("Tame KOBOLD", EAT, 3)


@pytest.mark.parametrize(
    "name", ["xyzzy", "", "giant kobold", "xyzzy corpse", "potion of xyzzy", "Ping"]
)
def test_an_unknown_name_gets_nothing(index, name):
    assert index.lines(name, EAT, 3) == index.all_lines(name) == index.passages(name) == ()


def test_masked_lines_hide_the_entity_and_have_their_vectors(index):
    lines = index.all_lines("floating eye")
    assert "Eating this monster's corpse is harmless and grants telepathy." in [
        line.masked for line in lines
    ]
    for name in ("floating eye", "mold", "gnome l", "leather armor", "wand of digging"):
        for entity in (each for each in index.entities() if name in each):
            assert not [line for line in index.all_lines(entity) if entity in line.masked.lower()]
    expected = index.embedder.documents([line.masked for line in lines])
    np.testing.assert_allclose(index.line_vectors(lines), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "own", "neighbours"),
    [
        ("yellow mold", ["stun", "reeling", "visions"], ["fire", "wholesome", "acid", "burns"]),
        (
            "red mold",
            ["fire", "wholesome", "Danger: burns"],
            ["stun", "visions", "acid", "poisonous"],
        ),
        ("green mold", ["acid", "Wipe it", "corrosion"], ["Attacks:", "visions", "wholesome"]),
    ],
)
def test_a_group_page_gives_the_species_and_the_group_but_no_neighbour(
    index, name, own, neighbours
):
    for text in (said(index, name), " ".join(each.text for each in index.passages(name))):
        assert [fact for fact in [*own, "never move", "to your pet"] if fact not in text] == []
        assert [fact for fact in neighbours if fact in text] == []


def test_a_redirected_relative_does_not_inherit_the_infobox(index):
    assert "gallop" in said(index, "horse")
    assert "Kick" not in said(index, "horse")
    assert "gallop" not in said(index, "pony")


def test_a_sentence_about_a_species_of_another_page_is_no_line(index):
    assert "wander past" not in said(index, "floating eye")
    assert "wander past" in index.search("who wanders past while I am frozen?", 1)[0].text


@pytest.mark.parametrize("name", ["peaceful gnome lord", "gnome leader", "Gnome_chief"])
def test_a_renamed_page_is_found_by_its_old_name(index, name):
    infobox = index.passages(name)[0]
    assert (infobox.title, infobox.banners) == ("Gnome leader", ("5.0.0",))
    assert "Attacks: Weapon 1d8" in infobox.text
    assert "aklys" in said(index, name)


def test_an_item_gets_its_row_beside_its_page(index):
    assert [line.text for line in index.all_lines("an uncursed +0 leather armor (being worn)")] == [
        "leather armor: Cost: 5; Weight: 150; AC: 2; Material: leather; Group: Suits",
        "Leather armor is a light suit that never hinders spellcasting.",
    ]


@pytest.mark.parametrize(
    ("name", "entity"),
    [
        ("a tanko", "plate mail"),
        ("rusty plate mail (for sale, 800 zorkmids)", "plate mail"),
        ("a red-eyed shield", "orcish shield"),
        ("a wand of digging (0:4)", "wand of digging"),
        ("2 bubbly potions", "potion"),
        ("a potion called sleepy", "potion"),
        ("red molds", "red mold"),
        ("statue of a kobold", "kobold"),
        ("Agent's kobold", "kobold"),
        ("peaceful kobold of odin", "kobold"),
        ("kobold stone", None),
        ("Odin's prayer", None),
    ],
)
def test_other_names_of_an_entity(index, name, entity):
    assert index.entity(name) == entity


def test_a_wand_owns_the_infobox_that_gives_only_half_its_name(index):
    assert "150" in said(index, "wand of digging")
    assert "opens a hole" in said(index, "wand of digging")


def test_a_shuffled_appearance_tells_only_what_all_its_kinds_share(index):
    text = said(index, "a pair of riding boots")
    assert "AC: 1" in text
    assert "fumble" not in text.lower()
    assert "Cost" not in text
    assert "riding" not in said(index, "fumble boots")


def test_an_appearance_of_two_kinds_names_both(index):
    assert "dunce cap or cornuthaum" in said(index, "conical hat")
    assert "Effect" not in said(index, "conical hat")


@pytest.mark.parametrize(
    ("words", "version"),
    [
        ("Striking one", ""),
        ("a towel", ""),
        ("cost Luck", ""),
        ("mirrors shattered", "before version 3.1.0"),
        ("twice as fast", "SLASH'EM"),
        ("punching tolerable", "SLASH'EM"),
        ("blinks at you", "EvilHack"),
        ("could not levitate", "earlier versions"),
        ("lamplight", "version 3.7.0"),
    ],
)
def test_text_knows_which_game_it_speaks_of(index, words, version):
    everything = index.passages("floating eye", other_versions=True)
    assert [each.version for each in everything if words in each.text] == [version]
    assert (words in said(index, "floating eye")) == (not version)
    assert any(words in each.text for each in index.passages("floating eye")) == (not version)


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("disgusting mold", "SLASH'EM"),
        ("snow ant", "UnNetHack"),
        ("displacer beast", "version 5.0.0"),
    ],
)
def test_a_page_of_another_game_must_be_asked_for(index, name, version):
    assert index.passages(name) == index.all_lines(name) == ()
    assert {each.version for each in index.passages(name, other_versions=True)} == {version}


def test_a_variant_of_the_same_name_adds_nothing(index):
    assert "9d9" not in said(index, "kobold")
    assert "moonlight" not in said(index, "kobold")


def test_lore_is_no_line_and_references_are_no_passage(index):
    assert "tabletop" not in said(index, "floating eye")
    assert not [each for each in index.all_passages() if "citation" in each.text]


def test_a_passage_knows_where_it_is_from(index):
    (passage,) = (each for each in index.passages("floating eye") if "Throw daggers" in each.text)
    assert (passage.title, passage.section, passage.revision) == ("Floating eye", "Strategy", 100)
    assert passage.url == "https://wiki.example/wiki/Floating_eye"
    assert passage.entities == ("floating eye",)


def test_an_item_with_only_a_row_gets_what_other_pages_say_of_it(
    crawled, wikitext, embedder, tmp_path
):
    advice = (
        "A hero must plan.\n==Gear==\nA pair of speed boots lets you outrun most foes. "
        "Leather armor is light enough for a caster. In SLASH'EM, speed boots burn your feet."
    )
    pages = {title: wikitext[title] for title in ("Armor", "Leather armor")} | {"Tactics": advice}
    build_index([crawled(pages)], tmp_path / "index", embedder)
    index = WikiIndex.open(tmp_path / "index", "cpu")
    row, mention = index.lines("speed boots", "does it let you outrun foes?", 5)
    assert (row.part, mention.part, mention.title) == ("table", "mention", "Tactics")
    assert mention.masked == "A pair of this item lets you outrun most foes."
    assert "burn" not in said(index, "speed boots")


TACTICS = """Plan before you act.
==Fighting==
Never melee a floating eye in a corridor. It will be the end of you.

Unlike the kobold, the red mold stays where it is.

These corpses will make you ill:
* kobold
* yellow mold
==Ponies==
A saddle is worth finding early.
==Meals==
{| class="wikitable"
! Corpse !! Nutrition
|-
| kobold || 100
|}
"""


@pytest.fixture(scope="module")
def advised(crawled, wikitext, quick_index):
    potion = "A potion is a liquid.\n==Effects==\nSome of them will heal you fully."
    return quick_index(crawled(wikitext | {"Tactics": TACTICS, "Potion": potion}))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "floating eye",
            [
                "Never melee this monster in a corridor.",
                "Never melee this monster in a corridor. It will be the end of you.",
            ],
        ),
        ("red mold", ["Unlike the kobold, this monster stays where it is."]),
        ("pony", ["A saddle is worth finding early."]),
        (
            "kobold",
            ["These corpses will make you ill: this monster", "This monster: Nutrition: 100"],
        ),
        ("green mold", []),
    ],
)
def test_a_thing_gets_the_lines_about_it_on_a_strategy_page(advised, name, expected):
    assert [it.masked for it in advised.all_lines(name) if it.title == "Tactics"] == expected


def test_a_row_on_another_page_keeps_its_heading_and_its_fields(advised):
    row = advised.all_lines("kobold")[-1]
    assert (row.section, row.part, row.fields) == ("Meals", "table", (("Nutrition", "100"),))


def test_all_of_a_page_has_lines_unless_it_is_on_a_class_of_items(advised):
    assert "A saddle is worth" in said(advised, "tactics")
    assert said(advised, "a bubbly potion") == "A potion is a liquid."
