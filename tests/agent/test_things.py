"""Food, gear, magic, shops, altars and fountains, on small levels of the real game."""

import pytest

from rag_agent.facts.catalogue import DEADLY_CORPSE, HARMFUL_CORPSE, PARALYSES, PASSIVE_ATTACK
from rag_agent.facts.fact import Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.observation.dialogue import Command
from rag_agent.observation.hero import Burden, Condition, Hunger
from rag_agent.policies.goals import Goal
from rag_agent.scenarios.trial import IDENTIFY, use, wish

GET_HUNGRY = Command("800s")
RINGS = [f"ring of {it}" for it in ("warning", "hunger", "conflict", "stealth", "searching")]
RINGS += [f"ring of {it}" for it in ("adornment", "protection", "polymorph")]


def carried(game):
    return {it.name.base for it in game.observation.pack}


def in_use(game):
    return {it.name.base for it in game.observation.pack if it.worn or it.wielded}


def test_eats_what_it_has_just_killed(level, play):
    played = play(level('MONSTER: "horse", (2,2), hostile, paralyzed: 127'))
    assert "You finish eating the horse corpse" in played.messages


def test_leaves_a_corpse_of_unknown_age(level, play):
    game = level('OBJECT: (\'%\', "corpse"), (5,2), montype: "pony"')
    played = play(game, 30)
    assert any("eat a pony corpse" in map(str, decision.options) for decision in played.decisions)
    assert "eat a pony corpse" not in played.choices


def test_eats_from_the_pack_while_standing_on_other_food(level, play):
    game = level(prelude=[GET_HUNGRY, wish("kobold corpse"), use("d", "corpse")])
    assert game.observation.hero.hunger is Hunger.HUNGRY
    played = play(game, 20, orders=["eat .*food ration"])
    assert game.observation.hero.hunger < Hunger.HUNGRY
    assert "food ration" not in carried(game)
    assert "There is a kobold corpse here; eat it?" in played.messages
    assert [it.item.name.base for it in played.memory.situation().floor] == ["kobold"]


def test_with_no_food_and_an_angry_god_it_goes_down_to_find_some(level, play):
    game = level("STAIR: (6,2), down", [Command("700s")], character="rog-hum")
    played = play(game, 200, orders=["pray", "pray"])
    assert played.memory.attributes.god_angry
    assert played.goals[played.verbs.index("descend")] is Goal.FIND_FOOD


def test_picks_food_and_gold_out_of_a_pile(level, play):
    game = level('OBJECT: "pancake", (5,2)\nOBJECT: "mirror", (5,2)\nGOLD: 9, (5,2)')
    play(game, 40)
    assert {"pancake", "gold piece"} <= carried(game)
    assert [it.name.base for it in game.observation.items.values()] == ["looking glass"]


def test_changes_its_suit_under_a_cloak(level, play):
    prelude = [wish("uncursed leather jacket"), use("W", "jacket")]
    prelude += [wish("uncursed leather cloak"), use("W", "cloak")]
    game = level('OBJECT: "elven mithril-coat", (5,2), uncursed', prelude)
    play(game, 60)
    assert {"elven mithril-coat", "leather cloak"} <= in_use(game)
    assert "leather jacket" not in carried(game)


def test_takes_off_boots_that_lift_it_and_leaves_them_off(level, play, scripted):
    game = level("OBJECT: ('[', \"levitation boots\"), (3,2), uncursed")
    played = play(game, 100, scripted)
    assert played.messages.count("You start to float") == 1
    assert not game.observation.hero.has(Condition.LEVITATING)


def test_wields_a_better_weapon_from_the_floor(level, play):
    game = level('OBJECT: "long sword", (5,2), uncursed', character="hea-hum")
    play(game, 30)
    assert "long sword" in in_use(game)


def test_uses_what_improves_it_and_leaves_what_harms(level, play):
    good = ["potion of gain level", "scroll of enchant weapon", "ring of free action"]
    bad = ["potion of paralysis", "scroll of punishment", "ring of hunger"]
    game = level(prelude=[*(wish(f"uncursed {thing}") for thing in good + bad), IDENTIFY])
    played = play(game, 40)
    assert {"quaff", "read", "put on"} <= set(played.verbs)
    assert game.observation.hero.xp_level == 2
    assert "ring of free action" in in_use(game)
    assert set(bad) <= carried(game) - in_use(game)


def test_applies_what_cures_blindness(level, play):
    prelude = [
        wish("blessed unicorn horn"),
        wish("uncursed potion of blindness"),
        use("q", "potion"),
    ]
    game = level(prelude=prelude)
    assert "apply" in play(game, 30).verbs
    assert not game.observation.hero.has(Condition.BLIND)


def test_drops_what_is_worth_least_until_the_load_is_light(level, play):
    game = level(prelude=[wish("iron chain"), wish("heavy iron ball"), wish("large box")])
    assert game.observation.hero.burden > Burden.NONE
    play(game, 30)
    assert game.observation.hero.burden is Burden.NONE
    assert {"long sword", "food ration"} <= carried(game)


def test_enhances_a_skill_when_the_game_says_that_it_may(level, play, grown):
    squares = [(x, y) for x in range(2, 8) for y in (1, 2, 3)]
    foes = "\n".join(
        f'MONSTER: "stone golem", ({x},{y}), hostile, paralyzed: 127' for x, y in squares
    )
    played = play(level(foes, [grown(20)]), 250)
    assert "You are now more skilled in long sword" in played.messages


def test_buys_food_and_takes_nothing_unpaid(shop, play, grown):
    game = shop("food shop", prelude=[grown(7), wish("900 gold pieces")])
    played = play(game, 300)
    assert "You bought" in played.messages
    assert "You stole" not in played.messages
    assert game.observation.hero.gold < 900
    assert not any(it.for_sale for it in game.observation.pack)


