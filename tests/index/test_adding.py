"""A build adds to the index, and replaces only what a build wrote."""

import shutil
import zipfile
from pathlib import Path

import pytest

from rag_base.errors import UserError
from wiki_index.build import build_index
from wiki_index.index import WikiIndex
from wiki_index.lines import Line

ADVICE = "Never stand next to a kobold for long."


@pytest.fixture(scope="module")
def wiki(pages, quick_index):
    return quick_index(pages)


@pytest.fixture
def out(wiki, tmp_path):
    return shutil.copytree(wiki.path, tmp_path / "index")


def note(path, text=ADVICE):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def noted(out, name):
    return [it.text for it in WikiIndex.open(out).all_lines(name) if it.source == "Notes"]


def test_a_note_added_later_gives_what_one_build_does(wiki, out, pages, quick_index, tmp_path):
    tactics = note(tmp_path / "tactics.md")
    built = build_index([tactics], out)

    added, whole = WikiIndex.open(out), quick_index(pages, tactics)
    assert (built.kept, built.removed, built.embedder) == (built.pages - 1, 0, wiki.embedder_name)
    assert added.all_passages() == whole.all_passages()
    assert all(added.all_lines(name) == whole.all_lines(name) for name in whole.entities())
    assert added.search("mold", 9) == whole.search("mold", 9)
    assert (noted(out, "kobold"), added.entity("a tanko")) == ([ADVICE], "plate mail")


def test_another_index_is_a_start_and_stays_as_it_is(wiki, out, pages, quick_index, tmp_path):
    tactics, both = note(tmp_path / "tactics.md"), tmp_path / "both"
    assert build_index([out, tactics], both).embedded == 5  # only the note and two words are new
    assert WikiIndex.open(both).all_passages() == quick_index(pages, tactics).all_passages()
    assert WikiIndex.open(out).fingerprint == wiki.fingerprint

    build_index([out, note(tactics, "A kobold is best fought in a corridor.")], both)
    with pytest.raises(UserError, match=r"these inputs lack \(1\)"):
        build_index([out], both)
    assert noted(both, "kobold") == ["A kobold is best fought in a corridor."]
    with pytest.raises(UserError, match="only one index"):
        build_index([out, both], tmp_path / "third")


def test_notes_beside_their_index_are_read_as_notes(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    note(folder / "tactics.md")
    build_index([folder], folder)
    (folder / "jackal.md").write_text("# Jackal\nA jackal hunts in a pack.")
    assert build_index([folder], tmp_path / "other").pages == 2


def test_an_index_may_be_its_own_input(wiki, out, tmp_path):
    built = build_index([out, note(tmp_path / "tactics.md")], out)
    assert (built.embedded, built.removed, noted(out, "kobold")) == (5, 0, [ADVICE])


def test_the_same_command_twice_gives_the_same_index(wiki, out, pages, tiny):
    built = build_index([pages], out, tiny)
    assert (built.kept, built.removed, built.embedded) == (0, 0, 0)
    assert WikiIndex.open(out).fingerprint == wiki.fingerprint


def test_an_index_from_the_first_release_can_be_added_to(embedder, tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "formats/1/index", tmp_path / "index")
    before = WikiIndex.open(out)
    built = build_index([note(tmp_path / "Efts.md", "They are never a threat.")], out, embedder)

    after = WikiIndex.open(out)
    assert (built.pages, built.kept) == (3, 2)
    assert after.all_passages()[:-1] == before.all_passages()
    assert after.all_lines("newt")[:-1] == before.all_lines("newt")
    assert noted(out, "newt") == ["They are never a threat."]


def test_a_newer_page_keeps_the_names_that_led_to_it(out, crawled, wikitext, tiny):
    built = build_index(
        [crawled({"Pony": wikitext["Pony"].replace("gallop", "canter")})], out, tiny
    )
    said = " ".join(line.text for line in WikiIndex.open(out).all_lines("horse"))
    assert ("canter" in said, "gallop" in said, built.removed) == (True, False, 0)


def test_a_note_replaces_its_own_earlier_text_and_no_namesakes(out, tiny, tmp_path):
    first = note(tmp_path / "a/notes.md", "# Kobold\nIt is the first one.\n# Gone\nIt will be.")
    second = note(tmp_path / "b/notes.md", "# Kobold\nIt is the second one.")
    for path in first, second:
        build_index([path], out, tiny)
    built = build_index([note(first, "# Kobold\nIt is the third one.")], out, tiny)

    assert noted(out, "kobold") == ["It is the second one.", "It is the third one."]
    assert (built.removed, WikiIndex.open(out).entity("gone")) == (1, None)


def test_pages_are_dropped_when_asked_and_counted(cli, wiki, out, tiny, tmp_path):
    pages = len({passage.title for passage in wiki.all_passages()})
    command = "index", note(tmp_path / "tactics.md"), "--out", out, "--embedder", tiny.name
    assert f"would drop: {pages}." in cli(*command).stdout
    assert f"removed: {pages}." in cli(*command, "--replace").stdout
    assert WikiIndex.open(out).entities() == ("tactics",)


def test_a_cut_off_index_is_replaced_only_when_asked(out, pages, tiny):
    (out / "index.zip").write_bytes((out / "index.zip").read_bytes()[:500])
    with pytest.raises(UserError, match=r"damaged.*--replace"):
        build_index([pages], out, tiny)
    assert build_index([pages], out, tiny, replace=True).pages > 1


@pytest.mark.parametrize("own", ["index.zip", ".unfinished", ".unfinished/draft.zip"])
def test_a_users_own_file_is_never_replaced(pages, tiny, tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(tmp_path / own, "w") as archive:
        archive.writestr("manifest.json", '{"format":1}')
    before = (tmp_path / own).read_bytes()

    with pytest.raises(UserError, match="left alone"):
        build_index([pages], tmp_path, tiny, replace=True)
    assert (tmp_path / own).read_bytes() == before


def test_no_folder_of_the_machine_is_stored_or_read_back(out, tiny, tmp_path):
    path = note(tmp_path / "private/tactics.md")
    build_index([path], out, tiny)
    [line] = WikiIndex.open(out).all_lines("tactics")

    assert b"private" not in (out / "index.zip").read_bytes()
    assert line.url.startswith("tactics.md#")
    assert Line("", "", "", "", path.resolve().as_uri(), "", "", "prose").url == line.url
