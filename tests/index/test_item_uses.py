"""An item gets the sentences that tell its use, even if no page or row describes it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_crawler.page_file import read_pages, read_source
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.item_names import ItemFinder, unlisted_items
from wiki_index.segmenting.segment import segment

WIKI = {
    "Potion": "All potions weigh 20. All potions but one are wet. Some potions are red.",
    "Weapon": "{|\n! Name !! Cost\n|-\n| pike || 10\n|}",
    "Troll": """{{monster\n|name=troll\n|attacks=Bite 1d2\n}}
Trolls are generated with a wand of mirth. A troll is best kept off with a pike.

It dislikes the look of a pike. Wands of frost and mirth can kill it quickly.

Cross its moat with the ball of ice spell. Its breath is a ball of ice.

Simple spells (like acid dart or sap life) hurt it badly.

A potion of calm is of little use here.

Each troll starts with the following:
* a potion of calm for the road""",
}


@pytest.fixture(scope="module")
def corpus(crawled, word_counter):
    path = crawled(WIKI)
    return segment([(read_source(path), read_pages(path))], Corpus(), word_counter)[0]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("pike", ["A troll is best kept off with this item."]),
        ("wand of frost", ["These items and mirth can kill it quickly."]),
        ("wand of mirth", ["Wands of frost and these items can kill it quickly."]),
        ("spellbook of ball of ice", ["Cross its moat with this item."]),
        ("spellbook of sap life", ["Simple spells (like acid dart or this item) hurt it badly."]),
        ("potion of calm", ["This item is of little use here.", "All of these items weigh 20."]),
    ],
)
def test_an_item_gets_its_uses_and_not_its_owners(corpus, name, lines):
    assert [it.masked for it in corpus.lines[name] if it.part == "mention"] == lines


def test_adding_nothing_to_an_index_leaves_its_lines_as_they_are(corpus, word_counter):
    assert segment([], corpus, word_counter)[0].lines == corpus.lines


def test_a_name_ends_where_the_sentence_goes_on():
    texts = ["A wand of frost works.", "Zap a wand of frost at it.", "A ring of calm helps."]
    assert unlisted_items(texts, {"ring of calm": "ring of calm"}) == ["wand of frost"]


WORDS = ["wand of", "wands of", "spell of", "the", "frost", "sap life", "spell", "cast", "or", ","]


@given(st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join))
def test_mentions_never_overlap(text):
    names = {name: name for name in unlisted_items([text], {})}
    edges = [at for it in ItemFinder(names, names).find(text) for at in (it.start, it.end)]
    assert edges == sorted(edges)


def test_an_item_that_is_only_mentioned_is_found_but_is_no_list_of_its_class(crawled, quick_index):
    index = quick_index(crawled(WIKI))
    assert index.entity("2 uncursed wands of frost") == "wand of frost"
    assert index.kinds("wand") == ()