def test_lays_jewels_on_an_altar_and_wears_the_one_that_is_not_cursed(level, play):
    ring = wish("cursed ring of free action")
    game = level("ALTAR: (5,2), neutral, altar", [ring, wish("uncursed amulet of ESP")])
    played = play(game, 60)
    assert Goal.IDENTIFY in played.goals
    assert "black flash" in played.messages
    assert {
        it.category: (it.name.blessing, it.worn) for it in game.observation.pack if it.unidentified
    } == {
        "ring": ("cursed", False),
        "amulet": ("uncursed", True),
    }


def test_an_altar_that_is_out_of_bounds_does_not_hold_it_back(level, play, grown):
    layout = "-----------\n|...|.....|\n|...+.....|\n|...|.....|\n-----------"
    contents = 'DOOR: locked, (4,2)\nENGRAVING: (3,2), engrave, "Closed for inventory"\n'
    contents += "ALTAR: (7,2), neutral, altar\nSTAIR: (2,1), down"
    game = level(contents, [grown(3), wish("potion of booze"), Command("#wizmap\r")], layout)
    assert play(game, 60).episode.tally.depth > 1


def test_goes_back_upstairs_to_an_altar_when_the_pack_is_full_of_unknown_things(level, play, grown):
    game = level("ALTAR: (7,1), law, altar\nSTAIR: (2,2), down", [grown(3), *map(wish, RINGS)])
    played = play(game, 120, orders=["descend"])
    assert played.goals[played.choices.index("ascend to Dungeons 1")] is Goal.IDENTIFY
    assert "lay on the altar" in played.verbs


def test_makes_only_one_trip_to_an_altar_that_proves_out_of_reach(level, play, grown):
    layout = "-----------\n|...|.....|\n|...|.....|\n|...|.....|\n-----------"
    prelude = [grown(3), *map(wish, RINGS), Command("#wizmap\r")]
    played = play(level("ALTAR: (7,2), law, altar\nSTAIR: (2,1), down", prelude, layout), 300)
    assert played.verbs.count("ascend") == 1


def test_goes_back_to_a_shop_for_armor_that_it_can_afford(shop, play, grown):
    game = shop("armor shop", "STAIR: (2,2), down", [grown(3), wish("900 gold pieces")])
    played = play(game, 150, orders=["explore", "pick up|explore", *["browse"] * 5, "descend"])
    back = played.choices.index("ascend to Dungeons 1")
    assert played.goals[back] is Goal.EQUIP
    assert {"buy", "wear"} <= set(played.verbs[back:])
    assert game.observation.hero.armor_class < played.decisions[0].hero.armor_class


def test_with_no_facts_it_does_not_eat_twice_what_made_it_ill(level, play, grown, scripted):
    corpses = [
        wish("kobold corpse"),
        use("d", "corpse"),
        wish("blessed kobold corpse"),
        use("d", "corpse"),
    ]
    game = level("", [grown(5), Command("730s"), Command("30s"), *corpses], character="rog-hum")
    played = play(game, 30, scripted)
    assert "poisonous" in played.messages
    assert played.verbs.count("eat") == 1
    assert any("kobold corpse" in str(option) for option in played.decisions[-1].options)


def test_with_no_facts_it_tries_a_tool_without_harming_itself(level, play, scripted):
    game = level(prelude=[wish("expensive camera"), wish("pick-axe")])
    played = play(game, 30, scripted)
    assert played.verbs.count("apply") >= 2
    assert game.observation.hero.health == 1
    assert "blinded" not in played.messages


def test_prays_to_be_rid_of_a_cursed_blindfold(level, play, scripted):
    game = level(
        prelude=[Command("400s"), wish("cursed blindfold")], character="pri-hum", seed=2_000_001
    )
    played = play(game, 60, scripted)
    assert played.verbs.index("apply") < played.verbs.index("pray")
    assert not game.observation.hero.has(Condition.BLIND)


def test_dips_in_a_fountain_only_what_it_believes_will_gain(level, play, grown, scripted):
    def played(policy):
        return play(
            level("FOUNTAIN: (5,1)\nFOUNTAIN: (5,3)", [grown(7)], character="val-dwa"), 30, policy
        )

    dips = [it for it in played(None).decisions if it.chosen.verb == "dip in the fountain"]
    assert {(it.chosen.item.name.base, it.choice.goal) for it in dips} == {
        ("long sword", Goal.EQUIP)
    }
    assert "dip in the fountain" not in played(scripted).verbs


class Assuming(Reader):
    """Knows nothing, and assumes this chance of one fact and a small one of any other harm."""

    def __init__(self, fact, chance):
        self._chances = dict.fromkeys((HARMFUL_CORPSE, PASSIVE_ATTACK), 0.02) | {fact: chance}

    def answer(self, name, fact, lines):
        return Answer(assumed=self._chances.get(fact))


@pytest.mark.parametrize(
    ("fact", "verb", "dares"),
    [
        (HARMFUL_CORPSE, "eat", True),
        (DEADLY_CORPSE, "eat", False),
        (PASSIVE_ATTACK, "melee", True),
        (PARALYSES, "melee", False),
    ],
)
def test_it_risks_a_lesser_harm_at_odds_that_are_too_high_for_one_that_kills(
    level, play, scripted, fact, verb, dares
):
    game = level('MONSTER: "lizard", (2,2), hostile, paralyzed: 127')
    played = play(game, 40, scripted, Facts(NoKnowledge(), Assuming(fact, 0.3)))
    assert (verb in played.verbs) == dares
