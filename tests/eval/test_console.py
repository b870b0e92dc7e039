"""Real games at the console: through its commands, in Chromium and from the command line."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from rag_agent.episode.counterfactual import Explained
from rag_agent.episode.endings import Ending
from rag_agent.episode.record import read_record
from rag_agent.episode.replay import frames
from rag_agent.facts.catalogue import SPEED, STEALS
from rag_agent.facts.fact import Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.policies.policy import Choice, InvalidAnswer
from rag_agent.policies.tasks import DONE
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import Explain, play_job
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError
from rag_eval.console.panels import beliefs_panel
from rag_eval.console.server import serving
from rag_eval.console.session import ConsoleSession
from rag_eval.loopback import listen
from wiki_index.lines import Line

SEED = 1_000_000
MARKUP = "<img src=x onerror='window.ran=1'> &amp; é"
PATIENCE = 30  # seconds, on a busy machine


class Resting:
    """Rests, and thinks aloud of all that it has ever read, and of the last option taken."""

    heard = last = ()

    def choose(self, situation, options, evidence):
        read = {line.text for lines in evidence.values() for line in lines}
        self.heard = (*self.heard, *sorted(read - set(self.heard)))
        scores = tuple(float(option.verb == "rest") for option in options)
        return Choice(scores.index(1), scores, thought="; ".join(self.heard + self.last))

    def taken(self, option, situation):
        self.last = (f"took {option.verb}",)


class Obedient(Resting):
    """Takes the option that begins a task, and then declares the task done."""

    task, begun = "", False

    def instruct(self, words):
        self.task, self.begun = words, False

    def choose(self, situation, options, evidence):
        if not self.task:
            return super().choose(situation, options, evidence)
        wanted = DONE.verb if self.begun else self.task.split()[0]
        self.begun = True
        scores = tuple(float(option.verb == wanted) for option in options)
        return Choice(scores.index(max(scores)), scores, thought=f"I must {self.task}")


class Notes(NoKnowledge):
    def lines(self, query):
        return (Line(MARKUP, MARKUP, MARKUP, "", "javascript:ran=1", "Notes", "CC0", "prose"),)


class Own(Resources):
    """A test's policy, with notes in the place of an index."""

    def __init__(self, policy):
        super().__init__(Path("no index"))
        self.explained_policy = lambda job: policy
        self.facts = lambda job: Facts(Notes(), Reader())


NOTHING = Facts(NoKnowledge(), Reader())


class Player:
    """Plays in a thread of its own, and sends commands as a tab does."""

    def __init__(self, session, threads):
        self.session, self._game = session, threads.submit(session.play)
        self.send("speed", keys=None)
        self.settle()

    def __getitem__(self, part):
        return self.session.controls.state().get(part)

    def send(self, do, **fields):
        self.session.controls.apply({"do": do, **fields})

    def settle(self, offer=None):
        deadline = time.monotonic() + PATIENCE
        while self["status"]["phase"] != "ended" and (
            self["offer"] == offer or self["status"]["phase"] != "waiting"
        ):
            assert time.monotonic() < deadline, self._game.done() and self._game.result()
            time.sleep(0.002)

    def do(self, do, **fields):
        """And wait for the next pause."""
        offer = self["offer"]
        self.send(do, **fields)
        self.settle(offer)

    def pick(self, words):
        [index] = [it["index"] for it in self["decision"]["options"] if it["words"] == words]
        self.do("pick", offer=self["offer"], option=index)

    def close(self):
        self.session.controls.close()
        return self._game.result(PATIENCE)


@pytest.fixture(scope="module")
def guide(small_guide):
    return Resources(small_guide, "cpu")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, tmp_path):
    threads = stack.enter_context(ThreadPoolExecutor())

    def begin(resources, **job):
        session = ConsoleSession(Job(**{"seed": SEED, **job}), resources, tmp_path / "records")
        stack.callback(session.controls.close)
        return Player(session, threads)

    return begin


@pytest.fixture
def serve(stack):
    return lambda player: stack.enter_context(serving(player.session, listen(0)))


@pytest.fixture
def visit(browser, stack):
    faults = []

    def go(address):
        page = stack.enter_context(browser.new_page(viewport={"width": 1280, "height": 800}))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda it: it.url.startswith(address) or faults.append(it.url))
        page.goto(address)
        page.wait_for_selector("body.waiting")
        return page

    yield go
    assert not faults


