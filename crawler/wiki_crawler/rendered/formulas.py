"""Formulas and fractions on one line, bracketed so that they still mean the same."""

import re
from collections.abc import Iterator

from wiki_crawler.errors import BadPage
from wiki_crawler.limits import MAX_ELEMENT_DEPTH

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SIGNS = {
    **{"times": "*", "cdot": "*", "div": "/", "le": "<=", "leq": "<=", "ge": ">=", "geq": ">="},
    **{"lfloor": "floor(", "rfloor": ")", "lceil": "ceil(", "rceil": ")"},
    **dict.fromkeys(("left", "right", "displaystyle", "textstyle", "rm", "bf", "it", "!"), ""),
    **dict.fromkeys(("quad", "qquad", ",", ";", ":", "\\"), " "),
}
_FONT = re.compile(r"text\w*|math\w+|bold\w*|mbox|operatorname")


def bracketed(term: str) -> str:
    """Bracket a term for use in a fraction, unless it is one number, word or bracket."""
    term = term.strip()
    whole = re.fullmatch(r"[-\N{MINUS SIGN}]?[\w.,%]*(\([^()]*\))?", term)
    return term if whole else f"({term})"


def from_tex(tex: str) -> str:
    return " ".join(_sequence(iter(_TOKEN.findall(tex)), 0).split())


def _sequence(tokens: Iterator[str], depth: int) -> str:
    """Render the tokens up to the closing brace."""
    parts: list[str] = []
    above = None
    for token in tokens:
        if token == "}" and depth:
            break
        if token == r"\over":
            above, parts = "".join(parts), []
            continue
        text = _item(token, tokens, depth + 1)
        # A whole number must not run into the fraction after it.
        parts.append(f" {text}" if "/" in text and parts and parts[-1][-1:].isalnum() else text)
    below = "".join(parts)
    return below if above is None else f"{bracketed(above)}/{bracketed(below)}"


def _item(token: str, tokens: Iterator[str], depth: int) -> str:
    if depth > MAX_ELEMENT_DEPTH:
        raise BadPage(f"a formula nested more than {MAX_ELEMENT_DEPTH} deep")

    def argument() -> str:
        return _item(next((each for each in tokens if not each.isspace()), ""), tokens, depth + 1)

    if token == "{":
        return _sequence(tokens, depth)
    if token in ("^", "_"):
        return token + bracketed(argument())
    if not token.startswith("\\"):
        return token.strip("}")
    name = token[1:]
    if name in _SIGNS:
        return _SIGNS[name]
    if name in ("frac", "dfrac", "tfrac", "cfrac"):
        return f"{bracketed(argument())}/{bracketed(argument())}"
    if name in ("binom", "dbinom", "tbinom"):
        return f"({argument()} choose {argument()})"
    if name == "sqrt":
        return f"sqrt({argument()})"
    return argument() if _FONT.fullmatch(name) else name
