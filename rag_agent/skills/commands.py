"""The game's commands that several skills share."""

from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item

LOOK = Command(":", follows=True)
KICK, TIP, OFFER = "\x04", "\xd4", "\xef"  # Ctrl-D, Meta-T and Meta-o
AT_SELF, UP, DOWN = ".", "<", ">"

_USES = {
    Category.POTION: "q",
    Category.SCROLL: "r",
    Category.SPELLBOOK: "r",
    Category.WAND: "z",
    Category.RING: "P",
    Category.AMULET: "P",
    Category.ARMOR: "W",
}
_USUAL_ANSWERS = (
    ("Drink from", "n"),
    ("Right or Left", "r"),
    ("nlock it?", "y"),
    ("its lock?", "y"),
    ("Attach ", "y"),
)


def with_item(key: str, item: Item, *answers: tuple[str, str], follows: bool = False) -> Command:
    """Build a command whose first question is which item to use."""
    return Command(key, (*answers, ("What do you want to", item.letter)), follows=follows)


def use_item(item: Item, direction: str = AT_SELF, *picks: str) -> Command:
    """Quaff, read, zap, put on, wear or apply an item, whichever its class calls for."""
    answers = ("irection", direction), *_USUAL_ANSWERS, ("What do you want to", item.letter)
    key = _USES.get(item.category, "a")
    return Command(key, answers, pick="".join(picks[:1]), pick_next=picks[1:])


def take_off(item: Item) -> Command:
    return with_item("T" if item.category is Category.ARMOR else "R", item)


def drop(item: Item, count: int | None = None) -> Command:
    return Command("d", (("Sell ", "y"), ("What do you want to", f"{count or ''}{item.letter}")))


def engrave(letter: str, words: str, add: bool = False) -> Command:
    """Write on the floor with the item that has this letter, or with a finger for a dash."""
    answers = ("write with", letter), ("add to the current", "y" if add else "n")
    return Command("E", (*answers, ("you wish", ""), (" here?", words)), follows=add)
