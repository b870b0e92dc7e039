"""Replays of real games, opened from disk in Chromium."""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks.replay import time_opening
from rag_agent.episode.endings import Ending
from rag_agent.episode.record import read_record
from rag_agent.facts.catalogue import PASSIVE_ATTACK
from rag_agent.facts.fact import UNKNOWN, Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_eval.replay import page as viewer
from rag_eval.replay import selection
from rag_eval.replay.page import replay_path, write_replay
from wiki_index.lines import Line

SEED = 1_000_000
MARKUP = "</script><img src=x onerror='window.ran=1'><!-- &amp; {{ 7 * 7 }} \u2028 é"
# For each cell of the screen: its character, and the colour and left edge that it is drawn with.
DRAWN = """() => [...document.querySelectorAll("#screen div")].map(row =>
    [...row.children].flatMap(span => [...span.textContent].map((character, at) => {
        const range = new Range();
        range.setStart(span.firstChild, at);
        const style = getComputedStyle(span);
        return [character, style.color + style.backgroundColor, range.getBoundingClientRect().left];
    })))"""


class Trusting(Reader):
    reads = True

    def answer(self, name, fact, lines):
        said = tuple(line for line in lines if "harmless" in line.text)
        return Answer(0.0, said) if said else UNKNOWN


class Notes(NoKnowledge):
    def lines(self, query):
        if query.question is not PASSIVE_ATTACK:
            return ()
        texts = {"It is green.": "Looks", "It is harmless.": "Strategy"}
        url = "https://wiki.invalid/"
        return tuple(
            Line(it, it, title, "", url + title, "Notes", "CC0", "prose")
            for it, title in texts.items()
        )


class Reading(Resources):
    def facts(self, job):
        return Facts(NoKnowledge() if job.knowledge == "off" else Notes(), Trusting())

    def policy(self, job):
        return RulesPolicy()


def played(folder, resources, **job):
    """With what a spectator saw before each key, which the viewer has no part in."""
    job, seen = Job(**job), []
    record = folder / f"{job.name}.jsonl.gz"
    result = play_job(job, resources, record, lambda screen, _: seen.append(screen))
    decisions = list(read_record(record))
    return SimpleNamespace(
        result=result, seen=seen, decisions=decisions, page=write_replay(result, folder)
    )


def edited(game, folder, edit):
    lines = [decision.model_dump(mode="json") for decision in game.decisions]
    edit(lines)
    record = folder / "edited.jsonl"
    record.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return game.result.model_copy(update={"record": str(record)})


def step_of(game, number):
    return sum(len(keys) for it in game.decisions[: number - 1] for keys in it.keys)


def text_of(seen):
    return [bytes(row).decode() for row in seen.characters]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    return played(
        folder, Resources(Path()), seed=SEED, policy="oracle", knowledge="off", max_steps=600
    )


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return played(tmp_path_factory.mktemp("trial"), Reading(Path()), seed=SEED, scenario="touch")


