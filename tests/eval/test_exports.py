import csv
import io

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_eval.analysis.comparison import compare
from rag_eval.report import examples, exports, tables

AWKWARD = "=my_arm & 50% \\input{x}"


def results():
    return [
        lost_game(Job(seed=seed, arm=arm), cause='@killed, by "it"\nagain').model_copy(
            update={"score": score + seed**2 * (arm == "off")}
        )
        for arm, score in ((AWKWARD, 10), ("off", 100))
        for seed in range(20)
    ]


def read(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    games = read(exports.as_csv(map(exports.game_fields, results())))
    assert (games[0]["arm"], games[0]["cause"]) == (f"'{AWKWARD}", '\'@killed, by "it"\nagain')
    figures = read(exports.as_csv(exports.figure_fields(compare(results()))))
    score = next(row for row in figures if row["metric"] == "score")
    assert float(score["difference"]) == float(score["bootstrap_difference"]) == -90 - 2470 / 20


def test_a_spreadsheet_tells_no_milestones_from_none_recorded():
    turns = None, {}, {"castle": 900, "wish": 950, "castle_wish": 950}
    games = (results()[0].model_validate(dict(results()[0], milestone_turns=it)) for it in turns)
    rows = read(exports.as_csv(map(exports.game_fields, games)))
    assert [row["milestones"] for row in rows] == ["not recorded", "", "castle wish"]
    assert [row["castle_wish_turn"] for row in rows] == ["", "", "950"]


def test_text_stays_text_in_latex():
    table = exports.as_latex(tables.tested_table(compare(results())))
    assert r"score & =my\_arm \& 50\% \textbackslash{}input\{x\} & 20 & 10 " in table
    assert "$-$214 [$-$" in table
    assert {line.count(" & ") for line in table.splitlines() if line.endswith(r"\\")} == {5}


def test_replays_stay_within_a_budget_in_which_a_game_that_read_costs_more(monkeypatch, tmp_path):
    written = []
    monkeypatch.setattr(examples, "write_replay", lambda game, _: written.append(game.record))
    games = [
        lost_game(Job(seed=seed, knowledge=arm)).model_copy(
            update={"steps": 15_000, "record": f"{arm}-{seed}", "ending": Ending.DIED}
        )
        for seed in range(2)
        for arm in ("on", "off")
    ]
    examples.write_first_replays(games, [], tmp_path)
    assert written == ["on-0", "off-0"]
