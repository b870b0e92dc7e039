"""The written table of effects, entry by entry, in the real game."""

import re

import pytest

from rag_agent.facts.catalogue import (
    ARTIFACT_ALIGNMENT,
    BECOMES_ARTIFACT,
    BLINDFOLDS,
    BOUNCES,
    CROSSES_WATER,
    CURES,
    DIGS,
    ENGRAVE_MESSAGE,
    GRANTS_WISHES,
    HARMS,
    HEALS,
    IDENTIFIES,
    IGNORES_ELBERETH,
    IMPROVES,
    MAPS,
    OPENS_DRAWBRIDGE,
    PLAYS_TUNES,
    RACE,
    REFLECTS,
    RESISTS_MAGIC,
    SAVES_LIFE,
    TELEPORTS,
    UNLOCKS,
    USE_MESSAGE,
    WEIGHT,
    WOUNDS,
)
from rag_agent.observation.dialogue import Command
from rag_agent.observation.hero import Condition
from rag_agent.scenarios.trial import use, wish
from rag_agent.spoilers import effects, truth
from rag_agent.spoilers.library import all_kinds, all_species
from wiki_index.names import parse_name

KINDS = {kind.name: kind for kind in all_kinds()}
SPECIES = {species.name: species for species in all_species()}
SEEDS = range(2_000_000, 2_000_012)  # for effects that are left to luck
VERBS = {"potion": "q", "scroll": "r", "wand": "z", "ring": "P", "amulet": "P", "armor": "W"}
POOL = "-------------\n|...........|\n|.}.........|\n|...........|\n-------------"
DOORWAY = "-----\n|.|.|\n|.+.|\n|.|.|\n-----"
ATTRIBUTES = Command("\x18")  # in wizard mode they include every hidden property

GAINS = {
    "scroll of enchant armor": "silver for a",
    "scroll of enchant weapon": "blue for a",
    "scroll of remove curse": "helping you",
    "potion of gain level": "more experienced",
    "potion of gain ability": "You feel (strong|smart|wise|agile|tough|charismatic)",
    "potion of gain energy": "energies course",
    "ring of free action": "have free action",
    "ring of slow digestion": "slower digestion",
    "ring of searching": "automatic searching",
    "ring of stealth": "stealthy",
    "ring of protection": "defense bonus",
    "ring of increase accuracy": "bonus to hit",
    "ring of increase damage": "damage bonus",
    **{f"ring of {it} resistance": f"{it} resistant" for it in ("poison", "fire", "cold", "shock")},
    "amulet versus poison": "poison resistant",
    "amulet of life saving": "life will be saved",
    "cloak of protection": "are guarded|are protected",
    "cloak of displacement": "displaced",
    "gauntlets of power": "strength is 25",
    "speed boots": "very fast",
    "wand of speed monster": "are fast",
    **dict.fromkeys(("amulet of ESP", "helm of telepathy"), "telepathic"),
    **dict.fromkeys(("cloak of magic resistance", "gray dragon scale mail"), "magic-protected"),
    **dict.fromkeys(
        ("amulet of reflection", "shield of reflection", "silver dragon scale mail"),
        "have reflection",
    ),
}
LOSSES = {
    **dict.fromkeys(("potion of confusion", "potion of booze"), "are confused"),
    "potion of blindness": "blind",
    "potion of paralysis": "frozen to the",
    "potion of hallucination": "hallucinating",
    "potion of sleeping": "fall asleep",
    "potion of sickness": "like poison",
    "potion of acid": "This burns",
    **dict.fromkeys(("potion of polymorph", "wand of polymorph"), "You turn into|like a new"),
    "scroll of destroy armor": "turns to dust",
    **dict.fromkeys(("scroll of create monster", "wand of create monster"), "a monster is near"),
    "scroll of amnesia": "Maud",
    "scroll of fire": "tower of flame",
    "scroll of earth": "hit by a boulder",
    "scroll of punishment": "being punished",
    **dict.fromkeys(("ring of levitation", "levitation boots"), "are levitating"),
    "ring of hunger": "hunger rapidly",
    "ring of aggravate monster": "aggravate monsters",
    "ring of conflict": "cause conflict",
    "ring of teleportation": "can teleport",
    "ring of polymorph": "polymorphing",
    "amulet of strangulation": "constricts your throat",
    "amulet of restful sleep": "fall asleep uncontrollably",
    "amulet of change": "suddenly very (masculine|feminine)",
    "wand of striking": "bash yourself",
    "wand of magic missile": "shot yourself",
    "wand of fire": "yourself afire",
    "wand of cold": "popsicle",
    "wand of sleep": "sleep ray hits you",
    "wand of death": "You die",
    "wand of lightning": "shock yourself",
    "wand of cancellation": r"\+0 dagger",
    "wand of slow monster": "You slow down",
    "dunce cap": "sitting in a corner|giddy",
    "helm of opposite alignment": "mind oscillates",
    **dict.fromkeys(("gauntlets of fumbling", "fumble boots"), "You fumble"),
    "spellbook of fireball": "You are caught in the fireball",
}


