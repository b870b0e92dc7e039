"""Infobox templates, as tables with the labels that the wiki gives their rows."""

import re

from wiki_crawler.banners import VARIANT, category_link, cited_version
from wiki_crawler.rendered.infoboxes import ITEM_GLYPHS
from wiki_crawler.wiki import canonical, spaced
from wiki_crawler.wikitext.blocks import to_html
from wiki_crawler.wikitext.call import Call
from wiki_crawler.wikitext.preprocess import literal, symbol

INFOBOX = re.compile(
    rf"(?:(?P<variant>{VARIANT}) )?(?:artifact (?=\w))?(?P<kind>monster|weapon|armor|potion|scroll"
    r"|wand|ring|amulet|spellbook|tool|comestible|food|gem|artifact|item|trap|level)"
)
# Parameter -> label, in the order of the rows. Any other parameter is labelled with its own name.
_MONSTER_LABELS = {
    "difficulty": "Difficulty",
    "attacks": "Attacks",
    "level": "Base level",
    "experience": "Base experience",
    "speed": "Speed",
    "ac": "Base AC",
    "mr": "Base MR",
    "align": "Alignment",
    "frequency": "Frequency",
    "genocidable": "Genocidable",
    "weight": "Weight",
    "nutr": "Nutritional value",
    "size": "Size",
    "resistances": "Resistances",
    "resistances conveyed": "Resistances conveyed",
}
_ITEM_LABELS = {
    "appearance": "Appearance",
    "abundance": "Abundance",
    "slot": "Slot",
    "ac": "AC",
    "mc": "MC",
    "special": "Special",
    "smalldmg": "Damage vs. small",
    "largedmg": "Damage vs. large",
    "tohit": "To-hit bonus",
    "skill": "Weapon skill",
    "size": "Size",
    "cost": "Base price",
    "price": "Base price",
    "nutr": "Nutrition",
    "weight": "Weight",
    "material": "Material",
    "type": "Type",
    "maxcharges": "Maximum charges",
    "max charges": "Maximum charges",
    "spell": "Spell",
    "ink": "Ink to write",
    "monster use": "Monster use",
    "monsteruse": "Monster use",
}
_DEFAULTS = {"weapon": {"tohit": "+0", "size": "one-handed"}}
_NOT_FACTS = ("tile", "image", "reference", "refline", "nocat")
_FREQUENCIES = {
    "0": "Not randomly generated",
    "1": "Very rare",
    "2": "Quite rare",
    "3": "Rare",
    "4": "Uncommon",
    "5": "Common",
}


def infobox(call: Call) -> str:
    named = INFOBOX.fullmatch(call.name)
    assert named is not None
    kind = "comestible" if named["kind"] == "food" else named["kind"]
    values = {spaced(key).lower(): value for key, value in call.named.items()}
    if not call.name.startswith("artifact"):  # an artifact takes these from its base item
        values = _DEFAULTS.get(kind, {}) | values
    heading = _symbol(kind, values) + values.pop("name", "")
    traits = to_html(values.pop("attributes", ""))

    labels = _MONSTER_LABELS if kind == "monster" else _ITEM_LABELS
    rows = [f'<th colspan="2">{heading}</th>']
    for key in [*labels, *(key for key in values if key not in labels)]:
        if key in values and key not in _NOT_FACTS:
            label = labels.get(key, canonical(key))
            rows.append(f"<th>{label}</th><td>{to_html(_explained(label, values[key]))}</td>")
    if version := cited_version(values.get("reference", "")):
        rows.append(f"<th>Reference</th><td>NetHack {version}</td>")
    rows.append(f'<td colspan="2">{traits}</td>')
    table = f'<table data-infobox="{kind}"><tr>{"</tr><tr>".join(rows)}</tr></table>'
    return table + (category_link(f"{named['variant']}-infobox") if named["variant"] else "")


def _symbol(kind: str, values: dict[str, str]) -> str:
    """Take the parameters that make up the symbol out of `values`."""
    colour = values.pop("color", "")
    glyph = values.pop("symbol", "") or values.pop("glyph", "") or ITEM_GLYPHS.get(kind, "")
    if "nhsym" in glyph:
        return glyph
    return f'<span class="nhsym clr-{literal(colour)}">{symbol(glyph)}</span>'


def _explained(label: str, value: str) -> str:
    """Add what the wiki adds to a bare number."""
    if not re.fullmatch(r"[-+\N{MINUS SIGN}]?\d+", value):
        return value
    if label == "Base price":
        return f"{value} zm"
    if label == "Frequency" and value in _FREQUENCIES:
        return f"{value} ({_FREQUENCIES[value]})"
    if label == "Alignment":
        side = "neutral" if value == "0" else "lawful" if value[0] in "+123456789" else "chaotic"
        return f"{value} ({side})"
    return value
