"""Plain-text documents: their layout, the names of their things, and their credit."""

import gzip
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag_base.errors import UserError
from wiki_crawler.crawl import crawl
from wiki_crawler.page_file import read_pages, read_source
from wiki_crawler.pages import Source
from wiki_crawler.plain.document import read_document
from wiki_crawler.plain.pages import document_pages

POTIONS = """\
Potions for NetHack 3.4.3
Written by Ada Quill.

POTION        COST  WGT  APPEARANCE
~~~~~~~~~~~ : ~~~~  ~~~  ~~~~~~~~~~
Mild        :
  fizzing   : $ 50   20  pale
  long naps :  100   20

What they do
~~~~~~~~~~~~
fizzing
  blessed
    You float for a long time, and may well reach the ceiling before it
    wears off.  You are cured.
      "Up! Up and away!"  (not blind)
  cursed
    If you fly, no effect.  Otherwise, you fall.

long naps
  You sleep.

Boiling them
------------
POTION     EFFECT
---------  ------
fizzing    It explodes.

long naps  It thickens.
           "Glub."
That is all.
"""
MONSTERS = """\
SPECIES            SPD  RESISTS  ATTACKS
~~~~~~~~~~~~~~~~~~ ~~~  ~~~~~~~  ~~~~~~~
x    mud hatchling   3  Fc       1d2 (2d4F)
x  stone hatchling   3           ?
x granite hatchlin   3           B1d6

RESISTS are these:
  F   Fire
  C   Cold
ATTACKS may have a prefix:
  B   Breath
  ()  Passive
And a suffix:
  F   Burning
"""


def read(*texts):
    documents = [read_document(text, f"d{n}", f"file:///d{n}.txt") for n, text in enumerate(texts)]
    return {page.title: page for page in document_pages(documents)}


def prose(page):
    return [text for section in page.sections for text in section.paragraphs]


def rows(page):
    tables = (table for section in page.sections for table in section.tables)
    return [dict(zip(it.columns, row, strict=True)) for it in tables for row in it.rows]


def test_each_item_gets_its_row_and_its_cases_under_the_name_that_the_game_shows():
    pages = read(POTIONS)
    assert list(pages) == ["Potions", "Potion of fizzing", "Potion of long naps"]
    assert pages["Potion of fizzing"].versions == ("3.4.3",)
    assert rows(pages["Potions"])[0] == {
        "Potion": "potion of fizzing",
        "Cost": "50",
        "Weight": "20",
        "Appearance": "pale potion",
        "Group": "Mild",
    }
    assert prose(pages["Potion of fizzing"]) == [
        "blessed: You float for a long time, and may well reach the ceiling before it wears off.",
        'blessed: You are cured (message: "Up! Up and away!" (not blind)).',
        "cursed: If you fly, no effect; otherwise, you fall.",
        "Boiling them: It explodes.",
    ]
    assert prose(pages["Potion of long naps"])[1] == 'Boiling them: It thickens (message: "Glub.").'
    assert "That is all." in prose(pages["Potions"])


def test_namesakes_of_two_classes_stay_apart():
    table = "{}   PRICE\n-----------------\nglow       10\n"
    tables = table.format("SCROLL  ") + "\n\nBooks\n=====\n" + table.format("SPELL   ")
    pages = read(tables, "Spells\n\nglow\n  It is cast.", "Scrolls\n\nglow\n  It is read.")
    assert prose(pages["Spellbook of glow"]) == ["It is cast."]
    assert prose(pages["Scroll of glow"]) == ["It is read."]


def test_an_entry_is_filled_from_the_file_that_it_refers_to():
    pages = read("Rings\n\nwarmth\n  [See d1.txt]", "Powers\n\nwarmth\n  Cold does no harm.")
    assert prose(pages["Ring of warmth"]) == ["Cold does no harm."]


def test_paragraphs_under_a_lead_in_stay_whole():
    text = "Some meals do more:\n  x@  Crabs are bad.\n      They pinch.\n\n  Y   Moss is good.\n"
    assert prose(read(text)["d0"])[1:] == ["Crabs are bad. They pinch.", "Moss is good."]


def test_codes_are_spelled_out_and_cut_names_are_made_whole():
    pages = read(MONSTERS)
    [mud], [stone] = rows(pages["Mud hatchling"]), rows(pages["Stone hatchling"])
    assert (mud["Resists"], mud["Attacks"]) == ("fire, cold", "1d2, 2d4 burning (passive)")
    assert stone["Attacks"] == "?"
    assert rows(pages["Granite hatchling"])[0]["Attacks"] == "breath 1d6"


CELL = st.sampled_from(["a", "7", "1200", "-3", "two words", "just eleven", "d4+1", "50%"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=4),
    st.sampled_from(["  ", " : ", " | ", "    "]),
    st.sampled_from("-~="),
    st.sampled_from([str.ljust, str.rjust, str.center]),
)
def test_a_table_is_read_back_as_it_was_laid_out(cells, gap, dash, align):
    table = [("AAA", "BBB", "CCC"), (dash * 11,) * 3, *cells]
    lines = (gap.join([row[0].ljust(11), *(align(it, 11) for it in row[1:])]) for row in table)
    [page] = read("\n".join(lines)).values()
    assert [tuple(row.values()) for row in rows(page)] == cells


