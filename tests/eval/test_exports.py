import csv
import io
import shutil
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from rag_agent.episode.endings import Ending
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_eval.analysis.comparison import compare
from rag_eval.report import exports
from rag_eval.report.latex import as_latex
from rag_eval.report.replays import planned_replays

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


@given(st.text() | st.from_regex(r"\s*[-=+@].*"))
def test_no_title_becomes_a_formula_or_another_cell(title):
    title = title.replace("\0", "")
    [row] = read(exports.as_csv([{"page": title, "n": -1}]))
    assert row in ({"page": title, "n": "-1"}, {"page": f"'{title}", "n": "-1"})
    assert not row["page"].lstrip().startswith(tuple("=+-@"))


def test_the_latex_tables_compile_fit_the_line_and_keep_wiki_text_as_text(require, tmp_path):
    require(shutil.which("pdflatex"), "needs pdflatex, with booktabs")
    titles = "[x] *", "\\input{x} 50% $ # ^ ~ & _", "Mjöllnir 剣 a--b", 'a\n\n`b" ' + "w" * 40
    arms = ["on", "off", *titles[:1], *(f"without:{it}" for it in titles[1:])]
    trials = [
        lost_game(Job(seed=seed, arm=arm)).model_copy(
            update={"scenario": scenario, "success": (seed + len(arm)) % 3 > 0}
        )
        for scenario in ("eat", "my_own")
        for arm in arms
        for seed in range(12)
    ]
    table = as_latex(compare(trials + results()))
    assert r"my\_own & 12 (12) & 67\% & 67\%" in table and "$-$214 [$-$" in table
    assert r"\textbackslash{}" in table and r"\"{o}" in table
    (tmp_path / "table.tex").write_text(table)
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\begin{table}\input{table}"
    )
    (tmp_path / "paper.tex").write_text(paper + r"\end{table}\end{document}")
    command = "pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode()


def test_every_trial_of_a_usual_study_gets_its_replay_and_long_games_while_time_lasts():
    def game(seed, steps, **job):
        changes = {"steps": steps, "record": "a path", "ending": Ending.DIED}
        return lost_game(Job(seed=seed)).model_copy(update=changes | job)

    trials = [game(seed, 30, scenario="eat") for seed in range(1280)]
    games = [game(seed, 30_000, knowledge=arm) for seed in range(2) for arm in ("on", "off")]
    assert planned_replays(games + trials) == [*trials, *games[:2], games[3]]
    assert len(planned_replays(trials * 10)) < 100
