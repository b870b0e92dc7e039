"""The features of the hero, the monsters and the options. None tells a species or a kind of item.

Each function gives its flags first, and then its amounts.
"""

from rag_agent.facts.catalogue import PETRIFIES
from rag_agent.memory.attributes import Intrinsic
from rag_agent.memory.routes import FORBIDDEN_COST, TRAP_COST
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import distance, line_of_fire, neighbours
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Burden, Condition, Hunger, Place
from rag_agent.observation.things import Attitude, Monster
from rag_agent.policies.beliefs import shots, ways
from rag_agent.policies.beliefs.items import ARCHER_ROLE, UNARMED_ROLE, ItemBeliefs, feared
from rag_agent.policies.beliefs.threats import (
    NORMAL_SPEED,
    UNSEEN,
    Threat,
    Threats,
    hero_speed,
    low_on_hit_points,
)
from rag_agent.policies.network.scales import Layout, linear, logarithmic
from rag_agent.skills.combat import RANGE
from rag_agent.skills.option import Option

_CONDITIONS = (
    *(Condition.STONING | Condition.SLIMING, Condition.FOOD_POISONED | Condition.ILL),
    *(Condition.STRANGLED, Condition.BLIND, Condition.DIZZY, Condition.HALLUCINATING),
    Condition.LEVITATING,
)
_INTRINSICS = Intrinsic.POISON_RESISTANCE, Intrinsic.SPEED, Intrinsic.LYCANTHROPY
_HUNGERS, _BRANCHES, _BURDENS = tuple(Hunger), tuple(Branch), tuple(Burden)[1:]
_STAIRS = Terrain.STAIRS_UP, Terrain.STAIRS_DOWN

HERO = Layout(flags=44, amounts=17)
SURROUNDINGS = Layout(flags=24, amounts=0)
FIGHT = Layout(flags=15, amounts=16)
MONSTER = Layout(flags=44, amounts=9)
OPTION = Layout(flags=18, amounts=2)
CALM = HERO.size + SURROUNDINGS.size  # the state's flag that says that there is no fight
TOWARDS = 0  # the option's flag that says whether it leads to the aim
_NO_THREAT, _NO_SHOT, _NO_EXIT = (0,) * 14, (0,) * 7, (0,) * 5


def of_hero(situation: Situation) -> list[float]:
    hero, attributes, turn = situation.hero, situation.attributes, situation.hero.turn
    role, prayed = situation.identity.role, situation.since_prayer
    return [
        *[hero.hunger is degree for degree in _HUNGERS],
        *[hero.has(condition) for condition in _CONDITIONS],
        *[hero.burden >= burden for burden in _BURDENS],
        *[hero.place[0] == branch for branch in _BRANCHES],
        *[intrinsic in attributes.intrinsics for intrinsic in _INTRINSICS],
        *(role == UNARMED_ROLE, role == ARCHER_ROLE, hero.polymorphed, hero.lawful),
        *(hero.health == 1, low_on_hit_points(hero), hero.depth == 1, prayed is None),
        *(attributes.god_angry, turn < attributes.unlucky_until, attributes.drained),
        *(attributes.bulky, attributes.purged, situation.engulfed, situation.on_elbereth),
        *(situation.escorted, situation.unexplored is None, situation.floater is not None),
        # Amounts.
        *(hero.health, logarithmic(hero.hit_points, 150), linear(hero.hit_points, 0, 60)),
        *(linear(-hero.armor_class, -12, 12), linear(hero.xp_level, 2, 14)),
        *(linear(hero.depth, 0, 24), linear(turn, 0, 300), logarithmic(hero.gold, 1000)),
        1 if prayed is None else linear(prayed, 0, 2400),
        *(linear(turn - attributes.fed_until, 0, 60), linear(attributes.alignment, -3, 33)),
        logarithmic(turn - attributes.sighted_until, 600),
        logarithmic(turn - attributes.squeezed_on, 60) if attributes.bulky else 1,
        logarithmic(turn - max(attributes.in_vain_on, attributes.slipped_on), 20),
        *(logarithmic(situation.since_progress, 3000), linear(situation.idle_for, 0, 900)),
        logarithmic(situation.idle_for, 60),
    ]


