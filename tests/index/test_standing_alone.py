"""Each line is whole, stands alone, and belongs to the thing that it is stated of."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_crawler.page_file import read_pages, read_source
from wiki_index.lines import ITEM_MASK, MONSTER_MASK, best_lines
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.grammar import in_deadly_statement
from wiki_index.segmenting.lists import lead_ins
from wiki_index.segmenting.masking import mask_names
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.notes import NOTES, read_notes
from wiki_index.segmenting.segment import segment


def monster(name, text=""):
    return f"{{{{monster\n|name={name}\n|attacks=Bite 1d2\n}}}}\n{text}\n"


WIKI = {
    "Gorgon": monster(
        "gorgon",
        """A gorgon is a bull of iron. It never sleeps. Its breath is foul. It lingers for a turn.

Gorgons and gorgonets are collectively known as gazers.

The following list gives the ways a gorgon (young or old) can kill you, and what to do about it.
* Eat it. Warnings are rare.
* Kick it.

Boots are of some help.
* Pick it up.

You can saddle it. Doing so takes three turns.

Reference: mon.c#breath

Giant gorgons are larger still. They fly well.

Green slugs are safe to eat.
==When cancelled==
A gorgon is harmless.
==Corpse==
Nothing is gained by a meal.
==Strategy==
Keep a mirror at hand.

In SLASH'EM it has two more tricks:
* It sings. It dances.
* Nobody can outrun it.
{|
! Relative !! Speed
|-
| Troll || 12
|}""",
    ),
    "Gorgonet": monster("gorgonet"),
    "Giant gorgon": monster("giant gorgon"),
    "Slug": """Slugs are a class of monsters.

While all slug corpses are filling, red slug corpses are also acidic.

Red and blue slugs leave a trail.

Baby slugs cannot climb.

Only the touch of a fully grown blue slug paralyses, and not that of a red slug.
{|
! !! Red slug !! Blue slug
|-
| Speed || 3 || 7
|-
| AC || 8 || 5
|}"""
    + monster("red slug"),
    **dict.fromkeys(
        ("Blue slug", "Green slug", "Baby red slug", "Baby blue slug"), "#REDIRECT [[Slug]]"
    ),
    "Jelly": "Jellies all wobble.\n==Blue jelly==\nIt is cold.\n==Pink jelly==\nIt burns you.",
    "Blue jelly": "#REDIRECT [[Jelly#Blue jelly]]",
    "Squire": monster(
        "squire",
        "The Squire is one of the roles in NetHack. Squires can jump.\n\n"
        "Each Squire starts with the following:\n* a +1 pike\n"
        "==Player monster==\nSquires guard the last level.",
    ),
    "Weapon": "{|\n! Name !! Cost\n|-\n| pike (1) || 10\n|}",
    "Troll": monster(
        "troll",
        "Trolls are generated with a pike. They rise again 1 time in 3. "
        "To be rid of one, dip a pike into a fountain. The gorgon quest has many. "
        "They come from Gods & Gorgons. Squires hate trolls. "
        "A troll that bites into some gazer is turned to stone.",
    ),
    "Gazing": "Gazing can refer to any of the following:\n* A gorgonet that is awake",
    "Kelpie": monster(
        "kelpie", "There are two types of kelpie: tan and gray.\n\nGray kelpies are lawful."
    ),
    **dict.fromkeys(("Tan kelpie", "Gray kelpie"), "#REDIRECT [[Kelpie]]"),
    "Tactics": """Slugs are slow to turn.

