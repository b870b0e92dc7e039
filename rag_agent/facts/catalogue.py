"""The facts that the agent asks for.

A prior is the rough share of things for which a fact holds although their article does not say so.
A fact that can be put in many ways has a greater depth, since its passage may be ranked lower.
"""

from functools import lru_cache

from rag_agent.facts import figures, patterns
from rag_agent.facts.fact import ITEM, MONSTER, Fact, OpenQuestion, Query, declare
from rag_agent.facts.patterns import PASSIVE, one_of, phrases, row, says
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, Monster

EDIBLE = MONSTER, "food"  # a corpse goes by the name of its species
SELDOM_OMITTED, OFTEN_OMITTED = 0.02, 0.1  # priors

# Fighting a monster.
PARALYSES = declare(
    "paralyses",
    "Does hitting it paralyse the attacker?",
    "chance",
    MONSTER,
    parse=says(rf"(?:{PASSIVE})[^,;]*paraly|paraly[^,;]*(?:{PASSIVE})", "Attacks"),
    sentence="The passive attack of the {} paralyses",
    search="Of its attacks, does a passive one paralyse or freeze whoever hits it?",
    depth=2,
    prior=SELDOM_OMITTED,
)
PASSIVE_ATTACK = declare(
    "passive_attack",
    "Does hitting or touching it in melee harm the attacker?",
    "chance",
    MONSTER,
    parse=says(rf"Attacks: .*(?:{PASSIVE}|explo)", "Attacks"),
    search="Passive attack: does hitting or touching it in melee hurt the attacker, or explode?",
    depth=3,
    prior=SELDOM_OMITTED,
    implied_by=PARALYSES,
)
STEALS = declare(
    "steals",
    "Does it steal items?",
    "chance",
    MONSTER,
    parse=says(r"steals? (?:an |your )?(?:item|something)|item theft|seduc", "Attacks"),
    sentence="The {} steals items",
    search="Do its attacks steal items?",
    prior=SELDOM_OMITTED,
)
IGNORES_ELBERETH = declare(
    "ignores_elbereth",
    "Does it ignore Elbereth?",
    "chance",
    MONSTER,
    sentence="The {} ignores Elbereth",
    prior=OFTEN_OMITTED,
)
PETRIFIES = declare(
    "petrifies",
    "Does its touch turn you to stone?",
    "chance",
    MONSTER,
    parse=says(r"Attacks: .*touch[^,;]*(?:ston|petrif)", "Attacks"),
    sentence="The touch of the {} petrifies",
    search="Of its attacks, does a touch turn you to stone?",
    prior=SELDOM_OMITTED,
)
DEADLY_GAZE = declare(
    "deadly_gaze",
    "Does its gaze turn you to stone?",
    "chance",
    MONSTER,
    parse=says(r"Attacks: .*gaze[^,;]*(?:ston|petrif)", "Attacks"),
    sentence="The gaze of the {} petrifies",
    search="Of its attacks, does a gaze turn you to stone?",
    prior=SELDOM_OMITTED,
)
INFECTS = declare(
    "infects",
    "Does its bite cause lycanthropy?",
    "chance",
    MONSTER,
    parse=says(r"Attacks: .*lycanthrop", "Attacks"),
    sentence="The bite of the {} causes lycanthropy",
    search="Of its attacks, does a bite cause lycanthropy?",
    prior=SELDOM_OMITTED,
)
BEARS_RELIC = declare(
    "bears_relic",
    "Does it hold the Bell of Opening, the Candelabrum or the Book of the Dead?",
    "chance",
    MONSTER,
    sentence="The {} holds the Bell of Opening, the Candelabrum or the Book of the Dead",
    prior=SELDOM_OMITTED,
)
# No ray kills such a one outright.
UNHOLY = declare(
    "unholy",
    "Is it undead or a demon?",
    "chance",
    MONSTER,
    sentence="The {} is undead or a demon",
    prior=OFTEN_OMITTED,
)
UNDRESSES = declare(
    "undresses",
    "Does it seduce you and take off your armor?",
    "chance",
    MONSTER,
    sentence="The {} seduces you and takes off your armor",
    prior=SELDOM_OMITTED,
)
WEARS_ARMOR = declare(
    "wears_armor",
    "Is it usually generated wearing armor?",
    "chance",
    MONSTER,
    sentence="The {} is usually generated wearing armor",
    prior=SELDOM_OMITTED,
)
# The mean of one round, if every attack hits.
MELEE_DAMAGE = declare(
    "melee_damage",
    "How much damage do its attacks do?",
    "number",
    MONSTER,
    parse=patterns.melee_damage,
    search="What are its attacks?",
    convert=figures.sum_of_dice,
)
SPEED = declare("speed", "What is its speed?", "number", MONSTER, parse=row("Speed"))
BASE_LEVEL = declare(
    "base_level", "What is its base level?", "number", MONSTER, parse=row("Base level", "Level")
)
BASE_ARMOR_CLASS = declare(
    "armor_class",
    "What is its armor class?",
    "number",
    MONSTER,
    parse=row("Base AC", "AC"),
    search="What is its base AC?",
)