def of_surroundings(situation: Situation, items: ItemBeliefs, late: bool) -> list[float]:
    level, dungeon, hero = situation.level, situation.dungeon, situation.hero
    ground, bridge = level.terrain.item(hero.position), level.drawbridge
    below = dungeon.get((hero.place[0], hero.place[1] + 1))
    return [
        *(ground in (Terrain.FLOOR, Terrain.CORRIDOR), ground == Terrain.ALTAR, ground in _STAIRS),
        *(ground == Terrain.LIQUID, level.shop.item(hero.position), hero.place == dungeon.town()),
        *(level.has(Terrain.LIQUID), level.has(Terrain.STAIRS_DOWN)),
        *(bool(below and below.has(Terrain.LIQUID)), level.robbed, level.holds_lost_weapon),
        *(level.hard_floor, level.no_teleport, level.mapped, level.left_behind > 1),
        any(dungeon[it].left_behind for it in level.links.values()),
        *(bool(level.stuck_boulders()), late, ways.may_be_castle(situation)),
        ways.medusa_above(situation, items),
        *(
            (
                *(not bridge.broken, bridge.is_raised(level.terrain)),
                *(bool(bridge.tune), distance(hero.position, bridge.span) == 1),
            )
            if bridge
            else (0, 0, 0, 0)
        ),
    ]


def of_fight(threats: Threats[Threat], situation: Situation) -> list[float]:
    """Describe the foes taken together. Damage is given as a share of the hit points."""
    hero, fight, near, beside = situation.hero, situation.fight, threats.near, threats.beside
    points, pace = max(hero.hit_points, 1), hero_speed(situation)
    friends = [it for it in situation.monsters if it.attitude is Attitude.PEACEFUL]
    return [
        *(threats.calm, bool(threats.foes), bool(situation.attackers), bool(near), bool(beside)),
        *(len(near) == len(beside), any(it.fearless for it in beside), bool(threats.coming)),
        *(any(it.shooting for it in near), threats.held, threats.held and fight.drowning),
        *(fight.groping(hero.turn), bool(friends), any(it.human for it in friends)),
        threats.fearless_rate > threats.rate / 2,
        # Amounts.
        *(linear(threats.rate / points, 0, 1), linear(threats.burst / points, 0, 1.2)),
        *(linear(threats.worst / points, 0, 2), linear(threats.price / points, 0, 1.2)),
        *(linear(sum(it.rate for it in near) / points, 0, 1), linear(4 / points, 0, 1)),
        linear((threats.price + threats.burst + 1) / points, 0, 2),
        *(linear(len(near), 0, 6), linear(len(beside), 0, 6), linear(threats.around, 0, 12)),
        linear(sum(it.awake for it in threats.foes.values()), 0, 6),
        linear(len(friends), 0, 6),
        linear(min((it.gap for it in near), default=6), 0, 6),
        linear(max((it.speed for it in near), default=0) / pace, 0.4, 1.6),
        *(
            logarithmic(hero.turn - fight.last_hurt, 100),
            logarithmic(hero.turn - fight.last_shot, 60),
        ),
    ]


