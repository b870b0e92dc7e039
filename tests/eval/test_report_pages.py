"""The report of a real study, in Chromium: from disk, and served."""

import gzip
import re
import shutil
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from benchmarks import explanations as benchmark
from rag_agent.episode.record import read_record
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_eval.analysis.comparison import compare
from rag_eval.analysis.wording import answer
from rag_eval.loopback import listen
from rag_eval.report.page import add_replays, write_report
from rag_eval.report.server import serving
from rag_eval.studies.study import run_study

SEED = 1_000_000
WHY = "#why > p, #why > blockquote > p"


@pytest.fixture(scope="module")
def run(small_guide, tmp_path_factory):
    """This index has no page on any potion."""
    run = run_study(
        index=small_guide, policy="parser", scenarios=["touch", "armor", "potion"], pairs=2,
        games=1, max_steps=300, seed=SEED, references=[], out=tmp_path_factory.mktemp("run"),
        workers=1,
    )  # fmt: skip
    write_report(run, results := run.results(), compare(results))
    add_replays(run, results, lambda *_: None)
    return run


@pytest.fixture
def page(browser):
    with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults


def visit(page, run, name):
    page.goto((run.folder / "report").as_uri() + f"/{name}")


def column(page, number):
    return page.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_an_example_and_its_replay_give_the_same_explanation(run, page):
    visit(page, run, "index.html")
    example = page.locator(".example", has_text="in armor").first
    example.evaluate("it => it.open = true")
    did, fact, otherwise = example.locator(".why > p").all_inner_texts()
    quote = example.locator(".why > blockquote").inner_text().split("\n")[0]
    assert re.fullmatch(r".*: What is its armor class\? \d\.", fact)
    assert quote == f"AC: {fact[-2]}"
    assert otherwise.startswith("Without this passage, it would have chosen: ")
    example.get_by_role("link", name="Replay").click()
    expect(page.locator(WHY)).to_have_text([did.removeprefix("It chose: "), fact, quote, otherwise])


def test_a_page_is_credited_only_for_what_it_decided_and_shows_its_count(run, page):
    trials = [it for it in run.results() if it.scenario and it.arm == "on"]
    for trial in trials:
        changed = [it for it in read_record(Path(trial.record)) if it.explanation]
        assert set(trial.pages) == {it.passages[0].title for it in changed if it.passages[0].cited}
    failed = {(it.scenario, it.seed) for it in run.results() if it.arm == "off" and not it.success}
    helped = [it for it in trials if it.success and (it.scenario, it.seed) in failed]
    visit(page, run, "index.html")
    rows = [it.split() for it in page.locator(".pages.helped tbody tr").all_inner_texts()]
    assert {" ".join(it[:-1]): int(it[-1]) for it in rows} == {
        title: sum(title in it.pages for it in helped) for trial in helped for title in trial.pages
    }


def test_the_answer_owns_up_to_trials_with_no_page_and_two_games_draw_no_curve(run):
    assert (
        "In 4 of the 12 trials of arm on, the index has no page on the subject (potion 4). They "
        "are counted. Without them, the difference from off is "
    ) in " ".join(answer(run.results()))
    assert not (run.folder / "report/survival.svg").exists()
    assert "A survival curve needs 20 games" in (run.folder / "report/index.html").read_text()


def test_games_are_filtered_by_column_sorted_and_counted_and_back_keeps_that(run, page):
    def names(**wanted):
        some = (it for it in run.results() if wanted.items() <= dict(it).items())
        return [Path(it.record).name.removesuffix(".jsonl.gz") for it in some]

    visit(page, run, "games.html")
    assert page.locator("tbody a").count() == len(names()) == 26
    assert "put on the" in page.locator("tr", has_text="armor-off-1000000").inner_text()
    for words, expected in (
        ("armor on failed", []),
        ("ON failed", names(arm="on", success=False)),
        ("1000002 touch", names(seed=SEED + 2, scenario="touch")),
        ("100000", []),
    ):
        page.fill("[name=words]", words)
        assert column(page, 1) == expected
        assert page.inner_text("#count") == f"{len(expected)} of 26 games"
    page.fill("[name=words]", "")
    page.select_option("[name=arm]", "off")
    page.get_by_role("button", name="turns").dblclick()
    turns = [it.turns for it in run.results() if it.arm == "off"]
    assert column(page, 7) == list(map(str, sorted(turns, reverse=True)))
    shown = column(page, 1)
    page.locator("tbody a").first.click()
    page.wait_for_selector("#screen div")
    page.go_back()
    expect(page.locator("tbody td:first-child")).to_have_text(shown)
    expect(page.locator("[name=arm]")).to_have_value("off")


