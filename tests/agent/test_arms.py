"""One contract for every arm, and what each control withholds or changes."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.arms.on import IndexKnowledge
from rag_agent.arms.registry import ARMS, Materials
from rag_agent.defaults import METHODS, PASSAGES
from rag_agent.facts.catalogue import DAMAGE, PASSIVE_ATTACK, SPEED, USE, WEIGHT
from rag_agent.facts.fact import Query
from rag_agent.runner.job import Job, Retrieval
from rag_agent.runner.plan.names import known_arm
from rag_agent.runner.resources import Resources, guide_index
from rag_agent.runner.resources.fingerprints import fingerprints
from rag_base.errors import UserError
from wiki_crawler.page_file import write_pages
from wiki_crawler.pages import Page, Section, Source
from wiki_index.build import build_index
from wiki_index.index import WikiIndex

EYE, SWORD = Query("floating eye", PASSIVE_ATTACK), Query("long sword", DAMAGE)


@pytest.fixture(scope="module")
def index(small_guide):
    return WikiIndex.open(small_guide)


@pytest.fixture(scope="module")
def arm(index):
    def make(name, seed=0, share=0.5, passages=PASSAGES, title="Newt"):
        on = IndexKnowledge(index, passages)
        return ARMS[name](
            Materials(lambda: on, lambda: on, seed, title if name == "without" else str(share))
        )

    return make


@pytest.fixture(scope="module")
def queries(index):
    return [
        Query(name, PASSIVE_ATTACK if index.is_monster(name) else WEIGHT)
        for name in index.entities()
    ]


@pytest.mark.parametrize("name", ARMS)
def test_an_arm_keeps_to_the_budget_in_any_order_and_names_its_source(arm, queries, name):
    forwards, backwards = arm(name), arm(name)
    answers = [forwards.lines(query) for query in queries]
    assert answers == [backwards.lines(query) for query in queries[::-1]][::-1]
    assert max(map(len, answers)) == (0 if name == "off" else PASSAGES)
    assert all(line.title and line.licence for lines in answers for line in lines)
    assert forwards.lines(Query("no such thing", USE)) == ()


def test_irrelevant_gives_as_much_text_from_the_other_sort_of_page(arm, index, queries):
    on, irrelevant = arm("on"), arm("irrelevant")
    lengths = [0, 0]
    for query in queries:
        pair = on.lines(query), irrelevant.lines(query)
        assert len(pair[0]) == len(pair[1])
        assert {index.is_monster(line.title) for line in pair[1]} == {
            not index.is_monster(query.name)
        }
        lengths = [
            total + sum(len(it.text) for it in lines)
            for total, lines in zip(lengths, pair, strict=True)
        ]
    assert lengths[1] == pytest.approx(lengths[0], rel=0.15)


def test_shuffled_gives_each_page_to_one_other_of_its_sort(arm, index, queries):
    shuffled = arm("shuffled")
    donors = {query.name: index.entity(shuffled.lines(query)[0].title) for query in queries}
    assert sorted(donors.values()) == sorted(donors)
    assert all(name != donor for name, donor in donors.items())
    assert all(index.is_monster(name) == index.is_monster(donor) for name, donor in donors.items())


def test_shuffled_puts_the_right_name_on_the_wrong_page_and_follows_the_seed(arm):
    pages = [arm("shuffled", seed).lines(EYE) for seed in range(5)]
    assert len({lines[0].title for lines in pages}) > 1
    for lines in pages:
        text = " ".join(line.text for line in lines).lower()
        assert "the floating eye" in text
        assert lines[0].title.lower() not in text
    assert all("Damage" in arm("shuffled", seed).lines(SWORD)[0].text for seed in range(5))


def test_a_larger_dose_holds_all_of_a_smaller_one(arm, queries):
    def covered(share, seed=0):
        partial = arm("partial", seed, share)
        return {query for query in queries if partial.lines(query)}

    assert set() == covered(0) < covered(0.25) < covered(0.75) < covered(1) == set(queries)
    assert len(covered(0.25)) == pytest.approx(len(queries) / 4, rel=0.4)
    assert covered(0.25) != covered(0.25, seed=1)


@pytest.mark.parametrize(
    ("name", "kept", "withheld"), [("monsters", EYE, SWORD), ("items", SWORD, EYE)]
)
def test_one_kind_of_page_is_kept_as_it_is(arm, name, kept, withheld):
    assert arm(name).lines(kept) == arm("on").lines(kept) != ()
    assert arm(name).lines(withheld) == ()


@pytest.mark.parametrize("part", ["infobox", "prose"])
def test_one_part_of_a_page_is_ranked_alone(arm, part):
    lines = arm(part).lines(EYE)
    assert [line.part for line in lines] == [part] * PASSAGES
    assert [line.score for line in lines] == sorted((line.score for line in lines), reverse=True)


def test_without_a_page_the_next_best_take_its_place(arm, index, tmp_path):
    section = Section(paragraphs=("A floating eye is best killed from afar.",))
    page = Page(title="Tactics", url="", sections=(section,))
    write_pages(tmp_path / "more.jsonl", Source(name="Wiki", licence="CC0"), [page])
    build_index([index.path, tmp_path / "more.jsonl"], tmp_path / "both", index.embedder)
    on = IndexKnowledge(WikiIndex.open(tmp_path / "both"), 1)
    without = ARMS["without"](Materials(lambda: on, lambda: on, 0, "floating_EYE"))
    assert [it.title for it in on.lines(EYE) + without.lines(EYE)] == ["Floating eye", "Tactics"]
    assert without.lines(SWORD) == on.lines(SWORD) != ()

    on, without = arm("on"), arm("without", title="Floating eye")
    found = [it.search("floating eye") for it in (on, without)]
    assert (found[0][0], len(found[1])) == ("floating eye", 3)
    assert "floating eye" not in found[1]
    assert without.lines(EYE) == ()


def test_a_title_need_be_in_only_one_index_of_a_study(small_guide):
    both = {"old": Path(__file__).parents[1] / "formats/1/index", "guide": small_guide}

    def lines(knowledge, indexes=both):
        job = Job(seed=0, knowledge=knowledge, retrieval=Retrieval(index="old"))
        return Resources(indexes).knowledge(job).lines(Query("newt", SPEED))

    assert lines("without:Floating eye") == lines("on") != ()
    with pytest.raises(UserError, match="No index of this run has a page 'Floating eye'"):
        lines("without:Floating eye", {"old": both["old"]})
    with pytest.raises(UserError, match=r"Did you mean Floating eye\?"):
        lines("without:Floating eyes")


def test_an_unknown_title_is_refused_with_the_nearest(arm):
    assert known_arm(" Without : Sokoban:  level 1") == "without:Sokoban: level 1"
    with pytest.raises(UserError, match="needs a page's title"):
        known_arm("without")
    with pytest.raises(UserError, match=r"Did you mean Floating eye\?"):
        arm("without", title="flaoting eyes")


def test_twins_share_their_draw_and_full_games_do_not(small_guide):
    resources = Resources(small_guide)

    def pages(**job):
        knowledge = resources.knowledge(Job(knowledge="shuffled", **job))
        return knowledge.lines(EYE), knowledge.lines(SWORD)

    assert pages(seed=2, scenario="eat") == pages(seed=3, scenario="eat")
    assert pages(seed=2) != pages(seed=3)


def test_perfect_reads_the_field_guide_and_indexes_it_once(tmp_path, monkeypatch, small_guide):
    from rag_agent.spoilers import guide

    titles = ["Jackal", "Newt"]

    def short_guide(path):
        pages = (it for it in guide._entries() if it.title in titles)
        write_pages(path, guide.SOURCE, pages)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(guide_index, "write_guide", short_guide)
    resources, jackal = Resources(small_guide), Query("jackal", SPEED)
    on, perfect = (resources.knowledge(Job(seed=0, knowledge=it)) for it in ("on", "perfect"))
    assert on.lines(jackal) == ()
    assert perfect.lines(jackal)[0].text == "Speed: 12"

    def opened():
        return guide_index.guide_index(resources.open_index(), "cpu")

    archive = opened().path / "index.zip"
    written = archive.stat().st_mtime_ns
    assert opened().entity("jackal") and archive.stat().st_mtime_ns == written
    archive.write_bytes(b"damaged")
    assert opened().entity("jackal")
    titles.append("Lichen")
    assert opened().entity("lichen")


@pytest.mark.parametrize(
    "typed", ["partial:0.25", " Partial : .250", "PARTIAL:25%", "partial:25 %"]
)
def test_a_share_has_one_spelling(typed):
    assert known_arm(typed) == "partial:0.25"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("shufled", "Did you mean shuffled"),
        ("on:1", "takes no number"),
        *((f"partial{it}", "share from 0 to 1") for it in ("", ":", ":25", ":-1", ":nan", ":0,5")),
    ],
)
def test_a_wrong_arm_is_refused_with_its_cause(typed, cause):
    with pytest.raises(UserError, match=cause):
        known_arm(typed)


@given(st.text("0123456789.% e-", max_size=12))
def test_any_share_is_refused_or_spelled_so_that_it_is_read_again(number):
    try:
        name = known_arm(f"partial:{number}")
    except UserError:
        return
    assert known_arm(name) == name
    assert 0 <= float(name.partition(":")[2]) <= 1


@pytest.mark.parametrize("name", [name for name in ARMS if name != "off"])
def test_every_arm_follows_the_number_of_passages(arm, queries, name):
    assert max(len(arm(name, passages=1).lines(query)) for query in queries) == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_method_orders_the_same_lines_in_its_own_way(index, method):
    on = IndexKnowledge(index, 2, index.line_ranker(method))
    page, texts = on.page(EYE), [line.text for line in index.all_lines(EYE.name)]
    assert sorted(line.text for line in page) == sorted(texts)
    assert ([line.text for line in page] == texts) is (method == "first")
    assert any("passive" in line.text.lower() for line in on.lines(EYE)) or method == "first"
    assert (page == IndexKnowledge(index).page(EYE)) is (method == "hybrid")


def test_another_embedder_ranks_the_lines_and_marks_the_run(small_guide):
    resources, other = Resources(small_guide), Retrieval(embedder="intfloat/e5-small-v2")
    jobs = Job(seed=0, policy="random"), Job(seed=0, policy="random", retrieval=other)
    usual, swept = (resources.knowledge(job).lines(EYE) for job in jobs)
    assert "passive" in swept[0].text.lower()
    assert swept[0].score != usual[0].score
    assert ["ranking models" in fingerprints([job], resources) for job in jobs] == [False, True]
