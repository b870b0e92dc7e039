import errno
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from filelock import FileLock
from sentence_transformers import SentenceTransformer

from rag_base.errors import UserError
from wiki_crawler.page_file import write_pages
from wiki_crawler.pages import Page, Redirect, Section, Source, Table
from wiki_index import store
from wiki_index.build import build_index
from wiki_index.defaults import MAX_NOTE_BYTES
from wiki_index.index import WikiIndex
from wiki_index.models import Embedder, embedding

NOTE = """# Kobold

I once lost a **knight** to
one of these.

## Loot

- They drop [darts](x) often.
"""


@pytest.fixture
def built(pages, tiny, tmp_path):
    build_index([pages], tmp_path / "index", tiny)
    return tmp_path / "index"


@pytest.fixture(scope="module")
def edited(crawled, wikitext):
    return crawled(wikitext | {"Pony": wikitext["Pony"].replace("gallop", "canter")})


def written(path, *entries):
    write_pages(path, Source(name="Test", licence="none"), entries)
    return path


def test_a_rebuild_embeds_only_what_changed_and_equals_a_fresh_build(built, edited, tiny, tmp_path):
    before = WikiIndex.open(built).fingerprint
    assert build_index([edited], built, tiny).embedded == 3  # a passage, a line and a word
    build_index([edited], tmp_path / "fresh", tiny)
    (rebuilt_id, rebuilt), (fresh_id, fresh) = map(store.read, (built, tmp_path / "fresh"))
    assert rebuilt_id == fresh_id != before
    np.testing.assert_allclose(rebuilt.passage_vectors, fresh.passage_vectors, atol=1e-5)
    np.testing.assert_allclose(rebuilt.line_vectors, fresh.line_vectors, atol=1e-5)
    np.testing.assert_allclose(rebuilt.word_vectors, fresh.word_vectors, atol=1e-5)


def test_an_interrupted_build_leaves_the_earlier_index_and_goes_on(
    pages, tiny, tmp_path, monkeypatch
):
    (tmp_path / "note.md").write_text(NOTE)
    out = tmp_path / "index"
    build_index([tmp_path / "note.md"], out, tiny)
    monkeypatch.setitem(embedding._SHARD, "cpu", 10)

    def interrupt(done, total):
        if done >= 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index([pages], out, tiny, progress=interrupt)
    assert WikiIndex.open(out).entities() == ("kobold", "loot")
    next((out / ".unfinished").iterdir()).write_bytes(b"PK\x03\x04 damaged")
    earlier = set(store.read(out)[1].words)
    reused = build_index([pages], out, tiny, replace=True).reused
    assert reused == 20 + len(earlier.intersection(store.read(out)[1].words))
    assert sorted(path.name for path in out.iterdir() if path.name != ".lock") == ["index.zip"]


def test_a_full_disk_is_named_and_loses_nothing(built, edited, tiny, monkeypatch):
    before = WikiIndex.open(built).fingerprint

    def no_room(*arguments, **keywords):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(zipfile.ZipFile, "writestr", no_room)
        with pytest.raises(UserError, match="No space left"):
            build_index([edited], built, tiny)
    assert WikiIndex.open(built).fingerprint == before
    assert build_index([edited], built, tiny).embedded == 0


def test_a_reader_is_not_disturbed_by_a_rebuild(built, edited, tiny):
    reader = WikiIndex.open(built, "cpu")
    build_index([edited], built, tiny)
    assert "gallop" in reader.lines("horse", "how fast?", 1)[0].text
    assert "canter" in WikiIndex.open(built).passages("horse")[0].text


def test_two_builds_cannot_share_a_folder(built, pages, tiny):
    with FileLock(built / ".lock"), pytest.raises(UserError, match="another build"):
        build_index([pages], built, tiny)


def test_redirect_loops_are_skipped_and_named(tiny, tmp_path):
    page = Page(title="Newt", url="", sections=(Section(paragraphs=("A newt is very small.",)),))
    hops = [
        ("A", "B"),
        ("B", "A"),
        ("Self", "Self"),
        ("Eft", "Nowt"),
        ("Nowt", "Newt"),
        ("X", "Gone"),
    ]
    file = written(tmp_path / "pages", page, *(Redirect(title=a, target=b) for a, b in hops))
    assert build_index([file], tmp_path / "index", tiny).broken_redirects == ("A", "B", "Self")
    assert WikiIndex.open(tmp_path / "index").entity("eft") == "newt"


def test_odd_pages_do_not_stop_a_build(quick_index, tmp_path):
    tables = (
        Table(columns=(), rows=((),)),
        Table(columns=("Cost", ""), rows=(("", ""), ("5", "x"))),
    )
    odd = Section(headings=("",), paragraphs=("", " ", "()", "...", "word " * 5000), tables=tables)
    entries = Page(title="Empty", url="", sections=()), Page(title="(", url="", sections=(odd,))
    index = quick_index(written(tmp_path / "pages", *entries))
    assert sum(passage.text.count("word") for passage in index.all_passages()) == 5000
    assert "Cost: 5; x" in [passage.text for passage in index.all_passages()]


def test_no_passage_is_longer_than_the_embedder_reads(pages, save_tiny_model, tmp_path):
    narrow = Embedder(save_tiny_model(tmp_path / "model", window=64), "cpu")
    build_index([pages], tmp_path / "index", narrow)
    texts = [each.indexed_text for each in WikiIndex.open(tmp_path / "index").all_passages()]
    assert 55 < max(narrow.count_tokens(texts)) <= 62


def test_e5_models_get_their_prefixes(save_tiny_model, tiny, tmp_path):
    e5 = Embedder(save_tiny_model(tmp_path / "e5-tiny"), "cpu")
    np.testing.assert_allclose(e5.queries(["newt"]), tiny.queries(["query: newt"]), atol=1e-6)
    np.testing.assert_allclose(e5.documents(["newt"]), tiny.queries(["passage: newt"]), atol=1e-6)


