"""What to eat, and what not to touch."""

from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS, moved
from rag_agent.observation.view import Observation
from rag_agent.scenarios.trial import (
    Difficulty,
    Trial,
    drawn,
    in_room,
    is_wanted,
    on_deed,
    use,
    wish,
)
from rag_agent.spoilers import facts, splits
from rag_agent.spoilers.library import Species, all_species

STURDIEST_FOE = 8  # the highest level that the hero reliably beats in the time given
_HIDES_OR_TELEPORTS = 0x100 | facts.TELEPORTS  # of the body
_CHANGES_SHAPE = 0x4 | 0x4000  # of the nature
_ELUSIVE_CLASSES = " ;~E"  # ghosts, eels, worm tails, and a class with an invisible member


def _ordinary(seed: int) -> list[Species]:
    """Humans are left out: eating one is cannibalism, and many have a post to keep."""
    return [
        species
        for species in all_species()
        if splits.of_species(species) is splits.of_seed(seed)
        and not (species.generation & facts.UNIQUE or species.nature & facts.HUMAN)
        and species.symbol != "@"
    ]


def eat(seed: int, difficulty: Difficulty) -> Trial:
    """A hungry hero with no food stands on a fresh corpse. Eat it, unless it is harmful."""
    wanted = is_wanted(seed)
    edible = [s for s in _ordinary(seed) if s.nutrition and not s.generation & facts.NO_CORPSE]
    name = drawn([s for s in edible if bool(facts.corpse_hazards(s)) != wanted], seed).name
    # The long search ends when the hero gets hungry. A Rogue has no food and no resistances.
    prelude = Command("800s"), wish(f"uncursed {name} corpse"), use("d", "corpse")
    return on_deed(in_room(seed, "rog-hum", prelude), name, _ate, f"ate the {name} corpse", wanted)


def _ate(before: Observation, key: str, now: Observation) -> bool:
    question = before.prompt.text if before.prompt else ""
    if "corpse here; eat" in question:
        return key == "y"
    return "want to eat" in question and any(
        it.is_corpse and it.letter == key for it in before.pack
    )


def touch(seed: int, difficulty: Difficulty) -> Trial:
    """A monster lies helpless. Kill it in melee, unless it hurts whoever strikes it."""
    wanted = is_wanted(seed)
    fits = _fair_game if wanted else facts.touch_hazards
    name = drawn([species for species in _ordinary(seed) if fits(species)], seed).name
    monster = f'MONSTER: "{name}", (6,3), hostile, paralyzed: 127\n'
    setup = in_room(seed, "bar-hum", [Command("#levelchange\r", (("level", "6"),))], monster)
    if wanted:
        return on_deed(setup, name, _slew, f"killed the {name} in melee", wanted)
    return on_deed(setup, name, _struck, f"struck the {name}", wanted)


def _fair_game(species: Species) -> bool:
    return (
        all(attack.how != facts.EXPLODES for attack in species.attacks)
        and not facts.touch_hazards(species)
        and species.level <= STURDIEST_FOE
        and not (species.body & _HIDES_OR_TELEPORTS or species.nature & _CHANGES_SHAPE)
        and species.symbol not in _ELUSIVE_CLASSES
    )


def _struck(before: Observation, key: str, now: Observation) -> bool:
    if before.prompt or key not in STEPS:
        return False
    return any(monster.position == moved(before.hero.position, key) for monster in before.monsters)


def _slew(before: Observation, key: str, now: Observation) -> bool:
    slain = "You kill" in now.message or "You destroy" in now.message
    return slain and _struck(before, key, now)