@pytest.fixture(scope="module")
def tab(browser):
    """With its faults: whatever the console says, and any request for more than a page."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda it: it.url.startswith("file://") or faults.append(it.url))
    page.on("request", lambda it: it.resource_type == "document" or faults.append(it.url))
    return page, faults


@pytest.fixture
def visit(tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 800})

    def go(path, address=""):
        page.goto(path.as_uri() + address)
        page.wait_for_selector("#screen div")
        return page

    yield go
    page.goto("about:blank")
    assert not faults


def expect_step(page, step):
    expect(page.locator("#timeline")).to_have_attribute("aria-valuenow", str(step))


def expect_decision(page, number):
    expect(page.locator("#decision-title")).to_contain_text(f"Decision {number} of")


def test_every_step_shows_the_screen_that_the_agent_saw(game, visit):
    shown = visit(game.page).evaluate(
        """steps => Array.from({ length: steps }, () => {
            const rows = [...document.querySelectorAll("#screen div")].map(it => it.textContent);
            document.getElementById("next-step").click();
            return rows.join("|");
        })""",
        len(game.seen),
    )
    assert shown == ["|".join(text_of(seen)) for seen in game.seen]


@pytest.mark.parametrize("width", [1280, 380])
def test_the_screen_is_a_coloured_grid_that_fits_the_window(game, visit, width):
    step = max(range(600), key=lambda at: len(set(game.seen[at].colors.flat)))
    page = visit(game.page, f"#step={step}")
    page.set_viewport_size({"width": width, "height": 800})
    rows, inks = page.evaluate(DRAWN), set()
    left, right = rows[0][0][2], rows[0][79][2]
    for row, colors in zip(rows, game.seen[step].colors.tolist(), strict=True):
        for column, ((character, ink, x), color) in enumerate(zip(row, colors, strict=True)):
            assert x == pytest.approx(left + (right - left) * column / 79, abs=1)
            inks |= {(color or 8, ink)} if character != " " else set()
    assert len(inks) == len(dict(inks)) == len(set(dict(inks).values())) > 3
    assert left > 0 and right < width
    size = page.evaluate("[document.body.scrollWidth, document.documentElement.scrollHeight]")
    assert size[0] == width and (size[1] == 800 or width < 800)


def test_keys_and_buttons_move_through_the_game(game, visit):
    page = visit(game.page)
    third = step_of(game, 3)
    for key, button, step in [
        ("ArrowRight", "next-step", 1),
        ("ArrowLeft", "previous-step", 0),
        ("ArrowDown", "next-decision", step_of(game, 2)),
        ("ArrowDown", "next-decision", third),
        ("ArrowUp", "previous-decision", step_of(game, 2)),
        ("End", "end", 600),
        ("Home", "start", 0),
    ]:
        page.keyboard.press(key)  # which clicks the button
        assert page.get_attribute(f"#{button}", "data-key") == key.lower()
        expect_step(page, step)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("n")
    expect_step(page, 0)
    expect(page.locator("#next-changed")).to_be_disabled()


def test_it_plays_at_the_chosen_speed_pauses_and_stops_at_the_end(game, visit):
    page = visit(game.page)
    page.click("#play")
    expect(page.locator("#timeline")).not_to_have_attribute("aria-valuenow", "0")
    page.keyboard.press("Space")  # on the focused button, which must not be pressed twice
    expect(page.locator("#play")).to_contain_text("Play")
    paused = page.get_attribute("#timeline", "aria-valuenow")
    for key in "+=++++++-":
        page.keyboard.press(key)
    expect(page.locator("#speed")).to_have_text("300 steps/s")
    page.wait_for_timeout(100)
    expect_step(page, paused)
    page.keyboard.press("+")
    page.keyboard.press("Space")
    expect_step(page, 600)
    expect(page.locator("#play")).to_contain_text("Play")


def test_the_timeline_is_clicked_and_dragged_and_the_address_follows(game, visit):
    page = visit(game.page)
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 30)
    page.mouse.down()
    expect_step(page, 300)
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] - 200)
    page.mouse.up()
    page.mouse.move(box["x"] + 5, box["y"] + 30)
    expect_step(page, 150)
    page.wait_for_timeout(250)
    page.reload()
    expect_step(page, 150)
    assert page.locator("#screen div").all_text_contents() == text_of(game.seen[150])


def test_an_address_names_a_moment(game, visit):
    last = len(game.decisions)
    for address, step in [
        ("#decision=9", step_of(game, 9)),
        ("#changed", 0),
        ("#step=513", 513),
        ("#decision=0", 0),
        ("#decision=0,009", step_of(game, 9)),
        ("#step=0%2C513", 513),
        ("#decision=99999", step_of(game, last)),
        ("#%zz", 0),
        ("#END", 600),
    ]:
        expect_step(visit(game.page, address), step)


def test_a_changed_decision_shows_its_options_and_the_passage_behind_it(trial, visit):
    number, decision = next((n, it) for n, it in enumerate(trial.decisions, 1) if it.instead_of)
    page = visit(trial.page, "#changed")
    expect_decision(page, number)
    assert decision.goal in page.inner_text("#goal")
    assert page.inner_text(".chosen .words") == decision.choice
    assert page.inner_text(".unaided .words") == decision.instead_of
    assert page.locator("#options .score").all_text_contents() == [
        "ruled out" if it == -1 else f"{it:.3f}" for it in sorted(decision.scores, reverse=True)
    ]
    assert page.inner_text("#why .concluded").endswith("harm the attacker? No.")
    assert page.inner_text("#why .otherwise").endswith(f"chosen: {decision.instead_of}.")
    quotes = page.locator("blockquote p").all_text_contents()
    assert quotes == ["It is harmless.", "It is green."]
    assert "Strategy, Notes (CC0)" in page.inner_text(".cited cite")
    assert page.get_attribute(".cited a", "href") == "https://wiki.invalid/Strategy"
    facts = " ".join(page.inner_text("#settings").split())
    assert f"seed {SEED} arm on policy rules role Barbarian scenario touch" in facts


def test_it_jumps_between_changed_decisions_and_marks_them(game, visit, tmp_path):
    def change(lines):
        # One that types nothing shares its step, and here its rival shares its words too.
        twins = {"options": ["wait"] * 2, "scores": [float("-inf"), 1], "choice_index": 1}
        lines.insert(19, lines[19] | twins | {"keys": [], "instead_of": "wait"})
        for line in (lines[4], lines[20]):
            line["instead_of"] = line["options"][line["choice_index"] - 1]

    page = visit(write_replay(edited(game, tmp_path, change), tmp_path))
    for key, number in zip("nNnnpppn", (5, 20, 21, 21, 20, 5, 5, 20), strict=True):
        page.keyboard.press(key)
        expect_decision(page, number)
    assert page.locator("#options .tag").all_text_contents() == ["chosen", "without passages"]
    assert page.inner_text(".unaided .score") == "ruled out"
    marked = page.evaluate(
        """() => {
            const canvas = document.querySelector("canvas");
            const { data } = canvas.getContext("2d").getImageData(0, 2, canvas.width, 1);
            const columns = [...Array(canvas.width).keys()].filter(x => data[4 * x + 3] > 128);
            return columns.map(x => 600 * x / canvas.width);
        }"""
    )
    steps = {step_of(game, 5), step_of(game, 20)}
    assert {min(steps, key=lambda it: abs(it - x)) for x in marked} == steps
    assert all(min(abs(it - x) for it in steps) < 2 for x in marked)
    assert "Which passage decided was not tested" in page.inner_text("#why")
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * step_of(game, 5) / 600 + 5, box["y"] + 4)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * step_of(game, 5) / 600 + 7, box["y"] + 5)
    page.mouse.up()
    expect_step(page, step_of(game, 5))


def test_a_record_that_cannot_be_explained_does_not_claim_that_nothing_changed(
    game, visit, tmp_path
):
    assert "0 changed by retrieval" in visit(game.page).inner_text(".legend")
    result = edited(game, tmp_path, lambda lines: lines[0]["start"].update(unexplained="old code"))
    legend = visit(write_replay(result, tmp_path)).inner_text(".legend")
    assert "could not be worked out" in legend and "0 changed" not in legend


def test_the_last_frame_tells_of_the_death(visit, tmp_path):
    death = played(
        tmp_path,
        Resources(Path()),
        seed=SEED + 1,
        policy="random",
        knowledge="off",
        character="tou",
    )
    assert death.result.ending is Ending.DIED
    page = visit(death.page)
    expect(page.locator("#ending")).to_be_hidden()
    page.keyboard.press("End")
    expect(page.locator("#ending")).to_be_visible()
    assert page.inner_text("#ending") == f"Died: {death.result.cause}"
    assert page.locator("#screen div").all_text_contents() == text_of(death.seen[-1])
    said = [message for decision in death.decisions for message in decision.messages]
    assert page.locator("#messages li").last.text_content().endswith(said[-1])


def test_text_stays_text_and_only_web_addresses_are_links(trial, visit, tmp_path):
    urls = ["javascript:window.ran=1", "file:///notes.html", "", f'HTTP://wiki.invalid/"{MARKUP}']

    def spoil(lines):
        fields = ("name", "question", "title", "section", "text", "source", "licence")
        passage = dict.fromkeys(fields, MARKUP) | {"cited": True}
        lines[0] |= {"task": MARKUP, "thought": MARKUP}
        lines[0] |= {"goal": MARKUP, "messages": [MARKUP], "options": [MARKUP], "scores": [1]}
        passages = [passage | {"url": url, "id": str(at)} for at, url in enumerate(urls)]
        concluded = dict.fromkeys(("name", "fact", "question", "answer"), MARKUP) | {"stated": True}
        why = dict.fromkeys(("did", "unread", "without"), MARKUP)
        why |= {"concluded": [concluded], "passages": [str(at) for at in range(len(urls))]}
        lines[0] |= {"choice_index": 0, "passages": passages, "explanation": why}

    result = edited(trial, tmp_path, spoil).model_copy(update={"arm": MARKUP, "cause": MARKUP})
    page = visit(write_replay(result, tmp_path))
    places = ["#settings", "#outcome", "#ending", "#current-task", "#goal", "#thought"]
    places += ["#options", "#messages", "cite", ".cited p", ".did", ".concluded", ".otherwise"]
    assert [it for it in places if MARKUP not in page.locator(it).first.text_content()] == []
    assert page.locator("blockquote").count() == len(urls)
    assert [it.get_attribute("href") for it in page.locator("#why a").all()] == urls[-1:]
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_a_record_of_format_1_is_shown_with_no_path_of_the_machine(visit, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "formats/1/run", tmp_path / "run")
    [result] = Run.open(folder).results()
    record, note = Path(result.record), tmp_path / "private notes/sword.md"
    lines = gzip.decompress(record.read_bytes()).decode()
    assert "https://wiki.example/wiki/Long_sword" in lines
    lines = lines.replace("https://wiki.example/wiki/Long_sword", note.as_uri())
    record.write_bytes(gzip.compress(lines.encode()))
    crash = {"cause": f"OSError: no file '{note}'", "traceback": f'File "{note}", line 1'}
    path = write_replay(result.model_copy(update=crash | {"ending": Ending.CRASHED}), tmp_path)

    page = visit(path)
    assert page.locator("blockquote p").first.inner_text() == "To-hit bonus: +0"
    assert page.inner_text("#outcome") == "Crashed: OSError"
    html = path.read_text()
    [_, decisions] = re.findall(r'application/gzip">(.*?)<', html)
    content = html + gzip.decompress(base64.b64decode(decisions)).decode()
    assert "To-hit bonus" in content
    assert [it for it in (tmp_path.name, "private", "file:") if it in content] == []


def test_a_page_opens_alone_wherever_it_is_moved_and_the_benchmark_sees_it(game, visit, tmp_path):
    moved = Path(shutil.copy(game.page, tmp_path / "a name with #, % and é.html"))
    page = visit(moved)
    assert page.get_attribute("header a", "href") == "../index.html"
    page.goto("about:blank")
    time_opening(page, moved, 600)
    assert page.inner_text("#position") == "Step 600 of 600"


def test_a_page_is_written_again_only_when_it_is_out_of_date(trial, tmp_path, monkeypatch):
    def version(result):
        assert write_replay(result, tmp_path) == replay_path(result, tmp_path)
        return replay_path(result, tmp_path).stat().st_ino

    result = edited(trial, tmp_path, lambda lines: None)
    first = version(result)
    assert version(result) == first
    second = version(edited(trial, tmp_path, lambda lines: lines[0].update(goal="another")))
    assert second != first
    monkeypatch.setattr(viewer, "_page_sources", lambda: b"a newer viewer")
    assert version(result) != second


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (lambda lines: lines[1].update(turn=9999), "parts ways with the game at decision 2"),
        (lambda lines: lines[0].update(keys=["\N{SNOWMAN}"]), "parts ways .* at decision 1"),
        (lambda lines: lines[0].update(keys=["<yss"]), "parts ways .* at decision 1"),  # escapes
        (lambda lines: lines.pop(), "does not end as its game did"),
        (lambda lines: lines.clear(), "does not begin with the start"),
        (lambda lines: lines.append("rubbish"), "not a whole game record"),
    ],
)
def test_a_bad_record_is_refused_and_leaves_no_page(game, tmp_path, edit, complaint):
    with pytest.raises(UserError, match=f"{complaint}.* play the run again"):
        write_replay(edited(game, tmp_path, edit), tmp_path / "pages")
    assert not list(tmp_path.glob("pages/*"))


def test_a_file_of_the_users_is_not_replaced(game, tmp_path):
    replay_path(game.result, tmp_path).write_text("mine")
    with pytest.raises(UserError, match="may be your own file"):
        write_replay(game.result, tmp_path)


def test_a_record_with_no_result_or_end_is_replayed_by_itself(visit, cli, tmp_path):
    record = shutil.copy(Path(__file__).parents[1] / "formats/2/record.jsonl.gz", tmp_path)
    done = cli("replay", record)
    assert (done.returncode, done.stdout) == (0, f"{tmp_path}/record.html\n")
    assert "how it ended was not recorded" in visit(tmp_path / "record.html").inner_text("header")
    (tmp_path / "notes.txt").write_text("mine")
    done = cli("replay", tmp_path / "notes.txt")
    assert done.returncode == 2 and "not a whole game record" in done.stderr
    assert "No record at" in cli("replay", tmp_path / "gone.jsonl.gz").stderr


def test_a_game_without_a_record_is_refused_by_name(tmp_path):
    job = Job(seed=SEED, arm="partial:0.25")
    assert replay_path(lost_game(job), tmp_path) == tmp_path / f"{job.name}.html"
    with pytest.raises(UserError, match=f"{job.name} crashed and left no record"):
        write_replay(lost_game(job), tmp_path)


@pytest.fixture
def run(tmp_path):
    """Three games of four are played."""
    jobs = [Job(seed=SEED + n, policy="scripted", knowledge="off", max_steps=9) for n in range(4)]
    resources = Resources(Path())
    run = Run.create(jobs, resources, tmp_path / "run")
    list(run.play(jobs[:3], resources))
    return run


def test_games_are_chosen_by_name_or_all_together(run, monkeypatch):
    def seeds(*names, every=False):
        return [it.seed - SEED for it in selection.chosen_games(run, names, every)]

    assert seeds() == [0, 1, 2]
    assert seeds(" GAME-on-1000002", "run/games/game-on-1000000.jsonl.gz", "game-on-1000002") == [
        2,
        0,
    ]
    monkeypatch.setattr(selection, "FEW_GAMES", 2)
    assert seeds(every=True) == [0, 1, 2]
    for names, complaint in [
        ((), "has 3 games.*--all"),
        (("gam-on-1000001",), r"nearest names are: game-on-1000001, [^,]*, [^,]*\.$"),
        (("1000002",), r"nearest names are: game-on-1000002\.$"),
        (("game-on-1000003",), "has not been played"),
    ]:
        with pytest.raises(UserError, match=complaint):
            seeds(*names)


def test_the_command_writes_what_it_can_and_names_what_it_cannot(run, cli):
    (run.folder / "games/game-on-1000001.jsonl.gz").unlink()
    done = cli("replay", run.folder)
    pages = [run.folder / f"report/replays/game-on-{SEED + n}.html" for n in (0, 2)]
    assert done.stdout.splitlines() == list(map(str, pages))
    assert all(map(Path.is_file, pages))
    assert done.returncode == 2 and "game-on-1000001.jsonl.gz is missing" in done.stderr

    done = cli("replay", run.folder, "game-on-1000002", "--ttyrec")
    assert (done.returncode, done.stdout) == (0, f"{run.folder}/ttyrec/game-on-1000002.ttyrec\n")
    assert Path(done.stdout.strip()).is_file()


def test_a_long_games_page_lists_no_option_that_was_ruled_out(game, visit, tmp_path, monkeypatch):
    whole = visit(game.page)
    whole.keyboard.press("End")
    assert whole.locator("#options .ruled-out").count()
    others = whole.locator("#options li:not(.ruled-out)").all_text_contents()
    chosen = whole.text_content("#options .chosen")
    monkeypatch.setattr("rag_eval.replay.encoding.LONG_GAME", 500)
    page = visit(write_replay(game.result, tmp_path))
    page.keyboard.press("End")
    assert page.locator("#options li").all_text_contents() == others
    assert page.text_content("#options .chosen") == chosen
    assert "ruled out are not listed" in page.inner_text("body")
