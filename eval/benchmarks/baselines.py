"""What the index is compared with: BM25 alone, and the recipe of most tutorials."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import mwparserfromhell
import numpy as np
from defusedxml import ElementTree
from langchain_text_splitters import RecursiveCharacterTextSplitter

from benchmarks.labels import Hit
from rag_base.errors import UserError
from wiki_index.models import Embedder
from wiki_index.searching.keywords import Keywords
from wiki_index.searching.vectors import VectorSearch
from wiki_index.segmenting.passages import Passage

Retriever = Callable[[str, int], list[Hit]]

# As in LangChain's own tutorial. The chunks are about three times as long as our passages, which
# favours the baseline at any given k.
CHUNK_CHARACTERS = 1000
CHUNK_OVERLAP = 200


def read_wikitext(dump: Path) -> dict[str, str]:
    """Return the raw text of each article, by title."""
    try:
        pages = ElementTree.parse(dump).findall("{*}page")
    except ElementTree.ParseError as error:
        raise UserError(f"The benchmark reads only plain XML. Unpack {dump} first.") from error
    return {
        page.findtext("{*}title", ""): page.findtext("{*}revision/{*}text", "")
        for page in pages
        if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None
    }


def usual_recipe(wikitext: Mapping[str, str], embedder: Embedder) -> Retriever:
    """Retrieve by `strip_code`, fixed chunks with their titles, and a flat FAISS index."""
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=CHUNK_CHARACTERS, chunk_overlap=CHUNK_OVERLAP
    )
    chunks = [
        Hit(title, chunk)
        for title, text in wikitext.items()
        for chunk in splitter.split_text(mwparserfromhell.parse(text).strip_code())
    ]
    search = VectorSearch(embedder.documents([f"{title}: {text}" for title, text in chunks]))
    return lambda query, k: [chunks[row] for row in search.nearest(embedder.queries([query]), k)[0]]


def bm25_alone(passages: Sequence[Passage]) -> Retriever:
    """Retrieve by BM25, with the index's own passages, headings, stemmer and version filter."""
    current = [passage for passage in passages if not passage.version]
    keywords = Keywords.of([passage.indexed_text for passage in current])
    return lambda query, k: [
        Hit(current[row].title, current[row].text)
        for row in np.argsort(-keywords.scores(query), kind="stable")[:k]
    ]
