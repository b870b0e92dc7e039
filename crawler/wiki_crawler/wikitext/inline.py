"""Markup within a line: links, emphasis and the HTML tags that wikitext allows."""

import html
import re

from wiki_crawler.limits import MAX_TEMPLATE_DEPTH
from wiki_crawler.wiki import canonical
from wiki_crawler.wikitext.preprocess import literal

_TAGS = (
    "abbr|b|big|blockquote|br|caption|center|cite|code|dd|del|div|dl|dt|em|font|h[1-6]|hr|i|ins|kbd"
    "|li|math|ol|p|poem|pre|q|s|samp|small|span|strike|strong|sub|sup|table|tbody|td|th|thead|tr|tt"
    "|u|ul|var|wbr|bdi|bdo|data|dfn|mark|replacechars|rb|rp|rt|ruby|tfoot|time"
)
# Any other "<" is text: it is the glyph of a staircase, and "<monster>" is a blank in a message.
_NOT_A_TAG = re.compile(rf"<(?!/?(?:{_TAGS})(?:\s[^<>]*|/)?>)", re.IGNORECASE)
_INNERMOST_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|((?:[^\[\]]|\[(?!\[)|\](?!\]))*+))?\]\]")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|irc:)?//[^\s\[\]]++ *+([^\[\]\n]*+)\]")
_SWITCH = re.compile(r"__(NO|FORCE)?(TOC|EDITSECTION|INDEX|GALLERY)__|__(HIDDENCAT|DISAMBIG)__")
_LANGUAGES = ("de", "es", "fr", "ja", "ko", "ru", "zh")
_PICTURE_OPTION = re.compile(r"thumb(nail)?|frame|left|right|center|none|[\dx]+ ?px|(alt|link)=.*")


def render_inline(wikitext: str) -> tuple[str, list[str]]:
    """Give the text with its inline markup resolved, and the categories that it links to."""
    categories = []

    def link(found: re.Match[str]) -> str:
        target, label = found[1].strip(), found[2]
        prefix, colon, name = target.partition(":")
        namespace = prefix.strip().lower() if colon else ""
        if namespace == "category":
            categories.append(canonical(html.unescape(name)))
        elif namespace in ("file", "image"):
            return _caption(label or "")
        elif namespace not in _LANGUAGES:
            # <wbr> keeps a label that starts a line, such as "#pray", from starting a list.
            return "<wbr>" + (label or target.removeprefix(":"))
        return "<wbr>"

    text = _EXTERNAL_LINK.sub(r"<wbr>\1", _SWITCH.sub("", wikitext))
    for _ in range(MAX_TEMPLATE_DEPTH):  # a caption may hold links
        text, replaced = _INNERMOST_LINK.subn(link, text)
        if not replaced:
            break
    text = re.sub(r"''+", _emphasis, text)
    return _NOT_A_TAG.sub("&lt;", text), categories


def _emphasis(run: re.Match[str]) -> str:
    """Drop the two, three or five apostrophes that are markup, and keep any more as text."""
    length = len(run[0])
    return literal("'" * (1 if length == 4 else length - 5)) + "<wbr>"


def _caption(options: str) -> str:
    """Keep a picture's caption if it is framed, since no other shows one."""
    parts = [part.strip() for part in options.split("|")]
    captions = [part for part in parts if not _PICTURE_OPTION.fullmatch(part)]
    framed = {"thumb", "thumbnail", "frame"}.intersection(parts)
    return f"<div>{captions[-1]}</div>" if framed and captions else "<wbr>"
