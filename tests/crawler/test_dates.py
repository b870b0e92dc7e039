"""The date of `crawl --before`, and the sources that cannot take one."""

import pytest

from rag_base.errors import UserError
from wiki_crawler.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "5.0",
        " NetHack 5.0.0",
        "2026-05",
        "2026-05-01",
        "2026-05-01t00:00z",
        "2026-05-01 02:00+02:00",
    ],
)
def test_ways_to_say_when_5_0_came_out(text):
    assert parse_date(text).isoformat() == "2026-05-01T00:00:00+00:00"


@pytest.mark.parametrize("text", ["", "3.6.7", "1/5/2026", "2026-13", "0001-01-01T00:00+01:00"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(UserError, match=r"--before 5\.0"):
        parse_date(text)


def test_only_an_api_has_a_past(crawled, dump, server, out):
    for source in (dump, dump.parent, f"{server.url}/wiki.xml.gz", f"{server.url}/wiki/Newt"):
        with pytest.raises(UserError, match=r"only a wiki's API.*api\.php --before 5\.0"):
            crawled(source, before="5.0")
    assert (server.requests, out.parent.exists()) == ([], False)


def test_the_field_guide_has_no_past(cli, out):
    done = cli("crawl", "guide", "--before", "5.0", "--out", out, cold=True)

    assert (done.returncode, "only a wiki's API" in done.stderr, out.exists()) == (2, True, False)
