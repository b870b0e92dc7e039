"""Game messages: each entry is a passage, found by the text that the game prints."""

import json
import re
from collections import Counter, defaultdict

import pytest

from wiki_index.searching.messages import MessageNames

ENTRIES = """\
==Heat==
{{message|You feel toasty.|You were hit by a [[cinder imp]]. It wears off.}}
{{message|You feel groovy!|As above, while hallucinating.}}
{{message|You feel <very> brisk!|You ran, unless you are a cinder imp.}}
{{message|You feel like a new <monster>.|You changed into a cinder imp.}}
{{message|You feel a <hot/cold> draft.<br>The air stirs.|A door opened.}}
{{message|You feel damp.}}
{{message|You feel the bell ring!|You stepped in a puddle.}}
"""


@pytest.fixture(scope="module")
def felt(crawled, quick_index):
    wikitext = {
        "You feel": ENTRIES,
        "Cinder imp": "{{monster|name=cinder imp|level=1}} It is a small demon.",
        "Ring": "A ring is worn on a finger.",
        "Gout": "Gout is an ailment of the feet.",
        "Your toe throbs!": "#REDIRECT [[Gout]]",
        "You limp": "#REDIRECT [[Gout]]",
    }
    return quick_index(crawled(wikitext))


@pytest.mark.parametrize(
    ("printed", "meaning"),
    [
        ("You feel toasty.", "You were hit by a cinder imp. It wears off."),
        ('"YOU FEEL  TOASTY"', "You were hit by a cinder imp. It wears off."),
        ("you feel groovy.", "You were hit by a cinder imp, while hallucinating."),
        ("You feel brisk!", "You ran, unless you are a cinder imp."),
        ("You feel very brisk!", "You ran, unless you are a cinder imp."),
        ("You feel like a new hill orc!", "You changed into a cinder imp."),
        ("You feel a cold draft.", "A door opened."),
        ("The air stirs.", "A door opened."),
        ("You feel damp.", "You stepped in a puddle."),
        ("You feel the bell ring!", "You stepped in a puddle."),
    ],
)
def test_a_message_gives_its_own_explanation_first(felt, printed, meaning):
    for first in felt.search(printed)[0], felt.passages(printed)[0], felt.all_lines(printed)[0]:
        assert first.text.partition('": ')[2] == meaning


def test_other_text_is_no_message(felt):
    for text in "You feel a mild draft.", "cinder imp", "why do you feel toasty?":
        assert not felt.explanations(text)


@pytest.mark.parametrize("printed", ["your toe throbs", "You limp!"])
def test_a_redirect_leads_to_its_page_whatever_the_closing_stop(felt, printed):
    assert felt.passages(printed)[0].title == "Gout"


def test_a_message_is_a_line_of_its_cause_alone(felt):
    assert [it.masked for it in felt.all_lines("cinder imp") if it.title == "You feel"] == [
        '"You feel toasty.": You were hit by this monster.',
    ]


def test_facts_gives_the_explanation(felt, cli):
    done = cli("facts", "you feel damp", "--json", "--index", felt.path)
    [row] = map(json.loads, done.stdout.splitlines())
    assert (row["fact"], row["title"]) == ("explanation", "You feel")
    assert row["value"].endswith("You stepped in a puddle.")


def test_every_message_of_the_live_wiki_finds_its_entry(shared, crawled, quick_index):
    text = (shared / "wiki" / "live" / "messages.jsonl").read_text("utf-8")
    entries, wikitext = [json.loads(line) for line in text.splitlines()], defaultdict(str)
    for it in entries:
        wikitext[it["page"]] += "{{message|%s|2=%s}}\n" % (it["message"], it["explanation"])  # noqa: UP031
    index = quick_index(crawled(wikitext))

    def printed(message):
        """Fill each blank with its first choice, or with a word."""
        message = re.sub(r"<(\w+)/[^<>]*>", r"\1", message.replace("(s)", "s"))
        return re.sub(r"<(?:[^<>]|<[^<>]*>)*>", "some thing", message).replace("[oddly] ", "")

    found = index.search_many([printed(it["message"]) for it in entries], k=2)
    ranks = Counter(
        [each.text.startswith(f'"{it["message"]}"') for each in its].index(True)
        for it, its in zip(entries, found, strict=True)
    )
    assert ranks == {0: 300, 1: 2}  # two are printed just as another entry's is


def test_a_title_with_a_closing_stop_takes_no_other_name():
    names = MessageNames({"!": "potion", "?": "scroll", "zap!": "sound", "zap": "command"})

    assert [names.entity(it) for it in ("zorp", "", "zap")] == [None, None, "command"]
