"""The project's one written table: effects that the game keeps in its code, not in its data."""


def _of(group: str, names: str) -> tuple[str, ...]:
    return tuple(f"{group} of {name}" for name in names.split(", "))


# What eating a species does, beyond what its flags and attacks tell.
DEADLY_CORPSES = {
    "turns the eater to stone": ("chickatrice", "cockatrice", "Medusa"),
    "turns the eater to slime": ("green slime",),
    "kills the eater at once": ("Death", "Pestilence", "Famine"),
    "infects the eater with lycanthropy": ("wererat", "werejackal", "werewolf"),
    "polymorphs the eater": ("chameleon", "doppelganger"),
}
CORPSE_EFFECTS = DEADLY_CORPSES | {
    "makes the eater aggravate monsters": (
        *("little dog", "dog", "large dog"),
        *("kitten", "housecat", "large cat"),
    ),
    "stuns the eater": ("bat", "giant bat", "stalker"),
    "leaves the eater helpless, mimicking gold": ("small mimic", "large mimic", "giant mimic"),
    "causes hallucination": ("violet fungus",),
    "takes away an intrinsic": ("disenchanter",),
    "takes away intrinsic speed, or grants it": ("quantum mechanic",),
}

NEVER_ROT = ("lichen", "lizard", "Death", "Pestilence", "Famine")
RISKY_FOOD = {
    "tripe ration": "may cause vomiting",
    "egg": "may be rotten or petrifying",
    "tin": "may hold harmful meat",
}

# Who ignores Elbereth: whole classes, and single species.
FEARLESS_CLASSES, FEARLESS = "@A", ("minotaur", "Death", "Pestilence", "Famine")

# Who has a melee weapon at least half of the time, among those with a weapon attack.
ARMED_CLASSES, ARMED = "hoAOTW@:", ("ettin", "horned devil", "balrog", "Yeenoghu")
UNARMED = (
    *("bugbear", "mind flayer", "master mind flayer"),
    *("human", "wererat", "werejackal", "werewolf", "doppelganger"),
)

# Who is made with two pieces of armor or more, on average.
ARMORED = (
    *("dwarf", "dwarf lord", "dwarf king"),
    *("guard", "soldier", "sergeant", "lieutenant", "captain", "watchman", "watch captain"),
)

# Who holds an item for the invocation: the nemeses of the Quests, and two more.
RELIC_BEARERS = (
    *("Minion of Huhetotl", "Thoth Amon", "Chromatic Dragon", "Cyclops", "Ixoth", "Master Kaen"),
    *("Nalzok", "Scorpius", "Master Assassin", "Ashikaga Takauji", "Master of Thieves"),
    *("Lord Surtur", "Dark One", "Vlad the Impaler", "Wizard of Yendor"),
)

# Added to a weapon's one die, as (count, sides), against small and against large monsters.
EXTRA_DAMAGE = (
    {
        (1, 1): ("crossbow bolt", "mace", "war hammer", "flail", "spetum", "trident"),
        (1, 4): (
            *("battle-axe", "bardiche", "bill-guisarme", "guisarme", "lucern hammer", "ranseur"),
            *("morning star", "broadsword", "elven broadsword", "runesword", "voulge"),
        ),
    },
    {
        (1, 1): (
            *("crossbow bolt", "morning star", "partisan"),
            *("broadsword", "elven broadsword", "runesword"),
        ),
        (1, 4): ("flail", "ranseur", "voulge"),
        (1, 6): ("halberd", "spetum"),
        (2, 4): ("battle-axe", "bardiche", "trident"),
        (2, 6): ("tsurugi", "dwarvish mattock", "two-handed sword"),
    },
)

_RAYS = (
    *_of("wand", "magic missile, fire, cold, sleep, death, lightning"),
    *_of("spellbook", "magic missile, cone of cold, sleep, finger of death"),
    *("frost horn", "fire horn"),
)

