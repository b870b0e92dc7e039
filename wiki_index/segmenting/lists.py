"""Find the entries of lists, and the words that introduce each list."""

import re
from collections.abc import Iterator, Sequence

NUMBERING = re.compile(r"\S*(?<![\w.])\d\d?[.)](?: |$)")
POINTS_AHEAD = re.compile(
    r"\b(?:the following(?! turn| move)|as follows|(?<!\bor )below(?=[:.,]| is| are))"
    r"|^here (?:is|are)\b",
    re.IGNORECASE,
)
# Where the source marks no list: no full stop, or a small first letter.
_LIKE_AN_ENTRY = re.compile(r"[^.!?]*[^.!?:]|[a-z].*")
_ADVICE = re.compile(r"(?!.*\b(?:if|when|unless|not|bad|avoid)\b).*\b(?:strategies|tips)\b.*", re.I)
_RUNS_ON = (";", "; and", "; or")
_FRAME = re.compile(
    r"^(?:the following (?:list|table) \w+|(?:here|below|the following) (?:is|are)"
    r"(?: an? (?:\w+ )?list of)?|there (?:is|are)) | \([^()]*\)|,? as follows$"
    r"|, (?:and what|(?:many|most|some) of which|roughly|in (?:\w+ )?order) .*",
    re.IGNORECASE,
)


def lead_ins(paragraphs: Sequence[Sequence[str]], marked: Sequence[bool]) -> Iterator[str]:
    """Yield for each paragraph the gist of its list's lead-in, or "" if it has none.

    `marked` says of each paragraph whether its source calls it an entry of a list.
    """
    lead_in = interrupted = ""
    was_entry = False
    open_ended = False  # the lead-in ends with a colon, so that even unmarked entries follow it
    before = ""
    for texts, is_marked in zip(paragraphs, marked, strict=True):
        unmarked = _LIKE_AN_ENTRY.fullmatch(texts[0]) or NUMBERING.match(texts[0])
        is_entry = is_marked or (open_ended and bool(unmarked or before.endswith(_RUNS_ON)))
        is_entry = is_entry or (open_ended and texts[-1].endswith(_RUNS_ON))
        yield (lead_in or interrupted) if is_entry else ""
        before = texts[-1]
        if before.endswith(":") and not (is_entry and before[0].islower()):
            lead_in, open_ended = _gist(before), True
        elif not is_entry:
            # A list goes on after one paragraph of comment, unless that introduces another.
            interrupted, open_ended = lead_in if was_entry else "", False
            lead_in = _gist(next(filter(POINTS_AHEAD.search, texts), ""))
        was_entry = is_entry


def _gist(sentence: str) -> str:
    """Drop what only announces the list. Conditions stay, since the entries hang on them."""
    if _ADVICE.fullmatch(sentence):
        return "Advice"  # its entries are instructions, and read as such
    gist = _FRAME.sub("", sentence.rstrip(".: "))
    return gist[:1].upper() + gist[1:]
