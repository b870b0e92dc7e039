"""Give an item the sentences that tell its use, and what is said of its whole class."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wiki_index.lines import ITEM_MASK, MENTION
from wiki_index.names import ITEM_CLASSES
from wiki_index.segmenting import grammar
from wiki_index.segmenting.corpus import Corpus
from wiki_index.segmenting.item_names import ItemFinder, unlisted_items
from wiki_index.segmenting.masking import mask_names
from wiki_index.segmenting.statements import Statement

_OWNED = re.compile(
    r"\b(?:generat\w+|(?:start|begin|come|spawn)(?:s|ing)?(?: \w+){0,3} with|carr(?:y|ie)\w*"
    r"|receiv\w+|guidebook|equipped|armed|(?:start\w+|initial) \w+|inventory|contains?|drops"
    r"|chance of (?:an?|having|getting)|gets|wields|wears)\b|\bhas an? $",
    re.IGNORECASE,
)
_OF_ALL = re.compile(r"(?:All|Each) of these items (?!.*\b(?:except|but|other than|that|which)\b)")


class ItemUses:
    """Tells which items a sentence names as a means, or names when nothing else describes them."""

    def __init__(self, corpus: Corpus) -> None:
        texts = (it.text for it in corpus.passages if it.part == "prose" and not it.version)
        self._unlisted = {name: name for name in unlisted_items(texts, corpus.names)}
        # The game's "holy" is a blessing, and `lookup` takes it off.
        for name in self._unlisted:
            plain = re.sub(r" of (?:un)?holy ", " of ", name)
            self._unlisted[name] = corpus.names.get(plain, plain)
        self.items = dict.fromkeys([*corpus.items(), *self._unlisted.values()])
        self._undescribed = self.items.keys() - corpus.rows_by_entity().keys()
        self._finder = ItemFinder(corpus.names | self._unlisted, self.items)

    def masked(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Yield each such item, with the sentence in its context as masked for that item."""
        text = statement.text
        found = self._finder.find(text)
        if not found or _OWNED.search(statement.lead_in):
            return
        used = grammar.means(text, found) + grammar.subjects(text, found)
        used += grammar.acted_on(text, found)
        if not grammar.only_lists(text, found):
            used += [it for it in found if it.name in self._undescribed]
        whole = statement.context + text
        for item in dict.fromkeys(it.name for it in used if not _OWNED.search(text, 0, it.start)):
            if own := [it for it in self._finder.find(whole) if it.name == item]:
                yield item, mask_names(whole, own, ITEM_MASK)

    def add_class_lines(self, corpus: Corpus) -> None:
        """Give each kind what its class's page says of every member: `All potions weigh 20`."""
        for noun in ITEM_CLASSES:
            lines = corpus.lines.get(noun, ())
            shared = [it for it in lines if it.part == "prose" and _OF_ALL.match(it.masked)]
            for item in (
                it for it in self.items if it.startswith((f"{noun} of ", f"{noun} versus "))
            ):
                for line in shared:
                    corpus.add_line(item, replace(line, part=MENTION))
