import ctypes
import json
import re
import time
from contextlib import suppress
from itertools import product
from unittest.mock import ANY

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nle import nethack
from nle.nethack.nethack import DLPATH

from rag_agent.episode.endings import STALL_STEPS, STALL_TURNS, Ending, StallWatch
from rag_agent.episode.progression import progression
from rag_agent.game.characters import FACETS, ROLES, facets_of, short_form
from rag_agent.game.levels import map_frame, read_des
from rag_agent.game.session import Game, GameOver
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.scenarios.trial import use, wish
from rag_base.errors import UserError

DES = (
    'MAZE: "any name", \' \'\nGEOMETRY: center, center\nMAP\n...\nENDMAP\nOBJECT: "apple", (1,0)\n'
)


def who(spec):
    with Game(Setup(2_000_000, spec)) as game:
        return " ".join(game.perform(Command("\x18")).window).lower()


def game_allows(*character):
    """Ask the functions with which NetHack itself checks a role, race, alignment and gender."""
    game = ctypes.CDLL(DLPATH)
    role, race, alignment, gender = (
        parse(word.encode())
        for parse, word in zip(
            (game.str2role, game.str2race, game.str2align, game.str2gend), character, strict=True
        )
    )
    checks = (
        game.validrace(role, race),
        game.validalign(role, race, alignment),
        game.validgend(role, race, gender),
    )
    return all(check & 0xFF for check in checks)  # each returns one byte


def test_a_character_is_accepted_exactly_if_the_game_has_it():
    accepted = set()
    for character in product(*FACETS.values()):
        with suppress(UserError):
            facets_of("-".join(character))
            accepted.add(character)
    assert accepted == {it for it in product(*FACETS.values()) if game_allows(*it)}
    assert len(accepted) == 73


@pytest.mark.parametrize("role", ROLES)
def test_the_game_starts_with_the_character_that_was_asked_for(role):
    adjectives = {"dwarf": "dwarven", "gnome": "gnomish", "elf": "elven", "orc": "orcish"}
    pairs = product(FACETS["race"], FACETS["align"])
    allowed = [pair for pair in pairs if game_allows(role, *pair, "female")]
    assert allowed
    for race, alignment in allowed:
        attributes = who(f"{role}-{race}-{alignment}")
        assert f"{adjectives.get(race, race)} {role[:4]}" in attributes
        assert f"you are {alignment}" in attributes


@pytest.mark.parametrize(
    "typed", ["val-dwa-law-fem", " VAL-Dwa-LAW-fem ", "lawful female dwarven Valkyrie"]
)
def test_a_character_may_be_typed_in_any_case_and_order(typed):
    assert short_form(typed) == "val-dwa-law-fem"


@pytest.mark.parametrize(
    "typed", ["", "bard", "val-mal", "val-elf", "sam-cha", "val-wiz", "val,playmode:debug"]
)
def test_an_unknown_or_impossible_character_is_refused(typed):
    with pytest.raises(UserError, match="character"):
        facets_of(typed)


# Random letters alone would hardly ever spell a character.
WORDS = st.sampled_from(["val", "Wizard", "dwa", "elven", "law", "fem", "@"]) | st.text("a ,")


@given(st.lists(WORDS, max_size=4).map("-".join))
@example("Wizard-elven")
def test_any_text_is_a_character_or_an_error(typed):
    try:
        short = short_form(typed)
    except UserError:
        return
    assert facets_of(short) == facets_of(typed)


def test_the_seed_decides_the_dungeon_and_a_random_character():
    def start(seed):
        with Game(Setup(seed)) as game:
            return game.observation.characters.tobytes()

    assert start(2_000_001) == start(2_000_001) != start(2_000_002)


def test_the_game_begins_at_a_moment_that_the_seed_sets_and_not_the_clock():
    def start_time(seed):
        with Game(Setup(seed)) as game:
            game.perform(Command("<", (("Still climb", "y"),)))
            return int(re.search(r"starttime=(\d+)", (game.folder / "xlogfile").read_text())[1])

    assert start_time(2_000_001) == start_time(2_000_001) != start_time(2_000_002)
    assert start_time(2_000_001) < time.time() - 86_400


def test_death_keeps_the_last_live_figures_and_names_its_cause(level):
    game = level(prelude=[Command("20s"), wish("cockatrice corpse")])
    game.perform(use("e", "corpse"))
    assert game.over == GameOver("died", "petrified by tasting cockatrice meat", ANY)
    assert "death=petrified by tasting cockatrice meat" in game.over.log_line
    assert game.observation.hero.turn > 20


def test_a_panic_of_the_game_is_a_crash_with_its_reason(level, monkeypatch):
    # A panic on demand needs wizard mode, and there it aborts the process.
    game = level()
    (game.folder / "paniclog").write_text("3.6.7 20200101 120000 0 -: panic relobj: off map\n")
    monkeypatch.setattr(game._env.nethack, "how_done", lambda: nethack.PANICKED)
    game.perform(Command("<", (("Still climb", "y"),)))
    assert (game.over.how, game.over.cause) == ("crashed", "NetHack: panic relobj: off map")


