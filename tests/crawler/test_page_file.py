import codecs
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_base.errors import UserError
from wiki_crawler.page_file import read_pages, read_source, write_pages
from wiki_crawler.pages import Page, Redirect, Section, Source

SOURCE = Source(name="Wiki", licence="CC0")
ENTRIES = [
    Page(title="Newt", url="u", sections=(Section(paragraphs=("Harmless.",)),)),
    Redirect(title="Eft", target="Newt"),
]
FAULTS = {
    "is empty": lambda file: b"",
    "is not a pages file": lambda file: b"<mediawiki><page/></mediawiki>",
    "not a pages file": gzip.compress,
    "is cut off at line 3": lambda file: file[:-30],
    "is cut off: its last line": lambda file: b"".join(file.splitlines(keepends=True)[:-1]),
    "is damaged at line 2": lambda file: file.replace(b'"url"', b'"address"'),
    "has format 2, newer": lambda file: b'{"format":2,"other":"fields"}\n',
}


@given(st.lists(st.text(), max_size=3))
def test_any_text_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    pages = [Page(title=text, url="", sections=(Section(paragraphs=(text,)),)) for text in texts]

    write_pages(path, SOURCE, pages)

    assert list(read_pages(path)) == pages


def test_a_file_saved_again_on_windows_reads_the_same(out):
    write_pages(out, SOURCE, ENTRIES)
    out.write_bytes(codecs.BOM_UTF8 + out.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")

    assert (read_source(out), list(read_pages(out))) == (SOURCE, ENTRIES)


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(out, cause):
    write_pages(out, SOURCE, ENTRIES)
    out.write_bytes(FAULTS[cause](out.read_bytes()))

    with pytest.raises(UserError, match=f"{cause}.*nethack-rag crawl"):
        list(read_pages(out))


def test_a_missing_file_names_the_command_that_makes_it(out):
    with pytest.raises(UserError, match=r"No pages file.*nethack-rag crawl --out"):
        read_source(out)
