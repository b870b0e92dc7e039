"""What other pages say of an item that has a table's row and no article of its own."""

from collections.abc import Iterable, Iterator, Mapping

from wiki_index.lines import ITEM_MASK, MENTION, Line
from wiki_index.segmenting.masks import hidden
from wiki_index.segmenting.mentions import NameFinder


def hearsay(
    sentences: Iterable[Line], names: Mapping[str, str], items: Iterable[str]
) -> Iterator[tuple[str, Line]]:
    """`names` has every name's entity, so that `elven dagger` is not taken for `dagger`."""
    finder, wanted = NameFinder(names), set(items)
    for line in sentences:
        found = finder.find(line.text)
        for item in sorted(wanted.intersection(each.name for each in found)):
            masked = hidden(line.text, [each for each in found if each.name == item], ITEM_MASK)
            place = line.title, line.section, line.url, line.source, line.licence
            yield item, Line(line.text, masked, *place, MENTION)
