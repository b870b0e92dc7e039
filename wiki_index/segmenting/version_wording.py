"""Reword what is said of a change between versions as a plain statement about our game."""

import re

from wiki_index.segmenting.version_phrases import (
    EARLIER,
    SINCE_CHANGED,
    is_later,
    variant_scope,
    version_scope,
    without_contrasts,
    without_phrases,
)

_FIGURE = r"(?<![\w./])[-+\N{MINUS SIGN}]?\d+(?:d\d+(?:\+\d+)?|/\d+|\.\d+)?%?(?![\w/]|\.\d)"
FIGURE = re.compile(_FIGURE)
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_FORMERLY = (
    r"formerly|previously|originally|"
    r"before(?: (?:that|this|then)(?: version| release)?)?(?=\.|$"
    r"|(?:,(?: [\w']+){0,4}?| it| they) (?:was|were|had|could|did|would|dealt|\w+[^\We]ed)\b)"
    r"|in (?:an? |the )?(?:previous|earlier|older|old|early|past|prior) (?:versions?|releases?|bug)"
    r"(?: of \"?NetHack\"?)?"
)
# Words for a time before some change, which leave it to the context to say which change.
FORMERLY = re.compile(
    r"(?:^|(?<=^it )|(?<=^they )|(?<=^it was )|(?<=^they were )|(?<=\d )|(?<!\bthan )(?=in )"
    r"|(?<=\bwas )(?=formerly)|(?<=\bwere )(?=formerly)|(?=formerly (?:had|could|was|were)\b))"
    rf"\b(?:{_FORMERLY})(?!\w| (?:known|called|named|mentioned|\w+ed \w+s (?:are|can|will))),? ?"
    r"|(?<!\bis )(?<!\bare )(?<!\bbe )\bused to (?=be\b|have\b)",
    re.IGNORECASE,
)
_ONLY_A_FIGURE = re.compile(
    r"(?:(?:it|this|that|they) )?(?:(?:was|were|is|be|had|did|dealt|(?:up|down) from) )?"
    rf"(?:(?:only|just) )?({_FIGURE})(?: (?:instead|zm))?\W*",
    re.IGNORECASE,
)
_VERB = (
    r"(?:rais|lower|increas|decreas|reduc|chang|boost|improv|doubl|halv)e?[ds]|(?:buff|nerf|dropp)ed"
    r"|cuts?|r[io]ses?|f[ae]lls?|drops|went(?: up| down)?|goes(?: up| down)?"
)
_VALUE = rf"(?:{_FIGURE}(?: zm)?|[a-z]+)"
_CHANGE = re.compile(
    rf"(?:(?:{_VERB}) (?P<object>[^,;]+?)|(?P<subject>[^,;]+?) (?:(?:was|were|is|are|ha[sv]e? been"
    rf"|has|have) )?(?:also |now )?(?:{_VERB})|(?P<bare>(?:its|their) [\w ]+?)(?= from \d))"
    rf"(?:(?: up| down)? from (?P<old>{_VALUE}))?(?: up| down)? to (?P<new>{_VALUE})"
    rf"(?:,?(?: up| down)? from (?P<was>{_VALUE}))?(?P<unit>(?: \w+)?)(?:,.*|\W*)",
    re.IGNORECASE,
)
_LOSS = re.compile(
    r"(?:remove[ds] |(?P<loser>[\w' -]+) los(?:t|es?) )?"
    r"(?:(?P<pronoun>its|their)|(?P<owner>[\w -]+)'s)"
    r" (?P<lost>[\w -]+?)(?P<passive> (?:was|is|has been) removed)?\W*",
    re.IGNORECASE,
)
_INSTEAD = re.compile(
    rf",? \(?(?:instead of|rather than|(?:up|down) from|as opposed to|compared (?:to|with)|not)"
    rf" (?:the )?(?:previous |former |old )?({_FIGURE})\)?"
)
_NO_LONGER = re.compile(r"\bno longer |\b(?:do|does)(?: not|n't) (?=[^,;]* any ?more\b)")
_NEGATED = re.compile(r"\b(?:(is|are|can) ?not|(is|are|can)n?'t|do(?: not|n't))\s")
_SUBORDINATE = re.compile(
    r"\b(?:who|that|which|when(?:ever)?|if|unless|until|once|while|because|after)\b", re.IGNORECASE
)
# What changes in the course of a game, and not between versions: "its bite lowers your speed".
_AN_EFFECT = re.compile(rf"\b(?:your?|{_VERB})\b|{_SUBORDINATE.pattern}", re.IGNORECASE)
_COMMIT = re.compile(r"^(?:per|via) commit \w+, |,? (?:per|via|in|with) commit \w+", re.IGNORECASE)
_BUT_ONLY = re.compile(
    r"(?:,| [-\N{EN DASH}\N{EM DASH}])? (?:but|(?:al)?though) only ([^,;()]+?)(\.?)$"
)
_NAMING = re.compile(r"\b(?:known as|called|named)\b")
_PRESENT = {"was": "is", "were": "are", "could": "can", "would": "will", "dealt": "deals"}
_PRESENT |= {"had": "has", "did": "does", "weighed": "weighs"}
_PLURAL = {"deals": "deal", "has": "have", "does": "do", "weighs": "weigh"}
_PAST_VERB = re.compile(rf"(\S+ )?\b({'|'.join(_PRESENT)}|used to be|used to have)\b")
_SUBJECT = re.compile(r"(.+?) (?:is|are|was|were|has|have|had|can(?:not)?|do|does|deals?|now)\b")
_NO_SUBJECT = re.compile(r"(?:was|were|had|could|did|dealt|used to|is|are|has|have|can)\b")