def having(question):
    return pytest.mark.parametrize("name", effects.ITEM_EFFECTS[question.name])


def promote(level):
    return Command("#levelchange\r", (("level", str(level)),))


def text(reply):
    return "  ".join((*reply.messages, *reply.window))


def obtain(game, thing):
    """Gives its letter."""
    return re.search(r"(\w) - ", text(game.perform(wish(thing))))[1]


def try_out(game, name, direction=".", blessing="uncursed"):
    """Wish for it and use it as its class is used. Gives what the game said."""
    kind = KINDS[name]
    aim = (("direction", direction), ("Improvise", "y"), ("Which ring", "r"), ("Unlock it", "y"))
    if kind.group == "spellbook":
        game.perform(Command("r", (("read", obtain(game, f"blessed {name}")),)))
        spell = name.removeprefix("spellbook of ")
        for _ in range(30):
            reply = game.perform(Command("Z", aim, pick=f"{spell}  "))
            if not reply.says("fail to cast"):
                break
        return text(reply)
    if kind.group == "armor" and kind.subtype == 0:
        game.perform(Command("T"))
    bonus = "+1" if kind.group == "ring" else ""
    letter = obtain(game, f"{blessing} {bonus} {name}")
    return text(game.perform(Command(VERBS.get(kind.group, "a"), (*aim, ("want to", letter)))))


@pytest.fixture
def hero_for(level):
    """A caster for a spell. For all else, one who knows no item and has no property."""

    def start(name, contents="", **settings):
        if KINDS[name].group == "spellbook":
            return level(contents, [promote(30), Command("T")], character="wiz-elf", **settings)
        return level(contents, [promote(6)], character="cav-hum-law", **settings)

    return start


@having(HEALS)
def test_it_heals(hero_for, name):
    game = hero_for(name)
    try_out(game, "wand of magic missile")
    assert re.search("feel (much )?better|completely healed", try_out(game, name))


@having(CURES)
def test_it_cures(hero_for, name):
    game = hero_for(name)
    try_out(game, "potion of blindness")
    assert game.observation.hero.has(Condition.BLIND)
    assert any("can see again" in try_out(game, name) for _ in range(10))


@having(WOUNDS)
def test_it_wounds(hero_for, name):
    target = 'MONSTER: "rothe", (4,2), hostile, paralyzed: 127'
    hit = "(hits|kill) the rothe|rothe (is caught|suddenly seems weaker)"
    assert any(re.search(hit, try_out(hero_for(name, target, seed=s), name, "l")) for s in SEEDS)


@having(WOUNDS)
def test_only_a_ray_rebounds(hero_for, name):
    bounced = any("bounces" in try_out(hero_for(name, seed=s), name, "u") for s in SEEDS[:4])
    assert bounced == (name in effects.ITEM_EFFECTS[BOUNCES.name])


@having(DIGS)
def test_it_digs(hero_for, name):
    game = hero_for(name, layout=DOORWAY.replace("+", "|"))
    row, column = game.observation.hero.position
    try_out(game, name, "l")
    game.perform(Command("l"))
    assert game.observation.hero.position == (row, column + 1)


@having(CROSSES_WATER)
def test_it_crosses_water(hero_for, name):
    game = hero_for(name, layout=POOL)
    row, column = game.observation.hero.position
    try_out(game, name, "l")
    assert not game.perform(Command("ml")).says("fall into")
    assert game.observation.hero.position == (row, column + 1)


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        (name, sign)
        for question, sign in {
            TELEPORTS: "want to be teleported",  # wizard mode controls every teleport
            IDENTIFIES: "like to identify|wand of probing",
            MAPS: "map coalesces",
            UNLOCKS: "succeed in",
        }.items()
        for name in effects.ITEM_EFFECTS[question.name]
    ],
)
def test_it_teleports_identifies_maps_or_unlocks(hero_for, name, sign):
    def works(seed):
        game = hero_for(name, "DOOR: locked, (2,2)", layout=DOORWAY, seed=seed)
        obtain(game, "wand of probing")
        return re.search(sign, try_out(game, name, "l" if KINDS[name].group == "tool" else "."))

    assert any(map(works, SEEDS))