# The kinds for which the answer is yes, when they are uncursed. A spellbook stands for its spell.
ITEM_EFFECTS = {
    "heals": (
        *_of("potion", "healing, extra healing, full healing"),
        *_of("spellbook", "healing, extra healing"),
    ),
    "cures": ("unicorn horn",),
    "wounds": (
        *_RAYS,
        "wand of striking",
        *_of("spellbook", "force bolt, fireball, drain life"),
    ),
    "disables": (*_of("wand", "sleep, death"), *_of("spellbook", "sleep, finger of death")),
    "polymorphs": ("wand of polymorph", "spellbook of polymorph"),
    "bounces": _RAYS,
    "digs": ("pick-axe", "dwarvish mattock", "wand of digging", "spellbook of dig"),
    "crosses_water": (
        *("ring of levitation", "potion of levitation", "spellbook of levitation"),
        *("levitation boots", "water walking boots"),
        *("wand of cold", "frost horn", "spellbook of cone of cold"),
    ),
    "teleports": (
        *("scroll of teleportation", "wand of teleportation"),
        "spellbook of teleport away",
    ),
    "identifies": ("scroll of identify", "spellbook of identify"),
    "maps": ("scroll of magic mapping", "spellbook of magic mapping"),
    "unlocks": ("skeleton key", "lock pick", "credit card"),
    "reflects": (
        *("amulet of reflection", "shield of reflection"),
        *("silver dragon scale mail", "silver dragon scales"),
    ),
    "resists_magic": ("cloak of magic resistance", "gray dragon scale mail", "gray dragon scales"),
    "frees": ("ring of free action",),
    "saves_life": ("amulet of life saving",),
    "grants_wishes": ("wand of wishing",),
    "blindfolds": ("blindfold", "towel"),
    "plays_tunes": (
        *("wooden flute", "magic flute", "wooden harp", "magic harp"),
        *("tooled horn", "frost horn", "fire horn", "bugle"),
    ),
    "opens_drawbridge": (
        *_of("wand", "opening, striking"),
        *_of("spellbook", "knock, force bolt"),
    ),
    "uncurses": ("scroll of remove curse",),
    "holds_items": ("sack", "oilskin sack", "bag of holding"),
    "causes_conflict": ("ring of conflict",),
    "recharges": ("scroll of charging",),
    "fits_candelabrum": ("tallow candle", "wax candle"),
    "improves": (
        *_of("scroll", "enchant armor, enchant weapon, remove curse"),
        *_of("potion", "gain level, gain ability, gain energy"),
        *_of("ring", "free action, slow digestion, searching, stealth, protection"),
        *_of("ring", "poison resistance, fire resistance, cold resistance, shock resistance"),
        *_of("ring", "increase accuracy, increase damage"),
        *_of("amulet", "life saving, reflection, ESP"),
        *_of("cloak", "protection, magic resistance, displacement"),
        *("amulet versus poison", "speed boots", "gauntlets of power", "helm of telepathy"),
        *("shield of reflection", "gray dragon scale mail", "silver dragon scale mail"),
        "wand of speed monster",
    ),
    "harms": (
        *_of("potion", "confusion, blindness, paralysis, hallucination, sleeping, polymorph"),
        *_of("potion", "booze, sickness, acid"),
        *_of("scroll", "destroy armor, create monster, amnesia, fire, earth, punishment"),
        *_of("ring", "levitation, hunger, aggravate monster, conflict, teleportation, polymorph"),
        *_of("amulet", "strangulation, restful sleep, change"),
        *_of("wand", "striking, magic missile, fire, cold, sleep, death, lightning"),
        *_of("wand", "polymorph, cancellation, slow monster, create monster"),
        *("dunce cap", "helm of opposite alignment", "gauntlets of fumbling"),
        *("fumble boots", "levitation boots"),
        "spellbook of fireball",  # its blast reaches the caster from the next square
    ),
    "becomes_artifact": ("long sword",),
}

