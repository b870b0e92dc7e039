"""Cutting text into sentences, and telling which game a sentence speaks of."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_index.searching.keywords import terms
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.statements import MAX_STATEMENT_CHARACTERS, sentences
from wiki_index.segmenting.versions import sentence_scopes


def test_sentences_end_only_where_they_should():
    expected = [
        "Use a light pet, e.g. Idefix, since 3.6.0.",
        'It says "Woof!"',
        "J. Doe disagrees (he is wrong. Very wrong).",
        "It has speed 9.",
        "Run 10\N{SUPERSCRIPT TWO} squares in 1\N{VULGAR FRACTION ONE HALF} turns.",
    ]
    assert sentences(" ".join(expected)) == expected


@given(
    st.lists(st.sampled_from(["Word", "x" * 700, "a", ".", "?", "(", ")", '"', " "])).map("".join)
)
def test_sentences_lose_nothing_and_stay_short(text):
    text = text.replace("()", "")  # an empty bracket is dropped on purpose
    found = sentences(text)
    assert "".join(found).replace(" ", "").replace("()", "") == text.replace(" ", "").replace(
        "()", ""
    )
    assert all(0 < len(sentence) <= MAX_STATEMENT_CHARACTERS for sentence in found)


@pytest.mark.parametrize(
    ("sentence", "scope"),
    [
        ("It deals 3.5 damage on average.", ""),
        ("In 3.6.1, it flees.", ""),
        ("Since version 3.0.5 it flees.", ""),
        ("In 3.4.0 and later it flees.", ""),
        ("Prior to NetHack 5.0, it flees.", ""),
        ("In NetHack 3.6.7 and earlier, it flees.", ""),
        ("In both NetHack and SLASH'EM, it flees.", ""),
        ("It flees (but not in UnNetHack).", ""),
        ("Variants of Minetown have two.", ""),
        ("One variant of Minetown has two.", ""),
        ("As of NetHack 5.0.0, it flees.", "version 5.0.0"),
        ("In NetHack 3.7, it flees.", "version 3.7"),
        ("In NetHack 3.4.3, it flees.", "version 3.4.3"),
        ("From 3.0.5 to 3.4.3, it fled.", "version 3.0.5"),
        ("Prior to 3.6.1, it fled.", "before version 3.6.1"),
        ("In older versions it fled.", "earlier versions"),
        ("In NetHack 4, it flees.", "NetHack 4"),
        ("The brand-new QuuxHack makes it flee.", "QuuxHack"),
        ("In some variants it flees.", "variants"),
    ],
)
def test_the_scope_of_a_sentence(sentence, scope):
    assert sentence_scopes([[sentence]], "") == [[scope]]


def test_a_variant_reaches_its_list_and_the_paragraphs_that_carry_on():
    paragraphs = ["EvilHack adds these:", "a red one", "a blue one", "They bite.", "Newts swim."]
    scopes = sentence_scopes([[text] for text in paragraphs], "")
    assert scopes == [["EvilHack"]] * 4 + [[""]]


def test_the_longest_name_is_found_in_any_number():
    finder = NameFinder({name: name for name in ("wolf", "winter wolf", "lurker above")})
    found = finder.find("Winter wolves, a wolf's den, wolfsbane and lurkers above")
    assert [(each.name, each.plural) for each in found] == [
        ("winter wolf", True),
        ("wolf", False),
        ("lurker above", True),
    ]


def test_keywords_keep_glyphs_and_negation():
    assert terms("The @ is not eating a d") == ["@", "not", "eat", "d"]