def state(game):
    near = "a monster is near" * bool(game.observation.monsters)
    game.perform(Command("#wizidentify\r", pick="permanently identify"))
    return text(game.perform(ATTRIBUTES)) + text(game.perform(Command("i"))) + near


@pytest.mark.parametrize(
    ("name", "signs"),
    [
        pytest.param(name, signs, id=name)
        for question, signs in {IMPROVES: GAINS, HARMS: LOSSES}.items()
        for name in effects.ITEM_EFFECTS[question.name]
    ],
)
def test_it_improves_or_harms(hero_for, name, signs):
    def shows(seed):
        game = hero_for(name, seed=seed)
        if name == "wand of slow monster":
            try_out(game, "wand of speed monster")
        obtain(game, "+2 dagger")
        assert not re.search(signs[name], state(game))
        said = try_out(game, name, "h" if KINDS[name].group == "spellbook" else ".")
        return re.search(signs[name], said if game.over else said + state(game))

    assert any(map(shows, SEEDS[:3]))


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        (name, sign)
        for question, sign in {
            REFLECTS: "have reflection",
            RESISTS_MAGIC: "magic-protected",
            SAVES_LIFE: "life will be saved",
            GRANTS_WISHES: "may wish",
            BLINDFOLDS: "can't see",
            PLAYS_TUNES: "Improvise",
        }.items()
        for name in effects.ITEM_EFFECTS[question.name]
    ],
)
def test_it_has_its_power(hero_for, name, sign):
    game = hero_for(name)
    assert sign not in state(game)
    if KINDS[name].group == "tool" and sign == "can't see":
        said = text(game.perform(Command("P", (("want to", obtain(game, f"uncursed {name}")),))))
    else:
        said = try_out(game, name, "l")
    assert sign in said + state(game)


@having(OPENS_DRAWBRIDGE)
def test_it_opens_or_destroys_a_drawbridge(hero_for, name):
    moat = "--------\n|.}|...|\n|.}|...|\n|.}|...|\n--------"
    game = hero_for(name, "DRAWBRIDGE: (2,2), east, closed", layout=moat)
    assert re.search("drawbridge (coming down|falls|collapses)", try_out(game, name, "l"))


CURED = {
    "stoning": "limber",
    "sliming": "burn(ed|s) away",
    "sickness": "relief",
    "lycanthropy": "purified",
}


@pytest.mark.parametrize(
    ("affliction", "name"), [(it, name) for it, names in effects.REMEDIES.items() for name in names]
)
def test_it_remedies(level, afflict, affliction, name):
    def cured(seed):
        game = level("", [promote(20)], character="cav-hum-law", seed=seed)
        edible = name in SPECIES or KINDS[name].group == "food"
        letter = obtain(game, f"uncursed {name}{' corpse' * (name in SPECIES)}")
        afflict(game, affliction)
        verb = "e" if edible else VERBS.get(KINDS[name].group, "a")
        said = text(game.perform(Command(verb, (("direction", "."), ("want to", letter)))))
        return re.search(CURED[affliction], said)

    assert any(map(cured, SEEDS))


@having(BECOMES_ARTIFACT)
@pytest.mark.parametrize("alignment", ["lawful", "neutral", "chaotic"])
def test_a_fountain_makes_it_an_artifact_for_the_right_hero(level, name, alignment):
    def granted(seed):
        game = level("FOUNTAIN: (2,2)", [promote(6)], character=f"mon-{alignment}", seed=seed)
        game.perform(Command("l"))
        dip = Command("#dip\r", (("fountain?", "y"), ("want to dip", obtain(game, name))))
        return any(game.perform(dip).says("hand reaches up") for _ in range(4))

    assert any(map(granted, SEEDS)) == (alignment in truth.true_values(ARTIFACT_ALIGNMENT)[name])


@pytest.mark.parametrize("name", [kind.name for kind in all_kinds() if kind.group == "wand"])
def test_engraving_gives_a_wands_own_phrases_and_no_others(hero_for, name):
    game = hero_for(name)

    def write(letter):
        answers = ("write with", letter), ("add to", "y"), ("want to", "x")
        return text(game.perform(Command("E", answers)))

    write("-")
    said = write(obtain(game, f"uncursed {name}"))
    heard = tuple(phrase for phrase in effects.ENGRAVE_MESSAGES if phrase in said)
    assert heard == truth.true_values(ENGRAVE_MESSAGE)[name], said


