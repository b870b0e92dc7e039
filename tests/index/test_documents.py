"""Plain-text documents in an index, alone, beside the wiki and as notes."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from rag_agent.spoilers.library import all_kinds, all_species
from wiki_crawler.crawl import crawl
from wiki_crawler.page_file import read_pages, read_source
from wiki_crawler.plain.document import read_document
from wiki_crawler.plain.pages import document_pages
from wiki_index.searching.lookup import entity_named
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.segment import segment
from wiki_index.segmenting.statements import statements

SPOILERS = Path("/usr/share/doc/nethack-spoilers")
POTIONS = """\
Potions in NetHack 3.4.3

POTION   COST
~~~~~~~  ~~~~
fizzing    50

fizzing
  Cures gout.
  cursed
    You fall.
      "Oof! That hurt."

Monsters
~~~~~~~~
SPECIES     SPD  AC
~~~~~~~~~~  ~~~  ~~
mud crab      3   4
"""


def test_a_document_adds_to_the_wiki_under_its_own_credit(crawled, quick_index, tmp_path):
    box = "{{monster|name=silt crab|level=1}} It is small."
    wiki = crawled({"Silt crab": box, "Mud crab": "#REDIRECT [[Silt crab]]"})
    (tmp_path / "hints.txt").write_text(POTIONS)
    crawl(tmp_path / "hints.txt", tmp_path / "hints.jsonl", name="Hints", licence="CC0")
    index = quick_index(tmp_path / "hints.jsonl", wiki)

    lines = index.all_lines("2 cursed potions of fizzing")
    assert index.kinds("potion") == ("potion of fizzing",)
    assert [it.masked for it in lines] == [
        "This item: Cost: 50",
        "Cures gout.",
        'cursed: You fall (message: "Oof! That hurt.").',
    ]
    assert {(it.source, it.licence, it.is_note) for it in lines} == {("Hints", "CC0", False)}
    assert "This monster: Speed: 3; AC: 4" in [it.masked for it in index.all_lines("silt crab")]
    assert index.passages("oof! that hurt.")[0].title == "Potion of fizzing"


def test_a_row_of_one_species_is_not_given_to_its_group(crawled, quick_index, tmp_path):
    crabs = "Crabs are a class of monster. The crab and the baby crab pinch."
    boxed = "{{monster|name=baby crab|level=1}}"
    wiki = crawled({"Crab": boxed + crabs})
    rows = "SPECIES    SPD  AC\n~~~~~~~~~  ~~~  ~~\ncrab         9   4\nbaby crab    3   7\n"
    (tmp_path / "crabs.txt").write_text(rows)
    crawl(tmp_path / "crabs.txt", tmp_path / "crabs.jsonl")
    lines = quick_index(wiki, tmp_path / "crabs.jsonl").all_lines("baby crab")
    assert {it.field("Speed") for it in lines} == {"", "3"}


def test_a_note_with_such_a_layout_is_read_the_same_way(quick_index, tmp_path):
    note = "Potions\n~~~~~~~\nfizzing\n  cursed\n    You fall.\nmud\n  It is thick.\n"
    (tmp_path / "mine.txt").write_text(note)
    index = quick_index(tmp_path / "mine.txt")
    [line] = index.all_lines("potion of fizzing")
    assert (line.text, line.is_note) == ("cursed: You fall.", True)
    assert not index.all_lines("a bubbly potion")


def test_a_document_for_a_later_version_gives_no_lines(quick_index, tmp_path):
    (tmp_path / "new.txt").write_text(POTIONS.replace("3.4.3", "5.0"))
    crawl(tmp_path / "new.txt", tmp_path / "new.jsonl")
    index = quick_index(tmp_path / "new.jsonl")
    assert not index.entities()
    assert {it.version for it in index.all_passages()} == {"version 5.0"}


@pytest.mark.parametrize(
    ("header", "version"),
    [
        ("Potions\nfor SLASH'EM 0.0.7", "SLASH'EM"),
        ("Potions\n~~~~~~~\nfor QuuxHack\nCompiled by Ann Author", "QuuxHack"),
        ("Potions\nQuuxHack edition, by Ann Author", "QuuxHack"),
        ("Potions\nfor QuuxHack (based on NetHack 3.4.3)", "QuuxHack"),
        ("Potions\nfor NetHack 3.4.3 and QuuxHack", ""),
        ("Potions in NetHack 3.4.3\nAdapted from a guide to QuuxHack", ""),
    ],
)
def test_a_variant_may_be_named_under_the_title(header, version):
    text = POTIONS.replace("Potions in NetHack 3.4.3", header)
    _, *things = document_pages([read_document(text, "hints", "")])
    assert {it.version for page in things for it in statements(page)} == {version}


def test_a_name_written_as_one_word_is_the_wikis_item(crawled, quick_index, tmp_path):
    wiki = crawled({"Weapon": "{|\n! Name !! Cost\n|-\n| chalk stone || 1\n|}"})
    (tmp_path / "gems.txt").write_text("NAME        COST\n----------  ----\nchalkstone     2\n")
    crawl(tmp_path / "gems.txt", tmp_path / "gems.jsonl")
    index = quick_index(wiki, tmp_path / "gems.jsonl")
    for name in ("chalk", "2 chalk stones", "chalkstone"):
        assert [it.field("Cost") for it in index.all_lines(name)] == ["1", "2"]


@pytest.fixture(scope="module")
def spoiled(require, tmp_path_factory):
    """Give the lines of Debian's spoilers on a thing. They are segmented, and not embedded."""
    require(SPOILERS.is_dir(), "needs Debian's nethack-spoilers")
    out = tmp_path_factory.mktemp("spoilers") / "pages.jsonl"
    assert not crawl(SPOILERS, out).skipped
    counter = SimpleNamespace(window=256, count_tokens=lambda texts: [len(t) // 4 for t in texts])
    corpus, _ = segment([(read_source(out), read_pages(out))], Corpus(), counter)
    species = set(corpus.species)
    return lambda name: corpus.lines.get(entity_named(name, corpus.names, species), [])


def test_the_spoilers_give_nearly_every_price_and_speed_that_the_game_has(spoiled):
    def right(name, label, value):
        return {it.field(label) for it in spoiled(name)} - {""} == {str(value)}

    # The rest are new or changed since 3.4.3, or are listed under a name that the game lacks.
    assert sum(not right(it.name, "Cost", it.cost) for it in all_kinds()) <= 8
    assert sum(not right(it.name, "Speed", it.speed) for it in all_species()) <= 2


def test_the_spoilers_describe_every_magical_kind(spoiled):
    bare = Counter(
        kind.group for kind in all_kinds() if all(it.part != "prose" for it in spoiled(kind.name))
    )
    assert not any(bare[group] for group in ("potion", "scroll", "wand", "ring", "amulet"))
    assert bare["spellbook"] <= 2  # blank paper and the novel
