import pytest

from rag_agent.episode.referees import Ending
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_eval import wording
from rag_eval.comparison import compare
from rag_eval.contrasts import contrasts


def game(arm, seed, score):
    return lost_game(Job(seed=seed, arm=arm)).model_copy(update={"score": score})


def trials(arm, passes):
    made = lost_game(Job(seed=0, arm=arm)).model_copy(
        update={"scenario": "eat", "ending": Ending.QUIT}
    )
    return [
        made.model_copy(update={"seed": seed, "subject": f"species {seed}", "success": passed})
        for seed, passed in enumerate(passes)
    ]


def row(results, arm, metric):
    [found] = [row for row in compare(results) if (row.arm, row.metric) == (arm, metric)]
    return found


def test_differences_are_paired_by_seed_whatever_the_order():
    off = [game("off", seed, 1000 * seed) for seed in range(5)]
    on = [game("on", seed, 1000 * seed + 10 + seed % 2) for seed in reversed(range(5))]
    gap = row(on + off, "on", "score").difference
    assert gap.mean == pytest.approx(10.4)
    assert 9 < gap.low < gap.high < 12


def test_crashed_games_are_counted():
    results = [game("on", 0, 0), game("on", 1, 100)]
    assert {result.ending for result in results} == {Ending.CRASHED}
    fields = row(results, "on", "score").fields()
    assert (fields["n"], fields["mean"], fields["difference"]) == (2, 50, None)


@pytest.mark.parametrize(
    ("on", "finding"),
    [
        ([True] * 40, "reading helped"),
        ([False] * 40, "reading hurt"),
        ([False, True] * 20, "no clear effect"),
    ],
)
def test_the_answer_follows_the_interval(on, finding):
    [sentence] = wording.answer(trials("on", on) + trials("off", [True, False] * 20))
    assert finding in sentence


def test_a_weak_off_arm_does_not_flatter_the_answer():
    results = (
        trials("on", [True] * 40) + trials("off", [False] * 40) + trials("scripted", [True] * 40)
    )
    [sentence] = wording.answer(results)
    assert "no clear effect" in sentence
    assert "scripted" in sentence


def test_two_games_that_agree_prove_nothing():
    results = [
        game(arm, seed, 0).model_copy(update={"progression": progression})
        for arm, progression in (("on", 0.5), ("off", 0.25))
        for seed in range(2)
    ]
    assert "no clear effect" in wording.answer(results)[0]


def test_one_long_game_moves_the_mean_but_not_the_typical_game():
    off = [game("off", seed, 100 + seed) for seed in range(12)]
    on = [game("on", seed, 90 + seed if seed else 10**6) for seed in range(12)]
    [found] = [it for it in contrasts(on + off) if (it.arm, it.metric) == ("on", "score")]
    assert row(on + off, "on", "score").difference.mean > 0
    assert found.median_difference.mean == found.iqm_difference.mean == -9
    assert found.improvement.mean == pytest.approx(1 / 12)
    assert found.fields()["iqm"] == 96.5


def test_p_values_are_corrected_for_the_number_of_arms():
    results = trials("off", [False] * 8) + trials("on", [True] * 8) + trials("prose", [False] * 8)
    found = {it.arm: it for it in contrasts(results)}
    assert (found["on"].p, found["on"].p_holm) == (2 / 2**8, 4 / 2**8)
    assert (found["prose"].p_holm, found["off"].p, found["on"].median) == (1, None, None)
    assert wording.contrast_cells(found["on"])[-1] == "0.016"
