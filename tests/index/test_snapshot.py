"""The index on real wiki text."""

import re
from collections import Counter

import pytest

from benchmarks import accuracy, baselines, labels, retrieval
from benchmarks.figures import median, paired_difference, share
from benchmarks.labels import Hit
from wiki_index.build import build_index
from wiki_index.index import WikiIndex

GROUP_PAGES = ("Ant", "Canine", "Kobold", "Mold", "Naga", "Rat", "Sphere", "Vortex", "Zombie")


@pytest.fixture(scope="module")
def raw(shared):
    """The text of every article and redirect, read without the crawler."""
    dump = shared / "wiki" / "snapshot.xml"
    redirects = re.findall(
        r"<title>(.+?)</title>(?:(?!</page>).)*#REDIRECT \[\[(.+?)]]", dump.read_text("utf-8"), re.S
    )
    return baselines.read_wikitext(dump), dict(redirects)


def some_pages(raw, titles):
    articles, redirects = raw
    leading_there = {
        title: f"#REDIRECT [[{to}]]" for title, to in redirects.items() if to in titles
    }
    return {title: articles[title] for title in titles} | leading_there


def test_at_least_370_species_reach_the_page_that_describes_them(snapshot, raw):
    articles, redirects = raw
    page_of = {title.lower(): redirects.get(title, title) for title in (*articles, *redirects)}
    reached = [
        name
        for name in retrieval.species_names()
        if [each.title for each in snapshot.passages(name)[:1]] == [page_of.get(name.lower())]
    ]
    assert len(reached) >= 370


@pytest.mark.parametrize(
    ("name", "attacks"),
    [
        ("red dragon", "Breath (see article), bite 3d8, claw 1d4, claw 1d4"),
        ("black naga hatchling", "Bite 1d4"),
        ("white unicorn", "Headbutt 1d12; Kick 1d6"),
        ("peaceful priestess of Anhur", "Weapon 4d10"),
        ("Lord Carnarvon", "Weapon 1d6"),
        ("baby red dragon", None),
        ("arch-lich", None),
        ("large kobold", None),
        ("master mind flayer", None),
        ("Kop Sergeant", None),
        ("cockatrice", None),
    ],
)
def test_an_infobox_goes_only_to_the_species_that_it_is_true_of(snapshot, name, attacks):
    found = [line.text for line in snapshot.all_lines(name) if line.text.startswith("Attacks: ")]
    assert snapshot.all_lines(name)
    assert [text.startswith(f"Attacks: {attacks}") for text in found] == [True] * bool(attacks)


def test_no_line_is_about_a_variant_alone(snapshot):
    variant = re.compile(r"(?i)\bin \"?(slash'em|unnethack|dnethack|xnethack|evilhack)")
    assert sum(bool(variant.search(each.text)) for each in snapshot.all_passages()) > 80
    lines = (line for entity in snapshot.entities() for line in snapshot.all_lines(entity))
    assert [line.text for line in lines if variant.search(line.text)] == []


def test_every_label_can_be_met(snapshot, raw):
    whole = {}
    for passage in snapshot.all_passages():
        whole[passage.title] = f"{whole.get(passage.title, '')} {passage.text}".replace("\n", " ")
    hits = [Hit(*page) for page in whole.items()]
    questions = labels.questions()
    sizes = Counter(each.group for each in questions)
    assert sizes == {
        "tuning half": 181,
        "tuning paraphrases": 120,
        "held-out half": 90,
        "frozen paraphrases": 80,
    }
    assert [each.text for each in questions if not any(map(each.answered_by, hits))] == []


def test_group_pages_give_the_fact_and_not_a_neighbours(raw, crawled, embedder, tmp_path):
    wikitext = some_pages(raw, (*GROUP_PAGES, "Gas spore"))  # which Sphere speaks of in passing
    build_index([crawled(wikitext)], tmp_path, embedder)
    index = WikiIndex.open(tmp_path)
    facts = labels.species_facts(wikitext, retrieval.species_names())
    retrievers = {
        "lines": lambda fact: index.lines(fact.species, fact.question, 3),
        "whole page": lambda fact: [
            each for each in index.all_passages() if each.title == fact.page
        ],
    }
    for figure in accuracy.species_figures(facts, retrievers):
        assert figure.n >= 15
        if "contrary" not in figure.measure:
            assert figure.value >= 0.9, figure
        elif figure.system == "lines":
            assert figure.value == 0, figure
        else:  # the labels do notice a neighbour's fact
            assert figure.value > 0.8, figure


def test_the_benchmark_runs_from_a_dump_to_its_figures(raw, crawled, tiny):
    dump = crawled(some_pages(raw, ("Mold", "Newt"))).with_name("dump.xml")
    figures = list(retrieval.run(dump, tiny.name, "cpu"))
    recalls = {each.system for each in figures if each.measure == "recall@5, held-out half"}
    assert recalls >= {"index", "BM25 alone", "usual recipe", "index with reranker"}
    assert all(each.low <= each.value <= each.high for each in figures)


def test_tuning_sees_no_other_questions(index):
    measures = {each.measure for each in retrieval.run_tuning(index)}
    assert measures == {"recall@5, tuning half", "recall@5, tuning paraphrases"}


def test_intervals_match_known_values():
    wilson = share("", "", [True] * 8 + [False] * 2)
    assert (wilson.low, wilson.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    ranks = median("", "", range(1, 101))
    assert (ranks.low, ranks.value, ranks.high) == (40, 50.5, 61)
    gain = paired_difference("", "", [True] * 100, [True, False] * 50)
    assert (gain.low, gain.value, gain.high) == pytest.approx((0.4, 0.5, 0.6), abs=0.011)
