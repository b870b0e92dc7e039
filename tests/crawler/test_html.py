"""Saved pages, and the real wiki's own HTML beside its snapshot."""

import json

import pytest

from rag_base.errors import UserError
from wiki_crawler import limits
from wiki_crawler.crawl import crawl
from wiki_crawler.page_file import read_pages
from wiki_crawler.pages import Page
from wiki_crawler.rendered.page import RenderedPage

SKINNED = (
    "<html><head>{charset}<title>Caf\xe9 - NetHackWiki</title></head><body>"
    '<h1 id="firstHeading">Caf\xe9</h1><div id="mw-content-text"><p>Cr\xeape\nhere.</p></div>'
    '<div id="catlinks"><ul><li><a>Nethack-367 articles</a></li><li><a>Shops</a></li></ul></div>'
    "</body></html>"
)


@pytest.fixture(scope="module")
def snapshot(shared, tmp_path_factory):
    out = tmp_path_factory.mktemp("snapshot") / "pages.jsonl"
    summary = crawl(shared / "wiki" / "snapshot.xml", out)
    return {page.title: page for page in read_pages(out) if isinstance(page, Page)}, summary


def boxes(pages):
    return {box.name: box for page in pages for part in page.sections for box in part.infoboxes}


def test_all_of_the_snapshot_is_understood(snapshot):
    _, summary = snapshot

    assert (summary.pages, summary.redirects, summary.infoboxes) == (310, 139, 267)
    assert not summary.skipped
    assert not summary.not_understood


def test_every_rendered_infobox_reads_as_its_wikitext_does(snapshot, shared):
    rendered = json.loads((shared / "wiki/html/monster-infoboxes.json").read_text("utf-8"))
    from_html = boxes(RenderedPage(html).read(name, "") for name, html in rendered.items())
    from_dump = boxes(snapshot[0].values())

    assert len(from_html) == 267
    assert from_html.keys() == from_dump.keys()
    differing = {name for name in from_html if from_html[name] != from_dump[name]}
    # The snapshot has only the first symbol and the first list of a box that has several.
    assert differing == {
        *("nymph", "unicorn", "dragon", "naga hatchling", "Master of Thieves"),
        *("succubus / incubus", "caveman / cavewoman", "priest / priestess"),
    }
    for name in differing:
        assert set(from_html[name].traits) >= set(from_dump[name].traits)
    assert [trait for trait in from_html["dragon"].traits if "to eat" in trait] == [
        "A green dragon is poisonous to eat.",
        "A yellow dragon is acidic to eat.",
    ]


def test_the_rendered_tables_read_as_their_wikitext_does(snapshot, shared, crawled):
    def table(page):
        (found,) = (table for section in page.sections for table in section.tables)
        return [dict(zip(found.columns, row, strict=True)) for row in found.rows]

    entries, _ = crawled(shared / "wiki" / "html")

    armor, weapons = table(entries["Armor-table"]), table(entries["Weapon-table"])
    flat = [row | {"Effect": row["Effect"].replace("^", "")} for row in armor]
    assert flat == table(snapshot[0]["Armor"])  # the snapshot has no superscripts
    assert (armor[2]["Name"], armor[2]["AC"], armor[2]["Group"]) == ("leather jacket", "1", "Suits")
    assert [weapons[1][name] for name in ("Damage (S)", "Damage (L)")] == ["d4", "d3"]
    assert weapons[1]["Glyph"] == "cyan ')'"  # the snapshot's table has no colours
    blank = {"Glyph": ""}
    assert [row | blank for row in weapons] == [row | blank for row in table(snapshot[0]["Weapon"])]


@pytest.mark.parametrize(
    ("encoding", "charset"),
    [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("cp1252", '<meta charset="windows-1252">')],
)
def test_a_page_saved_without_scripts_in_any_encoding(crawled, tmp_path, encoding, charset):
    file = tmp_path / "saved.HTM"
    file.write_text(SKINNED.format(charset=charset), encoding, newline="\r\n")

    page = crawled(file)[0]["Caf\xe9"]

    assert page.sections[0].paragraphs == ("Cr\xeape here.",)
    assert (page.url, page.versions, page.categories) == (file.as_uri(), ("3.6.7",), ("Shops",))


def test_bad_files_are_skipped_and_named(crawled, tmp_path):
    good = SKINNED.format(charset="")
    files = {
        "good.html": (good, None),
        "good_files/frame.html": ("<p>An advertisement</p>", None),
        "style.css": ("Not HTML", None),
        "empty.html": ("", "it is empty"),
        "cut.html": (good[:-40], "the HTML is cut off"),
        "wall.html": ("<title>Just a moment...</title>", "it is a challenge page"),
        "deep.html": ("<div>" * 100_000, "HTML tags or lists nested more than 100 deep"),
        "huge.html": ("x" * (limits.MAX_HTML + 1), "more than 8 MiB of HTML"),
    }
    (tmp_path / "saved" / "good_files").mkdir(parents=True)
    for name, (text, _) in files.items():
        (tmp_path / "saved" / name).write_text(text, "utf-8")

    entries, summary = crawled(tmp_path / "saved")

    assert list(entries) == ["Caf\xe9"]
    assert {path: why.split(",")[0] for path, why in summary.skipped.items()} == {
        str(tmp_path / "saved" / name): why for name, (_, why) in files.items() if why
    }


def test_a_folder_with_no_html_is_refused(crawled, dump):
    with pytest.raises(UserError, match=r"has no HTML files.*nethack-rag crawl DUMP"):
        crawled(dump.parent)
