"""The API, the site and saved pages, against a real MediaWiki."""

import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import requests

from rag_base.errors import UserError
from wiki_crawler.page_file import read_source
from wiki_crawler.pages import Redirect, Source

# Crawls, and is killed with no warning when it has saved a number of steps.
KILLED_CRAWL = """
import os, signal, sys
from contextlib import nullcontext
from pathlib import Path
from wiki_crawler.crawl import crawl
from wiki_crawler.sources import api

def progress(done, total):
    if done >= 10:
        os.kill(os.getpid(), signal.SIGKILL)

api.BATCH = 5
crawl(sys.argv[1], Path(sys.argv[2]), delay=0, stage=lambda name: nullcontext(progress))
"""


@pytest.fixture
def export(mediawiki, crawled, tmp_path):
    """The pages of a dump that MediaWiki itself writes now."""

    def run():
        path = tmp_path / "export.xml"
        path.write_text(mediawiki.maintain("dumpBackup", "--current", "--quiet"), "utf-8")
        return crawled(path, to=tmp_path / "export.jsonl")[0]

    return run


def without(entries, *titles):
    return {title: entry for title, entry in entries.items() if title not in titles}


def change(mediawiki):
    mediawiki.maintain("edit", "Dagger", text="Daggers can be thrown at a [[newt]].")
    mediawiki.maintain("edit", "Newt", text="A newt is harmless.")
    mediawiki.maintain("edit", "Deep gnome (SLASH'EM)", text="#REDIRECT [[Kobold]]")
    mediawiki.maintain("moveBatch", text="Armor|Armour")
    mediawiki.maintain("deleteBatch", text="Wand of digging")


def test_the_api_gives_the_pages_of_the_dump(mediawiki, crawled, export, out):
    entries, summary = crawled(mediawiki.api)

    assert entries == export()
    assert (summary.pages, summary.redirects) == (10, 4)
    assert sorted(summary.skipped) == ["Ouroboros", "Tail"]
    assert read_source(out) == Source(name="NetHackWiki", licence="CC BY-SA 3.0")
    asked = mediawiki.take_requests()
    assert all("maxlag=5" in request for request in asked)
    assert any("gapcontinue=" in request for request in asked)
    assert any("rvcontinue=" in request for request in asked)


def test_the_site_gives_the_pages_of_the_dump_within_robots_txt(mediawiki, crawled, export, out):
    entries, summary = crawled(mediawiki.site)

    assert entries == without(export(), "Secret plans")
    assert sorted(summary.skipped) == ["Ouroboros", "Tail"]
    assert summary.left_out["closed by robots.txt"] == 1
    assert read_source(out) == Source(name="NetHackWiki", licence="CC BY-SA 3.0")
    asked = mediawiki.take_requests()
    assert asked[0] == "/robots.txt"
    assert not [r for r in asked if "Secret" in r or "Source:" in r or "zh" in r or "action=" in r]


def test_links_alone_find_the_pages_where_the_list_is_closed(mediawiki, crawled):
    (mediawiki.home / "robots.txt").write_text("User-agent: nethack-rag\nDisallow: /wiki/Special:")

    entries, _ = crawled(mediawiki.url)

    assert {"Secret plans", "Gnome lord", "Gnome leader"} <= set(entries)
    assert "Café & bar? 100%/Menu" not in entries
    assert not [request for request in mediawiki.take_requests() if "Special" in request]


def test_a_closed_site_is_not_crawled(mediawiki, crawled):
    (mediawiki.home / "robots.txt").write_text("User-agent: *\nDisallow: /")

    with pytest.raises(UserError, match=r"robots\.txt does not allow.*nethack-rag crawl DUMP"):
        crawled(mediawiki.site)
    assert mediawiki.take_requests() == ["/robots.txt"]


@pytest.mark.parametrize("skin", ["vector", "vector-2022"])
def test_saved_pages_give_the_pages_of_the_dump(mediawiki, crawled, export, tmp_path, skin):
    saved = tmp_path / "saved"
    (saved / "items").mkdir(parents=True)
    for name, query in {
        "Floating eye - NetHackWiki.HTML": "Floating_eye?",
        "1.htm": "Large_kobold?",
        "items/Wand_of_digging": "Wand_of_digging?",
        "lord.html": "Gnome_lord?redirect=no&",
        "history.html": "Armor?action=history&",
        "talk.html": "Talk:Kobold?",
        "missing.html": "Nothing?",
    }.items():
        reply = requests.get(f"{mediawiki.url}/wiki/{query}useskin={skin}")
        (saved / name).write_bytes(reply.content)

    entries, summary = crawled(saved)

    expected = export()
    titles = "Floating eye", "Kobold", "Large kobold", "Wand of digging", "Gnome lord"
    assert entries == {title: expected[title] for title in titles}
    assert summary.left_out == {"not articles": 3}