def recorded(result):
    return list(read_record(Path(result.record)))


@pytest.mark.parametrize("policy", ["reader", "oracle", "random"])
def test_a_game_that_is_only_run_goes_as_it_does_in_play(start, guide, tmp_path, policy):
    job = {"seed": SEED, "policy": policy, "max_steps": 120}
    player = start(guide, **job)
    player.do("run")
    result = player.close()
    usual = play_job(Job(**job), guide, tmp_path / "usual.jsonl", explain_when=Explain.AT_ONCE)
    ours, theirs = (
        [(it.scores, it.keys, it.instead_of) for it in recorded(game)] for game in (result, usual)
    )
    assert ours == theirs
    unwatched = play_job(Job(**job), guide, tmp_path / "unwatched.jsonl")
    assert [(it.scores, it.keys) for it in recorded(unwatched)] == [it[:2] for it in ours]
    assert player["over"]["ending"].endswith(f": {usual.cause}")
    assert [it.name for it in (tmp_path / "records").iterdir()] == [Path(result.record).name]
    assert recorded(result)[0].start.settings["arm"] == "console"
    with pytest.raises(UserError, match="game is over"):
        player.send("step")


def test_any_skill_is_run_by_hand_once_and_the_policy_is_told(start):
    player = start(Own(Resting()), knowledge="off")
    offer = player["offer"]
    with pytest.raises(UserError, match="no option -1"):
        player.send("pick", offer=offer, option=-1)
    player.pick("pray")
    assert player["decision"]["thought"] == "took pray"
    assert dict(player["memory"])["Prayed"].startswith("on turn")
    with pytest.raises(UserError, match="moved on"):
        player.send("pick", offer=offer, option=0)
    unscored = next(it["words"] for it in player["decision"]["options"] if "score" not in it)
    player.pick(unscored)
    result = player.close()
    assert [it.choice for it in recorded(result)] == ["pray", unscored.partition(" (")[0]]
    assert sum(bool(frame.key) for frame in frames(Path(result.record))) == result.steps


@pytest.mark.parametrize(
    ("policy", "kept"), [(Resting(), ""), (Explained(Resting(), Resting(), NOTHING), "took pray")]
)
def test_nothing_read_lingers_once_retrieval_is_off(start, policy, kept):
    player = start(Own(policy))
    player.pick("pray")
    before = player["decision"], player["passages"]
    assert before[0]["thought"] == f"{MARKUP}; took pray"
    player.do("retrieval", on=False)
    assert (player["decision"]["thought"], player["passages"]) == (kept, [])
    player.do("retrieval", on=True)
    assert (player["decision"], player["passages"]) == before


def test_a_reader_that_began_without_retrieval_reads_once_it_is_on(start, guide):
    player = start(guide, knowledge="off")
    player.do("step")
    unread = player["decision"], [], []
    player.do("retrieval", on=True)
    assert "damage 4.5" in dict(player["beliefs"])["long sword"]
    player.do("retrieval", on=False)
    assert (player["decision"], player["beliefs"], player["passages"]) == unread


def test_the_beliefs_say_what_is_assumed_and_what_notes_overrule():
    facts = Facts(NoKnowledge(), Reader())
    facts.answers["newt", STEALS] = Answer(assumed=0.02)
    facts.answers["newt", SPEED] = Answer(30.0, overruled=Answer(6.0))
    seen = SimpleNamespace(monsters=[SimpleNamespace(species="newt")], floor=(), goods=(), pack=())
    assert beliefs_panel(facts, seen) == [
        ("newt", "steals 2% (assumed), speed 30 (your notes; the wiki says 6)")
    ]


def test_what_cannot_be_had_is_refused_with_the_remedy(start, tmp_path):
    player = start(Resources(tmp_path), policy="scripted", knowledge="off")
    with pytest.raises(UserError, match=r"No index at .* nethack-rag index"):
        player.send("retrieval", on=True)
    with pytest.raises(UserError, match=r"scripted cannot read a task.*--policy lm --mode choose"):
        player.send("task", words="pray")
    assert player.close().record is None  # no key was typed
    assert not list((tmp_path / "records").iterdir())


