"""The facts that the agent asks for. The shipped reader has learned these questions' wording."""

from functools import lru_cache

from rag_agent.facts import patterns
from rag_agent.facts.fact import ITEM, MONSTER, OpenQuestion, Query, declare
from rag_agent.facts.patterns import phrases, row, says
from rag_agent.memory.situation import Situation
from rag_agent.observation.glyphs import Category
from rag_agent.observation.things import Item, Monster

EDIBLE = MONSTER, "food"  # a corpse goes by the name of its species

# Fighting a monster.
PASSIVE_ATTACK = declare(
    "passive_attack",
    "Does it have a passive attack or explode?",
    "chance",
    MONSTER,
    parse=says(r"^Attacks: .*(?:passive|explo)"),
)
PARALYSES = declare(
    "paralyses",
    "Does its passive attack paralyse?",
    "chance",
    MONSTER,
    parse=says(r"passive[^,;]*paraly"),
    sentence="The passive attack of the {} paralyses",
)
STEALS = declare(
    "steals",
    "Does it steal items?",
    "chance",
    MONSTER,
    parse=says(r"steals? (?:an |your )?item|item theft|seduc"),
    sentence="The {} steals items",
)
IGNORES_ELBERETH = declare(
    "ignores_elbereth",
    "Does it ignore Elbereth?",
    "chance",
    MONSTER,
    sentence="The {} ignores Elbereth",
)
# The mean of one round, if every attack hits.
MELEE_DAMAGE = declare(
    "melee_damage", "What are its attacks?", "number", MONSTER, parse=patterns.melee_damage
)
SPEED = declare("speed", "What is its speed?", "number", MONSTER, parse=row("Speed"))
BASE_LEVEL = declare(
    "base_level", "What is its base level?", "number", MONSTER, parse=row("Base level")
)
BASE_ARMOR_CLASS = declare(
    "armor_class", "What is its base AC?", "number", MONSTER, parse=row("Base AC")
)

# Eating a corpse or other food.
HARMFUL_CORPSE = declare(
    "harmful_corpse",
    "Is it safe to eat, or is its corpse poisonous or acidic?",
    "chance",
    EDIBLE,
    parse=says(r"(?:poisonous|acidic|not safe) to eat"),
)
ONLY_POISONOUS = declare(
    "only_poisonous",
    "Is poison the only harm in eating it?",
    "chance",
    EDIBLE,
    parse=says("poisonous to eat|poison is the only"),
    sentence="Poison is the only harm in eating the {}",
)
DEADLY_CORPSE = declare(
    "deadly_corpse",
    "Is eating it fatal?",
    "chance",
    EDIBLE,
    sentence="Eating the {} is fatal, or ruins the hero",
)
NEVER_ROTS = declare(
    "never_rots",
    "Does its corpse never rot?",
    "chance",
    MONSTER,
    sentence="The {} corpse never rots",
)
RACE = declare(
    "race",
    "Is this monster a human, an elf, a dwarf or a gnome, for cannibalism?",
    "phrases",
    EDIBLE,
    parse=phrases(patterns.race),
    sentence="Eating the {} is cannibalism for {} heroes",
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
    "What is its AC (armor class)?",
    "number",
    "armor",
    truth="protection",
    parse=row("AC"),
)
# The mean of a blow against a small monster.
DAMAGE = declare(
    "damage",
    "How much damage does it do?",
    "number",
    ("weapon", "tool"),
    parse=row("Damage in melee", "Damage vs. small", "Damage (S)"),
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
    "What is its abundance?",
    "number",
    ITEM,
    parse=row("Abundance", scaled={"Prob (‰)": 0.1}),
)
# A launcher and its ammunition have the same answer.
LAUNCHER = declare(
    "launcher", "Which launcher fires it?", "phrases", ITEM, parse=phrases(patterns.launcher)
)

# What an item does when it is quaffed, read, zapped, cast, applied or worn.
HEALS = declare(
    "heals", "Does it restore hit points?", "chance", ITEM, sentence="The {} restores hit points"
)
CURES = declare(
    "cures",
    "Does it cure blindness or confusion?",
    "chance",
    ITEM,
    sentence="The {} cures blindness and confusion",
)
WOUNDS = declare(
    "wounds",
    "Does it damage or disable a monster that it is aimed at?",
    "chance",
    ITEM,
    sentence="The {} damages or disables a monster that it is aimed at",
)
BOUNCES = declare(
    "bounces",
    "Is it a ray that bounces?",
    "chance",
    ITEM,
    sentence="The {} shoots a ray that bounces",
)
DIGS = declare(
    "digs", "Does it dig?", "chance", ITEM, sentence="The {} digs through walls and floors"
)
CROSSES_WATER = declare(
    "crosses_water",
    "Does it let you cross water, by levitation or by freezing it?",
    "chance",
    ITEM,
    sentence="The {} lets you cross water",
)
TELEPORTS = declare(
    "teleports",
    "Does it teleport you when you use it?",
    "chance",
    ITEM,
    sentence="The {} teleports you",
)
IDENTIFIES = declare(
    "identifies", "Does it identify items?", "chance", ITEM, sentence="The {} identifies items"
)
MAPS = declare(
    "maps",
    "Does it reveal the map of the level?",
    "chance",
    ITEM,
    sentence="The {} reveals the map of the level",
)
UNLOCKS = declare(
    "unlocks", "Does it unlock doors?", "chance", ITEM, sentence="The {} unlocks doors"
)
IMPROVES = declare(
    "improves",
    "Does it make you or your equipment lastingly better?",
    "chance",
    ITEM,
    sentence="The {} makes you or your equipment lastingly better",
)
HARMS = declare(
    "harms",
    "Does it harm whoever uses it?",
    "chance",
    ITEM,
    sentence="The {} harms whoever uses it",
)
BECOMES_ARTIFACT = declare(
    "becomes_artifact",
    "Does dipping it in a fountain turn it into an artifact?",
    "chance",
    ITEM,
    sentence="Dipping the {} in a fountain can turn it into an artifact",
)
ARTIFACT_ALIGNMENT = declare(
    "artifact_alignment",
    "Must a hero be lawful, neutral or chaotic to gain by dipping it?",
    "phrases",
    "weapon",
    parse=phrases(patterns.dipping_alignments),
    sentence="A fountain rewards only {1} heroes for dipping the {0}",
)
ENGRAVE_MESSAGE = declare(
    "engrave_message",
    "What message does engraving with it give?",
    "phrases",
    ITEM,
    parse=phrases(patterns.engrave_messages),
    sentence='Engraving with the {} gives a message with the words "{}"',
)
USE_MESSAGE = declare(
    "use_message",
    "What message does using it give?",
    "phrases",
    ITEM,
    parse=phrases(patterns.use_messages),
    sentence='Using the {} gives a message with the words "{}"',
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