def test_an_api_update_fetches_only_what_changed(mediawiki, crawled, export):
    before, first = crawled(mediawiki.api)
    change(mediawiki)
    mediawiki.maintain("edit", "Template:Percent", text="{{{1}}} in {{{2}}}")
    mediawiki.take_requests()

    after, summary = crawled(mediawiki.api, update=True)

    assert after == export()
    assert after["Armor"] == Redirect(title="Armor", target="Armour")
    assert "Wand of digging" in set(before) - set(after)
    assert "(1 in 4)" in after["Kobold"].sections[0].paragraphs[0]
    assert (summary.fetched, summary.removed, summary.unchanged) == (6, 1, first.fetched - 5)
    (content,) = [request for request in mediawiki.take_requests() if "revids=" in request]
    assert content.split("revids=")[1].split("&")[0].count("|") == 5


def test_the_api_updates_what_a_dump_began(mediawiki, crawled, export, tmp_path):
    export()
    mediawiki.maintain("edit", "Dagger", text="Sharp.")

    entries, summary = crawled(mediawiki.api, to=tmp_path / "export.jsonl", update=True)

    assert summary.fetched == 1
    assert entries["Dagger"].sections[0].paragraphs == ("Sharp.",)


def test_a_crawl_that_is_no_update_fetches_everything_again(mediawiki, crawled):
    _, first = crawled(mediawiki.api)
    _, second = crawled(mediawiki.api)

    assert (second.fetched, second.unchanged) == (first.fetched, 0)


def test_a_site_update_fetches_only_what_changed(mediawiki, crawled, export):
    crawled(mediawiki.site)
    change(mediawiki)

    entries, summary = crawled(mediawiki.site, update=True)

    assert entries == without(export(), "Secret plans")
    # Five changed, and three more have a link that changed colour: the main page, Kobold, and
    # the redirect that is served as Kobold.
    assert (summary.fetched, summary.removed, summary.unchanged) == (8, 1, 9)


@pytest.mark.parametrize("source", ["api", "site"])
def test_a_killed_crawl_goes_on_where_it_stopped(mediawiki, crawled, out, tmp_path, source):
    url = getattr(mediawiki, source)
    whole, in_one_go = crawled(url, to=tmp_path / "whole.jsonl")
    killed = subprocess.run([sys.executable, "-c", KILLED_CRAWL, url, out])
    assert (killed.returncode, out.exists()) == (-signal.SIGKILL, False)

    entries, summary = crawled(url)

    assert entries == whole
    assert summary.unchanged >= 9
    assert summary.fetched == in_one_go.fetched - summary.unchanged


def test_a_crawl_before_a_date_gives_the_wiki_as_it_was(mediawiki, crawled, out, tmp_path):
    then, _ = crawled(mediawiki.api, to=tmp_path / "then.jsonl")
    change(mediawiki)
    mediawiki.maintain("edit", "Template:Percent", text="{{{1}}} in {{{2}}}")
    mediawiki.maintain("moveBatch", "--noredirects", text="Armour|Gear\nFloating eye|Armour")
    crawled(mediawiki.api)
    mediawiki.take_requests()

    def stop_at_the_last(done, total):
        if total - done == 1:
            raise KeyboardInterrupt

    date = {"before": "2024-06", "update": True}
    with pytest.raises(KeyboardInterrupt):
        crawled(mediawiki.api, **date, stage=lambda name: nullcontext(stop_at_the_last))
    entries, summary = crawled(mediawiki.api, **date)

    assert entries.pop("Gear") == Redirect(title="Gear", target="Armor")
    assert entries.pop("Armour") == Redirect(title="Armour", target="Floating eye")
    for title, now in {"Armor": "Gear", "Floating eye": "Armour"}.items():
        then[title] = then[title].model_copy(update={"url": f"{mediawiki.url}/wiki/{now}"})
    assert entries == without(then, "Wand of digging")  # the API hides what has been deleted
    assert (summary.fetched, summary.left_out["created later"]) == (1, 1)
    # Once for each page that was edited, created or moved since, in both runs together.
    assert sum("rvstart" in request for request in mediawiki.take_requests()) == 6

    kept = out.read_bytes()
    with pytest.raises(UserError, match="no article"):
        crawled(mediawiki.api, before="2024-01-01T00:00:00Z")  # the very time of the first edits
    assert out.read_bytes() == kept


def test_waits_as_long_as_a_lagging_wiki_asks(mediawiki, crawled, waits):
    Path(mediawiki.home / "lagging").touch()
    notices = []

    entries, _ = crawled(mediawiki.api, notify=notices.append)

    assert waits == [5]
    assert "maxlag" in notices[0]
    assert "Kobold" in entries