LINES = [*POTIONS.splitlines(), *MONSTERS.splitlines(), '"', "(", "- ", ":", "  : a", "|", "* x:"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(LINES)), max_size=14))
def test_any_jumble_of_lines_is_read(lines):
    pages = read("\n".join("  " * indent + line for indent, line in lines))
    assert all(title and page.sections for title, page in pages.items())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "hints").mkdir()
    (tmp_path / "hints" / "potions.txt").write_text(POTIONS)
    return tmp_path / "hints"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("A.TXT", POTIONS.replace("\n", " \r\n").encode("utf-8-sig")),
        ("a.txt", POTIONS.encode("utf-16")),
        ("a.txt.gz", gzip.compress(POTIONS.encode())),
        ("a.txt.gz", POTIONS.replace("\n", "\r").encode()),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, out, name, body):
    (tmp_path / name).write_bytes(body)
    crawl(tmp_path / name, out)
    assert [it.sections for it in read_pages(out)] == [it.sections for it in read(POTIONS).values()]


def test_documents_are_read_beside_html_under_their_own_credit(folder, out):
    (folder / "gorgon.html").write_text("<title>Maps: Her isle</title><h1>Her isle</h1><p>Wet.</p>")
    (folder / "cut.txt.gz").write_bytes(gzip.compress(POTIONS.encode())[:-20])
    (folder / "COPYING").write_text("Share it.")
    summary = crawl(folder, out)
    assert [it.title for it in read_pages(out)][:2] == ["Her isle", "Potions"]
    assert list(summary.skipped) == [str(folder / "cut.txt.gz")]
    assert read_source(out) == Source(
        name="hints", licence="by Ada Quill; terms in the file COPYING"
    )
    crawl(folder, out, replace=True, name="Ada's hints", licence="CC0")
    assert read_source(out) == Source(name="Ada's hints", licence="CC0")


def test_a_document_is_never_credited_to_the_wiki(folder, out):
    folder = folder.rename(folder.with_name("NetHackWiki"))
    crawl(folder, out)
    assert read_source(out).name == "NetHackWiki (documents)"
    with pytest.raises(UserError, match="another --name"):
        crawl(folder, out, name="Notes")
    (folder / "a.html").write_text(
        '<title>A - W</title><link rel="canonical" href="https://w.example/wiki/A"><p>Text.</p>'
    )
    with pytest.raises(UserError, match="keeps its own name"):
        crawl(folder, out, replace=True, name="Mine")
    assert "no page of W" in crawl(folder, out, replace=True).skipped[str(folder / "potions.txt")]
    assert [it.title for it in read_pages(out)] == ["A"]


def test_a_file_replaces_its_own_pages_and_no_others(folder, out):
    (folder / "more.txt").write_text("Potions\n\nfizzing\n  It is sweet.\nmud\n  It is thick.")
    crawl(folder, out)
    (folder / "more.txt").write_text("Potions\n\nfizzing\n  It is sour.")
    assert crawl(folder / "more.txt", out).kept == 3
    said = [text for page in read_pages(out) for text in prose(page)]
    assert {"It is sour.", "You sleep.", "Boiling them: It explodes."} <= set(said)
    assert not {"It is sweet.", "It is thick."} & set(said)


def test_a_row_without_a_price_is_kept_as_text():
    text = "NAME  COST   WGT\n----  -----  ---\nlamp  10     20\nbag   cheap  15\n"
    [page] = document_pages([read_document(text, "tools", "file:///tools.txt")])
    assert page.sections[0].paragraphs == ("Name: bag; Cost: cheap; Weight: 15.",)


def test_one_line_in_another_encoding_leaves_the_others_as_they_are(tmp_path):
    (tmp_path / "a.txt").write_bytes("A café.\n\n".encode() + "A naïve newt.\n".encode("latin-1"))
    crawl(tmp_path / "a.txt", tmp_path / "a.jsonl")
    [page] = read_pages(tmp_path / "a.jsonl")
    assert page.sections[0].paragraphs == ("A café.", "A naïve newt.")


def test_the_home_folder_is_not_named_in_a_credit(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.txt").write_text(POTIONS)
    crawl(tmp_path / "a.txt", tmp_path / "a.jsonl")
    assert read_source(tmp_path / "a.jsonl").name == "Documents"


@pytest.mark.parametrize(
    "text",
    [" a  b\n -  ---\n c  d\n\nx.\n\n" * 3000, "a  " * 5000 + "\n---\n" + "b  " * 5000],
    ids=["many tables", "many columns"],
)
def test_time_does_not_grow_with_the_square_of_the_text(text):
    start = time.process_time()
    read_document(text, "big", "file:///big.txt")
    assert time.process_time() - start < 3
