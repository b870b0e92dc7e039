import json

import pytest


@pytest.fixture
def facts(cli, small_guide):
    return lambda *arguments: cli("facts", *arguments, "--index", small_guide)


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


def test_people_get_the_known_facts_first_and_the_credit(facts):
    lines = facts("newt").stdout.splitlines()
    assert lines[0] == "newt"
    assert any(line.split()[:2] == ["speed", "6"] and "Speed: 6" in line for line in lines)
    assert "Field guide" in lines[-1]


def test_a_question_of_your_own_is_answered_from_the_page(facts):
    question = "Does it have a passive attack?"
    eye, newt = (
        rows(facts(it, "--ask", question, "--json"))[question] for it in ("floating eye", "newt")
    )
    assert eye["value"] > 0.5 > newt["value"]
    assert "passive" in eye["text"].lower()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "The name is empty"),
        (("newt", "--ask", " "), "The question is empty"),
        (("newt", "--ask", "Why? " * 300), "at most 1,000"),
        (("newt", "--ask", "Is it red?", "--policy", "parser"), "Only lm answers"),
        (("newt", "--policy", "rulez"), "rules"),
    ],
)
def test_a_mistake_is_named(facts, arguments, message):
    done = facts(*arguments)
    assert done.returncode == 2
    assert message in done.stderr
