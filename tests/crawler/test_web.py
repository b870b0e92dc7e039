"""Politeness, and servers that fail in ways a healthy MediaWiki will not."""

import gzip
import json
import socket
import time
from email.utils import formatdate

import pytest

from rag_base.errors import UserError

HTML = {"Content-Type": "text/html"}
CHALLENGE = "<!DOCTYPE html><html><title>Just a moment...</title></html>"


def in_turn(*answers):
    """Give each answer once, and the last from then on."""
    remaining = list(answers)
    return lambda path: remaining.pop(0) if remaining[1:] else remaining[0]


def site(server, titles, robots="", **faults):
    """Serve a wiki whose every page links to all the others."""

    def answer(path):
        title = path.removeprefix("/wiki/")
        if title in faults:
            return faults[title]
        if title not in titles:
            return (200, {}, robots) if path == "/robots.txt" else (404, {}, "")
        links = "".join(f'<a href="/wiki/{other}">{other}</a>' for other in titles)
        body = f'<h1 id="firstHeading">{title}</h1><div id="mw-content-text">{links}</div>'
        return 200, HTML, f"<html><body>{body}</body></html>"

    server.answer = answer
    server.requests.clear()
    return f"{server.url}/wiki/{titles[0]}"


def paths(server):
    return [request.path for request in server.requests]


def test_backs_off_and_honours_retry_after(server, crawled, dump, waits):
    server.answer = in_turn(
        (502, {}, ""),
        (503, {"Retry-After": "soon"}, ""),
        (429, {"Retry-After": "40"}, ""),
        (429, {"Retry-After": formatdate(time.time() + 300, usegmt=True)}, ""),
        (200, {}, dump.read_bytes()),
    )

    entries, _ = crawled(f"{server.url}/dump.xml", delay=1)

    assert waits == [2, 4, 40, pytest.approx(300, abs=60)]
    assert "Kobold" in entries
    assert server.requests[0].headers["User-Agent"].startswith("nethack-rag/")


@pytest.mark.parametrize("source", ["dump.xml", "api.php", "wiki/Main_Page"])
@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ((503, {}, ""), "failed 5 times.*HTTP 503.*later", 5),
        ((429, {"Retry-After": "86400"}, ""), "asks for a wait of .*HTTP 429", 1),
        ((403, {"cf-mitigated": "challenge"}, ""), "challenge page.*dump", 1),
        ((403, HTML, CHALLENGE), "challenge page.*dump", 1),
        ((503, HTML, CHALLENGE), "challenge page.*dump", 1),
        ((200, HTML, CHALLENGE), "challenge page.*dump", 1),
        ((302, {"Location": "/robots.txt"}, ""), "redirects in a loop", 11),
    ],
)
def test_a_failing_server_is_left_alone(server, crawled, waits, source, answer, cause, requests):
    server.answer = in_turn(answer)

    with pytest.raises(UserError, match=cause):
        crawled(f"{server.url}/{source}")
    assert len(server.requests) == requests


def test_a_server_that_is_not_there_is_not_waited_for(crawled, waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"Cannot reach.*Connection refused.*crawl guide"):
            crawled(f"http://127.0.0.1:{unused.getsockname()[1]}/dump.xml", delay=1)
    assert waits == []


def ranges(server, body, version, most, heeds_if_range=True):
    """Serve a file by ranges, and break off after `most` bytes of each reply."""

    def answer(path):
        asked = server.requests[-1].headers
        if not asked["Range"] or (heeds_if_range and asked["If-Range"] not in version.values()):
            return 200, version | {"Content-Length": len(body)}, body[:most]
        start = int(asked["Range"].removeprefix("bytes=").removesuffix("-"))
        if start >= len(body):
            return 416, version, ""
        span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
        return 206, version | span | {"Content-Length": len(body) - start}, body[start:][:most]

    server.answer = answer
    server.requests.clear()
    return f"{server.url}/dump.xml"


@pytest.mark.parametrize("version", [{"ETag": '"1"'}, {"ETag": 'W/"1"', "Last-Modified": "then"}])
def test_a_download_goes_on_where_it_broke_off(server, crawled, dump_of, out, version):
    body = dump_of({"Newt": "Weak. " * 100}).encode()

    entries, _ = crawled(ranges(server, body, version, most=100))

    assert entries["Newt"].sections[0].paragraphs == (("Weak. " * 100).strip(),)
    asked = [request.headers["Range"] for request in server.requests]
    assert asked == [None, *(f"bytes={start}-" for start in range(100, len(body), 100))]
    assert not list(out.parent.glob("*.part"))


@pytest.mark.parametrize(
    ("text", "tag", "heeds_if_range", "requests"),
    [
        ("Old. " * 100, '"1"', True, 1),
        ("New. " * 100, '"2"', True, 1),
        ("New. " * 100, '"2"', False, 2),
        ("Short.", '"2"', False, 2),
    ],
    ids=["same", "changed", "If-Range ignored", "shorter"],
)
def test_a_later_crawl_resumes_only_the_same_file(
    server, crawled, dump_of, text, tag, heeds_if_range, requests
):
    url = ranges(server, dump_of({"Newt": "Old. " * 100}).encode(), {"ETag": '"1"'}, most=700)
    first = server.answer
    server.answer = lambda path: (503, {}, "") if server.requests[1:] else first(path)
    with pytest.raises(UserError, match="what was fetched is kept"):
        crawled(url)

    ranges(server, dump_of({"Newt": text}).encode(), {"ETag": tag}, None, heeds_if_range)

    assert crawled(url)[0]["Newt"].sections[0].paragraphs == (text.strip(),)
    assert (server.requests[0].headers["Range"], len(server.requests)) == ("bytes=700-", requests)


