"""The policy that takes the option which the written rules rank highest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.citations import cite
from rag_agent.policies.policy import Choice
from rag_agent.policies.rules import (
    carrying,
    castle,
    curing,
    equipping,
    fighting,
    jewels,
    looting,
    shooting,
    sokoban,
    surviving,
    travelling,
    using,
    winning,
)
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.eating import eat
from rag_agent.policies.rules.plan import OPENING, Plan
from rag_agent.policies.rules.priorities import Priority, Rank, score
from rag_agent.policies.wishing import wish
from rag_agent.skills.option import Option
from rag_agent.skills.pressing import PressOn

# The rule for each skill's verb.
RULES: dict[str, Callable[[Option, Assessment], Rank]] = {
    "look": lambda *_: Priority.FREE_ACTION,
    "enhance a skill": lambda *_: Priority.FREE_ACTION,
    "name": lambda *_: Priority.FREE_ACTION,
    "follow": lambda *_: Priority.FOLLOW_GUARD,
    "explore": travelling.explore,
    "search": travelling.search,
    "patrol": travelling.patrol,
    "unlock with": travelling.unlock,
    "descend": travelling.leave,
    "ascend": travelling.leave,
    "take the portal": travelling.leave,
    "dig down with": travelling.dig_down,
    "zap the water with": travelling.zap_water,
    "tunnel with": travelling.tunnel,
    "cross with": travelling.cross,
    "melee": fighting.melee,
    "throw": shooting.throw,
    "fire": shooting.fire,
    "keep away from": surviving.keep_away,
    "hold a corridor": surviving.hold_corridor,
    "flee": surviving.flee,
    "take cover": surviving.take_cover,
    "write Elbereth": surviving.write_elbereth,
    "rest": surviving.rest,
    "pray": surviving.pray,
    "eat": eat,
    "wear": equipping.wear,
    "put on": jewels.put_on,
    "take off": jewels.take_off,
    "wield": equipping.wield,
    "dip in the fountain": equipping.dip,
    "zap": using.zap,
    "cast": using.cast,
    "quaff": using.quaff,
    "read": using.read,
    "apply": using.apply,
    "engrave with": using.engrave_with,
    "lay on the altar": using.lay_on_altar,
    "pick up": carrying.pick_up,
    "drop": carrying.drop,
    "browse": carrying.browse,
    "buy": carrying.buy,
    "donate": carrying.donate,
    "push boulders": sokoban.push,
    "break the boulder with": sokoban.break_boulder,
    "loot": looting.loot,
    "unlock the box with": looting.unlock_box,
    "kick the box": looting.kick_box,
    "work the drawbridge with": castle.work_drawbridge,
    "wait on the stairs": travelling.wait_on_stairs,
    "strike blindfolded by": fighting.strike_blindfolded,
    "press on": winning.press_on,
    "chat with": winning.chat,
    "perform the invocation": winning.invoke,
    "offer": winning.offer,
    "stow": winning.stow,
    "take out": winning.take_out,
}


class Advice(NamedTuple):
    scores: tuple[float, ...]  # for each option
    assessment: Assessment  # which holds the updated plan


def advise(
    plan: Plan, situation: Situation, options: Sequence[Option], evidence: Evidence
) -> Advice:
    """Update the plan, and score each option by the rules. Call once for each decision."""
    now = Assessment(situation, evidence, plan)
    return Advice(tuple(map(score, rank_options(options, now))), now)


def rank_options(options: Sequence[Option], now: Assessment) -> list[Rank]:
    """Give each option its place in the list of priorities."""
    if now.situation.leads is not None:
        now.blockers = {it.monster for it in options if it.verb == PressOn.verb and not it.item}
    ranks = [RULES[option.verb](option, now) for option in options]
    if suffered := curing.afflictions(now):
        ranks = list(map(min, ranks, (curing.cure(option, suffered, now) for option in options)))
    return ranks


class RulesPolicy:
    """Plays `rules`, `parser`, `lm`, `oracle` and `scripted`, which differ only in their reader."""

    _plan = OPENING

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        scores, now = advise(self._plan, situation, options, evidence)
        self._plan, index = now.plan, scores.index(max(scores))
        cited = cite(options[index], situation, evidence)
        return Choice(
            index,
            scores,
            cited,
            goal=now.goal,
            wish=partial(wish, situation, evidence, now.items, now.plan.leg.goal),
            eats=now.items.tin_is_safe,
        )