def settle_asides(sentence: str, after_a_change: bool = False) -> tuple[str, bool]:
    """Drop or apply the remarks in brackets about other games, and say if one tells of a change.

    "Speed 15 (12 before 5.0)" becomes "Speed 12", and "It flies (since 5.0)" loses its brackets.
    """
    sentence, changed = without_contrasts(sentence), False
    if (only := _BUT_ONLY.search(sentence)) and _only_qualifies(only[1], variant_scope(only[1])):
        sentence = f"{sentence[: only.start()]} {only[1]}{only[2]}"
    if re.search(r"\(3\.6\S*\)", sentence) and re.search(r"\(5\.\d\S*\)", sentence):
        sentence = re.sub(r"\((?=[35]\.\d)", "(in ", sentence)  # labels, and not averages
    for aside in reversed(list(_ASIDE.finditer(sentence))):
        before, after = sentence[: aside.start()], sentence[aside.end() :]
        remarks = re.split(r"[;,] (?=\S*\d)", aside[1])
        scopes = [version_scope(remark) for remark in remarks]
        if FORMERLY.search(aside[1]):
            scopes = [scope or (SINCE_CHANGED if after_a_change else EARLIER) for scope in scopes]
        variant = variant_scope(aside[1])
        if not before or not (variant or any(scopes)):
            continue
        if _only_qualifies(aside[1], variant):
            sentence = f"{before} {re.sub(r'^(?:but |though )?not ', 'unlike ', aside[1])}{after}"
        elif variant or SINCE_CHANGED not in scopes or _NAMING.search(aside[1]):
            sentence = before + after
            changed |= not variant and any(is_later(scope or "") for scope in scopes)
        elif older := with_old_figure(before, remarks[scopes.index(SINCE_CHANGED)], nearest=True):
            sentence, changed = older + after, True
        else:
            sentence = f"{before}{after.rstrip('.')}; {aside[1]}" + "." * after.endswith(".")
    return sentence, changed


def is_only_a_figure(remark: str) -> bool:
    return bool(_ONLY_A_FIGURE.fullmatch(remark))


def with_old_figure(text: str, remark: str, nearest: bool = False) -> str | None:
    """Put the figure of a remark such as "it was 12 before 5.0" in the place of the text's own."""
    old = _ONLY_A_FIGURE.fullmatch(FORMERLY.sub("", without_phrases(remark)).strip())
    return old and with_figure(after_the_change(text) or without_phrases(text), old[1], nearest)


def with_figure(text: str, figure: str, nearest: bool = False) -> str | None:
    """Replace the text's only figure of this kind, or with `nearest` its last one."""
    alike = [each for each in FIGURE.finditer(text) if ("d" in each[0]) == ("d" in figure)]
    if not alike or (alike[1:] and not nearest):
        return None
    return text[: alike[-1].start()] + figure + text[alike[-1].end() :]


