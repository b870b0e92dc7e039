import string
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from wiki_crawler.crawl import crawl
from wiki_index.build import build_index
from wiki_index.defaults import EMBEDDER
from wiki_index.index import WikiIndex
from wiki_index.models import Embedder

WIKI = Path(__file__).with_name("wiki.txt")


@pytest.fixture(scope="session")
def crawled(tmp_path_factory):
    """Turn wikitext by title into a file of pages, by way of a dump."""

    def run(wikitext):
        folder = tmp_path_factory.mktemp("pages")
        pages = "".join(
            f"<page><title>{escape(title)}</title><ns>0</ns>"
            f"<revision><id>{100 + number}</id><text>{escape(text)}</text></revision></page>"
            for number, (title, text) in enumerate(wikitext.items())
        )
        site = "<sitename>NetHackWiki</sitename><base>https://wiki.example/wiki/Main_Page</base>"
        dump = folder / "dump.xml"
        dump.write_text(f"<mediawiki><siteinfo>{site}</siteinfo>{pages}</mediawiki>", "utf-8")
        crawl(dump, folder / "pages.jsonl")
        return folder / "pages.jsonl"

    return run


@pytest.fixture(scope="session")
def wikitext():
    """Pages written for these tests, in the live wiki's markup."""
    chunks = WIKI.read_text("utf-8").split("@@ ")[1:]
    return {title: text.strip() for title, _, text in (chunk.partition("\n") for chunk in chunks)}


@pytest.fixture(scope="session")
def pages(crawled, wikitext):
    return crawled(wikitext)


@pytest.fixture(scope="session")
def embedder():
    return Embedder(EMBEDDER, "cpu")


@pytest.fixture(scope="session")
def index(pages, embedder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    build_index([pages], folder, embedder)
    return WikiIndex.open(folder, "cpu")


@pytest.fixture(scope="session")
def save_tiny_model():
    """Save a real, untrained sentence-transformers model that reads one letter as one token."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    def save(folder, seed=0, window=512):
        letters = string.ascii_lowercase + string.digits
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
        tokens += [f"##{letter}" for letter in letters]
        vocabulary = {token: number for number, token in enumerate(tokens)}
        torch.manual_seed(seed)
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
        BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)).save_pretrained(
            folder
        )
        BertTokenizer(vocabulary, model_max_length=window).save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def tiny(save_tiny_model, tmp_path_factory):
    """For tests in which the vectors' meaning plays no part."""
    return Embedder(save_tiny_model(tmp_path_factory.mktemp("tiny")), "cpu")


@pytest.fixture(scope="session")
def quick_index(tiny, tmp_path_factory):
    def build(*files):
        folder = tmp_path_factory.mktemp("index")
        build_index(files, folder, tiny)
        return WikiIndex.open(folder, "cpu")

    return build


@pytest.fixture(scope="session")
def snapshot(shared, quick_index, tmp_path_factory):
    pages = tmp_path_factory.mktemp("snapshot") / "pages.jsonl"
    crawl(shared / "wiki" / "snapshot.xml", pages)
    return quick_index(pages)


class WordCounter:
    window = 256

    def count_tokens(self, texts):
        return [len(text.split()) for text in texts]


@pytest.fixture(scope="session")
def word_counter():
    """Stands for the embedder in segmenting, with a token for each word."""
    return WordCounter()