def of_monster(monster: Monster, threats: Threats[Threat], situation: Situation) -> list[float]:
    hero, fight, level, at = situation.hero, situation.fight, situation.level, monster.position
    gap, foe, track = distance(at, hero.position), threats.foes.get(at), fight.tracks.get(at)
    seen = fight.behaviour.get(monster.species, UNSEEN) if monster.species else UNSEEN
    wild, points = monster.attitude is not Attitude.TAME, max(hero.hit_points, 1)
    in_line = wild and gap <= RANGE and line_of_fire(hero.position, at) is not None
    return [
        *(gap == 1, gap == 2, monster.attitude is Attitude.PEACEFUL, not wild),
        *(not monster.species, monster.human, monster.species in situation.attackers),
        *(seen.rounds > 0, seen.last_shot > 0, seen.hurt_striker, seen.stole, seen.dire),
        *(threats.held and monster.species == fight.holder, at == fight.not_holding),
        *((track.closing, track.approaches(hero.turn), bool(track.moves)) if track else (0, 0, 0)),
        *(
            (
                *(True, foe.awake, foe in threats.near, foe.shooting, foe.fearless, foe.thief),
                *(foe.paralysing, foe.petrifying, foe.gazing, foe.infectious, foe.eats_brains),
                *(foe.swimming, foe in threats.bearers, foe.speed > NORMAL_SPEED),
            )
            if foe
            else _NO_THREAT
        ),
        *(_of_shot(monster, situation) if in_line else _NO_SHOT),
        wild and ways.bars_the_way(monster, situation),
        wild and any(map(level.shop.item, neighbours(at))),
        wild and shots.near_a_person(monster, situation),
        *(wild and shots.beyond_a_hole(monster, situation), at == level.puzzle.next_target()),
        monster.species[:1].isupper(),  # it has a name of its own
        # Amounts.
        logarithmic(gap, 20),
        logarithmic(hero.turn - track.first_seen, 200) if track else 0,
        logarithmic(hero.turn - track.still_since, 30) if track else 0,
        linear(shots.room_to_the_wall(at, situation), 0, 12) if in_line else 0,
        *(
            (
                *(logarithmic(foe.rate, 40), linear(foe.rate / points, 0, 0.6)),
                *(linear(foe.burst / points, 0, 2), linear(foe.speed, 0, 24)),
                logarithmic(foe.hit_points / (threats.power or 5), 12),
            )
            if foe
            else (0, 0, 0, 0, 0)
        ),
    ]


def of_option(
    option: Option, situation: Situation, items: ItemBeliefs, destination: Place
) -> list[float]:
    """Describe an option that has a position or a spell. Any other's features are all 0."""
    at, cost, age, spell, way = option.position, option.cost, option.age, option.spell, option.exit
    leaving: tuple[float, ...] = _NO_EXIT
    if way:
        end = way.leads_to
        waiting = situation.dungeon[end].left_behind if end else 0
        leaves_branch = end is not None and end[0] != situation.hero.place[0]
        leaving = way.ground is Terrain.HOLE, bool(end), leaves_branch, waiting > 0, waiting / 4
    pile = situation.level.piles.get(at, ()) if at and age is not None else ()
    return [
        way is not None and ways.leads_towards(way, destination, situation),
        *(at is not None, cost > 0, cost >= TRAP_COST, cost >= FORBIDDEN_COST, age is not None),
        at is not None and at == situation.level.booty,
        any(it.is_corpse and feared(items.value(it, PETRIFIES)) for it in pile),
        *leaving,
        *(
            (
                *(True, spell.school == "attack", spell.school == "healing"),
                *(3 * spell.failure, spell.energy / situation.hero.energy),
            )
            if spell
            else (0, 0, 0, 0, 0)
        ),
        *(logarithmic(cost, 200), 0 if age is None else linear(age + cost, 0, 80)),
    ]


def _of_shot(monster: Monster, situation: Situation) -> tuple[bool, ...]:
    here, there = situation.hero.position, monster.position
    line = there, *shots.squares_beyond(there, situation)
    return (
        *(True, here[0] != there[0] and here[1] != there[1]),
        *(shots.shot_would_offend(monster, situation), len(line) == 1),
        shots.behind_stuck_boulder(monster, situation),
        any(map(situation.level.boulders.item, line)),
        shots.beside_a_person(monster, situation),
    )
