"""Fighting, and getting out of a fight, on small levels of the real game."""

import pytest

from rag_agent.facts.catalogue import ARTIFACT_ALIGNMENT, PETRIFIES
from rag_agent.facts.fact import Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Hunger
from rag_agent.policies.goals import Goal
from rag_agent.scenarios.trial import IDENTIFY, use, wish
from rag_agent.spoilers.truth import true_values

HALL = "\n".join(["-" * 16, *["|" + "." * 14 + "|"] * 3, "-" * 16])
DEAD_END = "\n" * 2 + " ########"
ROOM_AND_CORRIDOR = """\
    ----------
    |........|
 ###.........|
    |........|
    ----------"""
GET_WEAK = [Command("800s"), Command("200s")]


def hurt(game, health):
    """Gems that are thrown upwards fall on the hero's head."""
    game.perform(wish("99 worthless pieces of red glass"))
    letter = next(it.letter for it in game.observation.pack if it.category is Category.STONE)
    for _ in range(99):
        if game.observation.hero.health < health:
            return game
        game.perform(Command("t", (("to throw", letter), ("direction", "<"))))
    raise AssertionError("the hero heals too fast")


def summon(game, species):
    game.perform(Command("#wizgenesis\r", (("kind of monster", f"hostile {species}"),)))
    return game


def test_fights_the_hostile_and_spares_the_peaceful(level, play):
    game = level('MONSTER: "newt", (5,1), hostile\nMONSTER: "hobbit", (3,2), peaceful')
    played = play(game)
    assert "You kill the newt" in played.messages
    assert [str(monster) for monster in game.observation.monsters] == ["peaceful hobbit"]


@pytest.mark.parametrize(("chance", "struck"), [(0.01, False), (0.3, False), (0.99, True)])
def test_only_a_likely_petrifier_is_struck_despite_a_passive_attack(level, play, chance, struck):
    facts = Facts(NoKnowledge(), ExactReader(true_values))
    facts.answers["brown mold", PETRIFIES] = Answer(chance)
    played = play(level('MONSTER: "brown mold", (2,2), hostile'), 10, facts=facts)
    assert ("melee" in played.verbs) is struck


def test_does_not_throw_towards_a_peaceful_monster(level, play):
    mold = 'MONSTER: "brown mold", (4,2), hostile\n'
    alone = play(level(mold, character="rog-hum"), 10)
    friend = 'MONSTER: "hobbit", (6,2), peaceful, paralyzed: 127'
    shielded = play(level(mold + friend, character="rog-hum"), 10)
    assert alone.verbs[1] == "throw"
    assert shielded.verbs[1] != "throw"


def test_throws_at_what_it_must_not_touch_and_picks_the_dagger_up(level, play):
    game = level('MONSTER: "brown mold", (3,2), hostile', [Command("l")], character="rog-hum")
    played = play(game, 200)
    assert "keep away from brown mold" in played.choices
    assert "melee brown mold" not in played.choices
    assert "You kill the brown mold" in played.messages
    assert any(choice.startswith("pick up") and "dagger" in choice for choice in played.choices)


def test_with_no_facts_it_strikes_only_a_species_that_has_struck_first(level, play, scripted):
    monsters = 'MONSTER: "brown mold", (2,1), hostile\nMONSTER: "jackal", (2,3), hostile, awake'
    played = play(level(monsters), 30, scripted)
    assert played.messages.index("The jackal") < played.messages.index("You kill the jackal")
    assert "melee brown mold" not in played.choices


def test_it_scares_off_a_paralyser_that_bars_the_way(level, play):
    corridor = "          \n          \n ######## \n          "
    game = level('MONSTER: "floating eye", (2,2), hostile', (), corridor, "mon-hum")
    played = play(game, 250)
    assert "The floating eye turns to flee" in played.messages
    assert "You are frozen" not in played.messages


def test_in_the_end_it_strikes_what_has_it_shut_in(level, play):
    game = level('MONSTER: "brown mold", (2,2), hostile', (), DEAD_END, character="mon-hum")
    played = play(game, 100)
    assert played.decisions[played.choices.index("melee brown mold")].hero.turn > 30


def test_does_not_walk_up_to_what_paralyses(level, play, grown):
    played = play(level('MONSTER: "gelatinous cube", (13,2), hostile', [grown(7)], HALL), 12)
    assert not any(it.chosen.verb == "melee" and it.chosen.cost for it in played.decisions)
    assert any(it.verb == "melee" for it in played.decisions[1].options)


