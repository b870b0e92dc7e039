"""NetHackWiki's templates, in words. To teach a new one, add a line to `_WORDS` or `_SILENT`."""

import re
from collections import Counter
from collections.abc import Callable

from wiki_crawler.banners import BANNER, category_link
from wiki_crawler.rendered.text import COLOURS
from wiki_crawler.wikitext.attributes import attributes
from wiki_crawler.wikitext.blocks import to_html
from wiki_crawler.wikitext.call import Call
from wiki_crawler.wikitext.functions import calculate
from wiki_crawler.wikitext.infoboxes import INFOBOX, infobox
from wiki_crawler.wikitext.preprocess import symbol

# Citations, quoted literature, navigation, layout and notes to editors: none of it is advice.
_SILENT = re.compile(
    r"ref(src|func|list)|sourcecode|encyclopedia(-redirect)?|wikipedia"
    r"|items|features|languages|otheruses|for|distinguish|redirects-here|disambig(uation)?"
    r"|anchor|clear|-|toc(right|left)?|col-(begin|break|end)|alternate tilesets"
    r"|todo|stub|merge|cleanup|delete|featured|fa|noversion|ngpl|cwi|dod|verbatim spoiler"
)
_ITEM_CLASSES = (*'!?/="+', "potion", "scroll", "wand", "ring", "amulet", "spellbook", "spell")


def render(call: Call, not_understood: Counter[str]) -> str | None:
    """Give wikitext with no templates in it, or None for a template that is not known here."""
    if call.name in _WORDS:
        return _WORDS[call.name](call)
    if _SILENT.fullmatch(call.name):
        return "<wbr>"
    if BANNER.fullmatch(call.name):
        return category_link(call.name)
    if INFOBOX.fullmatch(call.name) and call.named:
        return infobox(call)
    if call.name == "attributes":
        return attributes(call, not_understood)
    return None


def bare_arguments(call: Call) -> str:
    """Keep what an unknown template was told, since the facts are usually there."""
    named = (f"{key}: {value}" for key, value in call.named.items())
    return "<wbr>" + "; ".join([*call.positional, *named])


def _glyph(call: Call) -> str:
    return f'<span class="nhsym clr-{call.name}">{call.symbol}</span>'


def _keys(call: Call) -> str:
    return "<wbr>" + "+".join([call.symbol, *map(symbol, call.positional[1:])])


def _fraction(call: Call) -> str | None:
    match call.positional:
        case [denominator]:
            return f"<sup>1</sup>/<sub>{denominator}</sub>"
        case [numerator, denominator]:
            return f"<sup>{numerator}</sup>/<sub>{denominator}</sub>"
        case [whole, numerator, denominator]:
            return f"{whole} <sup>{numerator}</sup>/<sub>{denominator}</sub>"
    return None


def _items(names: list[str], call: Call) -> str:
    """List items without their class: "wands of {{of|wand|fire|cold|or=1}}"."""
    conjunction = " or " if call["or"] else " and " if call["and"] else ", "
    return conjunction.join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _message(call: Call) -> str:
    meaning = "".join(f"<dd>{to_html(text)}</dd>" for text in call.positional[1:])
    return f'<dl><dt>"{call[1]}"</dt>{meaning}</dl>'


def _upcoming(call: Call) -> str:
    version, text = call[1], call[2]
    if not text and not re.fullmatch(r"(?i)(nethack )?[\d.]+", version):
        version, text = "", version
    notice = f"<p>This pertains to an upcoming version ({version}).</p>"
    return f'<div class="upcoming">{notice}{to_html(text)}</div>'


def _average_damage(call: Call) -> str | None:
    """Render `{{davg|2|4}}` as the mean of 2d4. More dice may follow."""
    numbers = call.positional
    dice = (f"{n}*({sides}+1)/2" for n, sides in zip(numbers[::2], numbers[1::2], strict=False))
    mean = calculate("+".join([*dice, call["bonus"] or "0"]))
    return None if mean is None else f"{mean:g}"


def _random_range(call: Call) -> str | None:
    """Render `{{rn1|x|y}}` as the range of the game's `rn1(x, y)`."""
    low, high = calculate(call[2]), calculate(f"{call[1]}+{call[2]}-1")
    return None if low is None or high is None else f"{low:g} to {high:g}"


_WORDS: dict[str, Callable[[Call], str | None]] = {
    **dict.fromkeys(COLOURS, _glyph),
    **{f"{name} of": lambda call: _items(call.positional, call) for name in _ITEM_CLASSES},
    "of": lambda call: _items(call.positional[1:], call),
    "frac": _fraction,
    "sfrac": _fraction,
    "davg": _average_damage,
    "rn1": _random_range,
    "message": _message,
    "upcoming": _upcoming,
    "kbd": _keys,
    "footnote": lambda call: f"<wbr> ({call[1]})",
    "commit": lambda call: call[2] or f"commit {call[1][:7]}",
    "guidebook": lambda call: f"<blockquote>{to_html(call[1])}</blockquote>",
    "main": lambda call: f"<p>Main article: {', '.join(call.positional)}</p>",
    "see also": lambda call: f"<p>See also: {', '.join(call.positional)}</p>",
    "diagonal split header": lambda call: f"{call[1]} / {call[2]}",
    "random appearance": lambda _: "random",
    "!": lambda _: "|",
    "=": lambda _: "=",
}

# For a source that lacks the wiki's own definition, which knows more: each monster's glyph, say.
FALLBACKS: dict[str, Callable[[Call], str]] = {
    "monsym": lambda call: f"the {call[1]} symbol",
    "monsymlink": lambda call: call[2] or call[1],
    "monclasslink": lambda call: f"the {call.symbol} class",
    "yes": lambda call: call[1] or "Yes",
    "no": lambda call: call[1] or "No",
}
