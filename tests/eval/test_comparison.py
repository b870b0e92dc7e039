import pytest

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import Job, Retrieval
from rag_agent.runner.one_game import lost_game
from rag_eval.analysis import wording
from rag_eval.analysis.comparison import compare, corrected_ps
from rag_eval.analysis.curves import dose_curves, survival
from rag_eval.analysis.decision_summary import Share, Summary
from rag_eval.analysis.page_effects import page_effects
from rag_eval.report import tables
from rag_eval.report.exports import figure_fields


def job(seed, arm):
    if arm == "scripted":
        return Job(seed=seed, arm=arm, policy=arm, knowledge="off")
    return Job(seed=seed, arm=arm, knowledge=arm)


def game(arm, seed, score):
    return lost_game(job(seed, arm)).model_copy(update={"score": score})


def trials(arm, passes):
    made = lost_game(job(0, arm)).model_copy(update={"scenario": "eat", "ending": Ending.QUIT})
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
    [fields] = figure_fields([row(results, "on", "score")])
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


def test_reading_is_not_blamed_for_a_policy_that_is_weaker_than_scripted():
    weak = [True, False, False, False] * 10
    [sentence] = wording.answer(
        trials("on", weak) + trials("off", weak) + trials("scripted", [True] * 40)
    )
    assert "no clear effect" in sentence
    assert "Against off it was +0" in sentence


@pytest.mark.parametrize(
    ("games", "verdict"), [(19, "too little to tell"), (20, "no clear effect")]
)
def test_games_that_are_few_or_all_agree_prove_nothing(games, verdict):
    results = [
        game(arm, seed, 0).model_copy(update={"progression": progression})
        for arm, progression in (("on", 0.5), ("off", 0.25))
        for seed in range(games)
    ]
    assert verdict in wording.answer(results)[0]
    assert ("--games 20" in " ".join(wording.game_caveats(results))) is (games < 20)


@pytest.mark.parametrize(
    ("subjects", "shown"),
    [
        ("abc" * 11, "100% [needs 10 kinds]"),
        ("abcdefghijklmnop" + "z" * 16, "100% [uneven kinds]"),
        ([None] * 9, "100% [needs 10 seeds]"),
        ("abcdefghij" * 3, "100% [68, 100]"),
    ],
)
def test_an_interval_on_too_few_subjects_is_withheld_but_stays_in_the_json(subjects, shown):
    results = [
        it.model_copy(update={"subject": subjects[it.seed]})
        for it in trials("on", [True] * len(subjects))
    ]
    passed = row(results, "on", "success")
    assert tables.means_table([passed]).rows[0][3] == shown
    [fields] = figure_fields([passed])
    assert (fields["high"], fields["too_few"]) == (1, "68" not in shown)


@pytest.mark.parametrize(("seeds", "shown"), [(9, "[needs 10 seeds]"), (10, "[40.0, 60.0]")])
def test_a_decision_replay_of_few_games_shows_no_interval(seeds, shown):
    share = Share(arm="on", metric="flipped", n=500, clusters=seeds, mean=0.5, low=0.4, high=0.6)
    table = next(tables.decision_tables(Summary(500, [share], {}), 1))
    assert table.rows == [("flipped", f"50.0% {shown}")]


def test_twins_are_told_apart_only_where_one_calls_for_refraining():
    results = [
        it.model_copy(update={"scenario": name})
        for name in ("eat", "outrun", "cross", "fetch", "my-own")
        for it in trials("on", [True, False] * 2) + trials("off", [False, True] * 2)
    ]
    rows = compare(results)
    split = {it.metric: (it.n, it.difference.mean) for it in rows if it.twin and it.arm == "on"}
    assert split == {
        f"success{part}/{twin}": (n, gap)
        for part, n in (("", 4), (":eat", 2), (":outrun", 2))
        for twin, gap in (("act", 1), ("refrain", -1))
    }
    _, eat, _, cross, *_ = tables.twin_table(rows, ["on", "off"]).rows
    assert (eat[2:], cross[2:]) == (("100% / 0%", "0% / 100%"), ("50%", "50%"))