# What cures each affliction, when it is uncursed and the hero eats it or uses it on itself.
REMEDIES = {
    "stoning": ("lizard", "acid blob", "potion of acid"),
    "sliming": ("wand of fire", "scroll of fire"),
    "sickness": ("eucalyptus leaf", "unicorn horn", *_of("potion", "extra healing, full healing")),
    "lycanthropy": ("sprig of wolfsbane",),
}

# Whom a fountain rewards for dipping a kind. It curses the weapon of any other hero.
ARTIFACT_ALIGNMENTS: dict[str, tuple[str, ...]] = {"lawful": ("long sword",)}

# Part of the message on engraving with a wand. Some give none unless the square has writing.
ENGRAVE_MESSAGES = {
    "unsuccessfully fights": ("wand of striking",),
    "slow down": ("wand of slow monster",),
    "speed up": ("wand of speed monster",),
    "riddled by bullet holes": ("wand of magic missile",),
    "stop moving": _of("wand", "sleep, death"),
    "ice cubes": ("wand of cold",),
    "vanishes": _of("wand", "cancellation, make invisible, teleportation"),
    "engraving now reads": ("wand of polymorph",),
    "Gravel flies": ("wand of digging",),
    "Flames fly": ("wand of fire",),
    "Lightning arcs": ("wand of lightning",),
    "lit field": ("wand of light",),
    "self-knowledgeable": ("wand of enlightenment",),
    "may wish": ("wand of wishing",),
}

# Part of the message on using a potion or scroll that can stay unidentified, cursed or not.
USE_MESSAGES = {
    "This makes you feel": ("potion of restore ability",),
    "liquid fire": ("potion of booze",),
    "mold juice": _of("potion", "see invisible, fruit juice"),
    "tastes rotten": _of("potion", "see invisible, fruit juice"),
    "This burns": ("potion of acid",),
    "tasted foul": ("potion of gain ability",),
    "uneasy feeling": _of("potion", "enlightenment, gain level"),
    "You rise up": ("potion of gain level",),
    "begin to glow": ("scroll of confuse monster",),
    "You feel confused": ("scroll of confuse monster",),
    "maniacal laughter": ("scroll of scare monster",),
    "sad wailing": ("scroll of scare monster",),
    "someone is helping you": ("scroll of remove curse",),
    "Nothing interesting": ("scroll of taming",),
    "silver for a": ("scroll of enchant armor",),
    "blue for a": ("scroll of enchant weapon",),
    "black for a": _of("scroll", "enchant armor, enchant weapon"),
    "skin glows": ("scroll of enchant armor",),
    "skin itches": ("scroll of destroy armor",),
    "materially poor": ("scroll of gold detection",),
    "nose twitches": ("scroll of food detection",),
}

# What a Samurai calls some kinds.
JAPANESE_NAMES = {
    "wakizashi": "short sword",
    "ninja-to": "broadsword",
    "nunchaku": "flail",
    "naginata": "glaive",
    "osaku": "lock pick",
    "koto": "wooden harp",
    "shito": "knife",
    "tanko": "plate mail",
    "kabuto": "helmet",
    "yugake": "leather gloves",
    "gunyoki": "food ration",
    "potion of sake": "potion of booze",
}

# An artifact that is fully identified is shown without its kind.
ARTIFACTS = {
    "long sword": (
        *("Excalibur", "Frost Brand", "Fire Brand", "Demonbane"),
        *("Giantslayer", "Vorpal Blade", "Sunsword"),
    ),
    "runesword": ("Stormbringer",),
    "war hammer": ("Mjollnir", "Ogresmasher"),
    "battle-axe": ("Cleaver",),
    "orcish dagger": ("Grimtooth",),
    "elven broadsword": ("Orcrist",),
    "elven dagger": ("Sting",),
    "athame": ("Magicbane",),
    "broadsword": ("Dragonbane",),
    "silver saber": ("Werebane", "Grayswandir"),
    "morning star": ("Trollsbane",),
    "katana": ("Snickersnee",),
}
