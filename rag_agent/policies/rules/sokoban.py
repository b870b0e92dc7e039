"""Rules for boulders, in Sokoban and elsewhere."""

from rag_agent.observation.hero import Branch
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.priorities import NEVER, Priority, Rank
from rag_agent.policies.rules.travelling import worth_wielding
from rag_agent.skills.option import Option

DETOUR = 50  # turns with no new square
BREAK_AFTER = 400  # turns in which no hole was filled. It costs a boulder, and a point of luck


def push(option: Option, now: Assessment) -> Rank:
    bound = now.plan.leg.goal is Goal.SOKOBAN and not now.recovering
    return Priority.PUSH_BOULDERS if bound and not now.plan.trips.current else NEVER


def break_boulder(option: Option, now: Assessment) -> Rank:
    waited, level = now.stuck_for, now.level
    assert option.item
    if option.item is not now.items.digger or now.recovering or now.danger.beside:
        return NEVER
    if now.hero.place[0] != Branch.SOKOBAN:
        needed = now.situation.unexplored is None or waited > DETOUR
        return Priority.TUNNEL if needed and worth_wielding(option.item, now) else NEVER
    stuck = (at for start, at in level.stuck_boulders() if start == option.position)
    spare = waited > BREAK_AFTER and all(map(level.puzzle.can_spare, stuck))
    return Priority.BREAK_BOULDER if spare else NEVER