def test_one_long_game_moves_the_mean_but_not_the_typical_game():
    off = [game("off", seed, 100 + seed) for seed in range(12)]
    on = [game("on", seed, 90 + seed if seed else 10**6) for seed in range(12)]
    [found] = figure_fields([row(on + off, "on", "score")])
    assert found["difference"] > 0
    assert found["median_difference"] == found["iqm_difference"] == -9
    assert found["improvement"] == pytest.approx(1 / 12)
    assert found["iqm"] == 96.5


def test_a_mean_has_one_interval():
    games = [game(arm, seed, seed ** len(arm)) for arm in ("on", "off") for seed in range(12)]
    [found] = figure_fields([row(games, "on", "score")])
    assert found["low"] == found["bootstrap_low"] < found["high"] == found["bootstrap_high"]
    assert found["difference_low"] == found["bootstrap_difference_low"] < 0


def test_p_values_are_corrected_for_the_number_of_arms():
    results = trials("off", [False] * 8) + trials("on", [True] * 8) + trials("prose", [False] * 8)
    _, on, _ = rows = [it for it in compare(results) if not it.twin]
    assert on.p == 2 / 2**8
    assert corrected_ps(rows) == {("success", "on"): 4 / 2**8, ("success", "prose"): 1}
    assert list(on.robust) == ["improvement"]
    assert [cells[-1] for cells in tables.tested_table(rows).rows] == ["", "0.016", "1.000"]


def played(knowledge, values, **fields):
    made = lost_game(Job(**{"seed": 0, "knowledge": knowledge, "arm": knowledge, **fields}))
    return [
        made.model_copy(update={"seed": seed, "progression": value})
        for seed, value in enumerate(values)
    ]


def test_a_game_is_paired_with_the_same_character_and_its_own_policy():
    results = []
    for policy, lift in (("a", 0.0), ("b", 0.5)):
        for stratum, base, gain in (("wiz", 0.1, 0.01), ("val", 0.3, 0.05)):
            place = {"baseline": f"{policy}/off", "stratum": stratum}
            results += played("off", [lift + base] * 3, arm=f"{policy}/off", **place)
            results += played("on", [lift + base + gain] * 3, arm=f"{policy}/on", **place)
    for arm in ("a/on", "b/on"):
        assert row(results, arm, "progression@val").difference.mean == pytest.approx(0.05)
        pooled = row(results, arm, "progression")
        assert (pooled.n, pooled.clusters) == (6, 3)
        assert pooled.difference.mean == pytest.approx(0.03)
    assert [("a/on" in it, "b/on" in it) for it in wording.answer(results)] == [(1, 0), (0, 1)]


def test_the_answer_of_a_sweep_is_for_the_usual_retrieval_and_not_the_luckiest():
    results = played("on", [0.9, 0.8], arm="on k=1", retrieval=Retrieval(passages=1))
    results += played("on", [0.2, 0.3], arm="on k=3") + played("off", [0.1, 0.1])
    [sentence] = wording.answer(results)
    assert "25.0% with retrieval (on k=3)" in sentence
    [curve] = dose_curves(compare(results))
    assert [(dose, it.arm) for dose, it in curve.points] == [
        (0, "off"),
        (1, "on k=1"),
        (3, "on k=3"),
    ]


def test_a_reference_that_reads_is_neither_the_answer_nor_a_dose():
    results = played("on", [0.9, 0.8], arm="rules", policy="rules") + played("off", [0.1, 0.1])
    results += played("partial:0.25", [0.2, 0.3]) + played("partial:0.5", [0.4, 0.5])
    [sentence] = wording.answer(results)
    assert "25.0% with retrieval (partial:0.25)" in sentence
    [curve] = dose_curves(compare(results))
    assert [it.arm for _, it in curve.points] == ["off", "partial:0.25", "partial:0.5"]


