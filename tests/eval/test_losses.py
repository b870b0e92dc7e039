import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import lost_game
from rag_eval.analysis.funnel import funnels
from rag_eval.analysis.losses import circumstance, killer, kind_of_ending, losses
from rag_eval.report.tables import loss_tables


def read_death(cause):
    return killer(cause), circumstance(cause) or None


@pytest.mark.parametrize(
    ("cause", "killer", "circumstance"),
    [
        ("killed by a gnome lord, while praying", "gnome lord", "praying"),
        ("killed by an ape, while fainted from lack of food", "ape", "fainted"),
        ("killed by a newt, while frozen by a monster's gaze", "newt", "frozen"),
        ("killed by a newt, while sleeping off a magical draught", "newt", "sleeping"),
        ("killed by a newt, while dressing up", "newt", "dressing up"),
        ("killed by Ms. Tirebolu; the shopkeeper", "shopkeeper", None),
        ("killed by invisible Mr. Inniscrone; the shopkeeper", "shopkeeper", None),
        ("killed by the ghost of Agent", "ghost", None),
        ("killed by a priestess of Tyr", "priest", None),
        ("killed by a chameleon imitating a troll", "chameleon", None),
        ("killed by a vampire in fog cloud form", "vampire", None),
        ("killed by a bolt of fire", "bolt of fire", None),
        ("killed by the Wizard of Yendor", "Wizard of Yendor", None),
        ("died of starvation, while fainted from lack of food", "starvation", "fainted"),
        ("poisoned by a rotted gnome lord corpse", "poisoned by rotted corpse", None),
        ("petrified by an invisible cockatrice", "petrified by cockatrice", None),
        ("zapped herself with a wand", "zapped self with a wand", None),
    ],
)
def test_a_death_is_reduced_to_its_killer_and_circumstance(cause, killer, circumstance):
    assert read_death(cause) == (killer, circumstance)


@given(
    species=st.sampled_from(["kitten", "Uruk-hai", "little dog", "Green-elf"]),
    article=st.sampled_from(["a ", "an ", "the ", ""]),
    looks=st.lists(st.sampled_from(["invisible ", "hallucinogen-distorted "]), unique=True),
    name=st.none()
    | st.text(st.characters(codec="ascii", min_codepoint=32, exclude_characters=",")),
    circumstance=st.sampled_from([None, "praying"]),
)
def test_no_name_or_look_parts_the_deaths_by_one_species(
    species, article, looks, name, circumstance
):
    cause = f"killed by {article}{''.join(looks)}{species}"
    cause += "" if name is None else f" called {name}"
    cause += f", while {circumstance}" if circumstance else ""
    assert read_death(cause) == (species, circumstance)


@given(st.text())
def test_any_text_gives_a_killer(cause):
    assert killer(cause)


def game(seed, cause="killed by a newt", **fields):
    usual = {"ending": Ending.DIED, "cause": cause}
    return GameResult(**dict(lost_game(Job(seed=seed))) | usual | fields)


@pytest.mark.parametrize(
    ("cause", "kind"),
    [
        ("died of starvation, while fainted", "hunger"),
        ("died of exhaustion", "hunger"),
        ("killed by a newt, while fainted from lack of food", "hunger"),
        ("killed by exhaustion", "other deaths"),
        ("killed by a newt, while frozen by a monster's gaze", "helpless"),
        ("killed by a newt, while praying", "helpless"),
        ("petrified by a cockatrice, while sleeping", "stoning or slime"),
        ("turned to slime by a green slime", "stoning or slime"),
        ("poisoned by a rotted gnome corpse", "poison or illness"),
        ("drowned in a moat by a giant eel", "water or lava"),
        ("burned by molten lava", "water or lava"),
        ("killed by Ms. Tirebolu; the shopkeeper", "monsters"),
        ("killed by a kitten called starvation", "monsters"),
        ("killed by the Wizard of Yendor", "monsters"),
        ("killed by a bolt of fire", "other deaths"),
    ],
)
def test_a_death_is_of_one_kind(cause, kind):
    assert kind_of_ending(game(0, cause)) == kind


def test_a_funnel_counts_each_milestone_by_itself_and_each_ending_once():
    digger = {"wish": 5, "medusa": 900}
    thorough = {"sokoban": 300, "minetown": 700, "wish": 800}
    on, older = funnels(
        [
            *(game(seed, milestone_turns=digger) for seed in range(10)),
            *(game(seed, "died of starvation", milestone_turns=thorough) for seed in range(10, 15)),
            *(game(seed, ending=Ending.STALLED, milestone_turns={}) for seed in range(15, 20)),
            game(20, ending=Ending.CRASHED),
            game(21, scenario="eat", milestone_turns={"castle": 1}),
            game(0, stratum="wiz"),
        ]
    )
    assert [
        (it.milestone, it.share.mean, it.turn, {kind.name: len(kind.games) for kind in it.endings})
        for it in on.stages
    ] == [
        (None, 1, None, {"stalled": 5}),
        ("minetown", 0.25, 700, {"hunger": 5}),
        ("mines_end", 0, None, {}),
        ("sokoban", 0.25, 300, {}),
        ("medusa", 0.5, 900, {"monsters": 10}),
        ("castle", 0, None, {}),
        ("wish", 0.75, 5, {}),
        ("castle_wish", 0, None, {}),
    ]
    assert (on.stages[4].share.low, on.stages[4].share.high) == pytest.approx((0.3, 0.7), abs=0.001)
    assert (on.games, on.unrecorded, on.beyond[0]) == (20, 1, "quest")
    assert (older.games, older.unrecorded, older.stages) == (0, 1, [])


def test_causes_are_ranked_as_shares_of_the_arms_full_games():
    on, off = losses(
        [
            game(0, "killed by an ape"),
            game(1, "killed by a newt, while praying", depth=9, final_depth=4, xp_level=2),
            game(2, depth=8, final_depth=2),
            game(3, "killed by an invisible newt", depth=7, final_depth=3),
            *(game(seed, "limit", ending=Ending.STEP_LIMIT) for seed in (4, 5)),
            game(6, "stuck", ending=Ending.STALLED),
            game(7, "KeyError: 1", ending=Ending.CRASHED),
            game(8, scenario="eat"),
            game(0, arm="off"),
        ]
    )
    newt, ape = on.killers
    assert loss_tables(on)[1].rows[0] == ("newt", "3", "37.5% [needs 20 seeds]", "3", "1", "1 2 3")
    assert {it.name: it.share.mean for it in on.kinds} == {"monsters": 0.75, "helpless": 0.25}
    assert (newt.share.mean, ape.share.mean, off.killers[0].share.mean) == (3 / 8, 1 / 8, 1)
    assert [(cause.name, len(cause.games)) for cause in on.circumstances] == [("praying", 1)]
    assert [row[-1] for row in loss_tables(on)[3].rows] == ["7", "6", "4 5"]


def test_waste_is_a_share_of_all_the_turns_that_were_counted():
    [arm] = losses(
        [
            game(0, turns_by_verb={"rest": 80, "search": 20}, wasted_by_verb={"rest": 10}),
            game(1, turns_by_verb={"rest": 100, "search": 200}, wasted_by_verb={"search": 190}),
            game(2, turns=9000),
        ]
    )
    assert [(row.verb, row.turns, row.share.mean, row.seeds) for row in arm.waste] == [
        ("all", 400, 0.5, [1, 0]),
        ("search", 220, 190 / 400, [1]),
        ("rest", 180, 10 / 400, [0]),
    ]
