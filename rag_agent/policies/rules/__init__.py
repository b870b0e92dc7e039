"""A score for each option, from general tactics and whatever is believed. One rule to a verb."""

from collections.abc import Callable

from rag_agent.policies.rules import (
    carrying,
    eating,
    fighting,
    outfitting,
    surviving,
    travelling,
    using,
)
from rag_agent.policies.rules.outlook import Outlook
from rag_agent.skills import (
    combat,
    evasion,
    food,
    gear,
    magic,
    obstacles,
    places,
    recovery,
    stairs,
    things,
    travel,
)
from rag_agent.skills.option import Option

RULES: dict[str, Callable[[Option, Outlook], float]] = {
    travel.Look.verb: travelling.free,
    travel.Explore.verb: travelling.explore,
    travel.Search.verb: travelling.search,
    travel.Unlock.verb: travelling.unlock,
    travel.Follow.verb: travelling.follow,
    stairs.Descend.verb: travelling.leave,
    stairs.Ascend.verb: travelling.leave,
    stairs.TakePortal.verb: travelling.leave,
    obstacles.DigDown.verb: travelling.dig_down,
    obstacles.Tunnel.verb: travelling.tunnel,
    obstacles.Cross.verb: travelling.cross,
    combat.Melee.verb: fighting.melee,
    combat.Throw.verb: fighting.throw,
    combat.Fire.verb: fighting.fire,
    combat.Zap.verb: using.zap,
    combat.Cast.verb: using.cast,
    evasion.KeepAway.verb: surviving.keep_away,
    evasion.HoldCorridor.verb: surviving.hold_corridor,
    evasion.Flee.verb: surviving.flee,
    evasion.Ward.verb: surviving.ward,
    recovery.Rest.verb: surviving.rest,
    recovery.Pray.verb: surviving.pray,
    food.Eat.verb: eating.eat,
    gear.Wear.verb: outfitting.wear,
    gear.TakeOff.verb: outfitting.take_off,
    gear.Wield.verb: outfitting.wield,
    gear.Enhance.verb: travelling.free,
    magic.QUAFF.verb: using.quaff,
    magic.READ.verb: using.read,
    magic.APPLY.verb: using.apply,
    magic.PUT_ON.verb: outfitting.put_on,
    magic.EngraveWith.verb: using.engrave_with,
    things.PickUp.verb: carrying.pick_up,
    things.Drop.verb: carrying.drop,
    places.Browse.verb: carrying.browse,
    places.Buy.verb: carrying.buy,
    places.Appraise.verb: using.appraise,
    places.Dip.verb: outfitting.dip,
}