def test_with_no_facts_it_is_frozen_only_once_by_one_species(level, play, scripted):
    game = level('MONSTER: "floating eye", (2,2), hostile', (), DEAD_END, "hea-hum", 2_000_002)
    played = play(game, 1500, scripted)
    assert played.messages.count("You are frozen") == 1
    assert played.episode.tally.turns > 600


def test_with_no_facts_it_learns_by_trial_that_a_wand_wounds(level, play, scripted):
    game = level('MONSTER: "hobbit", (6,2), hostile', [wish("wand of striking"), IDENTIFY])
    played = play(game, 10, scripted)
    assert played.verbs[1] == "zap"
    assert played.memory.clues.wounding == {"wand of striking"}


def test_with_no_facts_it_throws_a_stack_and_does_not_wield_it(level, play, scripted):
    played = play(level('MONSTER: "hobbit", (6,2), hostile', character="tou"), 30, scripted)
    assert "throw" in played.verbs
    assert not any(it.startswith("wield") and "dart" in it for it in played.choices)


def test_a_ranger_fires_its_bow(level, play):
    played = play(level('MONSTER: "hobbit", (12,2), hostile', (), HALL, "ran-hum"), 60)
    assert any(choice.startswith("wield") and "bow" in choice for choice in played.choices)
    assert "fire" in played.verbs
    assert "You kill the hobbit" in played.messages


def test_with_no_facts_a_ranger_knows_its_bow_under_any_letter(level, play, scripted):
    moves = [Command("#adjust\r", (("adjust?", old), ("what", new))) for old, new in ("bx", "cy")]
    game = level('MONSTER: "hobbit", (12,2), hostile', moves, HALL, "ran-hum")
    assert {it.letter for it in game.observation.pack} >= {"x", "y"}
    played = play(game, 60, scripted)
    assert "bow" in game.observation.in_pack("x").text
    assert game.observation.in_pack("x").wielded
    assert "fire" in played.verbs


@pytest.mark.parametrize("knows", [True, False])
@pytest.mark.parametrize(
    "artifact",
    [
        """('(', "skeleton key"), (3,1), name: "The Master Key of Thievery" """,
        """(')', "runesword"), (3,1), name: "Stormbringer" """,
    ],
)
def test_a_novice_leaves_an_artifact_lying(level, play, scripted, artifact, knows):
    game = level(f"OBJECT: {artifact}", [Command("u"), Command("l")], character="val-dwa")
    played = play(game, 30, None if knows else scripted)
    assert any(" named " in str(it) for it in played.decisions[1].options)
    assert "blasted" not in played.messages
    assert not any(it.name.nickname for it in game.observation.pack)


def test_an_artifact_that_looked_plain_from_afar_is_left_lying(level, play):
    key = """OBJECT: ('(', "skeleton key"), (3,1), name: "The Master Key of Thievery" """
    played = play(level(key), 30)
    assert "pick up a key" in played.choices
    assert "blasted" not in played.messages


def test_a_sturdy_hero_takes_up_an_artifact_weapon(level, play, grown):
    blade = """OBJECT: (')', "long sword"), (3,1), name: "Frost Brand", uncursed, +1"""
    game = level(blade, [grown(12)], character="val-hum-neu")
    play(game, 60)
    assert [it.name.nickname for it in game.observation.pack if it.wielded] == ["Frost Brand"]


@pytest.mark.parametrize(
    ("character", "rewarded", "dips"),
    [
        ("val-hum-law", ("lawful",), True),
        ("val-hum-neu", ("lawful",), False),
        ("val-hum-law", ("neutral",), False),
        ("val-hum-neu", ("neutral",), True),
        ("val-hum-neu", None, True),
    ],
)
def test_the_facts_say_whom_a_fountain_rewards(level, play, grown, character, rewarded, dips):
    def values(fact):
        return {"long sword": rewarded} if fact is ARTIFACT_ALIGNMENT else true_values(fact)

    game = level("FOUNTAIN: (5,1)\nFOUNTAIN: (5,3)", [grown(7)], character=character)
    played = play(game, 30, facts=Facts(NoKnowledge(), ExactReader(values)))
    assert ("dip in the fountain" in played.verbs) == dips