def test_a_game_that_was_cut_short_is_no_death():
    fates = (100, Ending.DIED), (200, Ending.STEP_LIMIT), (300, Ending.DIED), (400, Ending.STALLED)
    games = [
        game("on", turns, 0).model_copy(update={"turns": turns, "ending": ending})
        for turns, ending in fates
    ]
    [curve] = survival(games)
    assert dict(zip(curve.turns, curve.alive, strict=True)) == pytest.approx(
        {0: 1, 100: 0.75, 200: 0.75, 300: 0.375, 400: 0.375}
    )


def test_a_page_is_credited_only_where_reading_turned_the_trial(tmp_path):
    on = [
        it.model_copy(update={"pages": {f"page {it.seed}": 9}})
        for it in trials("on", [True, True, False, False])
    ]
    [effects] = page_effects(on + trials("off", [True, False, True, False]), tmp_path)
    assert (effects.helped, effects.misled) == ({"page 1": 1}, {"page 2": 1})


def test_a_page_is_not_blamed_for_a_crash(tmp_path):
    [on] = trials("on", [False])
    crashed = on.model_copy(update={"pages": {"Newt": 1}, "ending": Ending.CRASHED})
    assert page_effects([crashed, *trials("off", [True])], tmp_path) == []


def test_a_later_index_is_compared_with_the_first_and_with_off():
    def reading(index, passed):
        place = {"arm": f"on {index}", "retrieval": Retrieval(index=index)}
        return [it.model_copy(update=place) for it in trials("on", [n < passed for n in range(40)])]

    results = reading("wiki", 10) + reading("notes", 30) + trials("off", [False] * 40)
    assert wording.answer(results)[0].startswith(
        "On the scenarios, on notes did better than on wiki: success was 75% against 25%, "
        "a difference of +50 ["
    )
    wiki, notes, _ = (it for it in figure_fields(compare(results)) if it["metric"] == "success")
    assert (notes["baseline"], notes["difference"]) == ("off", 0.75)
    assert (notes["index_baseline"], notes["index_difference"]) == ("on wiki", 0.5)
    assert "index_difference" not in wiki


def test_a_users_scenario_is_split_only_if_it_has_twins():
    own = [it.model_copy(update={"scenario": "own"}) for it in trials("on", [True, False])]
    assert [it.metric for it in compare(own)] == ["success"]
    twins = [it.model_copy(update={"twinned": True}) for it in own]
    assert [row(twins, "on", f"success/{it}").value.mean for it in ("act", "refrain")] == [1, 0]


def touch_trials(seeds):
    made = (lost_game(Job(seed=seed, scenario="touch")) for seed in seeds)
    return [it.model_copy(update={"success": True}) for it in made]


def test_relatives_count_as_one_kind_but_in_a_run_that_stored_none():
    molds = [it for it in touch_trials(range(1, 80, 2)) if it.subject.endswith(" mold")]
    assert row(molds, "on", "success").clusters == 1
    older = [it.model_copy(update={"kind": None}) for it in molds]
    assert row(older, "on", "success").clusters == 4


def test_borrowed_subjects_are_shown_apart_and_few_dangers_get_no_interval():
    results = touch_trials(range(36))
    sizes = {it.metric: (it.n, it.clusters) for it in compare(results) if it.twin == "refrain"}
    assert sizes == {
        "success/refrain": (18, 9),
        "success@held-out/refrain": (4, 2),
        "success@seen/refrain": (14, 7),
    }
    assert row(results, "on", "success/refrain").shown_value.why == "needs 10 kinds"
    assert not any("@" in it.metric for it in compare(touch_trials(range(2_000_000, 2_000_020))))


def test_a_seed_that_drew_another_subject_is_no_pair():
    [on], [off] = trials("on", [True]), trials("off", [False])
    assert not row([on, off.model_copy(update={"subject": "newt"})], "on", "success").pairs
