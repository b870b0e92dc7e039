"""Turn the words that answer a question into a number or a phrase."""

import re

DICE = re.compile(r"\b\d{0,2}d\d{1,2}(?: ?\+ ?(?:\d{0,2}d)?\d{1,2})*\b")
NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d+)?")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(_UNITS.split())}
_WORDS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_WORD = "|".join(_WORDS | _SCALES)
FIGURE = re.compile(
    rf"(?P<dice>{DICE.pattern})"
    rf"|(?P<minus>(?<!\w)[-\N{{MINUS SIGN}}\N{{EN DASH}}]|\b(?:minus|negative) )?"
    rf"(?:(?P<digits>{NUMBER.pattern})|(?P<words>\b(?:{_WORD})\b(?:(?:-| and | )(?:{_WORD})\b)*))",
    re.IGNORECASE,
)


def mean_of_dice(text: str) -> float | None:
    """Give the mean of the first dice in the text: 6 for `2d4+1`."""
    found = DICE.search(text.lower())
    if found is None:
        return None
    terms = (term.strip().partition("d") for term in found[0].split("+"))
    return sum(int(count or 1) * ((int(sides) + 1) / 2 if d else 1) for count, d, sides in terms)


def figure(text: str) -> float | None:
    """Give the first figure in the text, in digits or in words, or the mean of its dice."""
    found = FIGURE.search(text)
    if found is None:
        return None
    if found["dice"]:
        return mean_of_dice(found["dice"])
    size = float(found["digits"].replace(",", "")) if found["digits"] else _spelt(found["words"])
    return -size if found["minus"] else size


def _spelt(words: str) -> float:
    thousands = rest = 0
    for word in re.findall(r"\w+", words.lower()):
        rest = max(rest, 1) * _SCALES[word] if word in _SCALES else rest + _WORDS.get(word, 0)
        if word == "thousand":
            thousands, rest = rest, 0
    return float(thousands + rest)


def magnitude(text: str) -> float | None:
    """Give a figure without its sign: armor that lowers AC by 3 is written both 3 and -3."""
    value = figure(text)
    return value and abs(value)


def sum_of_dice(text: str) -> float | None:
    """Add up the means of all the dice in the text, or else give its first figure."""
    return sum(mean_of_dice(it) or 0 for it in DICE.findall(text.lower())) or figure(text)


def per_cent(text: str) -> float | None:
    """Give a probability in per cent. With no % sign it is out of 1,000, as the game has it."""
    value = figure(text)
    return value and (value if "%" in text else value / 10)


def phrase(text: str) -> tuple[str, ...] | None:
    """Give the text without the punctuation round it, which is often the writer's."""
    bare = text.strip(' .,;:!"“”()')
    return (bare,) if bare else None


def noun(text: str) -> tuple[str, ...] | None:
    """Give the last word of a phrase, in small letters and without the s of a plural."""
    return tuple(it.removesuffix("s") for it in re.findall("[a-z]+", text.lower())[-1:]) or None
