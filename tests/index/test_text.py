"""Cutting text into sentences, and finding names and keywords in it."""

from hypothesis import given
from hypothesis import strategies as st

from wiki_index.searching.keywords import terms
from wiki_index.segmenting.name_finder import NameFinder
from wiki_index.segmenting.statements import MAX_STATEMENT_CHARACTERS, sentences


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
