"""Work out what an unidentified item may be, from the clues seen and the facts of each kind."""

from collections.abc import Callable, Sequence

from rag_agent.facts.catalogue import ABUNDANCE, ENGRAVE_MESSAGE, HARMS, PRICE, USE_MESSAGE
from rag_agent.facts.fact import Answer, Fact
from rag_agent.memory.item_clues import Clue, Quote

Ask = Callable[[str, Fact], Answer]

# A shop's factor for a customer of at most this charisma. It may add a third for any item that
# the customer does not know, and does for a novice Tourist.
_CHARM = ((5, 2), (7, 3 / 2), (10, 4 / 3), (15, 1), (17, 3 / 4), (18, 2 / 3), (25, 1 / 2))
SURCHARGE = 4 / 3
LEAST_PRICE = 5  # what is worth nothing is priced as if it were worth this
CURSED_IF_HARMFUL = 4  # how many times likelier a curse is on a harmful kind


def narrow(kinds: Sequence[str], clue: Clue, ask: Ask) -> dict[str, float]:
    """Give the chance of each kind that fits, if the clue rules some out and leaves some."""
    left = list(kinds)
    for quote in clue.quotes:
        left = [kind for kind in left if _may_cost(ask(kind, PRICE).value, quote)]
    if clue.engraved is not None:
        left = _giving_message(left, clue.engraved, ENGRAVE_MESSAGE, ask)
    if clue.used is not None:
        left = _giving_message(left, clue.used, USE_MESSAGE, ask)
    if len(left) == len(kinds):
        return {}
    weights = {kind: _weight(kind, clue, ask) for kind in left}
    total = sum(weights.values())
    return {kind: weight / total for kind, weight in weights.items() if total}


def _may_cost(base: float | None, quote: Quote) -> bool:
    if base is None:
        return True
    charm = next(factor for most, factor in _CHARM if quote.charisma <= most)
    asked = (base or LEAST_PRICE) * charm * (SURCHARGE if quote.overcharged else 1)
    return any(abs(price - quote.price) <= 1 for price in (asked, asked * SURCHARGE))


def _giving_message(kinds: list[str], said: str, fact: Fact, ask: Ask) -> list[str]:
    """Keep the kinds known to give this message, or else those not known to give another."""
    messages = {kind: ask(kind, fact).value or () for kind in kinds}
    matching = [kind for kind in kinds if any(phrase in said for phrase in messages[kind])]
    return matching or [kind for kind in kinds if not messages[kind]]


def _weight(kind: str, clue: Clue, ask: Ask) -> float:
    abundance: float | None = ask(kind, ABUNDANCE).value
    harm: float = (clue.cursed and ask(kind, HARMS).value) or 0
    return (1 if abundance is None else abundance) * (1 + (CURSED_IF_HARMFUL - 1) * harm)
