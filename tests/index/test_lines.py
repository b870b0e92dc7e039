"""A line's fields, trait and id."""

from dataclasses import replace

import pytest

from wiki_index.lines import Fields, Line


def line(text: str, part: str, fields: Fields = ()) -> Line:
    return Line(text, text, "Title", "", "", "Test", "", part, fields=fields)


@pytest.mark.parametrize(
    ("text", "part", "fields"),
    [
        ("Attacks: bite 1d2; then: flees", "infobox", {"Attacks": "bite 1d2; then: flees"}),
        ("A soldier is a human.", "infobox", {}),
        ("dagger: Cost: 4 zm; Weight: 10", "table", {"Cost": "4 zm", "Weight": "10"}),
        (
            "Level: 3; Effect: sleep; then death",
            "table",
            {"Level": "3", "Effect": "sleep; then death"},
        ),
        ("It is slow; it is weak.", "prose", {}),
    ],
)
def test_a_line_without_fields_takes_them_from_its_text(
    text: str, part: str, fields: dict[str, str]
) -> None:
    assert dict(line(text, part).fields) == fields


def test_fields_are_kept_as_given_until_the_text_says_otherwise() -> None:
    cells = (("Note", "sharp; Cost: little"), ("Cost", "4 zm"))
    row = line("dagger: Note: sharp; Cost: little; Cost: 4 zm", "table", cells)
    assert replace(row, score=0.5).fields == cells
    assert (row.field("Cost"), row.field("Speed")) == ("4 zm", "")
    assert replace(row, text="dagger: Cost: 9 zm").fields == (("Cost", "9 zm"),)
    assert replace(row, text="It is free.").fields == ()


def test_only_an_infobox_has_traits() -> None:
    assert line("A soldier is a human.", "infobox").trait == "human"
    assert line("A soldier is a human.", "prose").trait == ""
    assert line("Note: it is a human.", "infobox").trait == ""


def test_the_id_follows_the_text_and_its_place_but_not_the_score() -> None:
    speed = line("Speed: 12", "infobox")
    assert replace(speed, score=0.7).id == speed.id
    others = [replace(speed, text="Speed: 3"), replace(speed, title="Newt")]
    others += [replace(speed, section="Strategy"), replace(speed, source="Notes")]
    assert len({speed.id, *(each.id for each in others)}) == 5
