"""The written passages that train the reading model, and the examples made of real lines."""

import re
from itertools import chain, islice

import pytest

from benchmarks.reading import LABELS, read_stated
from rag_agent.facts.catalogue import ARMOR_CLASS, HARMFUL_CORPSE, HEALS, SPEED
from rag_agent.facts.fact import AnswerType
from rag_agent.facts.readers.passage_model import NO, NOT_STATED, YES
from rag_agent.scenarios.edits import frozen_sentences
from rag_agent.training import reading_examples
from rag_agent.training.held_out import is_held_out
from rag_agent.training.wording import VALIDATION, Labelled, read_wording, training_files
from rag_base.digests import digest
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

FROZEN = LABELS / "frozen.tsv", LABELS / "frozen-new-facts.tsv"
PLAIN = "this these monster monsters item items it its s the a an of to is and on with you your"


@pytest.fixture(scope="module")
def taught():
    return [label for path in training_files() for label in read_wording(path)]


def words(sentence):
    return frozenset(re.findall("[a-z]+", sentence.lower())) - set(PLAIN.split())


def test_every_label_is_a_verdict_or_words_of_its_passage(taught):
    for passage, fact, value in chain(taught, *map(read_wording, (VALIDATION, *FROZEN))):
        closed = fact.type is AnswerType.CHANCE
        assert value == "-" or (value in ("yes", "no") if closed else value in passage), passage


def test_no_test_sentence_shares_half_its_words_with_one_that_is_trained_on(taught):
    tested = [it.passage for path in FROZEN for it in read_wording(path)]
    trained = {words(it.passage) for it in taught}
    for own in map(words, chain(tested, *frozen_sentences().values())):
        # A short row, such as "Speed: 9", has only one wording.
        assert len(own) <= 3 or all(2 * len(own & it) < len(own | it) for it in trained), own


def test_the_untrained_facts_are_never_asked_in_training(taught):
    reserved = r"\bfl(y|ies|ight)\b|\bswim|undead|\begg|magic resistance\?|difficulty|two hands"
    reserved += r"|two-handed|see invisible|regenerate hit|large monsters"
    assert all(re.search(reserved, it.fact.question) for it in read_wording(FROZEN[1]))
    assert not {it.fact.question for it in taught if re.search(reserved, it.fact.question)}


def test_the_labels_of_real_text_are_of_held_out_things():
    stated = list(read_stated("stated-species", "stated-items", "stated-spoilers"))
    assert len(stated) > 1000 and all(is_held_out(it.name) for it in stated)


def test_an_answer_is_placed_where_it_stands_alone():
    example = reading_examples.written_example(
        Labelled("At 12 it bites 2d4, at speed 2.", SPEED, "2")
    )
    assert example.words == (29, 30)


class OnePage:
    def __init__(self, pages):
        self._pages = pages

    def lines(self, name, question, k):
        return self.all_lines(name)

    def all_lines(self, name):
        return [Line(it, it, "", "", "", "", "", part) for it, part in self._pages.get(name, ())]


def test_rows_are_labelled_by_the_game_and_prose_only_by_its_stored_labels(monkeypatch):
    row = "This item: Cost: 820; Prot: 7; Mass: 450"
    pages = {
        "green slime": [(it, "prose") for it in ("It oozes.", "Do not eat it.", "It is new.")],
        "crystal plate mail": [(row, "table")],
        "cockatrice": [("It is held out.", "prose")],
    }
    assert [it for it in pages if is_held_out(it)] == ["cockatrice"]
    labels = {"It oozes.": {}, "Do not eat it.": {"harmful_corpse": "yes"}, "It is held out.": {}}
    stored = {digest([text.encode()]): it for text, it in labels.items()}
    monkeypatch.setattr(reading_examples, "_real_labels", lambda: stored)
    groups = reading_examples.real_examples(OnePage(pages))
    found = {(fact, it.passage): it for (fact, _), group in groups.items() for it in group}
    assert {passage for _, passage in found} == {"It oozes.", "Do not eat it.", row}
    assert found[HARMFUL_CORPSE, "Do not eat it."].verdicts == {YES}
    assert found[HARMFUL_CORPSE, "It oozes."].verdicts == {NOT_STATED}
    assert found[HEALS, row].verdicts == {NO, NOT_STATED}
    assert row[slice(*found[ARMOR_CLASS, row].words)] == "7"


def test_batches_are_the_same_for_a_seed(small_guide):
    index = WikiIndex.open(small_guide, "cpu")
    first, second = (list(islice(reading_examples.batches([index], 8, 3), 20)) for _ in range(2))
    assert first == second and {len(it) for it in first} == {8}
    assert {len(it.verdicts) for batch in first for it in batch} == {1, 2}