def test_leaving_by_the_stairs_is_an_escape(level):
    game = level()
    game.perform(Command("<", (("Still climb", "y"),)))
    assert game.over.how == "escaped"


@pytest.mark.parametrize(("keys", "limit"), [(":", STALL_STEPS), ("s", STALL_TURNS)])
def test_a_game_that_gets_nowhere_is_stalled(level, keys, limit):
    game = level(
        prelude=[
            wish("ring of slow digestion"),
            Command("P", (("put on", "*"), ("finger", "r")), "ring"),
        ]
    )
    watch, steps, verdict = StallWatch(), 0, None
    while verdict is None and steps < 2 * limit:
        before = game.observation
        verdict, steps = (
            watch.watch(before, keys, game.step("\r" if before.prompt else keys)),
            steps + 1,
        )
    assert verdict.ending is Ending.STALLED
    assert limit <= steps < limit + 10


@pytest.mark.parametrize(
    "saved",
    [DES, "\ufeff" + DES.replace("\n", "\r\n"), DES.rstrip(), DES.replace("\n", " \n")],
)
def test_a_des_file_is_played_however_it_was_saved(tmp_path, saved):
    (tmp_path / "a.des").write_bytes(saved.encode())
    with Game(Setup(2_000_000, des=read_des(tmp_path / "a.des"))) as game:
        assert (game.observation.characters[1:22] != ord(" ")).sum() <= 3


@pytest.mark.parametrize(
    ("des", "cause"),
    [
        ("", "exactly one"),
        (DES + "MONSTER: nonsense", "line 7"),
        (DES + "MONSTER:", "line 7"),
        (DES + 'MONSTR: "jackal", (1,0)', "line 7.*Did you mean MONSTER"),
        (DES + 'monster: "jackal", (1,0)', "line 7.*Did you mean MONSTER"),
        (DES + 'MONSTER: "jackal", (1,0), hostle', "line 7.*Did you mean hostile"),
        (DES + 'MONSTER: "jackel", (1,0)', "line 7.*Did you mean .'d', .jackal"),
        (DES + 'OBJECT: "wand of digging", (1,0)', "line 7.*Did you mean .'/', .digging"),
        (DES + 'TRAP: "pitt", (1,0)', 'line 7.*Did you mean "pit"'),
        (DES + 'REGION: (0,0,2,0), lit, "tempel"', 'line 7.*Did you mean "temple"'),
    ],
)
def test_a_broken_des_file_is_refused(tmp_path, des, cause):
    (tmp_path / "a.des").write_text(des)
    with pytest.raises(UserError, match=rf"a\.des.*{cause}"):
        read_des(tmp_path / "a.des")


@pytest.mark.parametrize(
    ("des", "encoding", "cause"),
    [
        (DES, "utf-16", "UTF-16.*Save it as UTF-8"),
        (DES, "utf-16-be", "UTF-16.*Save it as UTF-8"),
        (DES.replace('"', "\u201d"), "utf-8", "line 1 .*quotation mark.*straight quotes"),
        (DES + 'MONSTER: "newt\u201d, (1,0)', "cp1252", "line 7 .*not UTF-8.*straight quotes"),
        (DES + "MONSTER:\u00a0'd', (1,0)", "utf-8", "line 7 .*no-break space"),
        (DES + 'MESSAGE: "\u201cHi"\n# \u201c\nMONSTR: "newt"', "utf-8", "Did you mean MONSTER"),
    ],
    ids=["UTF-16", "no mark", "curly", "Windows", "odd space", "harmless"],
)
def test_a_des_file_from_a_word_processor_gets_its_cause(tmp_path, des, encoding, cause):
    (tmp_path / "a.des").write_text(des, encoding)
    with pytest.raises(UserError, match=cause):
        read_des(tmp_path / "a.des")


@pytest.mark.parametrize(("width", "height"), [(3, 1), (4, 2), (9, 7), (10, 8), (76, 19), (75, 21)])
def test_a_maps_frame_is_where_the_game_puts_it(width, height):
    x, y, rows = width - 2, height - 1, "\n".join(["." * width] * height)
    des = f"MAZE: \"m\", ' '\nGEOMETRY: center, center\nMAP\n{rows}\nENDMAP\n"
    des += f"BRANCH: ({x},{y},{x},{y}), (0,0,0,0)"
    (top, left), *size = map_frame(des)
    with Game(Setup(2_000_000, des=des)) as game:
        assert (game.observation.hero.position, size) == ((top + y, left + x), [width, height])


def test_a_level_with_no_floor_is_refused():
    with pytest.raises(UserError, match="no square for the hero"):
        Game(Setup(2_000_000, des="MAZE: \"rock\", ' '"))


def test_progression_is_balrogs(shared):
    table = json.loads((shared / "benchmarks" / "balrog-progression.json").read_text())
    for depth in range(1, 51):
        for xp_level in range(1, 31):
            expected = max(table[f"Dlvl:{depth}"], table[f"Xp:{xp_level}"])
            assert progression(depth, xp_level) == pytest.approx(expected, abs=1e-8)