@pytest.mark.parametrize(
    "name", sorted({it for names in effects.USE_MESSAGES.values() for it in names})
)
def test_using_it_gives_its_own_signs_and_no_others(hero_for, name):
    said = try_out(hero_for(name), name) + try_out(hero_for(name), name, blessing="cursed")
    if KINDS[name].group == "potion":
        game = hero_for(name)
        game.perform(Command("#wizlevelport\r", (("level", "2"),)))
        said += try_out(game, name, blessing="cursed")
    else:
        # The game tells a beginner only of a strange feeling, and two great kills end that.
        prey = (f'MONSTER: "ki-rin", ({x},2), hostile, paralyzed: 127' for x in (3, 4))
        game = hero_for(name, "\n".join(prey), layout=POOL)
        game.perform(Command("T"))
        for _ in range(8):
            if game.observation.monsters:
                try_out(game, "wand of death", "l")
        said += try_out(game, name)
    heard = tuple(phrase for phrase in effects.USE_MESSAGES if phrase in said)
    assert heard == truth.true_values(USE_MESSAGE)[name], said


@pytest.mark.parametrize(
    "name",
    [*effects.FEARLESS, "soldier", "Woodland-elf", "Aleax", "couatl", "jackal", "quivering blob"],
)
def test_who_ignores_elbereth(level, name):
    contents = f'MONSTER: "{name}", (2,2), hostile\nENGRAVING: (1,2), burn, "Elbereth"'
    game = level(contents, [promote(30)])
    said = "  ".join(text(game.perform(Command("s"))) for _ in range(15) if not game.over)
    attacked = re.search(r"(hits|misses|bites|butts|kicks|touches you|reaches out)\b", said)
    assert bool(attacked) == truth.true_values(IGNORES_ELBERETH)[name], said


@pytest.mark.parametrize("name", ["lichen", "lizard", "newt"])
def test_which_corpses_outlast_the_others(level, name):
    game = level(prelude=[wish(f"{name} corpse")])
    for _ in range(4):
        game.perform(Command("99s"))
    kept = "corpse" in text(game.perform(Command("i")))
    assert kept == (name in effects.NEVER_ROT)


@pytest.mark.parametrize(
    ("character", "race", "name"),
    [
        ("val-hum", "human", "soldier"),
        ("val-dwa", "dwarven", "dwarf"),
        ("ran-elf", "elven", "Grey-elf"),
        ("ran-gno", "gnomish", "gnome"),
        ("ran-orc", "orcish", "hill orc"),
        ("val-hum", "human", "dwarf"),
    ],
)
def test_who_is_kin(level, character, race, name):
    game = level(prelude=[wish(f"{name} corpse")], character=character)
    assert race in text(game.perform(ATTRIBUTES))
    kin = truth.true_values(RACE)[name]
    assert game.perform(use("e", "corpse")).says("cannibal") == (race in kin)


def test_the_oracle_knows_every_name_that_the_game_shows(level):
    others = "holy water", "unholy water", "tin of spinach", *effects.JAPANESE_NAMES.values()
    shuffled = "potion", "scroll", "wand", "ring", "amulet", "spellbook"
    wishes = [k.name for k in all_kinds() if k.looks or k.group in ("gem", "tool")]
    wishes += [*others, *(name for names in effects.ARTIFACTS.values() for name in names)]
    shown = set()
    for start in range(0, len(wishes), 12):
        # An artifact's blast would kill a novice.
        prelude = promote(14), *map(wish, wishes[start : start + 12])
        game = level(prelude=prelude, character="sam")
        for _ in range(2):
            shown |= set(game.perform(Command("i")).window)
            game.perform(Command("#wizidentify\r", pick="permanently identify"))
    names = [parse_name(line) for line in shown if re.match(r"\w - ", line)]
    bases = {name.base for name in names if not name.form}
    unknown = {base for base in bases if base not in truth.true_values(WEIGHT)}
    assert {name for name in unknown if not set(name.split()) & set(shuffled)} == set()
    assert {"Excalibur", "gray stone", "potion of holy water"} <= bases - unknown
    assert effects.JAPANESE_NAMES.keys() <= bases - unknown