# Eating a corpse or other food.
DEADLY_CORPSE = declare(
    "deadly_corpse",
    "Is eating it fatal?",
    "chance",
    EDIBLE,
    sentence="Eating the {} is fatal, or ruins the hero",
    search="Does eating its corpse kill, stone, slime or polymorph the eater?",
    depth=2,
    prior=SELDOM_OMITTED,
)
HARMFUL_CORPSE = declare(
    "harmful_corpse",
    "Is eating it harmful?",
    "chance",
    EDIBLE,
    parse=says(r"(?:poisonous|acidic|not safe) to eat"),
    search="Is it safe to eat, or is its corpse poisonous or acidic?",
    depth=2,
    prior=OFTEN_OMITTED,
    implied_by=DEADLY_CORPSE,
)
ONLY_POISONOUS = declare(
    "only_poisonous",
    "Is poison the only harm in eating it?",
    "chance",
    EDIBLE,
    parse=says("poisonous to eat|poison is the only"),
    sentence="Poison is the only harm in eating the {}",
    prior=SELDOM_OMITTED,
    no_wins=True,
    depth=2,
)
GIVES_POISON_RESISTANCE = declare(
    "gives_poison_resistance",
    "Can eating it give poison resistance?",
    "chance",
    MONSTER,
    parse=says(r"conveyed: [^:]*poison", "Resistances conveyed"),
    sentence="Eating the {} can give poison resistance",
    search="Resistances conveyed: does eating it convey poison resistance?",
    prior=SELDOM_OMITTED,
)
NEVER_ROTS = declare(
    "never_rots",
    "Does its corpse never rot?",
    "chance",
    MONSTER,
    sentence="The {} corpse never rots",
    prior=SELDOM_OMITTED,
)
RACE = declare(
    "race",
    "Which race counts eating it as cannibalism?",
    "phrases",
    EDIBLE,
    parse=phrases(patterns.race),
    sentence="Eating the {} is cannibalism for {} heroes",
    search="Is this monster a human, an elf, a dwarf or a gnome, for cannibalism?",
    prior=(),
    convert=one_of(human=r"humans?\b", elven="el[fv]", dwarven="dwar[fv]", gnomish="gnom"),
)
NUTRITION = declare(
    "nutrition",
    "What is its nutrition?",
    "number",
    EDIBLE,
    parse=row("Nutritional value", "Nutrition"),
)