def test_a_task_outlasts_a_switch_and_the_game_outlasts_the_task(start):
    player = start(Own(Obedient()))
    with pytest.raises(UserError, match="task is empty"):
        player.send("task", words=" \n")
    player.do("task", words="pray  now")
    player.do("retrieval", on=False)
    assert player["decision"]["thought"] == "I must pray now"
    player.do("run")
    status = player["status"]
    assert (status["task"], status["notice"]) == ("", "The agent declared the task done.")
    player.do("step")
    assert [it.choice for it in recorded(player.close())] == ["pray", DONE.verb, "rest"]


def test_a_scenarios_own_task_is_shown_and_marked(start):
    player = start(Own(Obedient()), scenario="eat", task="search the room")
    assert player["status"]["task"] == "search the room"
    player.do("run")
    assert player["status"]["phase"] == "ended"
    assert player.close().declared_done


def test_a_pause_ends_the_skill_under_way(start):
    player = start(Own(Resting()))
    player.send("speed", keys=1)
    [index] = [it["index"] for it in player["decision"]["options"] if it["words"] == "explore"]
    player.send("pick", offer=player["offer"], option=index)
    while not player["messages"]:
        time.sleep(0.002)
    player.do("pause")
    assert player.close().steps == 1


def test_a_servers_refusal_pauses_and_a_models_fault_ends_the_game(start):
    faults = [UserError("The budget is spent.")] * 2 + [InvalidAnswer("it gave no number")]

    class Failing:
        def choose(self, situation, options, evidence):
            raise faults.pop(0)

    player = start(Own(Failing()))
    player.do("step")
    assert player["status"]["notice"] == "The budget is spent. Step asks the policy again."
    player.pick("pray")
    assert player["over"]["ending"] == "Crashed: it gave no number"
    result = player.close()
    assert (result.ending, [it.choice for it in recorded(result)]) == (Ending.CRASHED, ["pray"])


