"""Recognise an infobox by its shape, since the wiki gives it no class of its own."""

from collections.abc import Iterator

from bs4.element import PageElement, Tag

from wiki_crawler.pages import Infobox
from wiki_crawler.rendered.soup import children
from wiki_crawler.rendered.tables import rows_of
from wiki_crawler.rendered.text import text_of
from wiki_crawler.wiki import canonical

ITEM_GLYPHS = {
    "weapon": ")",
    "armor": "[",
    "potion": "!",
    "scroll": "?",
    "wand": "/",
    "ring": "=",
    "amulet": '"',
    "spellbook": "+",
    "tool": "(",
    "comestible": "%",
    "gem": "*",
}
# Labels are surer than a glyph: a pick-axe is a "(" with a weapon's box.
_LABELS_OF_KIND = {"monster": {"Difficulty", "Attacks"}, "weapon": {"Damage vs. small"}}
_NAMED_BY_EFFECT = ("potion", "scroll", "wand", "ring", "amulet", "spellbook")
_LABELS = {"Frequency (by normal means)": "Frequency", "Cost": "Base price"}


def read_infobox(table: Tag, title: str) -> Infobox | None:
    """Read a table that has one heading across the top, then a label and a value in each row."""
    rows = rows_of(table)
    if not rows or [cell.name for cell in rows[0]] != ["th"] or max(map(len, rows)) > 2:
        return None
    heading, symbols = rows[0][0], rows[0][0].find_all(class_="nhsym")
    labelled = [(text_of(row[0].contents, " "), row[1]) for row in rows[1:] if len(row) == 2]
    kind = str(table.get("data-infobox", "")) or _kind([label for label, _ in labelled], symbols)
    if not kind:
        return None

    fields = [("Symbol", ", ".join(dict.fromkeys(text_of([symbol]) for symbol in symbols)))]
    for symbol in symbols:
        symbol.clear()  # what is left of the heading is the name
    fields += [(_LABELS.get(label, label), text_of(value.contents)) for label, value in labelled]
    name = _full_name(kind, dict(fields).get("Name") or text_of(heading.contents, " "), title)
    return Infobox(
        kind=kind,
        name=name,
        fields=tuple((k, v) for k, v in fields if v and k not in ("Name", "Reference")),
        traits=tuple(t for row in rows[1:] if len(row) == 1 for t in _traits(row[0], name)),
    )


def _kind(labels: list[str], symbols: list[Tag]) -> str:
    for kind, typical in _LABELS_OF_KIND.items():
        if typical.issubset(labels):
            return kind
    shown = symbols[0].get_text().strip() if symbols else ""
    if labels and shown:
        return next((kind for kind, known in ITEM_GLYPHS.items() if known == shown), "item")
    return ""


def _full_name(kind: str, name: str, title: str) -> str:
    """Complete a name such as "digging", which is all that a wand's infobox says."""
    if not name:
        return title
    if kind not in _NAMED_BY_EFFECT or kind in name.lower():
        return name
    if title.lower() == name.lower():  # "Book of the Dead"
        return name
    if title.lower().startswith(kind) and title.lower().endswith(name.lower()):
        return title[0].lower() + title[1:]  # "amulet versus poison"
    return f"{kind} of {name}"


def _traits(cell: Tag, name: str) -> Iterator[str]:
    """Join "A kobold:" to each of the bullets under it. A box for a group has several lists."""
    before: list[PageElement] = []
    for node in _around_lists(cell):
        if not (isinstance(node, Tag) and node.name == "ul"):
            before.append(node)
            continue
        subject = text_of(before).rstrip(":; ").removesuffix(" also") or canonical(name)
        before = []
        for bullet in children(node, "li"):
            # "(*)" marks a trait that the wiki derived from the other flags.
            if predicate := text_of(bullet.contents).replace("(*)", "").rstrip(". "):
                yield f"{subject} {predicate}."
    if (rest := text_of(before)) and not rest.endswith(":"):
        yield rest


def _around_lists(element: Tag) -> Iterator[PageElement]:
    """Yield the element's children, with those that wrap a list opened up."""
    for child in element.contents:
        if isinstance(child, Tag) and child.name != "ul" and child.find("ul"):
            yield from _around_lists(child)
        else:
            yield child