# The figures of an item.
ARMOR_CLASS = declare(
    "armor_class",
    "What is its armor class?",
    "number",
    "armor",
    truth="protection",
    parse=row("AC"),
    search="What is its AC (armor class)?",
    convert=figures.magnitude,
)
# The mean of a blow.
DAMAGE = declare(
    "damage",
    "How much damage does it do to small monsters?",
    "number",
    ("weapon", "tool"),
    parse=row("Damage in melee", "Damage vs. small", "Damage (S)"),
    search="How much damage does it do?",
)
# 0 unless it is made for that.
MISSILE_DAMAGE = declare(
    "missile_damage",
    "How much damage does it do when thrown or fired?",
    "number",
    ITEM,
    parse=row("Mean damage when thrown or fired"),
)
WEIGHT = declare("weight", "What is its weight?", "number", (MONSTER, ITEM), parse=row("Weight"))
PRICE = declare(
    "price",
    "What is its base price?",
    "number",
    ITEM,
    truth="cost",
    parse=row("Base price", "Cost"),
)
# In per cent of its class.
ABUNDANCE = declare(
    "abundance",
    "What is its probability of being generated?",
    "number",
    ITEM,
    parse=row("Abundance", scaled={"Prob (‰)": 0.1, "Relative probability": 0.1}),
    search="What is its abundance?",
    convert=figures.per_cent,
)
# A launcher and its ammunition have the same answer.
LAUNCHER = declare(
    "launcher",
    "Which launcher fires it?",
    "phrases",
    ITEM,
    parse=phrases(patterns.launcher),
    prior=(),
    convert=figures.noun,
)


def _effect(name: str, question: str, sentence: str, search: str = "") -> Fact:
    """Declare what an item may do when it is quaffed, read, zapped, cast, applied or worn."""
    return declare(
        name, question, "chance", ITEM, sentence=sentence, search=search, prior=SELDOM_OMITTED
    )