def test_a_download_with_no_version_starts_again_and_is_given_up(server, crawled, dump):
    with pytest.raises(UserError, match=r"5 times.*is cut off"):
        crawled(ranges(server, dump.read_bytes(), {}, most=5000))
    assert [request.headers["Range"] for request in server.requests] == [None] * 5


def test_a_dump_is_known_by_its_content_and_may_be_compressed_on_the_way(server, crawled, dump):
    server.answer = in_turn((200, {"Content-Encoding": "gzip"}, gzip.compress(dump.read_bytes())))

    assert crawled(f"{server.url}/download?id=1")[0] == crawled(dump)[0]


SITE_INFO = {"query": {"general": {"sitename": "W", "base": "http://w.example/Main"}}}


def test_the_api_is_asked_again_after_an_internal_error_and_marks_redirects(server, crawled, waits):
    def reply(*pages):
        return 200, {}, json.dumps({"batchcomplete": True, "query": {"pages": pages}})

    def page(number, title, text, **more):
        revision = {"revid": number, "slots": {"main": {"content": text}}}
        return {"title": title, "ns": 0, "lastrevid": number, "revisions": [revision], **more}

    code = "internal_api_error_DBQueryError"
    failure = 200, {"MediaWiki-API-Error": code}, json.dumps({"error": {"code": code}})
    pages = reply(page(1, "Newt", "Weak."), page(2, "Eft", "#PATRZ [[Newt]]", redirect=True))
    described = 200, {}, json.dumps(SITE_INFO | {"batchcomplete": True})
    server.answer = in_turn(described, failure, pages, reply(), failure, failure, pages)

    entries, _ = crawled(f"{server.url}/api.php")

    assert (entries["Eft"].target, len(server.requests)) == ("Newt", 7)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, "", "HTTP 404 Not Found"),
        (200, "<html>Welcome</html>", "not MediaWiki's JSON"),
        (200, {"error": {"code": "readapidenied", "info": "Log in."}}, "readapidenied: Log in"),
        (200, SITE_INFO, "neither complete nor continued"),
        (200, SITE_INFO | {"continue": {"gapcontinue": "A"}}, "round in a circle"),
    ],
)
def test_an_api_that_does_not_work_is_refused(server, crawled, status, body, cause):
    server.answer = in_turn((status, {}, body if isinstance(body, str) else json.dumps(body)))

    with pytest.raises(UserError, match=f"{cause}.*nethack-rag crawl DUMP"):
        crawled(f"{server.url}/api.php")


@pytest.mark.parametrize(("robots", "pause"), [("", 2), ("User-agent: *\nCrawl-delay: 7", 7)])
def test_pauses_between_requests(server, crawled, waits, robots, pause):
    crawled(site(server, "ABC", robots), delay=2)

    assert waits == [pause] * (len(server.requests) - 1)


def test_a_redirect_is_not_followed_past_robots_txt_or_off_the_site(server, crawled):
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    start = site(
        server,
        "ABC",
        "\ufeffuser-agent: *\r\ndisallow: /closed\r\n",
        B=(302, {"Location": "/closed"}, ""),
        C=(302, {"Location": f"{elsewhere}/away"}, ""),
    )

    entries, summary = crawled(start)

    assert (list(entries), list(summary.skipped)) == (["A"], ["B", "C"])
    assert not {"/closed", "/away"} & set(paths(server))


def test_a_failing_page_is_named_and_its_earlier_copy_kept(server, crawled, waits):
    crawled(site(server, "AB"))

    entries, summary = crawled(site(server, "ABC", B=(500, {}, ""), C=(403, {}, "")), update=True)

    assert list(entries) == ["A", "B"]
    assert summary.skipped == {
        "B": "HTTP 500 Internal Server Error, 5 times (its earlier copy is kept)",
        "C": "HTTP 403 Forbidden",
    }


@pytest.mark.parametrize("fault", [(403, {}, ""), (503, {}, ""), (403, HTML, CHALLENGE)])
def test_a_crawl_that_is_stopped_keeps_its_work(server, crawled, out, waits, fault):
    crawled(site(server, "Z"))
    before = out.read_bytes()
    with pytest.raises(UserError):
        crawled(site(server, "ABCDEF", C=fault, D=fault, E=fault))
    assert "/wiki/F" not in paths(server)
    assert out.read_bytes() == before

    entries, _ = crawled(site(server, "ABCDEF"))

    assert list(entries) == list("ABCDEFZ")
    assert "/wiki/B" not in paths(server)


def test_an_address_that_is_no_wiki_is_refused(server, crawled):
    server.answer = in_turn((200, HTML, "<html><p>A shop</p></html>"))

    with pytest.raises(UserError, match="not a MediaWiki page"):
        crawled(server.url)


@pytest.mark.parametrize(("update", "left", "removed"), [(False, "AB", 0), (True, "A", 1)])
def test_only_an_update_drops_a_page_that_is_gone(server, crawled, out, update, left, removed):
    crawled(site(server, "AB"))
    out.with_suffix(".jsonl.mirror").unlink()

    entries, summary = crawled(site(server, "A"), update=update)

    assert (list(entries), summary.removed) == (list(left), removed)