def test_zaps_the_wand_that_wounds_at_a_strong_foe(level, play):
    prelude = [wish("wand of light"), wish("wand of striking"), IDENTIFY]
    played = play(level('MONSTER: "owlbear", (5,2), hostile', prelude), 8)
    assert played.choices[1].startswith("zap")
    assert "striking" in played.choices[1]


def test_a_wizard_casts_at_a_foe_and_a_healer_on_herself(level, play):
    rothe = 'MONSTER: "rothe", (5,2), hostile'
    wizard = play(level(rothe, [use("d", "wand")], character="wiz-hum"), 14)
    assert wizard.choices[1] == "cast force bolt at rothe"
    assert wizard.memory.seen.hero.energy < wizard.decisions[0].hero.energy
    healer = play(hurt(level(character="hea-hum"), 0.6), 14)
    assert healer.choices[1] == "cast healing"
    assert "You feel better" in healer.messages


def test_backs_into_a_corridor_before_a_band(level, play):
    band = "\n".join(f'MONSTER: "hill orc", (12,{row}), hostile' for row in (1, 2, 3))
    played = play(level(band, [Command("l")] * 4, ROOM_AND_CORRIDOR, "pri-hum"), 20)
    assert "hold a corridor" in played.verbs
    first_blow = next(
        it for it in played.decisions if it.chosen.verb == "melee" and not it.chosen.cost
    )
    assert first_blow.hero.position[1] < played.decisions[0].hero.position[1]


def test_shelters_on_elbereth_until_it_is_well(level, play, grown):
    game = summon(hurt(level(prelude=[grown(5)]), 0.3), "jackal")
    played = play(summon(game, "rothe"), 500)
    assert played.choices[1] == "write Elbereth"
    assert played.goals[1] is Goal.RECOVER
    assert "turns to flee" in played.messages
    assert next(it for it in played.decisions if it.chosen.monster).hero.health >= 0.6


def test_does_not_write_before_a_human(level, play, grown):
    played = play(summon(hurt(level(prelude=[grown(5)]), 0.3), "Woodland-elf"), 6)
    assert played.goals[1] is Goal.RECOVER
    assert played.verbs[1] in ("melee", "flee")


def test_flees_from_a_slow_foe_when_it_cannot_write(level, play, grown):
    welded = [grown(5), wish("cursed two-handed sword"), Command("T"), IDENTIFY]
    welded += [Command("w", (("want to", "*"),), pick="two-handed"), *[Command("l")] * 6]
    game = summon(hurt(level("", welded, HALL, "bar-hum"), 0.3), "human zombie")
    assert "flee" in play(game, 12).verbs


def test_drinks_what_heals_when_it_is_cornered(level, play, grown):
    prelude = [grown(5), wish("potion of fruit juice"), wish("potion of extra healing"), IDENTIFY]
    played = play(summon(hurt(level(prelude=prelude), 0.3), "Woodland-elf"), 8)
    assert played.choices[1].startswith("quaff")
    assert "extra healing" in played.choices[1]


def test_lets_a_sleeping_thief_lie_and_strikes_one_that_comes(level, play, grown):
    def played(state):
        return play(level(f'MONSTER: "wood nymph", (9,2), hostile, {state}', [grown(5)], HALL), 40)

    assert "melee wood nymph" not in played("paralyzed: 127").choices
    assert "the wood nymph" in played("awake").messages


def test_rests_until_it_is_healed(level, play):
    game = hurt(level(), 0.65)
    played = play(game, 150)
    assert played.goals[1] is Goal.RECOVER
    assert "rest" in played.verbs
    assert game.observation.hero.health >= 0.9


def test_prays_when_weak_with_nothing_to_eat(level, play):
    game = level(prelude=GET_WEAK, character="rog-hum")
    assert game.observation.hero.hunger is Hunger.WEAK
    played = play(game, 20)
    assert played.choices[1] == "pray"
    assert game.observation.hero.hunger is Hunger.NOT_HUNGRY


def test_a_second_prayer_waits_until_just_before_the_first_faint(level, play):
    played = play(level(prelude=GET_WEAK, character="rog-hum"), 500)
    first, second = (it.hero for it in played.decisions if it.chosen.verb == "pray")
    assert second.turn - first.turn > 850
    assert second.hunger is Hunger.WEAK
    assert "You faint" not in played.messages
