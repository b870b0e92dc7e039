"""Turns the level compiler's first error into a message that suggests the nearest valid name."""

import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path

from nle import nethack
from nle.nethack.nethack import HACKDIR

from rag_base.errors import UserError

_ERROR = re.compile(r"line (\d+)(?:, pos \d+)? ?: (?:WARNING : )?(.+)")
_UNKNOWN_NAME = re.compile(r"""Unknown (monster|object) (?:\('.', )?"(.*)\"""")
_UNKNOWN_TYPE = re.compile(r"""Unknown (trap|room) type ['"](.*)['"]!""")
_STRAY_WORD = re.compile(r'syntax error at "(\w+)"')
_FREE_TEXT = re.compile(r"""'[ -~]'|"[^"]*"|#.*""")  # a symbol, a string or a comment
_TYPES = {
    "trap": "arrow, dart, falling rock, board, bear, land mine, rolling boulder, sleep gas, rust, "
    "fire, pit, spiked pit, hole, trap door, teleport, level teleport, magic portal, web, statue, "
    "magic, anti magic, polymorph, vibrating square",
    "room": "ordinary, throne, swamp, vault, beehive, morgue, barracks, zoo, delphi, temple, "
    "anthole, cocknest, leprehall, shop, armor shop, scroll shop, potion shop, weapon shop, "
    "food shop, ring shop, wand shop, tool shop, book shop, health food shop, candle shop",
}
# Words of the language that none of the game's own levels use.
_RARE_WORDS = "GRAVE LADDER POOL SINK paralyzed blinded fleeing stunned confused uncursed cursed"


def refuse_typography(label: str, des: str) -> None:
    """Name the first character that a word processor put in, which the compiler cannot show."""
    for number, line in enumerate(des.split("\n"), start=1):
        if odd := next((it for it in _FREE_TEXT.sub("", line) if not it.isascii()), ""):
            name = f"{odd} ({unicodedata.name(odd, 'no ASCII').lower()})"
            name = "a character that is not UTF-8" if odd == "\N{REPLACEMENT CHARACTER}" else name
            raise UserError(
                f"{label} does not compile: line {number} has {name}. "
                "Use straight quotes, not curly ones, and only ASCII outside them."
            )


def describe_error(label: str, des: str, stderr: str) -> str:
    found = _ERROR.search(stderr)
    if not found:
        return f"{label} does not compile: {stderr.strip()[:200]}"
    lines = des.rstrip().split("\n")
    number = min(int(found[1]), len(lines))  # an unfinished statement is noticed past the end
    problem = found[2].partition("  Making")[0].rstrip("!")[:200]
    advice = _advice(found[2], lines[number - 1]) or "Mend it and run again."
    return f"{label} does not compile: line {number}: {problem}. {advice}"


def _advice(problem: str, line: str) -> str:
    if found := _UNKNOWN_NAME.match(problem):
        return _nearest(found[2], _monsters() if found[1] == "monster" else _objects())
    if found := _UNKNOWN_TYPE.match(problem):
        return _nearest(found[2], {name: f'"{name}"' for name in _TYPES[found[1]].split(", ")})
    if found := _STRAY_WORD.match(problem):
        # The compiler may stop inside a word, after a keyword that the word begins with.
        word = re.search(rf"\w*{found[1]}\w*", line)
        typed, words = word[0] if word else found[1], _keywords()
        if typed in words:  # in the wrong place, or a statement that is not in capitals
            return f"Did you mean {typed.upper()}?" if typed.upper() in words - {typed} else ""
        return _nearest(typed, {it: it for it in words})
    return ""


def _nearest(typed: str, spellings: dict[str, str]) -> str:
    by_case = {name.lower(): name for name in sorted(spellings, key=lambda it: it[0] == typed[:1])}
    nearest = get_close_matches(typed.lower(), by_case, 1)
    return f"Did you mean {spellings[by_case[nearest[0]]]}?" if nearest else ""


def _monsters() -> dict[str, str]:
    species = (nethack.permonst(number) for number in range(nethack.NUMMONS))
    return {
        it.mname: f"""('{nethack.class_sym.from_mlet(it.mlet).sym}', "{it.mname}")"""
        for it in species
    }


def _objects() -> dict[str, str]:
    """Map names to the compiler's spellings: a wand of digging is `('/', "digging")`."""
    spellings = {}
    for kind in map(nethack.objclass, range(nethack.NUM_OBJECTS)):
        if name := nethack.OBJ_NAME(kind):
            group = nethack.class_sym.from_oc_class(kind.oc_class)
            spelling = f"""('{group.sym}', "{name}")"""
            spellings[name] = spellings[f"{group.explain} of {name}"] = spelling
    return spellings


def _keywords() -> set[str]:
    levels = "\n".join(path.read_text("latin-1") for path in Path(HACKDIR, "dat").glob("*.des"))
    code = re.sub(r"""(?ms)^MAP$.*?^(?=ENDMAP)|"[^"\n]*"|'.'|#[^\n]*|\$\w+""", " ", levels)
    return {"MAP", *re.findall(r"[A-Za-z][A-Za-z_]+", code), *_RARE_WORDS.split()}
