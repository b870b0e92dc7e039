"""The rule for an item that cures what would kill the hero, or change it for good."""

from rag_agent.facts.catalogue import REMEDIES
from rag_agent.memory.attributes import Intrinsic
from rag_agent.observation.hero import Condition
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.skills.option import Option

CURING_VERBS = frozenset(("eat", "quaff", "read", "zap", "apply"))
_FATAL = {
    Condition.STONING: "stoning",
    Condition.SLIMING: "sliming",
    Condition.FOOD_POISONED | Condition.ILL: "sickness",
}


def afflictions(now: Assessment) -> dict[str, Priority]:
    """Name what the hero suffers from, each with the priority of its cure."""
    found = {name: Priority.CURE_FATAL_ILLNESS for it, name in _FATAL.items() if now.hero.has(it)}
    if Intrinsic.LYCANTHROPY in now.situation.attributes.intrinsics and now.danger.calm:
        found["lycanthropy"] = Priority.CURE_AILMENT
    return found


def cure(option: Option, suffered: dict[str, Priority], now: Assessment) -> Rank:
    remedy, items = option.item, now.items
    if option.verb not in CURING_VERBS or option.monster or option.cost or not remedy:
        return NEVER
    if remedy.unidentified or items.spent(remedy) or items.cursed(remedy):
        return NEVER
    if items.does_nothing(remedy):
        return NEVER
    cured = now.evidence.phrases(remedy.name.base, REMEDIES) or ()
    return min((suffered[it] for it in cured if it in suffered), default=NEVER)