def before_the_change(clause: str) -> list[str]:
    """Work out from a clause about a later version what was so in our game, if it tells."""
    text = _COMMIT.sub("", without_phrases(clause))
    halves = re.split(r",? and (?=.* from )|, (?=its |their )", text)
    if changes := list(filter(None, map(_change, halves))):
        return [_stated(it, old) for it in changes if (old := it["old"] or it["was"])]
    if change := _INSTEAD.search(text):
        older = with_figure(text[: change.start()], change[1])
        rest = text[change.end() :].partition(",")[0].rstrip(".")
        # Whatever else the clause says may be new as well.
        if not older or " and " in older:
            return []
        if _SUBORDINATE.match(rest.lstrip()):
            return [plain(older + rest)]
        return [plain(older)] if rest.strip() in older else []  # but "3 turns, not 5 minutes"
    if re.search(r",|\b(?:and|but|instead)\b|^you los", text, re.IGNORECASE):
        return []
    if (loss := _LOSS.fullmatch(text)) and (
        loss["loser"] or loss["passive"] or text.casefold().startswith("remove")
    ):
        pronoun = "they" if (loss["pronoun"] or "").casefold() == "their" else "it"
        article = "an " if loss["lost"][0] in "aeiou" else "a "
        lost = article * loss["lost"].endswith("attack") + loss["lost"]
        return [plain(f"{loss['loser'] or loss['owner'] or pronoun} had {lost}")]
    if _denies(_NO_LONGER, text):
        return [plain(re.sub(r" any ?more\b", "", _NO_LONGER.sub("", text)))]
    if re.search(r"\bunlike\b", clause, re.IGNORECASE) and _denies(_NEGATED, text):
        return [plain(_NEGATED.sub(lambda it: f"{it[1] or it[2] or ''} ".lstrip(), text))]
    return []


def after_the_change(clause: str) -> str | None:
    """Reword "3.6.0 raised its speed from 9 to 12" as "Its speed is 12."."""
    change = _change(without_phrases(clause))
    return _stated(change, change["new"]) if change and FIGURE.match(change["new"]) else None


def plain(clause: str, previous: str = "") -> str:
    """Make a sentence in the present tense, with no word on versions, of a clause on our game."""
    text = FORMERLY.sub(
        lambda found: found[0] * found[0].startswith("used"), without_phrases(clause)
    )
    text = re.sub(r"\bnow ", "", text)
    text = re.sub(r"^(?:which|who) (?=[a-z])", lambda _: f"{previous} ", text)
    if _NO_SUBJECT.match(text) and (subject := _SUBJECT.match(without_phrases(previous))):
        text = f"{subject[1]} {text}"
    return as_a_sentence(_PAST_VERB.sub(_in_the_present, text))


def as_a_sentence(clause: str) -> str:
    text = clause.strip(" ,;")
    return text[:1].upper() + text[1:] + "." * (not re.search(r"[.!?:][\")]*$", text))


def _change(text: str) -> re.Match[str] | None:
    change = _CHANGE.fullmatch(text)
    return change if change and not _AN_EFFECT.search(_changed_thing(change)) else None


def _changed_thing(change: re.Match[str]) -> str:
    return change["object"] or change["subject"] or change["bare"]


def _stated(change: re.Match[str], value: str) -> str:
    return plain(f"{_changed_thing(change)} is {value}{change['unit']}")


def _denies(negation: re.Pattern[str], text: str) -> bool:
    """Say whether the main clause, and no other, is negated: not "it flees if it cannot see"."""
    found = list(negation.finditer(text))
    return len(found) == 1 and not _SUBORDINATE.search(text, 0, found[0].start())


def _only_qualifies(aside: str, variant: str | None) -> bool:
    """Say whether a remark tells no more than where its sentence holds: "(since 5.0)"."""
    if variant:
        return aside in (f"in {variant}", f"only in {variant}", f"{variant} only")
    return without_phrases(aside) in ("", "but", "though", "only", "added", "introduced")


def _in_the_present(found: re.Match[str]) -> str:
    subject = found[1] or ""
    plural = bool(re.search(r"(?:[^su']s|[Tt]hey|[Yy]ou) $", subject))
    past = {"used to be": "were" if plural else "was", "used to have": "had"}.get(found[2])
    verb = _PRESENT[past or found[2]]
    return subject + (_PLURAL.get(verb, verb) if plural else verb)
