"""Generate a dump of any size in the shape of NetHackWiki's, for the crawl benchmark."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

# At scale 1. The size and the articles are the real dump's; the other two are assumed.
BYTES = 188_000_000
ARTICLES = 2_800
REDIRECTS_PER_ARTICLE = 3
SECTIONS = 6  # makes an article about 7 kB. Source code and talk take up the rest of the bytes.

_SYLLABLES = [consonant + vowel for consonant in "bdgklmnrstvz" for vowel in "aeiou"]
_MARKUP = (
    *["%s"] * 80,
    *["[[%s]]", "[[Page|%s]]"] * 4,
    *("'''%s'''", "%s {{frac|1|3}}", "{{monsymlink|%s}}", "%s{{refsrc|mon.c|120}}"),
)
_INFOBOX = (
    "{{monster|name=%s|symbol={{red|d}}|difficulty=4|attacks=[[Bite]] 1d6|level=3|speed=12|AC=7"
    "|MR=0|align=0|frequency=2|weight=300|nutr=250|size=Small|resistances=None"
    "|attributes={{attributes|A beast|animal=1|nohands=1|carnivore=1|hostile=1}}}}"
)


def write_dump(path: Path, scale: float, seed: int = 0) -> None:
    with gzip.open(path, "wt", encoding="utf-8", compresslevel=1) as file:
        file.write("<mediawiki><siteinfo><sitename>Generated</sitename></siteinfo>\n")
        file.writelines(_pages(scale, random.Random(seed)))
        file.write("</mediawiki>\n")


def _pages(scale: float, rng: random.Random) -> Iterator[str]:
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(1, 4))) for _ in range(5_000)]
    listing = "".join(f"{n}. if ({word} == {n}) return;\n" for n, word in enumerate(words))
    yield _page("Template:Monsymlink", 10, "{{#switch:{{{1}}}|newt=:|{{red|d}}}} [[{{{1}}}]]")
    for number in range(round(ARTICLES * scale)):
        title = f"{rng.choice(words).capitalize()} {number}"
        pages = [_page(title, 0, _article(title, words, rng))]
        for alias in range(REDIRECTS_PER_ARTICLE):
            pages.append(_page(f"Alias {alias} of {title}", 0, f"#REDIRECT [[{title}]]"))
        yield from pages
        room = BYTES // ARTICLES - sum(map(len, pages))
        yield _page(f"Source:{title}.c", 100, listing[:room])


def _article(title: str, words: list[str], rng: random.Random) -> str:
    def prose(length: int) -> str:
        pairs = zip(rng.choices(_MARKUP, k=length), rng.choices(words, k=length), strict=True)
        return " ".join(markup % word for markup, word in pairs) + "."

    parts = [_INFOBOX % title]
    for _ in range(SECTIONS):
        parts += f"== {rng.choice(words)} ==", prose(60), prose(60), f"* {prose(8)}\n* {prose(8)}"
    rows = "".join(f"|-\n| {prose(1)} || {row} || {prose(3)}\n" for row in range(8))
    parts += f"{{|\n! Name !! Cost !! Effect\n{rows}|}}", f"{{{{upcoming|3.7.0|{prose(20)}}}}}"
    return "\n\n".join([*parts, "{{nethack-367}}"])


def _page(title: str, namespace: int, text: str) -> str:
    revision = f"<revision><id>1</id><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{revision}</page>\n"