@pytest.mark.parametrize("name", ["armor-off-1000000", "game-on-1000000"])
def test_a_game_opens_beside_its_twin_where_they_part(run, page, name):
    other = name.replace("-off", "-on") if "-off" in name else name.replace("-on", "-off")
    ours, theirs = (list(read_record(Path(run.result(it).record))) for it in (name, other))
    at = next(at for at, it in enumerate(ours) if it.choice != theirs[at].choice)
    visit(page, run, f"replays/{name}.html")
    expect(page.locator("#decision-title")).to_contain_text(f"Decision {at + 1} of")
    assert page.inner_text("#own-choice").startswith(ours[at].choice)
    assert page.inner_text("#twin-choice") == theirs[at].choice
    assert page.inner_text("#screen") == page.inner_text("#twin-screen")
    own, twin = (page.locator(it).bounding_box() for it in ("#screen", "#twin-screen"))
    assert own["y"] == twin["y"] and own["x"] + own["width"] < twin["x"]
    page.keyboard.press("End")
    assert page.inner_text("#screen") != page.inner_text("#twin-screen")
    page.keyboard.press("d")
    expect(page.locator("#parting-note")).to_have_text("The two games part here.")
    page.keyboard.press("t")
    expect(page.locator("#twin")).to_be_hidden()


def test_a_failed_trial_says_so_and_what_was_right(run, page):
    subject = run.result("touch-off-1000000").subject
    visit(page, run, "replays/touch-off-1000000.html")
    assert page.inner_text("#outcome").startswith("Failed: never killed")
    assert page.inner_text("#right") == (
        f"This trial is passed if the hero killed the {subject} in melee."
    )
    page.get_by_role("link", name="This seed's replays").click()
    expect(page.locator("tbody td:first-child")).to_have_text(
        ["touch-on-1000000", "touch-off-1000000"]
    )


def test_no_page_overflows_a_phone(run, page):
    page.set_viewport_size({"width": 320, "height": 700})
    for name in ("index.html", "games.html", "replays/armor-on-1000000.html"):
        visit(page, run, name)
        page.wait_for_selector("h2:text('Decision'), tbody")
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320, name


def test_a_served_report_makes_a_replay_when_it_is_opened(run, page, tmp_path):
    moved = Run.open(shutil.copytree(run.folder, tmp_path / "run"))
    shutil.rmtree(moved.folder / "report/replays")
    write_report(moved, results := moved.results(), compare(results))
    assert "--serve" in (moved.folder / "report/games.html").read_text()
    Path(moved.result("potion-on-1000000").record).unlink()
    with serving(moved, listen(0), lambda _: None) as address:
        page.goto(address)
        page.get_by_role("link", name="All games").click()
        page.get_by_role("link", name="game-off-1000000").click()
        expect(page.locator("#twin-screen")).to_contain_text("Dlvl")
        lost = requests.get(f"{address}replays/potion-on-1000000.html")
        assert lost.status_code == 404 and "is missing" in lost.text
        assert requests.get(f"{address}%2e%2e/run.json").status_code in (403, 404)
        assert requests.get(address, headers={"Origin": "https://site.invalid"}).status_code == 403


def test_the_benchmark_passes_true_citations_and_fails_false_ones(run, small_guide, tmp_path):
    resources = Resources(small_guide)
    drawn = benchmark.draw(run, 4)
    checked = [it for each in drawn.items() for it in benchmark.check(*each, resources)]
    assert [it.all_change for it in checked] == [True] * 4
    assert [it.in_trial for it in checked].count(True) == 2

    record = Path(run.result("armor-on-1000000").record)
    at, decision = next((at, it) for at, it in enumerate(read_record(record)) if it.explanation)
    idle = next(it.id for it in decision.passages if not it.cited)
    text = gzip.decompress(record.read_bytes()).decode()
    false = text.replace(f'"passages":["{decision.passages[0].id}"]', f'"passages":["{idle}"]')
    (tmp_path / "false.jsonl").write_text(false)
    [found] = benchmark.check(tmp_path / "false.jsonl", {at}, resources)
    assert (found.first_changes, found.all_change, found.any_one_changes) == (False, False, True)


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("While nagas are safe, one is not.", True),
        ("Strategy: It bites.", True),
        ("Speed: 12", True),
        ("While nagas are safe,", False),
        ("one is not.", False),
        ("Speed: 1", False),
    ],
)
def test_the_benchmark_knows_half_a_sentence(text, whole):
    page = "Speed: 12\nIt bites. While nagas are safe, one is not. Flee."
    assert benchmark.is_whole(text, page) is whole
