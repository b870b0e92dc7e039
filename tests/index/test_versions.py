"""What a page says of other versions, of variants and of the real world gives no lines."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_crawler.crawl import crawl
from wiki_crawler.page_file import read_pages
from wiki_crawler.pages import Redirect, Source
from wiki_crawler.wikitext.page import read_wikitext
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.segment import segment
from wiki_index.segmenting.statements import sentences
from wiki_index.segmenting.version_phrases import IN_THE_GAME
from wiki_index.segmenting.versions import cell_claim, section_claims

WORDS = SimpleNamespace(window=256, count_tokens=lambda texts: [len(it.split()) for it in texts])
BOX = (
    "{{monster|name=%s|speed=15|AC=3|level=2|weight=40|size=Small|attacks=Bite 1d6, Claw 1d3"
    "|resistances=Fire|attributes={{attributes|A %s|pois=1|fly=1}}|reference=%s}}\n"
)
SAME = None  # the text is true as it stands


def true_in_the_game(text, *headings):
    claims = section_claims([sentences(part) for part in text.split("\n")], headings)
    return " ".join(it.text for each in claims for it in each if it.scope in IN_THE_GAME)


def indexed(wikitext, title="Zorp", *redirects):
    entries = [read_wikitext(title, wikitext)[0]]
    entries += (Redirect(title=name, target=title) for name in redirects)
    return segment([(Source(name="Wiki", licence=""), entries)], Corpus(), WORDS)[0]


def lines(text, banner="{{nethack-500}}", reference=""):
    page = BOX % ("zorp", "zorp", reference) + f"A zorp is a small monster.\n\n{text}\n{banner}"
    return [line.text for line in indexed(page).lines["zorp"]]


@pytest.mark.parametrize(
    ("sentence", "scope"),
    [
        ("It deals 3.5 damage on average.", ""),
        ("In 3.6.1, it flees.", ""),
        ("Since version 3.0.5 it flees.", ""),
        ("In 3.4.0 and later it flees.", ""),
        ("Prior to NetHack 5.0, it flees.", ""),
        ("In NetHack 3.6.7 and earlier, it flees.", ""),
        ("In both NetHack and SLASH'EM, it flees.", ""),
        ("It flees (but not in UnNetHack).", ""),
        ("Variants of Minetown have two.", ""),
        ("One variant of Minetown has two.", ""),
        ("As of NetHack 5.0.0, it flees.", "version 5.0.0"),
        ("In NetHack 3.7, it flees.", "version 3.7"),
        ("In NetHack 3.4.3, it flees.", "version 3.4.3"),
        ("From 3.0.5 to 3.4.3, it fled.", "version 3.0.5"),
        ("Prior to 3.6.1, it fled.", "before version 3.6.1"),
        ("In older versions it fled.", "earlier versions"),
        ("In NetHack 4, it flees.", "NetHack 4"),
        ("The brand-new QuuxHack makes it flee.", "QuuxHack"),
        ("In some variants it flees.", "variants"),
    ],
)
def test_the_scope_of_a_sentence(sentence, scope):
    [[claim]] = section_claims([[sentence]])
    assert claim.scope == scope or (claim.scope in IN_THE_GAME and not scope)


@pytest.mark.parametrize(
    "when",
    [
        "In 5.0",
        "In NetHack 5.0.0",
        "In version 5.0",
        "In v5.0",
        "As of 5.0",
        'As of "NetHack" 5.0.0',
        "Since 3.7",
        "Since the release of NetHack 5.0",
        "After NetHack 3.6.7",
        "After 3.6",
        "Post-3.6",
        "From 5.0 on",
        "From 5.0",
        "As of NetHack 5.0.0, unlike 3.6.7",
        "Unlike in 3.6.7",
        "Starting with 5.0",
        "Beginning in 3.7.0",
        "In 5.0 and later",
        "In 3.7+",
        "In 5.x",
        "In NetHack 5",
        "For 5.0",
        "With the release of 5.0",
        "In the 5.0 series",
        "In versions after 3.6.7",
        "In later versions",
        "In versions newer than 3.6",
        "In 3.7.0 and 5.0.0",
        "In 3.4.3 and earlier",
        "Before 3.6",
        "Until 3.6.0",
        "Before 3.6.7",
        "Up to 3.4.3",
        "From 3.0.0 to 3.6.0",
        "From 3.1.0 until 3.6.1",
        "In 3.0-3.4",
        "Formerly",
        "Previously",
        "In older versions",
        "In SLASH'EM",
        "In Fourk",
        "In many variants",
        "In UnNetHack 3.6.7",
        "In NetHack 3.4.3 and earlier, including some variants based on those versions",
    ],
)
def test_not_true_of_the_game(when):
    assert true_in_the_game(f"{when}, zorps are poisonous. They also fly.") == ""
    assert true_in_the_game(f"It bites. {when}, it flies.") == "It bites."


@pytest.mark.parametrize(
    "when",
    [
        "Before 5.0",
        "Prior to NetHack 5.0.0",
        "Prior to 3.7",
        "Pre-5.0",
        "Until 5.0",
        "Until 3.6.7",
        "Up to 3.6.7",
        "Up to and including NetHack 3.6.7",
        "Through 3.6",
        "In 3.6",
        "In 3.6.x",
        "In 3.6 and earlier",
        "In 3.6.7",
        "In NetHack 3.6.7 and previous versions",
        "In versions of NetHack before 5.0",
        "Unlike in 5.0",
        "From 3.0.0 to 3.6.7",
        "From NetHack 3.4.0 through NetHack 3.6.7",
        "From 3.4.3 until 5.0",
        "In 3.4.3-3.6.7",
        "Between 3.4.0 and 3.6.7",
        "In 3.4.3 and 3.6.7",
        "From this version to NetHack 3.6.7",
        "In the 3.6 series",
        "From NetHack 3.0.0 to NetHack 3.6.7, including some variants based on those versions",
    ],
)
@pytest.mark.parametrize("headings", [(), ("History",)])
def test_true_of_the_game_until_a_later_version(when, headings):
    text = f"{when}, zorps had a speed of 12."
    assert true_in_the_game(text, *headings) == "Zorps have a speed of 12."


@pytest.mark.parametrize(
    ("text", "true"),
    [
        # Figures that are no versions, and words that only look like history.
        ("It deals 5.0 damage, or from 3.5 to 5.5 with a weapon.", SAME),
        ("It kills you in 3.5 turns, and wakes after 5.5 turns.", SAME),
        ("Its average is 3.7, which is more than 3.0.", SAME),
        ("As previously mentioned, it flees.", SAME),
        ("Its horn is used to be rid of poison.", SAME),
        ("Previously tamed zorps can go wild.", SAME),
        ("It is slower than in previous versions.", SAME),
        ("The zorp, formerly known as the zarp, flies.", SAME),
        ("It hits for 3.5, or with 5.0 on average.", SAME),
        ("It lives in a shack.", SAME),
        ("It slips on the ice patch. Each patch of moss feeds it.", SAME),
        ("It bites. In the glitter patch it flies.", "It bites."),
        ("It stays if it was previously tame.", SAME),
        ("It appears in NetHack and in many variants.", SAME),
        ("In 3.6.1 it can flee if it was hurt.", SAME),
        # True before and after.
        ("Since 3.6.0, it flies.", SAME),
        ("After 3.4.3, it flies.", SAME),
        ("In both 3.6.7 and 5.0, it flies.", SAME),
        ("In 5.0, as in 3.6.7, it flies.", SAME),
        ("In 5.0 it still flies.", SAME),
        ("Unlike in 3.4.3, it flies.", SAME),
        # Both figures in one sentence.
        ("Its speed is 15 (12 before 5.0).", "Its speed is 12."),
        ("It has speed 15 (12 in 3.6.7) and AC 3.", "It has speed 12 and AC 3."),
        ("It bites for 2d6 damage (1d6 prior to NetHack 5.0.0).", "It bites for 1d6 damage."),
        ("Its AC is -2 (it was 3 until 5.0).", "Its AC is 3."),
        ("Its speed is 15 (3.6.7: 12).", "Its speed is 12."),
        ("In 5.0 its speed is 15 (formerly 12).", "Its speed is 12."),
        ("As of 5.0, its speed is 15 (up from 12).", "Its speed is 12."),
        ("Its speed is 12 (15 in 5.0).", "Its speed is 12."),
        ("Its speed is 12 (15 as of 5.0, 9 before 3.4.0).", "Its speed is 12."),
        ("Its speed is 12 (formerly 9).", "Its speed is 12."),
        ("Its speed is 15 in 5.0 and 12 in 3.6.7.", "Its speed is 12."),
        ("Its speed is 12 in 3.6.7 and 15 in 5.0.", "Its speed is 12."),
        ("Its speed is 15 in 5.0, compared to 12 in 3.6.", "Its speed is 12."),
        ("Its speed is 15, up from 12 in NetHack 3.6.7.", "Its speed is 12."),
        ("Its speed is 15, but was 12 before 5.0.", "Its speed is 12."),
        ("Its speed is 15; in 3.6.7 it was 12.", "Its speed is 12."),
        ("Its speed is 12, but 15 in 5.0.", "Its speed is 12."),
        ("Its speed is 12, which 5.0 raises to 15.", "Its speed is 12."),
        ("In 3.6.7 its speed was 12, while in 5.0 it is 15.", "Its speed is 12."),
        ("In 5.0 it has speed 15, whereas in 3.6 it had speed 12.", "It has speed 12."),
        ("In 5.0 its speed was raised from 12 to 15.", "Its speed is 12."),
        ("Its speed was increased from 12 to 15 in NetHack 5.0.0.", "Its speed is 12."),
        ("NetHack 5.0 lowers the zorp's AC from 5 to -1.", "The zorp's AC is 5."),
        ("5.0 raised its speed to 15 from 12.", "Its speed is 12."),
        ("As of 5.0, its size has been changed from tiny to small.", "Its size is tiny."),
        (
            "In 5.0 its speed rose from 12 to 15 and its AC fell from 5 to 3.",
            "Its speed is 12. Its AC is 5.",
        ),
        ("Since 5.0 it costs 300 zm instead of 100.", "It costs 100 zm."),
        ("In 5.0, it now bites for 2d6 rather than 1d6.", "It bites for 1d6."),
        ("Its speed was 12 until 5.0.0, when it was raised to 15.", "Its speed is 12."),
        ("5.0 increased its speed to 15; it was previously 12.", "Its speed is 12."),
        ("5.0 raises its level to 2, and its speed from 12 to 15.", "Its speed is 12."),
        ("In 5.0 it has speed 15, unlike in 3.6.7, where it was 12.", "It has speed 12."),
        ("The zorp, which had speed 12 in 3.6.7, now has speed 15.", "The zorp has speed 12."),
        ("Zorps had speed 12 in 3.6.7 but now have speed 15.", "Zorps have speed 12."),
        ("Its speed was changed from 9 to 12 in 3.6.0.", "Its speed is 12."),
        ("3.6.0 raised its speed to 12, and 5.0 raised it to 15.", "Its speed is 12."),
        # In two sentences.
        ("Before 5.0 zorps were harmless. Now they are poisonous.", "Zorps are harmless."),
        ("It bites. Its AC was 5 in 3.6. This has since become 3.", "It bites. Its AC is 5."),
        ("In 5.0 its speed is 15. In 3.6.7 it was 12.", "Its speed is 12."),
        ("Its speed is 15. Before 5.0 it was 12. It bites.", "Its speed is 12. It bites."),
        ("As of 5.0 its speed is 15. Previously, it was 12.", "Its speed is 12."),
        ("As of 5.0 it flies. Formerly it could not fly.", "It can not fly."),
        ("As of 5.0 it is large. It used to be tiny.", "It is tiny."),
        ("As of 3.6.0 it is large. It used to be tiny.", "As of 3.6.0 it is large."),
        ("In 5.0 it has speed 15 and AC 3. In 3.6.7 it was 12.", ""),
        ("It could steal. This was removed in 5.0.", "It can steal."),
        ("It could steal; this was fixed in 3.6.1.", ""),
        ("It can steal. This was added in 5.0.", ""),
        ("In 3.6.0 it could not steal.", ""),
        # Traits.
        ("NetHack 5.0 removed the zorp's passive attack.", "The zorp has a passive attack."),
        ("In 5.0, zorps lost their cold resistance.", "Zorps have cold resistance."),
        ("Its acid attack was removed in 5.0.", "It has an acid attack."),
        ("In 5.0, its acid attack hurts.", ""),
        ("It is acidic from 5.0.", ""),
        ("5.0 zorps are acidic.", ""),
        ("As of 5.0, zorps no longer cause amnesia.", "Zorps cause amnesia."),
        ("In 5.0, zorps do not steal any more.", "Zorps steal."),
        ("As of NetHack 5.0.0, unlike 3.6.7, it is not poisonous.", "It is poisonous."),
        ("In 5.0, it is not poisonous.", ""),
        ("In 5.0 it no longer steals, though it still bites.", "It steals. It still bites."),
        ("Zorps are poisonous, but were safe to eat before 5.0.", "Zorps are safe to eat."),
        ("It is poisonous (it was safe to eat before 5.0).", "It is safe to eat."),
        ("It is poisonous (since 5.0).", ""),
        ("It is poisonous (new in 5.0).", ""),
        ("It is poisonous (5.0 only).", ""),
        ("It is poisonous (but not in 3.6.7).", ""),
        ("It is poisonous, but not in 3.6.7.", ""),
        ("It is poisonous (but not in 5.0).", "It is poisonous."),
        ("It is poisonous (before 5.0).", "It is poisonous."),
        ("It is faster than in 3.6.7.", ""),
        ("A zorp (called a zarp before 5.0) flies.", "A zorp flies."),
        ("It is poisonous, but only since 5.0.", ""),
        ("It is poisonous - but only in SLASH'EM.", ""),
        ("It is poisonous, though only in 3.6.7.", "It is poisonous."),
        ("It is poisonous, which was not the case in 3.6.7.", ""),
        ("It is safe to eat. Before 5.0, it was not.", ""),
        ("It is safe to eat. Before 5.0 it was poisonous.", "It is poisonous."),
        ("It bites. Before 5.0 it was poisonous.", "It bites. It is poisonous."),
        ("Its AC is raised from 4 to 5 in NetHack 5.0.0 via commit 1a2b.", "Its AC is 4."),
        ("The zorp first appears in Hack 1.0. It bites.", "It bites."),
        ("The zorp first appears in NetHack 5.0.0. It bites.", ""),
        # What happens in the course of a game is no change between versions.
        ("In 5.0 it flees when it can no longer see you.", ""),
        ("Unlike in 3.6.7, it flees if you are not blind.", ""),
        ("In 5.0, its bite reduces your strength from 18 to 3.", ""),
        ("In 5.0, you lose its protection.", ""),
        ("In 5.0 it deals 20 instead of 10 if you are small.", "It deals 10 if you are small."),
        ("In 5.0, it takes 3 turns, not 5 minutes.", ""),
        ("Before it touches you, kill it.", SAME),
        ("Before that, put on gloves.", SAME),
        ("In 5.0 it flies. Before that, it could swim.", "It can swim."),
        # Variants.
        ("Unlike in SLASH'EM, it is slow.", "It is slow."),
        ("Its touch kills, except in xNetHack.", "Its touch kills."),
        ("It is harmless, but in SLASH'EM it bites. It has speed 30.", "It is harmless."),
        ("It is poisonous (in EvilHack).", ""),
        ("It is poisonous (SLASH'EM only).", ""),
        ("It is poisonous (not in EvilHack).", "It is poisonous."),
        ("In vanilla it is slow, but in SLASH'EM it is fast.", "In vanilla it is slow."),
        ("In SLASH'EM it is fast. In vanilla it is slow.", "In vanilla it is slow."),
        ("In SLASH'EM it is fast. As of 3.6.0 it flies. It no longer bites.", ""),
        ("Some variants make it fast. It flies.", ""),
        ("In xNetHack it is fast.\nZorps gain flight.\nHere, a zorp bites.", ""),
        ("EvilHack adds these:\na red one\na blue one\nThey bite.\nNewts swim.", "Newts swim."),
        ("In dNetHack it flies.\nZorps bite.\nZorps swim.\ndNetHack has more.", ""),
    ],
)
def test_wordings(text, true):
    assert true_in_the_game(text) == (text if true is SAME else true)


@pytest.mark.parametrize(
    ("value", "true"),
    [
        ("15 (12 before 5.0)", "12"),
        ("12 (15 in NetHack 5.0)", "12"),
        ("15 (5.0), 12 (3.6.7)", "12"),
        ("Bite 1d6 (1d4 in 3.6.7), Claw 1d3", "Bite 1d4, Claw 1d3"),
        ("Fire (since 5.0)", ""),
        ("1d6 (3.5)", "1d6 (3.5)"),
        ("1d9 (5.0)", "1d9 (5.0)"),
        ("5.0", "5.0"),
        ("fire; cold, but not sleep", "fire; cold, but not sleep"),
    ],
)
def test_the_value_of_a_cell(value, true):
    claim = cell_claim(value)
    assert ("" if claim.scope else claim.text) == true


@given(
    st.lists(
        st.sampled_from(
            [
                "in 5.0",
                "before 5.0",
                "3.6.7",
                "(",
                ")",
                ", but",
                ";",
                ".",
                ",",
                "and",
                "it was",
                "12",
                "from 1 to 2",
                "raised",
                "formerly",
                "no longer",
                "SLASH'EM",
                "this was fixed",
                "instead of",
                "unlike",
                "not",
            ]
        ),
        min_size=1,
    ).map(" ".join)
)
def test_any_mixture_of_the_wordings_gives_claims_with_text(text):
    assert all(claim.text for claim in section_claims([sentences(text)])[0])
    cell_claim(text)


@pytest.mark.parametrize(
    ("text", "gone", "new"),
    [
        ("From 3.0.0 to 3.6.7 it had a speed of 12.", ["Speed: 15"], ["Speed: 12"]),
        ("In 5.0 its speed was raised from 12 to 15.", ["Speed: 15"], ["Speed: 12"]),
        ("{{upcoming|3.7|Its speed is raised from 12 to 15.}}", ["Speed: 15"], ["Speed: 12"]),
        (
            "Before 5.0 it had speed 12 and an armor class of 5.",
            ["Speed: 15", "Base AC: 3"],
            ["Speed: 12", "Base AC: 5"],
        ),
        ("Before 5.0 it had speed 15 and weighed 20.", ["Weight: 40"], ["Weight: 20"]),
        (
            "In 3.6.7 its bite dealt 1d2 damage.",
            ["Attacks: Bite 1d6, Claw 1d3"],
            ["Attacks: Bite 1d2, Claw 1d3"],
        ),
        ("5.0 gives it a claw attack.", ["Attacks: Bite 1d6, Claw 1d3"], ["Attacks: Bite 1d6"]),
        (
            "Before 5.0 it had no bite attack.",
            ["Attacks: Bite 1d6, Claw 1d3"],
            ["Attacks: Claw 1d3"],
        ),
        ("In 3.6.7, the zorp's movement speed was 12.", ["Speed: 15"], ["Speed: 12"]),
        ("In 3.6.7, zorps were slow monsters with a speed of 9.", ["Speed: 15"], ["Speed: 9"]),
        ("In 3.6.7 its speed was 15 and AC 5.", ["Base AC: 3"], ["Base AC: 5"]),
        ("In 3.6.7 it was not able to fly.", ["A zorp can fly."], []),
        ("Before 5.0 its size was tiny.", ["Size: Small"], []),
        ("Before 5.0 the zorp was rare and had 9 speed.", ["Speed: 15"], ["Speed: 9"]),
        ("Before 5.0, its corpse was not poisonous.", ["A zorp is poisonous to eat."], []),
        ("As of 5.0, it resists fire.", ["Resistances: Fire"], []),
        ("3.6.0 raised its speed to 12, and 5.0 raised it to 15.", ["Speed: 15"], ["Speed: 12"]),
        ("It was slower before 5.0.", ["Speed: 15"], []),
        ("As of 5.0, its speed is 15.", ["Speed: 15"], []),
        ("Until 5.0 it did not resist fire.", ["Resistances: Fire"], []),
        ("As of 5.0, zorps are poisonous.", ["A zorp is poisonous to eat."], []),
        ("Before 5.0, zorps were safe to eat.", ["A zorp is poisonous to eat."], []),
        ("In 3.6.7 it could not fly.", ["A zorp can fly."], []),
        ("In 3.6.7 it could fly, and its speed was 15.", [], []),
        ("Before 3.4.0 its speed was 9.", [], []),
        ("In 5.0, it appears on level 3 of the quest.", [], []),
        ("In SLASH'EM its speed was raised from 12 to 15.", [], []),
    ],
)
def test_a_rewritten_infobox_gives_way_to_the_history(text, gone, new):
    plain, found = lines(""), lines(f"== History ==\n{text}")

    assert [line for line in plain if line not in found] == gone
    assert [line for line in found if line not in plain and ": " in line] == new


@pytest.mark.parametrize(
    ("banner", "reference", "stays"),
    [
        ("{{nethack-367}}", "[[monst.c#line20]]", True),
        ("", "[[Source:NetHack 3.6.7/src/monst.c]]", True),
        ("{{nethack-367}}", "[[Source:NetHack_5.0.0/include/monsters.h#line9|here]]", False),
        ("", "[https://git.example/blob/NetHack-5.0.0_Released/include/monsters.h line 9]", False),
        ("", "[[monsters.h#line9]]", False),
    ],
)
def test_the_infobox_of_a_page_on_our_game_is_trusted(banner, reference, stays):
    assert ("Speed: 15" in lines("In 5.0 it is faster.", banner, reference)) == stays


@pytest.mark.parametrize("banner", ["{{nethack-500}}", "{{nethack-367}}"])
@pytest.mark.parametrize(
    "text",
    [
        "Its speed is 15 (12 before 5.0).",
        "Its speed is 12 (15 in 5.0).",
        "Its speed is 12, but 15 in 5.0.",
        "Its speed is 12. In 5.0 it is 15.",
        "Its speed is 12. NetHack 5.0 raises this to 15.",
        "Its speed is 15. In 5.0 it was raised from 12 to 15.",
        "Its speed is 15.\n== History ==\nIts speed was 12 until NetHack 5.0.0.",
    ],
)
def test_only_our_figure_is_left_wherever_both_are_given(text, banner):
    found = [line for line in lines(text, banner) if "speed" in line.casefold() or "15" in line]

    assert set(found) == {"Speed: 12", "Its speed is 12."}


def test_unmarked_prose_gives_way_to_the_history():
    opening = "It moves at a speed of 15. Zorps can swim well. It hides under 2 rocks."
    found = lines(f"{opening}\n== History ==\nBefore 5.0, zorps had speed 12 and could not swim.")

    assert [line for line in sentences(opening) if line in found] == ["It hides under 2 rocks."]


def test_a_change_to_one_member_leaves_the_others():
    boxes = "".join(BOX % (name, name, "") for name in ("red zorp", "blue zorp"))
    text = "Zorps are a class.\n\nBefore 5.0 the red zorp had speed 9.{{nethack-500}}"
    found = indexed(boxes + text).lines

    speeds = [[it.field("Speed") for it in found[f"{each} zorp"]] for each in ("red", "blue")]
    assert ["".join(each) for each in speeds] == ["9", "15"]


def test_a_table_keeps_the_column_of_our_game():
    table = "{|\n! Name !! Cost (3.6.7) !! Cost (5.0) !! Weight\n|-\n| zither || 10 || 50 || %s\n|}"
    [line] = indexed(table % "8 (4 before 5.0)", "Tools").lines["zither"]

    assert line.text == "zither: Cost: 10; Weight: 4"


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"== {heading} ==\nTheir skin is toxic to eat."
            for heading in ("Origin", "ORIGINS", "Trivia", "Mythology", "In real life", "Lore")
        ),
        "== Origin and etymology ==\n=== Europe ===\nTheir skin is toxic to eat.",
        "In real life, zorps are small. Their skin is toxic to eat.",
        "Zorps come from Dungeons & Dragons. Their skin is toxic to eat.",
    ],
)
def test_lore_can_be_searched_and_gives_no_lines(text):
    corpus = indexed(BOX % ("zorp", "zorp", "") + f"A zorp is a small monster.\n\n{text}")

    assert [it.version for it in corpus.passages if "toxic" in it.text] == [""]
    assert not [line for line in corpus.lines["zorp"] if "toxic" in line.text]


@pytest.mark.parametrize(
    "opening",
    [
        "A zorp leader is a monster that appears in NetHack.",
        "A zorp leader (known as a zorp lord before 5.0) is a monster.",
        "A zorp leader, called a zorp lord in NetHack 3.6.7 and earlier, is a monster.",
        "A zorp leader is a monster. In 5.0 the zorp lord was renamed the zorp leader.",
        "A zorp leader is a monster. The zorp leader and zorp lord are one as of 5.0.",
    ],
)
def test_a_renamed_page_gives_lines_under_its_old_name(opening):
    page = BOX % ("zorp leader", "zorp leader", "") + opening + "{{nethack-500}}"
    corpus = indexed(page, "Zorp leader", "Zorp lord")

    found = [line.masked for line in corpus.lines[corpus.names["zorp lord"]]]
    assert "Speed: 15" in found
    assert any(line.startswith("This monster") and "is a monster" in line for line in found)


def test_the_live_page_on_newts_says_nothing_of_real_ones(shared, tmp_path):
    crawl(shared / "wiki" / "live" / "newt.xml", tmp_path / "pages.jsonl")
    pages = (Source(name="Wiki", licence=""), read_pages(tmp_path / "pages.jsonl"))
    corpus = segment([pages], Corpus(), WORDS)[0]

    sections = {line.section.partition(" > ")[0] for line in corpus.lines["newt"]}
    assert sections == {"", "Strategy", "Messages"}
    assert any("toxins" in it.text and not it.version for it in corpus.passages)


def test_a_kind_that_a_variant_adds_stays_the_variants():
    text = "QuuxHack adds the half-elf zorp.\n\nAt dusk, the half-elf zorp sings.\n\nZorps can hum."
    assert [it for it in lines(text) if "sings" in it or "hum" in it] == ["Zorps can hum."]


@pytest.mark.parametrize(
    "text",
    [
        "In 3.6.7, speed potions gave a 25% chance to outrun it.",
        "Before 5.0, its nest had a weight limit of 5.",
    ],
)
def test_a_figure_of_something_else_does_not_enter_the_infobox(text):
    rows = {it for it in lines(text) if it.startswith(("Speed:", "Weight:"))}
    assert rows <= {"Speed: 15", "Weight: 40"}


@pytest.mark.parametrize(
    "text",
    [
        "In 3.6.7, zorps have a speed of 12 when they are slowed.",
        "In 3.6.7, zorps cannot fly while they are trapped.",
        "In 5.0, a hero in its form can fly over lava.",
    ],
)
def test_a_remark_on_a_special_case_withdraws_nothing(text):
    assert set(lines("")) <= set(lines(text))


@pytest.mark.parametrize(
    "text",
    [
        # A row's topic is only mentioned, or it is not said which entry is new.
        "In 5.0, its attacks can hit pets from afar.",
        "In 5.0, its bite can be dodged.",
        "In 5.0, its bite deals 1d6 damage.",
        "In 5.0, its claw attack was changed.",
        "In 5.0, its attacks are faster.",
        "In 5.0, its size lets it hide.",
        "In 3.6.7, its speed made it hard to flee.",
        "In 3.6.7, it did not resist cold.",
        "NetHack 5.0 gives it a second attack.",
        "Before 5.0 it had a passive attack.",
        # The figure is something else's.
        "In 3.6.7, its rider had an AC of 9.",
        "In 3.6.7, its rider's level was 9.",
        "In 3.6.7, its rider was rare and had a speed of 9.",
        "In 3.6.7, zorp hunters had a speed of 9.",
        "In 3.6.7, it summoned helpers with an AC of 9.",
        "In 3.6.7, the weight of its nest was 9.",
        # So is the denial.
        "In 3.6.7, zorps were not poisonous to other zorps.",
        "In 3.6.7, it was not poisonous to zorps.",
        "In 3.6.7, its bite was not poisonous.",
        "In 3.6.7, its rider was small and not poisonous.",
        "In 3.6.7, its eggs were safe to eat.",
        "In 3.6.7, zorps were slow to eat.",
        "In 5.0, its breath is poisonous.",
    ],
)
def test_a_remark_on_something_else_withdraws_nothing(text):
    assert set(lines("")) <= set(lines(text))
