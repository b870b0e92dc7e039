"""Search in a player's own words: related words, irregular plurals, and a choice of pages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_index.names import possible_plurals, possible_singulars
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.lookup import entity_named
from wiki_index.searching.vocabulary import Vocabulary, vocabulary_of
from wiki_index.segmenting.name_finder import NameFinder

PLURALS = {
    "violet fungus": "violet fungi",
    "dust vortex": "dust vortices",
    "succubus": "succubi",
    "homunculus": "homunculi",
    "elf": "elves",
    "dwarf": "dwarves",
    "lich": "liches",
    "mumak": "mumakil",
    "djinni": "djinn",
    "nazgul": "Nazgûl",
    "quarterstaff": "quarterstaves",
    "knife": "knives",
    "worm tooth": "worm teeth",
    "erinys": "erinyes",
    "baluchitherium": "baluchitheria",
    "watchman": "watchmen",
    "cyclops": "Cyclopes",
    "mouse": "mice",
    "larva": "larvae",
    "lurker above": "lurkers above",
}
NAMES = {name: name for name in PLURALS}


@pytest.mark.parametrize("form", ["{}", "2 {}", "some peaceful {}", "the {}"])
def test_a_plural_is_looked_up(form):
    found = [entity_named(form.format(plural), NAMES, NAMES) for plural in PLURALS.values()]
    assert found == list(PLURALS)


def test_a_plural_is_found_in_text():
    found = NameFinder(NAMES).find(", ".join(PLURALS.values()).replace("û", "u"))
    assert [each.name for each in found] == list(PLURALS)


def test_either_number_is_a_keyword_for_the_other(tiny):
    vocabulary = Vocabulary([], np.empty((0, 8), np.float32), tiny)
    singulars, plurals = list(PLURALS), [it.replace("û", "u") for it in PLURALS.values()]
    for texts, queries in (singulars, PLURALS.values()), (plurals, singulars):
        keywords = Keywords.of(texts)
        for text, query in zip(texts, queries, strict=True):
            found = keywords.best_matches(vocabulary.alternatives(query))
            assert found.tolist() == keywords.scores(text).tolist(), query


@given(st.text("aefilmnosuxy", min_size=1), st.sampled_from(["", " of ice"]))
def test_every_plural_leads_back_to_its_singular(word, rest):
    name = word + rest
    assert all(name in possible_singulars(plural) for plural in possible_plurals(name))


def test_a_related_word_matches_but_less_than_the_word_itself(embedder):
    texts = ["A kitty purrs.", "A cat purrs.", "A boulder rolls.", "A potion fizzes."]
    words = vocabulary_of(texts)
    vocabulary = Vocabulary(words, embedder.documents(words), embedder)
    same, related, *others = Keywords.of(texts).best_matches(vocabulary.alternatives("kitty"))
    assert same > related > 2 * max(others)


def test_a_page_scores_as_its_passages_together():
    passages = ["cold bite", "cold breath", "slow bite", "hidden bite", "slow"]
    pages = Keywords.of(passages).joined(np.array([0, 0, 1, -1, 2]))
    whole = Keywords.of(["cold bite cold breath", "slow bite", "slow"])
    for query in ("cold", "slow bite", "breath", "hidden"):
        assert pages.scores(query) == pytest.approx(whole.scores(query))


def test_one_page_does_not_fill_the_first_five(crawled, quick_index):
    long = "\n".join(f"== Part {n} ==\nA frost mole digs {n} tunnels a day." for n in range(9))
    index = quick_index(crawled({"Frost mole": long, "Spade": "It digs.", "Bell": "It rings."}))
    titles = [each.title for each in index.search("frost mole tunnels", 11)]
    assert titles[:4] == ["Frost mole"] * 4
    assert titles[4] != "Frost mole"
    assert titles.count("Frost mole") == 9
