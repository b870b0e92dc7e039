"""Notes as people write them: no text is lost without a word."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_index.build import build_index
from wiki_index.index import WikiIndex
from wiki_index.segmenting.notes import read_notes


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    note = tmp_path_factory.mktemp("notes") / "Newt.md"

    def run(text):
        note.write_text(text)
        [page], _ = read_notes(note)
        return page.title, [text for section in page.sections for text in section.paragraphs]

    return run


YAML = ["# a comment", "", "tags:", "- food", "  - pets", "'seen on': level 2", "due-date: 1:30"]


@given(st.lists(st.sampled_from(YAML)), st.lists(st.sampled_from(YAML)), st.sampled_from("-."))
def test_front_matter_is_neither_title_nor_text(read, before, after, end):
    lines = ["---", *before, "title: Mine", *after, end * 3, "It is weak."]
    assert read("\n".join(lines)) == ("Newt", ["It is weak."])


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("---\nIt is weak.\n\n---\nEat it.", ["It is weak.", "Eat it."]),
        ("<details>\n<summary>Tip</summary>\nEat **it**.\n</details>", ["Tip", "Eat it."]),
        ("Press <Ctrl-D> or <i>, then <kbd>y</kbd>.", ["Press <Ctrl-D> or <i>, then y."]),
        ("<Esc>\nstops it.<br>Go.", ["<Esc> stops it. Go."]),
        ("<table><tr><td>AC</td><td>8</td></tr><tr><td>Slow</td></tr></table>", ["AC  8", "Slow"]),
        ("<!-- to\n\n# do -->\nIt is <!-- too -->weak.", ["It is weak."]),
        ("".join(f"{'  ' * n}- level {n}\n" for n in range(40)), [f"level {n}" for n in range(40)]),
    ],
    ids=["rules", "details", "keys", "a key alone", "table", "comments", "deep list"],
)
def test_text_is_kept_and_markup_is_not(read, text, paragraphs):
    assert read(text) == ("Newt", paragraphs)


def test_a_note_is_found_under_what_its_title_or_heading_names(pages, quick_index, tmp_path):
    (tmp_path / "mine.md").write_text(
        "# Kobold corpses\nNever eat.\n"
        "# Violet fungus\nIt sticks.\n# Violet fungi\nThey stun.\n"
        "# Rock moles\nThey dig.\n"
        "# Magic whistle\n## Use\nBlow it.\n"
        "# Tools\n## Magic lamps\n### Use\nRub it.\n"
        "# Potions\n## Potion of booze\nIt confuses.\n"
        "# My tips\n## Kobolds\nKeep away.\n"
    )
    index = quick_index(pages, tmp_path)

    expected = {
        "kobold": ["Never eat.", "Keep away."],
        "violet fungus": ["It sticks.", "They stun."],
        "rock mole": ["They dig."],
        "a magic whistle": ["Blow it."],
        "a magic lamp": ["Rub it."],
        "a potion of booze": ["It confuses."],
        "a bubbly potion": [],
    }
    for name, texts in expected.items():
        assert [it.text for it in index.all_lines(name) if it.source == "Notes"] == texts


def test_what_a_folder_holds_is_read_or_named(pages, tiny, tmp_path):
    notes = tmp_path / "notes"
    for name in "Newt.TXT", "pets/Dog.md", ".trash/Old.md", "map.pdf", "art/a.png", "art/b.png":
        (notes / name).parent.mkdir(parents=True, exist_ok=True)
        (notes / name).write_text("It is weak.")
    (notes / "Empty.md").touch()
    (notes / "loop").symlink_to(notes)
    shutil.copy(pages, notes / "pages.txt")

    built = build_index([notes], tmp_path / "index", tiny)

    assert WikiIndex.open(tmp_path / "index").entities() == ("newt", "dog")
    assert [each.removeprefix(f"{notes}/") for each in built.left_out] == [
        ".trash: hidden",
        "Empty.md: no text",
        "art: a folder without notes",
        "loop: a link to another folder",
        "map.pdf: not a note (.md or .txt)",
        "pages.txt: not a note (.md or .txt)",
    ]


def test_a_notes_statements_arrive_as_written_unless_they_name_another_game(quick_index, tmp_path):
    (tmp_path / "newt.md").write_text(
        "This is a pest that I met in SLASH'EM. It sings. Never eat it.\n\n"
        "Its speed is 9.\n\nIn 3.6.7 its speed is 12.\n\nFormerly I ran.\n\n"
        "As in D&D, it bites.\n"
        "## History\nAvoid it.\n## Trivia\nIt stings.\n## See also\nIt kicks.\n"
    )
    index = quick_index(tmp_path / "newt.md")
    assert [it.text for it in index.all_lines("newt")] == [
        "Never eat it.",
        "Its speed is 9.",
        "Its speed is 12.",
        "Formerly I ran.",
        "As in D&D, it bites.",
        "Avoid it.",
        "It stings.",
        "It kicks.",
    ]
    for found in (index.search("sings", k=9), index.passages("newt")):
        assert [it.version for it in found if "sings" in it.text] == ["SLASH'EM"]