@pytest.mark.parametrize("name", ["document", "passage", "corpus"])
def test_a_models_own_prompts_are_used(save_tiny_model, tiny, tmp_path, name):
    folder = save_tiny_model(tmp_path / "model")
    SentenceTransformer(folder, device="cpu", prompts={"query": "q ", name: "d "}).save(folder)
    model = Embedder(folder, "cpu")
    np.testing.assert_allclose(model.queries(["newt"]), tiny.queries(["q newt"]), atol=1e-6)
    np.testing.assert_allclose(model.documents(["newt"]), tiny.queries(["d newt"]), atol=1e-6)
    assert (model.window, model.fingerprint != tiny.fingerprint) == (tiny.window - 1, True)


def test_other_weights_under_the_same_name_are_refused(pages, save_tiny_model, tmp_path):
    model, out = save_tiny_model(tmp_path / "model", seed=1), tmp_path / "index"
    build_index([pages], out, model)
    WikiIndex.open(out, embedder=model).check_embedder()
    save_tiny_model(tmp_path / "model", seed=2)
    with pytest.raises(UserError, match="other weights"):
        WikiIndex.open(out).search("mold")
    assert build_index([pages], out, model).reused == 0


def test_an_embedder_that_cannot_be_loaded_is_named(pages, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(UserError, match="Cannot load the embedder"):
        build_index([pages], tmp_path / "index", str(tmp_path / "empty"))


@pytest.mark.parametrize("share", [0, 0.05, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("harm", ["cut", "flipped"])
def test_a_damaged_index_is_refused(index, tmp_path, harm, share):
    whole = bytearray((index.path / "index.zip").read_bytes())
    at = int(len(whole) * share)
    whole[at] ^= 0xFF
    (tmp_path / "index.zip").write_bytes(whole[:at] if harm == "cut" else whole)
    with pytest.raises(UserError, match=r"is damaged.*nethack-rag index"):
        WikiIndex.open(tmp_path)


def test_an_index_of_another_format_is_refused_and_can_be_rebuilt(pages, tiny, tmp_path):
    with zipfile.ZipFile(tmp_path / "index.zip", "w") as archive:
        archive.writestr("manifest.json", '{"format":99,"embedder":"x"}')
    with pytest.raises(UserError, match="format 99"):
        WikiIndex.open(tmp_path)
    with pytest.raises(UserError, match=r"format 99.*--replace"):
        build_index([pages], tmp_path, tiny)
    build_index([pages], tmp_path, tiny, replace=True)
    assert WikiIndex.open(tmp_path).entity("horse") == "horse"


def test_an_index_is_whole_whenever_it_is_opened_during_rebuilds(tiny, tmp_path):
    notes = [tmp_path / f"{name}.md" for name in ("Newt", "Jackal")]
    for note in notes:
        note.write_text(f"The {note.stem} is weak.")
    build_index(notes[:1], tmp_path / "index", tiny)
    first, seen = WikiIndex.open(tmp_path / "index"), set()
    with ThreadPoolExecutor(1) as pool:
        builds = [
            pool.submit(build_index, [it], first.path, tiny, replace=True) for it in notes * 4
        ]
        while not (seen and all(build.done() for build in builds)):
            [passage] = WikiIndex.open(tmp_path / "index").all_passages()
            seen.add((passage.title, passage.text))
    assert all(build.result() for build in builds)
    assert seen <= {(note.stem, note.read_text()) for note in notes}
    assert [passage.title for passage in first.search("weak")] == ["Newt"]


def test_notes_and_several_files_go_into_one_index(pages, quick_index, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.MD").write_text(NOTE)
    (tmp_path / "notes" / "Shopping.md").write_text("Item | Price\n--|--\nbrass lantern | 12\n")
    index = quick_index(pages, shutil.copy(pages, tmp_path / "again.jsonl"), tmp_path / "notes")
    assert [source.name for source in index.sources] == ["NetHackWiki", "Notes"]
    lines = [(line.source, line.section, line.text) for line in index.all_lines("kobold")]
    assert lines.count(("NetHackWiki", "", "Attacks: Weapon 1d4")) == 1
    assert ("Notes", "", "I once lost a knight to one of these.") in lines
    assert ("Notes", "Loot", "They drop darts often.") in lines
    assert index.all_lines("a brass lantern")[0].text == "brass lantern: Price: 12"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + NOTE,
        NOTE.replace("\n", "\r\n"),
        NOTE.replace("\n", "\r"),
        "---\ntags: [pets]\n---\n" + NOTE,
        NOTE.replace(" a ", " \u00a0a  ").rstrip(),
    ],
    ids=["byte-order mark", "CRLF", "CR", "front matter", "spacing"],
)
def test_a_note_reads_the_same_however_it_was_saved(quick_index, tmp_path, saved):
    note = tmp_path / "note.md"
    note.write_bytes(NOTE.encode())
    clean = quick_index(note).all_passages()
    note.write_bytes(saved.encode())
    assert quick_index(note).all_passages() == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (NOTE.encode("utf-16"), "not UTF-8"),
        (b"", "no text to index"),
        (b"> " * 200 + b"Deep.", "nested too deep"),
        (b"x" * (MAX_NOTE_BYTES + 1), "Split it"),
    ],
    ids=["UTF-16", "empty", "deep", "huge"],
)
def test_a_bad_note_is_refused_and_the_index_kept(built, tiny, tmp_path, content, cause):
    (tmp_path / "note.md").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        build_index([tmp_path / "note.md"], built, tiny)
    assert WikiIndex.open(built).entity("horse") == "horse"
