"""How readings become answers: silence, priors, implications, notes, figures and the cache."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.facts import catalogue, figures
from rag_agent.facts.catalogue import DEADLY_CORPSE, HARMFUL_CORPSE, PASSIVE_ATTACK, SPEED
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.marks import Mark, mark
from rag_agent.facts.readers.reader import ParsingReader
from rag_agent.facts.readers.saved_readings import Reading, SavedReadings
from rag_agent.facts.readers.trained import TrainedReader
from wiki_index.lines import NOTES_CREDIT, Line, best_lines

YES, NO, SILENT = Reading(0.97, 0.01, ""), Reading(0.01, 0.97, ""), Reading(0.01, 0.01, "")


def line(text, part="prose", credit=("Wiki", "")):
    return Line(text, text, "Title", "", "", *credit, part)


def note(text):
    return line(text, credit=NOTES_CREDIT)


class Page(NoKnowledge):
    def __init__(self, *lines):
        self._lines = lines

    def lines(self, query):
        return self._lines


def facts_of(lines, readings):
    """Facts whose model gives these readings, by question and text, and is otherwise silent."""
    known = {(fact.question, text): it for (fact, text), it in readings.items()}
    reader = TrainedReader(lambda asked, texts: [known.get((asked, it), SILENT) for it in texts])
    return Facts(Page(*lines), reader)


@pytest.mark.parametrize("reader", [ParsingReader(), facts_of((), {}).reader])
@pytest.mark.parametrize(
    ("part", "acted_on"), [("prose", HARMFUL_CORPSE.prior), ("table", None), ("mention", None)]
)
def test_silence_is_unknown_and_only_an_own_article_gives_the_prior(reader, part, acted_on):
    facts = Facts(Page(line("It is green.", part)), reader)
    assert facts.answer("it", HARMFUL_CORPSE).value is None
    assert Evidence(facts).value("it", HARMFUL_CORPSE) == acted_on


def test_the_parser_takes_a_list_of_attacks_without_a_passive_one_for_a_no():
    facts = Facts(Page(line("Attacks: Bite 1d2", "infobox")), ParsingReader())
    assert facts.answer("it", PASSIVE_ATTACK).value == 0


def test_a_passage_that_half_says_yes_raises_the_prior():
    facts = facts_of([line("a")], {(DEADLY_CORPSE, "a"): Reading(0.4, 0.01, "")})
    answer = facts.answer("it", DEADLY_CORPSE)
    assert (answer.value, answer.assumed) == (None, 0.4)


@pytest.mark.parametrize(
    ("fact", "winner"), [(HARMFUL_CORPSE, "a"), (catalogue.ONLY_POISONOUS, "b")]
)
def test_where_passages_disagree_the_warning_wins(fact, winner):
    answer = facts_of([line("b"), line("a")], {(fact, "a"): YES, (fact, "b"): NO}).answer(
        "it", fact
    )
    assert ([it.text for it in answer.grounds], answer.value > 0.5) == ([winner], winner == "a")


def test_what_is_deadly_is_harmful():
    facts = facts_of([line("a"), line("b")], {(HARMFUL_CORPSE, "a"): NO, (DEADLY_CORPSE, "b"): YES})
    answer = facts.answer("it", HARMFUL_CORPSE)
    assert (answer.value, answer.grounds) == (0.97, (line("b"),))


def test_notes_overrule_the_wiki_even_where_it_warns_and_both_are_kept():
    readings = {(DEADLY_CORPSE, "a"): YES, (HARMFUL_CORPSE, "b"): NO}
    answer = facts_of([line("a"), note("b")], readings).answer("it", HARMFUL_CORPSE)
    assert (answer.value, answer.grounds) == (0.01, (note("b"),))
    assert (answer.overruled.value, answer.overruled.grounds) == (0.97, (line("a"),))


def test_a_notes_figure_overrules_an_infobox_and_a_silent_note_changes_nothing():
    lines = [line("Speed: 6", "infobox"), note("It moves at 15."), note("It is green.")]
    answer = facts_of(lines, {(SPEED, "It moves at 15."): Reading(0.9, 0, "15.")}).answer(
        "it", SPEED
    )
    assert (answer.value, answer.overruled.value) == (15, 6)
    answer = facts_of(lines, {}).answer("it", SPEED)
    assert (answer.value, answer.overruled) == (6, None)


def test_neither_notes_nor_pages_crowd_the_other_out():
    ranked = [note("a"), note("b"), note("c"), line("d"), line("e"), line("f")]
    assert [it.text for it in best_lines(ranked, 2)] == list("abde")


@pytest.mark.parametrize(
    ("fact", "words", "value"),
    [
        (SPEED, "(18),", 18),
        (SPEED, "Twenty-four.", 24),
        (SPEED, "quickly", None),
        (catalogue.PRICE, "$1,000;", 1000),
        (catalogue.PRICE, "two hundred and fifty", 250),
        (catalogue.BASE_ARMOR_CLASS, "AC \N{MINUS SIGN}4", -4),
        (catalogue.BASE_LEVEL, "level-4", 4),
        (catalogue.ARMOR_CLASS, "-3", 3),
        (catalogue.DAMAGE, "2D4+1", 6),
        (catalogue.MELEE_DAMAGE, "1d6 and a bite for 2d4", 8.5),
        (catalogue.ABUNDANCE, "57", 5.7),
        (catalogue.ABUNDANCE, "5.7%", 5.7),
        (catalogue.RACE, "Elves,", ("elven",)),
        (catalogue.RACE, "humanoid", None),
        (catalogue.LAUNCHER, "two Crossbows.", ("crossbow",)),
        (catalogue.USE_MESSAGE, '"You glow."', ("You glow",)),
    ],
)
def test_the_words_that_answer_become_a_value(fact, words, value):
    assert fact.convert(words) == value


@given(
    st.text()
    | st.lists(st.sampled_from(["d", "1", "-", " ", ",", "+", "ten", "hundred"])).map("".join)
)
def test_any_words_give_a_figure_or_none(words):
    for convert in (figures.figure, figures.magnitude, figures.sum_of_dice, figures.per_cent):
        assert isinstance(convert(words), float | int | None)


@given(st.integers(-999_999, 999_999), st.sampled_from(["{}", "({:,})", "about {} or so", "{:,}."]))
def test_a_whole_number_is_found_as_written(number, form):
    assert figures.figure(form.format(number)) == number


@pytest.mark.parametrize(
    ("fact", "value", "truth", "expected"),
    [
        (PASSIVE_ATTACK, 0.9, 1.0, Mark.RIGHT),
        (PASSIVE_ATTACK, 0.1, 1.0, Mark.WRONG),
        (PASSIVE_ATTACK, None, 0.0, Mark.UNKNOWN),
        (SPEED, 11.0, 12.0, Mark.WRONG),
        (catalogue.USE_MESSAGE, ("Your hands begin to glow red",), ("begin to glow",), Mark.RIGHT),
        (catalogue.RACE, ("human",), (), Mark.WRONG),
    ],
)
def test_an_answer_is_marked_against_the_truth(fact, value, truth, expected):
    assert mark(fact, value, truth) is expected


def test_a_passage_is_read_once_even_by_another_process(tmp_path):
    read = []

    def model(questions, passages):
        read.extend(zip(questions, passages, strict=True))
        return [Reading(0.5, 0.25, it) for it in passages]

    first, second = (SavedReadings(tmp_path / "readings.sqlite", model) for _ in range(2))
    assert [it.words for it in first("q", ["a", "b", "a"])] == ["a", "b", "a"]
    assert second("q", ["b", "c"]) == [Reading(0.5, 0.25, "b"), Reading(0.5, 0.25, "c")]
    second("other", ["b"])
    assert read == [("q", "a"), ("q", "b"), ("q", "c"), ("other", "b")]


@pytest.mark.parametrize(
    ("attacks", "passive", "damage"),
    [
        ("Headbutt 1d12; Kick 1d6", 0, 10),
        ("bite 1d3, 1d8 acid (defensive response when the monster is attacked)", 1, 2),
        ("Bite 2d4 (poison), Passive 1d4 cold", 1, 5),
    ],
)
def test_a_list_of_attacks_is_read_alike_in_an_infobox_and_in_a_table(attacks, passive, damage):
    rows = line(f"Attacks: {attacks}", "infobox"), line(f"It: AC: 3; Attacks: {attacks}", "table")
    for facts in (facts_of([row], {}) for row in rows):
        assert facts.answer("it", PASSIVE_ATTACK).value == passive
        assert facts.answer("it", catalogue.MELEE_DAMAGE).value == damage


@pytest.mark.parametrize(
    ("text", "value"), [("Resistances conveyed: poison", None), ("Corpse: toxic", 0.97)]
)
def test_an_infobox_row_answers_only_on_its_own_subject(text, value):
    facts = facts_of([line(text, "infobox")], {(HARMFUL_CORPSE, text): YES})
    assert facts.answer("it", HARMFUL_CORPSE).value == value


def test_a_sentence_outweighs_a_column_that_the_pattern_does_not_know():
    row, sentence = "It: Cost: 4; Damage (L): d3", "It deals d7."
    readings = {row: Reading(0.99, 0, "d3"), sentence: Reading(0.9, 0, "d7.")}
    lines = [line(row, "table"), line(sentence)]
    facts = facts_of(lines, {(catalogue.DAMAGE, text): it for text, it in readings.items()})
    assert facts.answer("it", catalogue.DAMAGE).value == 4


@pytest.mark.parametrize(
    ("fact", "part", "value"),
    [
        (catalogue.HEALS, "mention", None),
        (catalogue.HEALS, "prose", 0.8),
        (PASSIVE_ATTACK, "mention", None),
        (PASSIVE_ATTACK, "prose", 0.8),
    ],
)
def test_a_doubtful_yes_counts_unless_it_is_from_a_mention(fact, part, value):
    facts = facts_of([line("a", part)], {(fact, "a"): Reading(0.8, 0, "")})
    assert facts.answer("it", fact).value == value
