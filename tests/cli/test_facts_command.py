import json

import pytest

from wiki_index.build import build_index

NOTES = {
    "Newt": "Speed: 30",
    "Floating eye": "Attacks: Bite 1d2",
    "Grumbler": "Speed: 7\n\nBase price: 55",
    "Mumbler": "It mumbles a lot.",
}


@pytest.fixture
def facts(cli, small_guide):
    return lambda *arguments: cli("facts", *arguments, "--index", small_guide)


@pytest.fixture(scope="module")
def noted(cli, small_guide, tmp_path_factory):
    """Parse the small guide with notes that contradict it, and notes on things of their own."""
    folder = tmp_path_factory.mktemp("noted")
    for title, text in NOTES.items():
        (folder / f"{title}.md").write_text(f"# {title}\n\n{text}\n")
    build_index([small_guide, *folder.glob("*.md")], folder / "index")
    options = "--index", folder / "index", "--policy", "parser"
    return lambda *arguments: cli("facts", *arguments, *options, COLUMNS="80")


def rows(done):
    assert done.returncode == 0, done.stderr
    return {row["fact"]: row for row in map(json.loads, done.stdout.splitlines())}


def test_each_fact_comes_with_its_passage(facts):
    eye = rows(facts("Floating  EYE", "--json"))
    assert eye["speed"] | {"name": "floating eye", "value": 1, "text": "Speed: 1"} == eye["speed"]
    assert eye["speed"]["title"].lower() == "floating eye"
    assert eye["passive_attack"]["value"] > 0.9
    assert "passive" in eye["passive_attack"]["text"].lower()
    assert eye["armor_class"]["value"] == 9
    assert "digs" not in eye


def test_an_item_goes_by_the_name_that_the_game_shows(facts):
    mail = rows(facts("an uncursed +1 ring mail (being worn)", "--json", "--policy", "parser"))
    assert (mail["armor_class"]["value"], mail["price"]["value"]) == (3, 100)
    assert "speed" not in mail


def test_a_thing_with_no_page_is_unknown(facts):
    done = facts("Medusa", "--json")
    assert {(it["value"], it["title"], it["text"]) for it in rows(done).values()} == {(None,) * 3}
    assert "has nothing on 'Medusa'" in done.stderr
    assert rows(facts("medusa", "--json", "--policy", "oracle"))["speed"]["value"] == 12


def test_a_name_that_nothing_has_gets_no_figures_and_a_suggestion(facts):
    done = facts("floting eye", "--policy", "parser")
    assert (done.returncode, done.stdout) == (0, "")
    assert "no such name. Did you mean floating eye?" in done.stderr


def test_people_get_the_known_facts_with_both_sides_and_then_the_priors(noted):
    lines = noted("newt").stdout.splitlines()
    at = next(at for at, line in enumerate(lines) if line.split()[:2] == ["speed", "30"])
    assert 'Your notes overrule 6: "Speed: 6" [1]' in lines[at + 1]
    assert lines[0] == "newt"
    assert "harmful_corpse 10%" in " ".join(lines).partition("a prior is assumed")[2]
    assert ["Field guide" in lines[-2], "Notes" in lines[-1]] == [True, True]


def test_a_prior_is_no_value_and_an_overruled_answer_keeps_its_passage(noted):
    newt = rows(noted("newt", "--json"))
    silent, wiki = newt["harmful_corpse"], newt["speed"]["overruled"]
    assert [silent[it] for it in ("value", "title", "text", "assumed")] == [None, None, None, 0.1]
    assert (newt["speed"]["value"], wiki["value"], wiki["text"]) == (30, 6, "Speed: 6")


def test_a_thing_known_only_from_notes_shows_what_they_state(noted):
    shown = noted("grumbler").stdout.splitlines()[1:-1]
    assert [line.split()[:2] for line in shown] == [["speed", "7"], ["price", "55"]]
    assert "It mumbles a lot." in noted("mumbler").stdout


def test_a_question_of_your_own_is_answered_from_the_page(facts):
    question = "Does the floating eye have a passive attack?"
    eye = rows(facts("floating eye", "--ask", question, "--json"))[question]
    assert eye["value"] > 0.5
    assert "passive" in eye["text"].lower()
    [newt] = rows(facts("newt", "--ask", "Can it play the harp?", "--json")).values()
    assert (newt["value"], newt["text"]) == (None, None)


def test_a_language_model_can_be_asked_instead(facts):
    question = "--ask", "Does it have a passive attack?", "--json", "--policy", "lm"
    [eye], [newt] = (rows(facts(it, *question)).values() for it in ("floating eye", "newt"))
    assert eye["value"] > 0.5 > newt["value"]


def test_the_check_gives_a_row_for_each_fact_of_each_real_thing(noted):
    listed = [*map(json.loads, noted("--check", "--json").stdout.splitlines())]
    found = {(it["name"], it["fact"]): it for it in listed}
    assert len(found) == len(listed)
    assert not {"Grumbler", "crude dagger", "wakizashi"} & {name for name, _ in found}
    keys = [("newt", it) for it in ("armor_class", "speed", "never_rots")] + [("Medusa", "speed")]
    assert [found[it]["outcome"] for it in keys] == ["right", "wrong", "page silent", "no page"]
    assert [found["newt", "speed"][it] for it in ("value", "truth", "text")] == [30, 6, "Speed: 30"]


def test_the_check_answers_first_and_puts_harms_that_kill_before_other_errors(noted):
    shown = noted("--check").stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert len(shown.splitlines()) < 120
    wanted = "are read right", "Monsters", "Items", "floating eye, paralyses", "Bite 1d2", "page ("
    places = [shown.index(it) for it in wanted]
    assert places == sorted(places)
    assert shown.index("floating eye, passive_attack") < shown.index("newt, speed: read 30")
    [paralyses] = (line.split() for line in shown.splitlines() if line.startswith("paralyses"))
    assert (paralyses[2], paralyses[-1]) == ("1", "2")


def test_one_thing_can_be_checked_alone(noted):
    shown = " ".join(noted("2 newts", "--check").stdout.split())
    assert "facts about newt" in shown
    assert "speed 30 6 wrong" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "The name is empty"),
        ((), "Give a name, or --check"),
        (("nwet", "--check"), "Did you mean newt?"),
        (("newt", "--check", "--ask", "Is it red?"), "Give --ask or --check"),
        (("newt", "--ask", " "), "The question is empty"),
        (("newt", "--ask", "Why? " * 300), "1,000 or fewer"),
        (("newt", "--ask", "Is it red?", "--policy", "parser"), "parser cannot answer"),
        (("newt", "--policy", "rulez"), "rules"),
    ],
)
def test_a_mistake_is_named(facts, arguments, message):
    done = facts(*arguments)
    assert done.returncode == 2
    assert message in done.stderr
