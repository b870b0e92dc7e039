"""Rules for the Castle's drawbridge: open it, and crush as many as will come onto it."""

from rag_agent.facts.catalogue import OPENS_DRAWBRIDGE
from rag_agent.observation.geometry import distance
from rag_agent.observation.glyphs import Category, Terrain
from rag_agent.observation.hero import Condition
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.skills.option import Option

WORTH_A_ZAP = 0.1  # the chance that an unknown wand opens it
AMBUSH_TURNS = 80  # with no one on the open bridge for this long, the hero goes in


def work_drawbridge(option: Option, now: Assessment) -> Rank:
    means, bridge, items, danger = option.item, now.level.drawbridge, now.items, now.danger
    assert means
    if not bridge:  # it is on the Quest, where no tune works
        works = means.category is Category.WAND and items.does(means, OPENS_DRAWBRIDGE)
        shut_out = len(now.level.squares(Terrain.PORTCULLIS)) > 1 and now.arrived
        return Priority.OPEN_DRAWBRIDGE if works and shut_out and not items.spent(means) else NEVER
    if bridge.broken:
        return NEVER
    raised = bridge.is_raised(now.level.terrain)
    ready = raised and now.healthy and not now.recovering and not _harried(now)
    if means.category is Category.WAND:
        # One that wounds would break the bridge, and leave the moat to cross.
        hopeful = (items.value(means, OPENS_DRAWBRIDGE) or 0) > WORTH_A_ZAP and not items.tried(
            means
        )
        works = (hopeful or items.does(means, OPENS_DRAWBRIDGE)) and not items.spent(means)
        return Priority.ZAP_DRAWBRIDGE + items.wounds(means) / 2 if ready and works else NEVER
    if now.hero.has(Condition.DIZZY | Condition.HALLUCINATING) or not items.plays_tunes(means):
        return NEVER
    if ready:
        return Priority.OPEN_DRAWBRIDGE
    if raised or not _in_ambush(now) or now.situation.engulfed:
        return NEVER
    if option.cost:  # it was drawn off
        return NEVER if danger.beside else Priority.LIE_IN_WAIT
    caught = not {bridge.span, bridge.portcullis}.isdisjoint(danger.foes)
    blind = now.hero.has(Condition.BLIND)
    return (
        Priority.RAISE_DRAWBRIDGE if caught or blind or now.recovering or _harried(now) else NEVER
    )


def by_the_drawbridge(now: Assessment) -> bool:
    """Say whether the hero is at work beside it, within reach of what lives in the moat."""
    bridge, here = now.level.drawbridge, now.hero.position
    if not bridge or bridge.broken or distance(here, bridge.span) != 1 or here == bridge.portcullis:
        return False
    return bridge.is_raised(now.level.terrain) or _in_ambush(now)


def lies_in_wait(now: Assessment) -> bool:
    """Say whether the hero stands by a lowered drawbridge, ready to raise it on whoever comes."""
    bridge = now.level.drawbridge
    return bool(bridge and not bridge.is_raised(now.level.terrain) and by_the_drawbridge(now))


def _in_ambush(now: Assessment) -> bool:
    bridge = now.level.drawbridge
    if now.late:  # one so strong has no need of it
        return False
    return bool(bridge and bridge.tune and now.hero.turn - bridge.worked_on < AMBUSH_TURNS)


def _harried(now: Assessment) -> bool:
    """Say whether a foe has got across, or through the wall."""
    bridge = now.level.drawbridge
    assert bridge
    near = (it.monster.position for it in now.danger.near if it.gap <= 2 and not it.swimming)
    return any(at[1] < bridge.portcullis[1] for at in near)
