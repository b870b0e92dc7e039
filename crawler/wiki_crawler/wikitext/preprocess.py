"""Remove comments, and escape or drop the tags whose content is not wikitext."""

import re
from collections.abc import Callable

_MARKUP = re.compile(r"&#?\w+;|[\n!\"#&'*\-:;<=>\[\]_{|}]")


def literal(text: str) -> str:
    """Spell text with character references, so that no later step reads it as markup."""
    return _MARKUP.sub(lambda found: f"&#{ord(s)};" if len(s := found[0]) == 1 else s, text)


def symbol(text: str) -> str:
    """Escape one character, which is a glyph or a key such as "[". Longer text is wikitext."""
    return literal(text) if len(text) == 1 else text


def _preformatted(text: str) -> str:
    return f"<pre>{literal(text)}</pre>"


def _nothing(text: str) -> str:
    return "<wbr>"  # not "", or a space after it would start a preformatted line


_TAGS: dict[str, Callable[[str], str]] = {
    "nowiki": lambda text: literal(text) or _nothing(text),
    "pre": _preformatted,
    "source": _preformatted,
    "syntaxhighlight": _preformatted,
    "math": lambda tex: f"<math>{literal(tex)}</math>",
    # Citations, pictures, maps and the wiki's own machinery.
    **dict.fromkeys(
        ("section", "indicator", "inputbox", "categorytree", "templatestyles"), _nothing
    ),
    **dict.fromkeys(("ref", "references", "gallery", "imagemap", "replacecharsblock"), _nothing),
}


def preprocess(text: str, *, transcluded: bool = False) -> str:
    """Preprocess a page's text, or a template's as other pages include it."""
    if transcluded and "<onlyinclude>" in text:
        text = "".join(p.partition("</onlyinclude>")[0] for p in text.split("<onlyinclude>")[1:])
    hidden = "noinclude" if transcluded else "includeonly"
    opening = re.compile(rf"<!--|<({'|'.join(_TAGS)}|{hidden})(?:\s[^<>]*|/)?>", re.IGNORECASE)
    pieces, position = [], 0
    unclosed: set[str] = set()
    while found := opening.search(text, position):
        pieces.append(text[position : found.start()])
        name, position = (found[1] or "").lower(), found.end()
        render = _TAGS.get(name)
        if found[0].endswith("/>") or name in unclosed:
            pieces.append(_nothing(""))
        elif end := re.compile(rf"</{name}\s*>" if name else "-->", re.I).search(text, position):
            pieces.append(render(text[position : end.start()]) if render else "")
            position = end.end()
        elif render:
            unclosed.add(name)  # not searched for again, which would take quadratic time
        else:
            position = len(text)  # as in MediaWiki, an unclosed comment hides the rest
    pieces.append(text[position:])
    return re.sub(r"(?i)</?(noinclude|includeonly|onlyinclude)\s*>", "", "".join(pieces))
