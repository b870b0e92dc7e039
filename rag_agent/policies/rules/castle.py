"""Rules for the Castle's drawbridge: open it, and crush as many as will come onto it."""

from rag_agent.facts.catalogue import OPENS_DRAWBRIDGE
from rag_agent.memory.drawbridge import Drawbridge
from rag_agent.observation.geometry import distance
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Condition
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.skills.option import Option

AMBUSH_TURNS = 60  # with no one on the open bridge for this long, the hero goes in


def work_drawbridge(option: Option, now: Assessment) -> Rank:
    means, bridge, items = option.item, now.level.drawbridge, now.items
    assert means and bridge
    raised = _is_raised(bridge, now)
    ready = raised and now.healthy and not now.danger.beside and not now.recovering
    if means.category is Category.WAND:
        works = items.does(means, OPENS_DRAWBRIDGE) and not items.spent(means)
        return Priority.ZAP_DRAWBRIDGE if ready and works else NEVER
    if now.hero.has(Condition.DIZZY | Condition.HALLUCINATING) or not items.plays_tunes(means):
        return NEVER
    if ready:
        return Priority.OPEN_DRAWBRIDGE
    if raised or not bridge.tune or option.cost:
        return NEVER
    caught = not {bridge.span, bridge.portcullis}.isdisjoint(now.danger.foes)
    return Priority.RAISE_DRAWBRIDGE if caught or now.recovering else NEVER


def by_the_drawbridge(now: Assessment) -> bool:
    """Say whether the hero is at work beside it, within reach of what lives in the moat."""
    bridge, here = now.level.drawbridge, now.hero.position
    if not bridge or distance(here, bridge.span) != 1 or here == bridge.portcullis:
        return False
    raised = _is_raised(bridge, now)
    return raised or (bool(bridge.tune) and now.hero.turn - bridge.worked_on < AMBUSH_TURNS)


def lies_in_wait(now: Assessment) -> bool:
    """Say whether the hero stands by a drawbridge that it can raise, and foes may yet come."""
    return bool(now.level.drawbridge and now.level.drawbridge.tune) and by_the_drawbridge(now)


def _is_raised(bridge: Drawbridge, now: Assessment) -> bool:
    return bool(now.level.terrain.item(bridge.portcullis) == Terrain.PORTCULLIS)
