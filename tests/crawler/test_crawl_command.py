"""`nethack-rag crawl`, as a user runs it."""

import gzip
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from benchmarks.crawl import measure
from benchmarks.crawl_dump import ARTICLES, write_dump
from wiki_crawler.page_file import read_pages, read_source


@pytest.fixture
def cli(cli):
    """It needs none of the slow libraries."""
    return partial(cli, cold=True)


def test_prints_a_summary_in_plain_text(cli, dump_of, tmp_path, out):
    pages = {"Newt": "{{odd|a}} {{odd}}", "Newt/ko": "a", "[red]\x9b2J": ""}
    (tmp_path / "wiki.xml").write_text(dump_of(pages), "utf-8")

    done = cli("crawl", tmp_path / "wiki.xml", "--out", out)

    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        f"Wrote 1 page (0 infoboxes, 0 tables) and 0 redirects to {out}",
        "Left out: translations (1)",
        "Templates not understood: 1, in 2 uses. Most used: odd (2)",
        "Skipped [red]\ufffd2J: it has no text",
    ]
    assert f"Next: nethack-rag index {out}" in done.stderr


def test_with_no_source_downloads_the_public_dump_to_the_data_folder(cli, server, dump, tmp_path):
    server.answer = lambda path: (200, {}, gzip.compress(dump.read_bytes()))

    done = cli("crawl", NETHACK_RAG_DUMP_URL=f"{server.url}/d.xml.gz", XDG_DATA_HOME=str(tmp_path))

    assert done.returncode == 0
    assert read_source(tmp_path / "nethack-rag" / "pages.jsonl").name == "NetHackWiki"


def test_writes_the_field_guide(cli, out):
    done = cli("crawl", "Guide", "--out", out)

    assert done.returncode == 0
    assert "floating eye" in {entry.title.lower() for entry in read_pages(out)}


def test_an_update_says_what_it_fetched(cli, mediawiki, crawled, out):
    _, first = crawled(mediawiki.api)

    done = cli("crawl", mediawiki.api, "--out", out, "--update", "--delay", 0)

    assert f"Fetched: 0. Unchanged: {first.fetched}. Removed: 0." in done.stdout


def test_a_bad_dump_exits_with_2_and_no_traceback(cli, dump, tmp_path, out):
    (tmp_path / "cut.xml").write_bytes(dump.read_bytes()[:3000])

    done = cli("crawl", tmp_path / "cut.xml", "--out", out)

    assert (done.returncode, done.stdout) == (2, "")
    assert "cut.xml is cut off" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("room", "cause"), [(2_000, "disk full"), (200_000, "No room")])
def test_a_full_disk_loses_nothing(crawled, dump, dump_of, tmp_path, out, room, cause):
    """The cache is compressed, so it fits in less room than the pages do."""
    crawled(dump)
    before = out.read_bytes()
    (tmp_path / "big.xml").write_text(dump_of({"Big": "word " * 100_000}))

    done = subprocess.run(
        [Path(sys.executable).with_name("nethack-rag"), "crawl", "big.xml", "--out", out],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )

    assert done.returncode == 2
    assert cause in done.stderr
    assert out.read_bytes() == before
    assert "Big" in crawled(tmp_path / "big.xml")[0]
    assert len(list(out.parent.iterdir())) == 2


def test_the_benchmarks_dump_is_read_whole(tmp_path):
    write_dump(tmp_path / "dump.xml.gz", scale=0.01)

    run = measure(tmp_path / "dump.xml.gz")

    assert run.pages == ARTICLES // 100
    assert 10 < run.megabytes < 500