Never eat these:
* A gorgonet, however fresh it is.
{|
! Symbol !! Monster !! Speed
|-
| s || green slug, gorgonet || 4
|}""",
}


@pytest.fixture(scope="module")
def corpus(crawled, word_counter):
    path = crawled(WIKI)
    return segment([(read_source(path), read_pages(path))], Corpus(), word_counter)[0]


def masked(corpus, name, title):
    return [it.masked for it in corpus.lines[name] if it.title == title and it.part != "infobox"]


def test_a_sentence_carries_its_lead_in_its_referent_or_its_heading(corpus):
    assert masked(corpus, "gorgon", "Gorgon") == [
        "This monster is a bull of iron.",
        "This monster never sleeps.",
        "This monster's breath is foul.",
        "This monster's breath is foul. It lingers for a turn.",
        "These monsters and gorgonets are collectively known as gazers.",
        "The ways this monster can kill you: Eat it.",
        "Warnings are rare.",
        "The ways this monster can kill you: Kick it.",
        "Boots are of some help.",
        "The ways this monster can kill you: Pick it up.",
        "You can saddle it.",
        "You can saddle it. Doing so takes three turns.",
        "When cancelled: this monster is harmless.",
        "Corpse: Nothing is gained by a meal.",
        "Keep a mirror at hand.",
    ]
    assert masked(corpus, "giant gorgon", "Gorgon") == [
        "These monsters are larger still.",
        "These monsters fly well.",
    ]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("red slug", "While all slug corpses are filling, this monster's corpses are also acidic."),
        (
            "green slug",
            "While all corpses of this monster are filling, red slug corpses are also acidic.",
        ),
        ("red slug", "These monsters leave a trail."),
        ("blue slug", "These monsters leave a trail."),
        ("baby red slug", "These monsters cannot climb."),
        ("blue slug", "This monster: Speed: 7; AC: 5"),
        ("blue slug", "These monsters are slow to turn."),
        ("green slug", "This monster, gorgonet: Symbol: s; Speed: 4"),
        ("gorgonet", "Never eat these: this monster, however fresh it is."),
        ("gorgonet", "A troll that bites into some of these monsters is turned to stone."),
    ],
)
def test_a_thing_gets_what_is_stated_of_it_or_of_its_group(corpus, name, line):
    assert line in [it.masked for it in corpus.lines[name]]


def test_a_member_gets_nothing_of_its_neighbours(corpus):
    said = " ".join(it.text for it in corpus.lines["green slug"])
    assert [word for word in ("trail", "climb", "paralyses", "AC") if word in said] == []


def test_a_redirect_to_a_section_does_not_bring_the_next(corpus):
    passages = [it.text for it in corpus.passages if "blue jelly" in it.entities]
    assert passages == ["Jellies all wobble.", "It is cold."]
    assert masked(corpus, "pink jelly", "Jelly")[1:] == ["This monster burns you."]


def test_what_is_said_of_the_heros_role_is_no_line_of_the_monster(corpus):
    prose = [it.text for it in corpus.lines["squire"] if it.part != "infobox"]
    assert prose == ["Squires guard the last level."]


def test_a_mention_must_state_something_of_the_thing(corpus):
    mentions = [it.masked for it in corpus.lines["pike"] if it.part == "mention"]
    assert mentions == ["To be rid of one, dip this item into a fountain."]
    assert masked(corpus, "troll", "Gorgon") == ["This monster: Speed: 12"]
    assert len(masked(corpus, "gorgon", "Troll")) == 1  # that of its stoning


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Seven newts came.", "Seven of these monsters came."),
        ("Kill every newt.", "Kill each of these monsters."),
        ("Female newts lay eggs.", "These female monsters lay eggs."),
        ("Feed your newts.", "Feed these monsters."),
        ("Pet a fairly tame newt.", "Pet this fairly tame monster."),
        ("The hero kills newts.", "The hero kills these monsters."),
        ("Eat a fresh newt corpse.", "Eat a fresh corpse of this monster."),
        ("It is of the newt monster class.", "It is of this monster's class."),
        ("It is best to flee.", "It is best to flee."),
    ],
)
def test_a_masked_sentence_is_english(text, expected):
    assert mask_names(text, NameFinder({"newt": "newt"}).find(text), MONSTER_MASK) == expected


def test_a_list_in_a_note_keeps_its_lead_in(corpus, word_counter, tmp_path):
    (tmp_path / "mine.md").write_text("# Troll\n\nNever do this:\n\n- Eat it raw.\n- Kick it.\n")
    noted, _ = segment([(NOTES, read_notes(tmp_path)[0])], corpus, word_counter)
    texts = [it.text for it in noted.lines["troll"] if it.source == NOTES.name]
    assert texts[-2:] == ["Never do this: Eat it raw.", "Never do this: Kick it."]


WORDS = ["a", "the", "+1", "2", "all", "of", "blessed", "pike", "pikes", "egg", "It", "is", "."]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_masking_hides_every_name_and_keeps_every_verb(text):
    hidden = mask_names(text, NameFinder({"pike": "pike"}).find(text), ITEM_MASK)
    assert "pike" not in hidden
    assert hidden.split().count("is") == text.split().count("is")


def test_a_lead_in_keeps_its_condition_and_finds_entries_that_are_not_marked():
    texts = ["If you resist poison, eat these (mostly):", "bees;", "Ants are good.", "Then rest."]
    leads = lead_ins([[text] for text in texts], [False] * 4)
    assert list(leads) == ["", *["If you resist poison, eat these"] * 2, ""]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("A gorgon (unless you are a troll, an imp, or a slug) turns you to stone.", "gorgon"),
        ("A gorgon (unless turned into a slime or a troll; or a slug) will slime you.", "gorgon"),
        ("Unless you are a troll, a gorgon will turn you to stone.", "gorgon"),
        ("A gorgon petrifies everything except a troll.", "gorgon"),
        ("Nothing here turns you to stone, except a gorgon.", "gorgon"),
        ("All are harmless except the gorgon, which petrifies you.", "gorgon"),
    ],
)
def test_a_deadly_sentence_is_not_about_those_that_it_spares(text, named):
    found = NameFinder({it: it for it in ("gorgon", "troll", "slug")}).find(text)
    assert [it.name for it in in_deadly_statement(text, found)] == [named]


def test_a_list_of_meanings_gives_no_lines(corpus):
    assert not masked(corpus, "gorgonet", "Gazing")
    assert any(it.title == "Gazing" for it in corpus.passages)


def test_the_best_lines_do_not_repeat_a_sentence(corpus):
    saddle, mirror = (
        [it for it in corpus.lines["gorgon"] if word in it.text] for word in ("saddle", "mirror")
    )
    assert best_lines([*saddle, *mirror], 2) == (saddle[1], *mirror)
    assert best_lines([*saddle[::-1], *mirror], 2) == (saddle[1], *mirror)


def test_types_that_a_page_lists_are_species_that_share_its_infobox(corpus):
    said = [it.text for it in corpus.lines["tan kelpie"]]
    assert "Attacks: Bite 1d2" in said
    assert "Gray kelpies are lawful." not in said