HEALS = _effect("heals", "Does it restore hit points?", "The {} restores hit points")
CURES = _effect(
    "cures",
    "Does applying it cure blindness and confusion?",
    "The {} cures blindness and confusion",
)
WOUNDS = _effect(
    "wounds",
    "Does it damage or disable a monster that it is aimed at?",
    "The {} damages or disables a monster that it is aimed at",
)
DISABLES = _effect(
    "disables",
    "Does it kill a monster outright or put it to sleep?",
    "The {} kills a monster outright or puts it to sleep",
)
POLYMORPHS = _effect("polymorphs", "Does it polymorph a monster?", "The {} polymorphs a monster")
BOUNCES = declare(
    "bounces",
    "Does it shoot a ray that bounces?",
    "chance",
    ITEM,
    sentence="The {} shoots a ray that bounces",
    search="Is its type a ray that bounces, or a beam?",
    prior=OFTEN_OMITTED,
)
DIGS = _effect("digs", "Does it dig?", "The {} digs through walls and floors")
CROSSES_WATER = _effect(
    "crosses_water",
    "Does it let you cross water?",
    "The {} lets you cross water",
    "Does it let you cross water, by levitation or by freezing it?",
)
TELEPORTS = _effect("teleports", "Does it teleport you?", "The {} teleports you")
IDENTIFIES = _effect("identifies", "Does it identify items?", "The {} identifies items")
MAPS = _effect(
    "maps", "Does it reveal the map of the level?", "The {} reveals the map of the level"
)
UNLOCKS = _effect("unlocks", "Does it unlock doors?", "The {} unlocks doors")
REFLECTS = _effect("reflects", "Does it give reflection?", "The {} gives reflection")
RESISTS_MAGIC = _effect(
    "resists_magic", "Does it give magic resistance?", "The {} gives magic resistance"
)
FREES = _effect("frees", "Does wearing it prevent paralysis?", "Wearing the {} prevents paralysis")
SAVES_LIFE = _effect(
    "saves_life", "Does it save your life when you die?", "The {} saves your life when you die"
)
GRANTS_WISHES = _effect("grants_wishes", "Does it grant a wish?", "The {} grants a wish")
BLINDFOLDS = _effect(
    "blindfolds", "Does wearing it make you blind?", "Wearing the {} makes you blind"
)
PLAYS_TUNES = _effect(
    "plays_tunes",
    "Is it a musical instrument that can play a tune?",
    "The {} is a musical instrument that can play a tune",
)
OPENS_DRAWBRIDGE = _effect(
    "opens_drawbridge",
    "Does it open or destroy a drawbridge?",
    "The {} opens or destroys a drawbridge",
)
UNCURSES = _effect(
    "uncurses", "Does reading it remove curses?", "Reading the {} removes curses from your items"
)
RECHARGES = _effect("recharges", "Does it recharge a wand?", "The {} recharges a wand")
HOLDS_ITEMS = _effect(
    "holds_items", "Is it a bag that holds items?", "The {} is a bag that holds items"
)
CAUSES_CONFLICT = _effect(
    "causes_conflict",
    "Does it make monsters fight each other?",
    "The {} makes monsters fight each other",
)
FITS_CANDELABRUM = _effect(
    "fits_candelabrum",
    "Can it be attached to the Candelabrum of Invocation?",
    "The {} can be attached to the Candelabrum of Invocation",
)
REMEDIES = declare(
    "remedies",
    "Which affliction does it cure?",
    "phrases",
    (MONSTER, ITEM),
    parse=phrases(patterns.remedies),
    sentence="The {} cures {}",
    search="Does it cure stoning, sliming, sickness or lycanthropy?",
    prior=(),
    convert=patterns.afflictions,
)
IMPROVES = declare(
    "improves",
    "Does it make you or your equipment lastingly better?",
    "chance",
    ITEM,
    sentence="The {} makes you or your equipment lastingly better",
    search="Uncursed or worn: what lasting effect does it give, such as an enchantment, a level, "
    "an increase or a resistance?",
    depth=2,
    prior=OFTEN_OMITTED,
)
HARMS = declare(
    "harms",
    "Does it harm whoever uses it?",
    "chance",
    ITEM,
    sentence="The {} harms whoever uses it",
    search="Uncursed, zap self: you take damage, lose, or are harmed",
    depth=2,
    prior=OFTEN_OMITTED,
)
BECOMES_ARTIFACT = declare(
    "becomes_artifact",
    "Can an artifact be created by dipping it into a fountain?",
    "chance",
    ITEM,
    sentence="Dipping the {} in a fountain can turn it into an artifact",
    search="Does dipping it in a fountain turn it into an artifact?",
    depth=2,
    prior=SELDOM_OMITTED,
)
ARTIFACT_ALIGNMENT = declare(
    "artifact_alignment",
    "Which alignment must a hero have to gain by dipping it?",
    "phrases",
    "weapon",
    parse=phrases(patterns.dipping_alignments),
    sentence="A fountain rewards only {1} heroes for dipping the {0}",
    search="Must a hero be lawful, neutral or chaotic to gain by dipping it?",
    prior=(),
    convert=one_of(lawful="lawful", neutral="neutral", chaotic="chaotic"),
)
ENGRAVE_MESSAGE = declare(
    "engrave_message",
    "What message does engraving with it give?",
    "phrases",
    ITEM,
    parse=phrases(patterns.engrave_messages),
    sentence='Engraving with the {} gives a message with the words "{}"',
    prior=(),
)
USE_MESSAGE = declare(
    "use_message",
    "What message does using it give?",
    "phrases",
    ITEM,
    parse=phrases(patterns.use_messages),
    sentence='Using the {} gives a message with the words "{}"',
    prior=(),
)

USE = OpenQuestion("What does it do?", name="use")
_MAIN_FACTS = {Category.FOOD: HARMFUL_CORPSE, Category.ARMOR: ARMOR_CLASS, Category.WEAPON: DAMAGE}
_query = lru_cache(maxsize=4096)(Query)  # a look-up is faster than making a named tuple


def query_about(thing: Monster | Item) -> Query:
    """Give the question that matters most for a thing of its sort."""
    if isinstance(thing, Monster):
        return _query(thing.species, PASSIVE_ATTACK)
    return _query(thing.name.base, _MAIN_FACTS.get(thing.category, USE))


def queries(situation: Situation) -> list[Query]:
    """Give the main query for each kind of monster and item in view, underfoot and in the pack."""
    things: list[Monster | Item] = [*situation.monsters]
    things += [lying.item for lying in (*situation.floor, *situation.goods)]
    things += situation.pack
    return [query for query in dict.fromkeys(map(query_about, things)) if query.name]


def spell_page(spell: str) -> str:
    """Give the name under which a spell's facts are found."""
    return f"spellbook of {spell}"
