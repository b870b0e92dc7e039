"""Wikitext in, words and structure out."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_crawler import limits
from wiki_crawler.errors import BadPage
from wiki_crawler.pages import Infobox, Section
from wiki_crawler.rendered.formulas import from_tex
from wiki_crawler.wikitext.page import read_wikitext


def read(text, title="Test", **templates):
    definitions = {f"Template:{name.capitalize()}": body for name, body in templates.items()}
    return read_wikitext(title, text, definitions=definitions.get)


def paragraphs(text, **templates):
    return [p for section in read(text, **templates)[0].sections for p in section.paragraphs]


def infobox(text, title="Test"):
    (box,) = read(text, title)[0].sections[0].infoboxes
    return box


@pytest.mark.parametrize(
    ("wikitext", "words"),
    [
        ("'''Bold''', ''[[Rust monster|rusty]]'' [[dagger]]s", "Bold, rusty daggers"),
        ("'''Medusa''''s gaze", "Medusa's gaze"),
        ("[[Pray|#pray]] at [[:Category:Altars]]", "#pray at Category:Altars"),
        ("a [[File:Newt.png|16px]] newt [[de:Molch]]", "a newt"),
        ("[[Image:Newt.png|thumb|200px|A [[newt]] at rest]]", "A newt at rest"),
        ("{{frac|3}}, {{frac|2|3}}, {{sfrac|1|1|2}}", "1/3, 2/3, 1 1/2"),
        ("2{{frac|1|2}} and {{sfrac|Luck + 1|20}}", "2 1/2 and (Luck + 1)/20"),
        ("{{frac|[[Luck]] + 2|10}}, {{frac|level &minus; 1|20}}", "(Luck + 2)/10, (level - 1)/20"),
        ("{{frac|1|2 &times; level}}, {{frac|(a)+(b)|(c+1)}}", "1/(2 \xd7 level), ((a)+(b))/(c+1)"),
        ("<sup>x + 1</sup>&frasl;<sub>2 y</sub>", "(x + 1)/(2 y)"),
        (r"<math>2\frac{1}{2} + \frac12 + {a+1 \over b}</math>", "2 1/2 + 1/2 + (a+1)/b"),
        (r"<math>\binom{5}{2} \text{max}{(a)} \mathbf{4.5}</math>", "(5 choose 2) max(a) 4.5"),
        (r"<math>2^{n+1} \sqrt{x}</math>", "2^(n+1) sqrt(x)"),
        (
            "It is <s>harmless</s> deadly, per {{commit|abc1234def}}.",
            "It is deadly, per commit abc1234.",
        ),
        ("2<sup>10</sup>, 1<sup>st</sup>, &minus;3&nbsp;AC", "2^10, 1st, -3 AC"),
        (r"<math>\frac{x+1}{2} \times \lfloor y \rfloor</math>", "(x+1)/2 * floor( y )"),
        ("{{Brightgreen|F}}{{darkgray|'}}", "bright green 'F' dark gray \"'\""),
        ("{{white|<}} {{blue|{}} {{cyan|[}} {{red|=}}", "white '<' blue '{' cyan '[' red '='"),
        ("{{white|{{!}}}} {{red|1==}} {{red|Danger}}", "white '|' red '=' Danger"),
        ("wands of {{of|wand|fire|cold|death|or=1}}", "wands of fire, cold or death"),
        ("potions of {{! of|healing|speed}}", "potions of healing, speed"),
        ("{{message|You feel hot.|It was a [[red mold]].}}", '"You feel hot.": It was a red mold.'),
        ("{{davg|2|4}} or {{rn1|10|5}}", "5 or 5 to 14"),
        ("{{kbd|Ctrl|d}} kicks{{footnote|unless riding}}", "Ctrl+d kicks (unless riding)"),
        (
            "{{kbd|#[[pray]]}} {{kbd|=}} <section begin=a />{{monclasslink|'}}",
            "#pray = the ' class",
        ),
        ("a {{monsymlink|newt}}, {{monsym|newt}}", "a newt, the newt symbol"),
        ("{{refsrc|eat.c|5}} Safe.<ref name=a>eat.c</ref><ref name=a />", "Safe."),
        ("one<!-- {{unclosed --> two<!-- to the end", "one two"),
        (
            "<nowiki>[[x]] '' <b></nowiki> &amp; a<b and <monster>",
            "[[x]] '' <b> & a<b and <monster>",
        ),
        ("<pre>\n# no list\n  {{x}}\n</pre>", "# no list\n  {{x}}"),
        ("two fountains: {{ .", "two fountains: {{ ."),
    ],
)
def test_markup_becomes_words(wikitext, words):
    assert paragraphs(wikitext) == [words]
    assert not read(wikitext)[1]


def test_sections_nest_and_empty_ones_go():
    page, _ = read("Lead\nline.\n\nMore.\n== A ==\n=== [[B]] === <!-- c -->\nb\n==C==\nc\n== D ==")

    assert page.sections == (
        Section(paragraphs=("Lead line.", "More.")),
        Section(headings=("A", "B"), paragraphs=("b",)),
        Section(headings=("C",), paragraphs=("c",)),
    )


@pytest.mark.parametrize("opening", ["<b>", "<div>", "<ul><li>", "{|\n|", "<small><p>", "<ref>"])
def test_an_unclosed_tag_does_not_swallow_the_next_section(opening):
    page, _ = read(f"{opening}one\n== Next ==\ntwo")

    assert page.sections == (
        Section(paragraphs=("one",), listed=(0,) if "<li>" in opening else ()),
        Section(headings=("Next",), paragraphs=("two",)),
    )


OPENINGS = ["b", "I", "center", "div", "span class=x", "font", "small", "blockquote", "p", "ul"]


@given(st.lists(st.sampled_from(OPENINGS), max_size=3), st.sampled_from(["\n|", "||"]))
def test_a_tag_left_open_stays_in_its_cell(names, between):
    tags = "".join(f"<{name}>" for name in names)
    rows = "".join(f"|-\n|{tags}dart{between}{tags}{cost}\n" for cost in "27")

    [section] = read(f"<center>\n{{|\n!Item!!Cost\n{rows}|}}\n</center>After.")[0].sections

    assert [table.rows for table in section.tables] == [(("dart", "2"), ("dart", "7"))]
    assert section.paragraphs == ("After.",)


@pytest.mark.parametrize(
    ("wikitext", "words"),
    [
        ("It is not <b>slow.\n\nRun.", ["It is not slow.", "Run."]),
        ("It is not <i>slow.\n\nRun</i> away.", ["It is not slow.", "Run away."]),
        ("* It is not <u>slow\n* Run", ["It is not slow", "Run"]),
        ("It is fast. <s>It is slow.\n\nRun.", ["It is fast.", "Run."]),
        ("It is fast. <s>It is slow.\n\nWalk.</s>", ["It is fast."]),
        ("Up to 10<sup>3\n\nRun.", ["Up to 10^3", "Run."]),
    ],
)
def test_a_tag_cuts_no_sentence_and_if_left_open_ends_with_its_paragraph(wikitext, words):
    assert paragraphs(wikitext) == words


@pytest.mark.parametrize("strays", [1, 50])
def test_a_template_left_open_is_text_and_is_counted(strays):
    page, not_understood = read("Odds {{frac|1|4} or so.\n\n" * strays + "Or {{frac|1|2}}.")

    assert page.sections[0].paragraphs == (*["Odds {{frac|1|4} or so."] * strays, "Or 1/2.")
    assert not_understood == {"frac left open": strays}


def test_a_list_item_keeps_its_own_items_and_a_term_its_meaning():
    text = "* Eat:\n** lichens\n** newts\n* Avoid\n;Gas spore\n:It explodes.\n\n:Indented."

    assert paragraphs(text) == [
        "Eat: lichens; newts",
        "Avoid",
        "Gas spore: It explodes.",
        "Indented.",
    ]


def test_a_monster_box_has_the_wikis_labels_and_whole_sentences():
    box = infobox(
        "{{ Monster\n|MR=0 |AC=8|align=-2|nutr=10|symbol={{green|b}}|tile=[[File:B.png]]|speed=\n"
        "|resistances conveyed=\n* fire\n* cold\n|home_level=Mines\n"
        "|attributes={{attributes|An acid blob|ACID=1|pois=0|see_invis=1}}}}",
        title="Acid blob",
    )

    assert box == Infobox(
        kind="monster",
        name="Acid blob",
        fields=(
            ("Symbol", "green 'b'"),
            ("Base AC", "8"),
            ("Base MR", "0"),
            ("Alignment", "-2 (chaotic)"),
            ("Nutritional value", "10"),
            ("Resistances conveyed", "fire; cold"),
            ("Home level", "Mines"),
        ),
        traits=("An acid blob can see invisible creatures.", "An acid blob is acidic to eat."),
    )


def test_a_box_for_a_group_keeps_each_trait_with_its_own_monster():
    box = infobox(
        "{{monster|symbol={{red|D}}{{green|D}}|attributes={{attributes|A dragon|fly=1}}\n"
        "{{attributes|A green dragon also|pois=1}}\nA red dragon:\n* is hot. (*)\nAll are rare.}}"
    )

    assert box.fields == (("Symbol", "red 'D', green 'D'"),)
    assert box.traits == (
        "A dragon can fly.",
        "A green dragon is poisonous to eat.",
        "A red dragon is hot.",
        "All are rare.",
    )


@pytest.mark.parametrize(
    ("template", "title", "kind", "name"),
    [
        ("wand|name=digging", "Wand of digging", "wand", "wand of digging"),
        ("potion|name=healing", "Healing potions", "potion", "potion of healing"),
        ("ring|name=ring of conflict", "Conflict", "ring", "ring of conflict"),
        ("amulet|name=poison", "Amulet versus poison", "amulet", "amulet versus poison"),
        ("spellbook|name=Book of the Dead", "Book of the Dead", "spellbook", "Book of the Dead"),
        ("armor|ac=1", "Helmet", "armor", "Helmet"),
        ("artifact weapon|base=long sword", "Excalibur", "weapon", "Excalibur"),
        ("monster|name=bat", "Giant bat", "monster", "bat"),
    ],
)
def test_a_box_names_its_thing_in_full(template, title, kind, name):
    box = infobox(f"{{{{{template}|cost=20}}}}", title)

    assert (box.kind, box.name) == (kind, name)


@pytest.mark.parametrize(
    ("wikitext", "versions", "categories"),
    [
        ("{{NetHack-367}} {{nethack-343}}", ("3.4.3", "3.6.7"), ()),
        ("{{slashem-7E7}} [[category:big_cats|L]]", (), ("Big cats", "SLASH'EM")),
        ("{{dnethack weapon|smalldmg=1d6}}", (), ("dNetHack",)),
        ("{{variant-343}}{{nethack-500}}[[Category:EvilHack]]", ("5.0.0",), ("EvilHack",)),
        ("{{upcoming|3.7|New. [[Category:Next]]}}", (), ("Next",)),
    ],
)
def test_banners_and_categories(wikitext, versions, categories):
    page, not_understood = read(wikitext)

    assert (page.versions, page.categories, not_understood) == (versions, categories, {})


@given(st.lists(st.sampled_from([r"\frac", r"\over ", r"\text", "{", "}", "^", "\\", "7", " "])))
def test_a_formula_keeps_its_digits_and_no_tex(tokens):
    words = from_tex("".join(tokens).replace("\\{", "").replace("\\}", ""))
    assert words.count("7") == tokens.count("7")
    assert not set(words) & set("\\")


def test_a_formula_nested_too_deep_is_a_bad_page():
    with pytest.raises(BadPage, match="formula nested"):
        read("<math>" + "{" * 500 + "</math>")


def test_notes_on_later_versions_stay_apart():
    page, _ = read(
        "Now.{{upcoming|NetHack 3.7.0|Later.\n\n== Still ==\nlater.}}\n"
        "* Item {{upcoming|No version.}}\n"
        "{{upcoming|5.0|\n{{{!}}\n!A!!B\n{{!}}-\n{{!}}1{{!}}{{!}}2\n{{!}}}\n}}"
    )

    assert page.sections == (
        Section(
            paragraphs=("Now.", "Item"),
            listed=(1,),
            upcoming=("3.7.0: Later. Still: later.", "No version.", "5.0: A: 1; B: 2."),
        ),
    )


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ("{{{1}}}/{{{2|none}}}/{{{key}}}<noinclude>Help</noinclude>", "a/none/b"),
        ("Help<onlyinclude>{{#if:{{{2|}}}|yes|x=y}}</onlyinclude>", "x=y"),
        ("{{#switch:{{{1}}}|z=1|a|b=2|3}} {{#switch:q|a=1|#default=4|b=2}}", "2 4"),
        ("{{#ifeq:{{uc:{{{1}}}}}|A|same|{{t}}}}", "same"),
        ("{{#expr:(1+2)*3/2}} {{#ifexpr:2>3|more|less}}", "4.5 less"),
        ("{{{{#if:1|red}}|{{{1}}}}} {{PAGENAME}}{{#tag:ref|cited}}", "red 'a' Test"),
        ("#REDIRECT [[Template:Kbd]]", "a"),
    ],
)
def test_the_wikis_own_definition_is_used(definition, words):
    assert paragraphs("{{t|a|key= b }}", t=definition) == [words]


def test_what_is_not_understood_keeps_its_words_and_is_counted():
    page, not_understood = read(
        "{{odd|deals 2d6|to=trolls}}, {{Odd}}{{lua|fire}}, {{broken|cold}}, {{#expr:7 mod 2}}"
        "{{monster|attributes={{attributes|An imp|vampiric=1}}}}",
        lua="{{#invoke:Damage|show}}",
        broken="{{never closed",
    )

    assert page.sections[0].paragraphs == ("deals 2d6; to: trolls, fire, cold, 7 mod 2",)
    assert page.sections[0].infoboxes[0].traits == ("An imp has the attribute vampiric.",)
    assert not_understood == {"odd": 2, "lua": 1, "broken": 1, "#expr": 1, "attributes|vampiric": 1}


def nested(depth):
    return "{{yes|" * depth + "core" + "}}" * depth


def test_nesting_is_read_up_to_the_limit():
    assert paragraphs(nested(limits.MAX_TEMPLATE_DEPTH)) == ["core"]


BAD_PAGES = {
    "templates or links nested more than 20": nested(limits.MAX_TEMPLATE_DEPTH + 1),
    "links nested more than 20": "{{yes|" + "[[a|" * 10_000 + "}}",
    "use one another more than 60 deep": "{{itself}}",
    "one another more than 60 deep": "{{circle}}",
    "expand to more than": "{{grow|{{grow|{{grow|laughs}}}}}}",
    "more than 50,000 template calls": "{{a}}" * 50_001,
    "more than 100,000 template arguments": "{{a" + "|" * 100_001 + "}}",
    "tags or lists nested more than 100": "<div>" * 1_000 + "</div>" * 1_000,
    "lists nested more than 100": "*" * 100,
    "more than 100,000 cells": "{|\n" + "|-\n|colspan=100|x\n" * 1_001 + "|}",
    "more than 1,000 columns": "{|\n|" + "x||" * 1_001 + "\n|}",
    "more than 2 MiB of wikitext": "x" * (limits.MAX_WIKITEXT + 1),
}


@pytest.mark.parametrize("reason", BAD_PAGES)
def test_a_page_past_a_limit_is_refused(reason):
    circle = "#REDIRECT [[Template:Circle]]"
    with pytest.raises(BadPage, match=re.escape(reason)):
        read(BAD_PAGES[reason], itself="{{itself}}", circle=circle, grow="{{{1}}}" * 1_000)


SCRAPS = st.sampled_from(
    [
        *("{{", "}}", "{{{", "}}}", "[[", "]]", "[", "]", "|", "||", "!", "!!", "=", "==", "''"),
        *("\n", "\n\n", " ", "\n{|", "\n|", "\n!", "\n|-", "\n|+", "\n|}", "*", "#", ":", ";"),
        *("{{monster|a=", "{{attributes|", "{{upcoming|", "{{frac|", "{{red|", "{{davg|"),
        *("{{#if:", "{{#switch:", "{{#expr:", "[[File:", "http://a", "colspan=2|", "rowspan=3|"),
        *("<", ">", "&", "<ref>", "</ref>", "<nowiki>", "<!--", "-->", "<div>", "</div>", "<td>"),
        *("<table>", "<li>", "<sup>", "<math>", "</math>", "word", "1", "\x00", "\ufdd0"),
    ]
)
WRAPPERS = st.sampled_from(
    [
        *("'''%s'''", "[[Target|%s]]", "<small>%s</small>", "{{red|%s}}", "{{unknown|a=%s}}"),
        *("{{#if:1|%s}}", "{{frac|%s|2}}", "{{footnote|%s}}", "%s<ref>{{cite|a}}</ref>"),
    ]
)
PLACES = st.sampled_from(
    [
        *("%s", "* %s", "; %s", "== %s ==\ntext", "{|\n!A!!B\n|-\n|%s||b\n|}"),
        *("{{monster|attacks=%s}}", "{{monster|symbol=%s}}", "{{kbd|%s}}"),
        *("{{upcoming|3.7|%s}}", "{{message|Ow!|%s}}"),
    ]
)


@given(st.lists(st.lists(SCRAPS, max_size=40).map("".join), min_size=5, max_size=5))
def test_any_text_is_read_or_refused(texts):
    for text in texts:
        try:
            page, _ = read(text)
        except BadPage:
            continue
        for section in page.sections:
            assert all(paragraph.strip() for paragraph in section.paragraphs)
            assert all(len(row) == len(t.columns) for t in section.tables for row in t.rows)


@given(st.lists(WRAPPERS, max_size=5), PLACES)
def test_a_fact_survives_any_markup_and_the_markup_does_not(wrappers, place):
    text = "FACT"
    for wrapper in [*wrappers, place]:
        text = wrapper % text

    words = " ".join(re.findall(r'"((?:[^"\\]|\\.)*)"', read(text)[0].model_dump_json()))

    assert words.count("FACT") == 1
    assert not re.search(r"[{}\[\]<>|=]|''|&#", words)