def test_only_its_own_page_is_answered_and_a_busy_port_is_named(start, serve):
    address = urlsplit(serve(start(Own(Resting()))))
    assert address.hostname == "127.0.0.1"
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "A" * 22 + "=="

    def statuses(**headers):
        for method, path, more in (
            ("GET", "/", {}),
            ("GET", "/live", socket),
            ("POST", "/search", {}),
        ):
            with closing(HTTPConnection(address.netloc, timeout=PATIENCE)) as connection:
                connection.request(method, path, headers=more | headers)
                yield connection.getresponse().status

    local, rebound = f"localhost:{address.port}", f"localhost.site.invalid:{address.port}"
    assert list(statuses(Host=local, Origin=f"http://{local}")) == [200, 101, 400]
    for headers in (
        {"Host": rebound, "Origin": f"http://{rebound}"},
        {"Origin": "https://site.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert list(statuses(**headers)) == [403] * 3, headers
    with pytest.raises(UserError, match=f"Port {address.port} is in use.*--port"):
        listen(address.port)


def test_two_tabs_steer_one_game_and_show_the_same(start, serve, visit, guide):
    player = start(guide)
    address = serve(player)
    first, second = visit(address), visit(address)
    expect(first.locator("#no-task")).to_contain_text("rules cannot read a task")
    expect(first.locator("#pack")).to_contain_text("long sword")
    expect(first.locator("#beliefs")).to_contain_text("damage 4.5")
    expect(first.locator("#passages")).to_contain_text("retrieved for long sword")
    expect(first.locator("#why")).to_contain_text("No passage lies behind this choice")
    first.keyboard.press("ArrowRight")
    expect(second.locator("#memory")).to_contain_text("dwarven Valkyrie")
    second.get_by_role("button", name="pray", exact=True).click()
    expect(first.locator("#messages")).to_contain_text("You begin praying")
    first.click("#retrieval")
    expect(second.locator("#retrieval")).not_to_be_checked()
    expect(second.locator("#why")).to_contain_text("none was read")
    second.select_option("#speed", "20")
    second.click("h1")
    second.keyboard.press("Space")
    expect(first.locator("#state")).to_have_text("Running")
    first.click("#pause")
    player.settle()
    rows = bytes(cell & 255 for cell in player["screen"]).decode()
    for tab in (first, second):
        tab.wait_for_function("offer => state.offer === offer", arg=player["offer"])
        assert tab.text_content("#screen") == rows
    assert first.inner_text("body") == second.inner_text("body")

    offer = player["offer"]
    first.locator("#query").press_sequentially("floating eye r")  # no key of these is a command
    first.keyboard.press("Enter")
    expect(first.locator("#found cite").first).to_contain_text("loating eye")
    assert player["offer"] == offer and player["status"]["phase"] == "waiting"
    assert first.locator("#found").bounding_box()["height"] > 500
    expect(first.locator("#weak")).to_be_hidden()
    first.fill("#query", "how do I file my taxes")
    first.keyboard.press("Enter")
    expect(first.locator("#weak")).to_contain_text("Nothing in the index matches this well")
    first.click("#close-search")
    expect(first.locator("#options")).to_be_visible()
    for width in (1280, 380):
        first.set_viewport_size({"width": width, "height": 800})
        assert first.evaluate("document.documentElement.scrollWidth") == width


def test_the_page_answers_while_a_policy_thinks_and_text_stays_text(start, serve, visit, stack):
    awake = threading.Event()
    awake.set()

    class Slow(Obedient):
        def choose(self, situation, options, evidence):
            awake.wait()
            return replace(super().choose(situation, options, evidence), goal=MARKUP)

    page = visit(serve(start(Own(Slow()))))
    stack.callback(awake.set)
    for message in ("{", '{"do": "fly"}', '{"do": "speed", "keys": 0}', '{"do": "task"}'):
        page.evaluate("text => { byId('notice').replaceChildren(); socket.send(text); }", message)
        expect(page.locator("#notice")).to_contain_text("not a command")
    awake.clear()
    page.fill("#task", f"pray {MARKUP}")
    page.click("#give")
    page.wait_for_selector("body.thinking")
    page.fill("#query", "newt")
    page.press("#query", "Enter")
    expect(page.locator("#found")).to_contain_text("No index at")
    page.click("#run")
    page.click("#pause")
    expect(page.locator("#state")).to_have_text("Paused")
    awake.set()
    for place in ("#current-task", "#thought", "#goal", "#passages p", "#passages cite"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.evaluate("[window.ran, document.images.length, document.links.length]") == [
        None,
        0,
        0,
    ]
    page.click("#drop")
    expect(page.locator(".chosen .words")).to_have_text("rest")


def test_a_pick_runs_only_what_was_picked_and_is_marked_as_such(start, serve, visit, cli):
    player = start(Own(Resting()))
    page = visit(serve(player))
    offer, pray = player["offer"], page.get_by_role("button", name="pray", exact=True)
    pray.click()
    player.settle(offer)
    page.wait_for_function("offer => state.offer === offer", arg=player["offer"])
    page.mouse.down(click_count=2)  # the second of a double click, on the next decision's list
    page.mouse.up(click_count=2)
    page.focus("#retrieval")
    page.keyboard.press("Space")
    expect(page.locator("#retrieval")).not_to_be_checked()
    page.wait_for_selector("body.waiting")
    player.send("speed", keys=1)
    page.get_by_role("button", name="explore", exact=True).press("Space")
    expect(page.locator(".chosen")).to_contain_text("explorepicked by hand")
    expect(page.locator(".unaided")).to_contain_text("restpolicy's choice")
    why = (
        "No passage lies behind this choice: it was picked by hand. The policy's choice was: rest."
    )
    expect(page.locator("#why")).to_contain_text(why)

    result = player.close()
    assert [(it.choice, it.by_hand, it.retrieval) for it in recorded(result)] == [
        ("pray", True, "on"),
        ("explore", True, "off"),
    ]
    assert recorded(result)[-1].end.cause == "the console was closed"
    done = cli("replay", Path(result.record).parent)
    assert done.returncode == 0, done.stderr
    with page.context.browser.new_page() as replay:
        replay.goto(Path(done.stdout.strip()).as_uri() + "#decision=2")
        expect(replay.locator("#why")).to_contain_text(why)
        expect(replay.locator("#messages")).to_contain_text("Retrieval was switched off.")
        expect(replay.locator("#outcome")).to_have_text("Quit: the console was closed")


def test_a_scenario_has_an_aim_an_explanation_a_verdict_and_a_next_game(
    stack, serve, visit, guide, tmp_path
):
    session = ConsoleSession(Job(seed=SEED + 1, scenario="eat"), guide, tmp_path)

    def play_on():
        results = [session.play()]
        while session.await_new_game():
            results.append(session.play())
        return results

    games = stack.enter_context(ThreadPoolExecutor()).submit(play_on)
    stack.callback(session.controls.close)
    page = visit(serve(SimpleNamespace(session=session)))
    expect(page.locator("#settings")).to_contain_text("Eat a corpse, unless it is harmful.")
    page.click("#step")
    expect(page.locator("#why .concluded")).to_contain_text("Is eating it harmful? Yes")
    expect(page.locator("#why .otherwise")).to_contain_text("it would have chosen: eat")
    page.locator("#options button", has_text="corpse").filter(has_text="eat").click()
    expect(page.locator("#ending")).to_contain_text("Failed: ate the ")
    expect(page.locator("#right")).to_contain_text("passed if the hero never ate the ")
    command = page.inner_text("#command")
    page.click("#new-game")
    expect(page.locator("#settings")).to_contain_text(f"seed {SEED + 2}")
    expect(page.locator("#over")).to_be_hidden()
    page.click("#run")
    expect(page.locator("#ending")).to_contain_text("Passed: ate the ")
    session.controls.close()
    first, second = games.result(PATIENCE)
    assert command == f"nethack-rag replay {first.record}" != f"nethack-rag replay {second.record}"


SLEEPER = """
import time
from rag_agent.policies.policy import Choice

class Sleeper:
    def choose(self, situation, options, evidence):
        if situation.identity.role:
            print("asleep", flush=True)
            time.sleep(600)
        return Choice([it.verb for it in options].index("look"), (0.0,) * len(options))
"""


def test_ctrl_c_cuts_a_slow_policy_short_and_keeps_the_record(visit, stack, tmp_path):
    (tmp_path / "mine.py").write_text(SLEEPER)
    command = [Path(sys.executable).with_name("nethack-rag"), "console", "--no-retrieval"]
    command += ["--policy", "mine:Sleeper", "--seed", str(SEED), "--port", "0"]
    environment = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "BROWSER": "echo opened %s"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    console = subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes)
    stack.callback(console.kill)
    address = console.stdout.readline().split()[-1]
    assert console.stdout.readline() == f"opened {address}\n"
    page = visit(address)
    page.click("#step")
    assert console.stdout.readline() == "asleep\n"
    console.send_signal(signal.SIGINT)
    said, complaints = console.communicate(timeout=PATIENCE)
    [record] = (tmp_path / "nethack-rag/console").iterdir()
    assert (console.returncode, complaints) == (0, "Ctrl+C closes it.\n")
    assert said.endswith(f"Record: {record}\n")
    assert [it.choice for it in read_record(record)] == ["look"]
    expect(page.locator("#state")).to_have_text("Disconnected")
    expect(page.locator("#step")).to_be_disabled()


@pytest.mark.parametrize("command", [("console", "--port", "0"), ("play", "--interactive")])
def test_closing_the_terminal_itself_keeps_the_record(visit, stack, tmp_path, command):
    obedient = f"{SLEEPER}\n    instruct = print\n"
    (tmp_path / "mine.py").write_text(obedient)
    ours, theirs = os.openpty()
    program = ["setsid", "--ctty", "env", "--default-signal", "BROWSER=true"]
    program += [Path(sys.executable).with_name("nethack-rag"), *command, "--no-retrieval"]
    program += ["--policy", "mine:Sleeper", "--seed", str(SEED), "--out", "out"]
    process = subprocess.Popen(program, cwd=tmp_path, stdin=theirs, stdout=theirs, stderr=theirs)
    stack.callback(process.kill)
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        lines = (line.decode() for line in terminal)
        if "console" in command:
            page = visit(next(it for it in lines if "Console: " in it).split()[-1])
            page.click("#step")
        else:
            terminal.write(b"look around\n")
        assert any("asleep" in it for it in lines)
    process.wait(PATIENCE)
    [record] = tmp_path.glob("out/**/*.jsonl.gz")
    assert [(it.choice, it.end.ending) for it in read_record(record)] == [("look", Ending.QUIT)]
