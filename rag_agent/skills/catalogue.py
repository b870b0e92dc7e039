"""Lists the skills, and withholds for a while any option that keeps having no effect."""

from collections import Counter
from itertools import chain

from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category
from rag_agent.skills import (
    boulders,
    boxes,
    combat,
    drawbridge,
    evasion,
    items,
    obstacles,
    places,
    pressing,
    recovery,
    rites,
    travel,
)
from rag_agent.skills.option import Commands, Option
from rag_agent.skills.skill import Skill
from rag_agent.skills.tasks import TASK_SKILLS

# A checkpoint numbers the verbs in this order, so add a new skill at the end.
SKILLS: tuple[Skill, ...] = (
    *(travel.Look(), travel.Explore(), travel.Search(), travel.Unlock(), travel.Follow()),
    *(travel.Descend(), travel.Ascend(), travel.TakePortal()),
    *(obstacles.DigDown(), obstacles.Tunnel(), obstacles.Cross()),
    *(combat.Melee(), combat.Throw(), combat.Fire(), combat.Zap(), combat.Cast()),
    *(evasion.KeepAway(), evasion.HoldCorridor(), evasion.Flee(), evasion.WriteElbereth()),
    *(recovery.Rest(), recovery.Pray(), items.Eat()),
    *(items.Wear(), items.TakeOff(), items.Wield(), items.Enhance()),
    items.Use("quaff", Category.POTION),
    items.Use("read", Category.SCROLL, Category.SPELLBOOK),
    items.Use("apply", Category.TOOL),
    items.Use("put on", Category.RING, Category.AMULET),
    *(items.EngraveWith(), items.PickUp(), items.Drop()),
    *(places.Browse(), places.Buy(), places.LayOnAltar(), places.Dip()),
    *(boulders.PushBoulders(), boulders.BreakBoulder(), places.Donate()),
    *(boxes.Loot(), boxes.UnlockBox(), boxes.KickBox(), drawbridge.WorkDrawbridge()),
    *(recovery.WaitOnStairs(), combat.StrikeBlindfolded(), travel.Patrol(), evasion.TakeCover()),
    *(obstacles.ZapWater(), pressing.PressOn(), rites.Chat(), rites.Invoke(), rites.Offer()),
    *(boxes.Stow(), boxes.TakeOut(), rites.NameAmulet()),
)
ALL_SKILLS = *SKILLS, *TASK_SKILLS  # for a policy that is following a task
# It is normal to repeat these with the same item and see no effect.
_REPEATABLE = {it.verb for it in (obstacles.DigDown, obstacles.Tunnel, combat.Zap, places.Dip)}
_REPEATABLE |= {drawbridge.WorkDrawbridge.verb, boulders.BreakBoulder.verb, "apply"}
_REPEATABLE |= {obstacles.ZapWater.verb, items.Wield.verb, pressing.PressOn.verb}
_REST = recovery.Rest.verb

# A fast hero may act twice in one turn; a third try that changed nothing means a refusal.
TRIES = 3
# After this many options in one turn only rest is offered, well before the game counts as stalled.
OPTIONS_IN_A_TURN = 10
# An item that was refused is left alone this long, and four times as long after each refusal.
LEAVE_ITEM_FOR = 50

_Key = tuple[str, str]


class SkillSet:
    """Offers and runs the options of one game."""

    def __init__(self) -> None:
        self._skills = {skill.verb: skill for skill in ALL_SKILLS}
        self._turn = self._options_this_turn = 0
        self._tries: dict[_Key, tuple[object, int]] = {}  # the state at the last try, and a count
        self._refusals: Counter[_Key] = Counter()
        self._withdrawn: dict[_Key, int] = {}  # the turn on which each is offered again

    def offer(self, situation: Situation, skills: tuple[Skill, ...] = SKILLS) -> list[Option]:
        turn = situation.hero.turn
        if turn != self._turn:
            self._turn, self._options_this_turn = turn, 0
        if self._options_this_turn >= OPTIONS_IN_A_TURN:
            return [Option(_REST)]
        options = list(chain.from_iterable([skill.offer(situation) for skill in skills]))
        self._withdrawn = {key: until for key, until in self._withdrawn.items() if until > turn}
        if self._withdrawn:
            return [it for it in options if it.verb == _REST or _key(it) not in self._withdrawn]
        return options

    def run(self, option: Option, memory: Memory) -> Commands:
        self._options_this_turn += 1
        key, hero = _key(option), memory.seen.hero
        # The game may take a turn to refuse an item, so there the clock is no sign of success.
        by_clock = not option.item or option.verb in _REPEATABLE
        state = (
            hero.turn if by_clock else (hero.place, hero.position, hero.hunger, memory.seen.pack)
        )
        last_state, tries = self._tries.get(key, (None, 0))
        self._tries[key] = state, (tries := tries + 1 if state == last_state else 1)
        if tries >= TRIES and option.item:
            self._withdrawn[key] = hero.turn + LEAVE_ITEM_FOR * 4 ** self._refusals[key]
            self._refusals[key] += 1
        elif tries >= TRIES:
            self._withdrawn[key] = hero.turn + 1
        return self._skills[option.verb].run(option, memory)


def _key(option: Option) -> _Key:
    target = option.item.name.base if option.item else str(option.spell or option.monster)
    return option.verb, target
