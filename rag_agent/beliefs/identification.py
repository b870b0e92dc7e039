"""What an unidentified item may be, from the clues seen and what is believed of each kind."""

from collections.abc import Callable, Sequence

from rag_agent.beliefs.judge import Belief
from rag_agent.memory.clues import Clue, Quote
from rag_agent.retrieval.questions import Question

Ask = Callable[[str, Question], Belief | None]

# A shop's factor for a customer of at most this charisma. It may add a third for any item that
# the customer does not know, and does for a gullible customer.
_CHARM = ((5, 2), (7, 3 / 2), (10, 4 / 3), (15, 1), (17, 3 / 4), (18, 2 / 3), (25, 1 / 2))
SURCHARGE = 4 / 3
LEAST_PRICE = 5  # what is worth nothing is priced as if it were worth this
CURSED_IF_HARMFUL = 4  # how many times likelier a curse is on a harmful kind


def narrow(kinds: Sequence[str], clue: Clue, ask: Ask) -> dict[str, float]:
    """The chance of each kind that fits. Empty unless a clue rules some out and leaves some."""
    left = list(kinds)
    for quote in clue.quotes:
        left = [kind for kind in left if _may_cost(ask(kind, Question.PRICE), quote)]
    if clue.engraved is not None:
        left = _saying(left, clue.engraved, Question.ENGRAVING, ask)
    if clue.used is not None:
        left = _saying(left, clue.used, Question.SIGNS, ask)
    if len(left) == len(kinds):
        return {}
    weights = {kind: _weight(kind, clue, ask) for kind in left}
    total = sum(weights.values())
    return {kind: weight / total for kind, weight in weights.items() if total}


def _may_cost(base: Belief | None, quote: Quote) -> bool:
    if base is None:
        return True
    charm = next(factor for most, factor in _CHARM if quote.charisma <= most)
    asked = (base.value or LEAST_PRICE) * charm * (SURCHARGE if quote.gullible else 1)
    return any(abs(price - quote.price) <= 1 for price in (asked, asked * SURCHARGE))


def _saying(kinds: list[str], said: str, question: Question, ask: Ask) -> list[str]:
    """Those believed to give these words; failing that, those not believed to give others."""
    signs = {kind: belief.phrases if (belief := ask(kind, question)) else () for kind in kinds}
    matching = [kind for kind in kinds if any(phrase in said for phrase in signs[kind])]
    return matching or [kind for kind in kinds if not signs[kind]]


def _weight(kind: str, clue: Clue, ask: Ask) -> float:
    abundance = ask(kind, Question.ABUNDANCE)
    harm = ask(kind, Question.HARMS) if clue.cursed else None
    suspicion = 1 + (CURSED_IF_HARMFUL - 1) * harm.value if harm else 1
    return (abundance.value if abundance else 1) * suspicion
