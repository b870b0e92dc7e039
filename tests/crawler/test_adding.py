"""A crawl adds to the pages file, and replaces only what a crawl wrote."""

import sqlite3
from contextlib import closing

import pytest

from rag_base.errors import UserError
from wiki_crawler.page_file import read_source


@pytest.fixture
def newt(dump_of, tmp_path):
    """A dump with one new page and one that the test wiki has too."""
    path = tmp_path / "newt.xml"
    path.write_text(dump_of({"Newt": "A newt is harmless.", "Kobold": "Rewritten."}))
    return path


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_a_small_dump_adds_to_the_pages(crawled, dump, newt, out, update, cache):
    before, first = crawled(dump)
    if cache == "deleted":
        out.with_suffix(".jsonl.mirror").unlink()

    after, summary = crawled(newt, update=update)

    assert after == before | {title: after[title] for title in ("Newt", "Kobold")}
    assert after["Kobold"].sections[0].paragraphs == ("Rewritten.",)
    assert (summary.pages, summary.redirects) == (first.pages + 1, first.redirects)
    assert (summary.kept, summary.removed) == (first.pages - 1, 0)


def test_pages_are_dropped_when_asked_and_counted(cli, crawled, dump, newt, out):
    _, first = crawled(dump)

    done = cli("crawl", newt, "--out", out, "--replace")

    assert "Wrote 2 pages" in done.stdout
    assert f"Removed: {first.pages - 1}." in done.stdout


def test_a_page_that_can_no_longer_be_read_keeps_its_earlier_copy(crawled, dump, dump_of, newt):
    before, _ = crawled(dump)
    newt.write_text(dump_of({"Newt": "Text.", "Kobold": ""}))

    after, summary = crawled(newt)

    assert (after["Kobold"], list(summary.skipped)) == (before["Kobold"], ["Kobold"])


def test_another_wiki_takes_the_file_only_when_asked(cli, crawled, dump, newt, out):
    crawled(dump)
    before = out.read_bytes()
    newt.write_text(newt.read_text().replace("NetHackWiki", "Other"))

    with pytest.raises(UserError, match=r"pages of NetHackWiki.*from Other.*--replace"):
        crawled(newt)
    guide = cli("crawl", "guide", "--out", out)

    assert (guide.returncode, out.read_bytes()) == (2, before)
    assert list(crawled(newt, replace=True)[0]) == ["Kobold", "Newt"]
    assert read_source(out).name == "Other"


def test_the_guide_says_how_many_pages_it_dropped(cli, crawled, dump_of, newt, out):
    newt.write_text(dump_of({"Newt": "A newt is harmless.", "Tactics": "Run."}))
    crawled(newt)
    assert "Removed: 1." in cli("crawl", "guide", "--out", out, "--replace").stdout


def test_a_damaged_file_is_replaced_only_when_asked(crawled, dump, newt, out):
    crawled(dump)
    out.write_bytes(out.read_bytes()[:-200])

    with pytest.raises(UserError, match=r"cut off.*--replace"):
        crawled(newt)
    assert list(crawled(newt, replace=True)[0]) == ["Kobold", "Newt"]


@pytest.mark.parametrize(
    "own",
    [
        '{"format": "chat", "text": "mine"}\n',
        '{"format":1,"source":{"name":"a","licence":"b"},"score":3}\n',
        '{"format":7}\n',
        "{",
    ],
)
def test_a_users_own_json_lines_are_never_replaced(crawled, dump, out, own):
    out.parent.mkdir()
    out.write_text(own)

    with pytest.raises(UserError, match="left alone"):
        crawled(dump, replace=True)
    assert {path: path.read_text() for path in out.parent.iterdir()} == {out: own}


@pytest.mark.parametrize("version", [0, 2])
def test_a_users_own_database_is_never_taken_for_the_cache(crawled, dump, out, version):
    out.parent.mkdir()
    own = out.with_suffix(".jsonl.mirror")
    with closing(sqlite3.connect(own)) as database:
        database.executescript(f"CREATE TABLE documents (mine); PRAGMA user_version = {version};")
    before = own.read_bytes()

    with pytest.raises(UserError, match="left alone"):
        crawled(dump)
    assert own.read_bytes() == before
