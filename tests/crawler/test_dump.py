"""Dumps: their forms, what is kept of them, and the bad ones."""

import bz2
import codecs
import gzip
import lzma
import re
from itertools import permutations

import pytest

from rag_base.errors import UserError
from wiki_crawler import limits
from wiki_crawler.cache import open_cache
from wiki_crawler.page_file import read_source
from wiki_crawler.pages import Infobox, Page, Redirect, Section, Source, Table

FORMS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "bzip2 in two streams": lambda xml: bz2.compress(xml[:999]) + bz2.compress(xml[999:]),
    "Windows": lambda xml: codecs.BOM_UTF8 + xml.replace(b"\n", b"\r\n"),
    "UTF-16": lambda xml: xml.decode().encode("utf-16"),
    "schema 0.10": lambda xml: xml.replace(b"0.11", b"0.10"),
    "no namespace numbers": lambda xml: xml.replace(b"ns>", b"other>"),
}
ENTITIES = b'<!DOCTYPE m [<!ENTITY a "ha"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "wiki.xml">]>'
BAD_DUMPS = {
    "is empty": lambda xml: b"\n",
    "is empty.": lambda xml: gzip.compress(b""),
    r"is cut off after \d+ pages": lambda xml: xml[: len(xml) // 2],
    "is cut off after": lambda xml: gzip.compress(xml)[:-9],
    "is cut off": lambda xml: bz2.compress(xml)[:-9],
    "is cut off ": lambda xml: xml[:30],
    r"is damaged \(": lambda xml: gzip.compress(xml)[:40] + bytes(400),
    r"is damaged XML \(.*line": lambda xml: xml.replace(b"</title>", b"</titel>"),
    r"is damaged XML \(undefined entity": lambda xml: xml.replace(b"Kobold", b"&c;"),
    "is not XML": lambda xml: b"title,text\nNewt,harmless\n",
    "is not XML.*encoding": lambda xml: b'<?xml version="1.0" encoding="runes"?>' + xml,
    "is a web page": lambda xml: b"<!DOCTYPE html><html><body>Not found</body></html>",
    "challenge page": lambda xml: b"<!DOCTYPE html><title>Just a moment...</title>",
    "starts with <rss>": lambda xml: b"<rss></rss>",
    "may hide XML entities": lambda xml: ENTITIES + xml.replace(b"Kobold", b"&b;&c;"),
    "nested more than 100": lambda xml: b"<mediawiki>" + b"<a>" * 1_000,
    "tag or comment of more than": lambda xml: b"<mediawiki><!--" + b"x" * 3_000_000,
    "xz archive": lzma.compress,
    "has no article.*it has no text": lambda xml: re.sub(rb"<text [^<]*</text>", b"<text/>", xml),
    "has no article": lambda xml: b"<mediawiki></mediawiki>",
}


@pytest.fixture
def crawled_text(crawled, tmp_path):
    def run(text):
        (tmp_path / "dump.xml").write_text(text, "utf-8")
        return crawled(tmp_path / "dump.xml")

    return run


def test_a_page_in_the_live_wikis_markup(crawled, dump, out):
    entries, summary = crawled(dump)

    box = Infobox(
        kind="monster",
        name="floating eye",
        fields=(
            ("Symbol", "blue 'e'"),
            ("Difficulty", "3"),
            ("Attacks", "Passive 0d70 paralysis"),
            ("Speed", "1"),
            ("Base AC", "9"),
            ("Frequency", "5 (Common)"),
            ("Resistances conveyed", "Telepathy (100%)"),
        ),
        traits=(
            "A floating eye can fly.",
            "A floating eye has no limbs.",
            "A floating eye is normally generated hostile.",
        ),
    )
    lead = "A floating eye, blue 'e', freezes whoever hits it in melee. It does so 2/3 of the time."
    message = '"You are frozen by the floating eye\'s gaze!": You hit it while it could see you.'
    assert entries["Floating eye"] == Page(
        title="Floating eye",
        url="https://wiki.example/wiki/Floating_eye",
        revision=102,
        categories=("Monsters",),
        versions=("3.6.7",),
        sections=(
            Section(infoboxes=(box,), paragraphs=(lead,)),
            Section(
                headings=("Strategy",),
                paragraphs=(
                    "Use any of these:",
                    "a blindfold",
                    "missiles; daggers; rocks",
                    "Step back.",
                ),
                listed=(1, 2, 3),
                upcoming=("3.7.0: The freeze is shorter. Even at low Luck.",),
            ),
            Section(
                headings=("Strategy", "Messages"),
                paragraphs=(message, "Glancing blow: It lived. An indented remark."),
            ),
            Section(
                headings=("Variants", "SLASH'EM"), paragraphs=("Here it has a cousin that bleeds.",)
            ),
        ),
    )
    assert entries["Armor"].sections[0].tables == (
        Table(
            columns=("Name", "Protection AC", "Protection MC", "Cost (zm)", "Group"),
            rows=(
                ("plate mail", "7", "2", "600", "Suits"),
                ("crystal plate mail", "7", "2", "820", "Suits"),
                ("dwarvish cloak", "0", "1", "50", "Cloaks"),
            ),
            caption="Things to wear",
        ),
    )
    assert not summary.not_understood
    assert read_source(out) == Source(name="NetHackWiki", licence="CC BY-SA 3.0")


def test_redirects_lead_straight_to_an_article_and_loops_are_named(crawled, dump):
    entries, summary = crawled(dump)

    gaze = "You are frozen by the floating eye's gaze!"
    assert [entry for entry in entries.values() if isinstance(entry, Redirect)] == [
        Redirect(title="Gnome boss", target="Gnome leader"),
        Redirect(title="Gnome lord", target="Gnome leader"),
        Redirect(title="Large kobold", target="Kobold", section="Large kobold"),
        Redirect(title=gaze, target="Floating eye", section="Messages"),
    ]
    assert summary.skipped["Tail"] == "a redirect loop: Tail -> Ouroboros -> Tail"
    assert summary.left_out == {"translations": 1, "not articles": 3}


def test_titles_that_only_look_foreign_are_kept(crawled_text, dump_of):
    titles = ["Help/hh", "NetHack: The Next Generation", "SLASH'EM/Monsters"]

    entries, _ = crawled_text(dump_of(dict.fromkeys([*titles, "Newt/ko", "Forum:Help"], "Text.")))

    assert list(entries) == titles


def test_a_title_is_spaced_as_the_wiki_spaces_it(crawled_text, dump_of):
    pages = {
        "Gnome\xa0lord": "{{Small print}}",
        "Red__mold": "Text.",
        "Template:Small_print": "Hi.",
    }

    entries, summary = crawled_text(dump_of(pages))

    assert list(entries) == ["Gnome lord", "Red mold"]
    assert not summary.not_understood


@pytest.mark.parametrize("between", ["", "</page><page><title>Newt</title>"])
def test_the_latest_revision_wins_in_any_order(crawled_text, between):
    history = [(90, 2009, "Imported."), (4, 2020, "Same second."), (5, 2020, "New.")]
    revision = "<revision><id>{}</id><timestamp>{}-05-01T00:00:00Z</timestamp><text>{}</text>"
    for order in permutations(history):
        page = between.join(f"{revision.format(*it)}</revision>" for it in order)

        entries, _ = crawled_text(f"<mediawiki><page><title>Newt</title>{page}</page></mediawiki>")

        assert (entries["Newt"].revision, entries["Newt"].sections[0].paragraphs) == (5, ("New.",))


@pytest.mark.parametrize("word", ["#WEITERLEITUNG ", "#転送", "#перенаправление: "])
def test_a_redirect_in_any_language_is_a_redirect(crawled_text, dump_of, word):
    dump = dump_of({"Eft": f"{word}[[newt#Young]]", "Newt": "#Eat [[it]]\n#Rest"})

    entries, _ = crawled_text(dump.replace("<revision>", '<redirect title="Newt"/><revision>', 1))

    assert entries["Eft"] == Redirect(title="Eft", target="Newt", section="Young")
    assert entries["Newt"].sections[0].paragraphs == ("Eat it", "Rest")


def test_bad_pages_are_skipped_and_named(crawled_text, dump_of):
    huge = "x" * (limits.MAX_WIKITEXT + 1)
    pages = {"Huge": huge, "Self": "#REDIRECT [[self]]", "Good": "Yes."}

    entries, summary = crawled_text(dump_of(pages | {"Source:Huge.c": huge, "T" * 300: "Long."}))

    assert list(entries) == ["Good"]
    assert summary.skipped == {
        "Huge": "more than 2 MiB of wikitext",
        "Self": "a redirect loop: Self -> Self",
        "T" * 255: "a title of more than 255 characters",
    }


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pages_from_a_file_or_an_address(form, crawled, dump, server):
    expected, _ = crawled(dump)
    saved = dump.with_name("DUMP (1)")
    saved.write_bytes(FORMS[form](dump.read_bytes()))
    server.answer = lambda path: (200, {}, saved.read_bytes())

    assert crawled(saved)[0] == expected
    assert crawled(f"{server.url}/wiki.XML.gz")[0] == expected


@pytest.mark.parametrize("cause", BAD_DUMPS)
def test_a_bad_dump_is_refused_and_earlier_work_is_kept(cause, crawled, dump, out, tmp_path):
    crawled(dump)
    before = {path: path.read_bytes() for path in out.parent.iterdir()}
    (tmp_path / "bad.xml").write_bytes(BAD_DUMPS[cause](dump.read_bytes()))

    with pytest.raises(UserError, match=f"{cause}.*nethack-rag crawl"):
        crawled(tmp_path / "bad.xml")

    assert {path: path.read_bytes() for path in out.parent.iterdir()} == before


def test_a_failed_first_crawl_leaves_nothing(crawled, out, tmp_path):
    with pytest.raises(UserError, match=r"No such file.*nethack-rag crawl"):
        crawled(tmp_path / "missing.xml")

    assert list(out.parent.iterdir()) == []


def test_a_source_is_never_overwritten(crawled, dump, tmp_path):
    other = tmp_path / "another-dump.xml"
    other.write_bytes(dump.read_bytes())

    for source in (other, dump):
        with pytest.raises(UserError, match=r"is not a pages file.*--out"):
            crawled(source, to=other)

    assert other.read_bytes() == dump.read_bytes()


def test_an_out_that_cannot_be_a_file_is_refused(crawled, dump):
    with pytest.raises(UserError, match=r"is a folder.*--out"):
        crawled(dump, to=dump.parent)
    with pytest.raises(UserError, match=r"is a file, not a folder.*--out"):
        crawled(dump, to=dump / "pages.jsonl")


def test_two_crawls_cannot_write_the_same_pages(crawled, dump, out):
    with open_cache(out), pytest.raises(UserError, match="Another crawl"):
        crawled(dump)


def test_a_damaged_cache_is_named(crawled, dump, out):
    crawled(dump)
    out.with_suffix(".jsonl.mirror").write_bytes(b"not a database" * 100)

    with pytest.raises(UserError, match=r"pages\.jsonl\.mirror is damaged.*delete it"):
        crawled(dump)


def test_the_draft_of_a_killed_crawl_is_cleared_away(crawled, dump, out):
    out.parent.mkdir()
    out.with_name(".0123456789ab.pages.jsonl").touch()

    crawled(dump)

    assert sorted(p.name for p in out.parent.iterdir()) == ["pages.jsonl", "pages.jsonl.mirror"]
