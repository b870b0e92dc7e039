"""Rules for boulders, in Sokoban and elsewhere."""

from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Branch
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.policies.rules.travelling import worth_wielding
from rag_agent.skills.option import Option

DETOUR = 50  # turns with no new square
QUARRY_AFTER = 100  # turns, with nothing to throw at what stands behind a boulder
BREAK_AFTER = 400  # turns in which no hole was filled. It costs a boulder, and a point of luck


def push(option: Option, now: Assessment) -> Rank:
    bound = now.plan.leg.goal is Goal.SOKOBAN and not now.recovering
    target = now.level.puzzle.next_target()
    blocker = target and now.danger.foes.get(target)
    if blocker and blocker.avoided:
        return NEVER
    return Priority.PUSH_BOULDERS if bound and not now.plan.trips.current else NEVER


def break_boulder(option: Option, now: Assessment) -> Rank:
    waited, level = now.stuck_for, now.level
    assert option.item
    if option.item is not now.items.digger or now.recovering or now.danger.beside:
        return NEVER
    if now.hero.place[0] != Branch.SOKOBAN:
        needed = now.situation.unexplored is None or waited > DETOUR
        return Priority.TUNNEL if needed and worth_wielding(option.item, now) else NEVER
    stuck = [at for start, at in level.stuck_boulders() if start == option.position]
    if not stuck:
        rocks = any(
            it.item.name.count > 1
            for it in now.situation.floor
            if it.item.category is Category.STONE
        )
        unarmed = not (now.items.throwable or rocks) and now.plan.leg.goal is Goal.SOKOBAN
        return Priority.BREAK_BOULDER if unarmed and waited > QUARRY_AFTER else NEVER
    spare = waited > BREAK_AFTER and all(map(level.puzzle.can_spare, stuck))
    return Priority.BREAK_BOULDER if spare else NEVER
