"""What a model that chooses is told and offered, with a script in the model's place."""

import signal
from copy import copy
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent import defaults
from rag_agent.agent import Agent
from rag_agent.arms.registry import ARMS, EDITING
from rag_agent.episode.endings import StallWatch, StepLimit
from rag_agent.episode.episode import Episode
from rag_agent.episode.interactive import InteractiveAgent
from rag_agent.episode.record import Start, read_record, recorded, write_record
from rag_agent.episode.replay import frames
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.levels import read_des
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.observation.things import Attitude, Monster, item
from rag_agent.policies.goals import Goal
from rag_agent.policies.lm.choosing import ChoosingPolicy, pages_for
from rag_agent.policies.lm.conversation import Pick
from rag_agent.policies.lm.layout import Section, lay_out
from rag_agent.policies.lm.menu import labels
from rag_agent.policies.lm.prompting import Prompting, copy_prompts, read_prompts
from rag_agent.policies.tasks import Instruction
from rag_agent.runner.job import Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.skills.catalogue import ALL_SKILLS
from rag_agent.skills.option import Option
from rag_base.errors import Unfinished, UserError
from rag_eval.studies.study import load_study
from rag_prompts.script import script, shipped

SEED = 1_000_000
DONE = "declare the task done"
LOOK_UP, ASK = "look up a page in the wiki", "ask the wiki a question"


class Parrot:
    """Says its lines in order, and calls any that is a function."""

    window = None

    def __init__(self, *lines):
        self.lines, self.prompts, self.offers = list(lines), [], []

    def count(self, text):
        return len(text.split())

    def pick(self, prompt, answers):
        self.offers.append(list(answers))
        said = self.write(prompt, 0)
        assert said in answers, (said, answers)
        return Pick(said, tuple(float(it == said) for it in answers))

    def write(self, prompt, tokens):
        self.prompts.append(prompt)
        line = self.lines.pop(0)
        return line() if callable(line) else line


@pytest.fixture
def play(room, tmp_path):
    def run(model, task=None, knowledge=None, agent=Agent, steps=60, spectator=None, **prompting):
        policy = ChoosingPolicy(model, Prompting(mode="choose", **prompting))
        player, setup = (
            agent(policy, Facts(knowledge or NoKnowledge(), Reader())),
            Setup(SEED, "val-hum", read_des(room)),
        )
        if task:
            player.assign(task)
        with Game(setup) as game:
            episode = Episode(game, player, [StallWatch(), StepLimit(steps)], spectator)
            start = Start(setup=setup, settings={})
            write_record(tmp_path / "game.jsonl", recorded(start, episode.decisions()))
        assert not episode.traceback, episode.traceback
        assert sum(bool(it.key) for it in frames(tmp_path / "game.jsonl")) == episode.tally.steps
        return episode, list(read_record(tmp_path / "game.jsonl"))

    return run


def test_a_task_is_carried_out_and_declared_done(play):
    model = Parrot("pick up the spear", "go downstairs", DONE)
    episode, decisions = play(model, Instruction("pick up the spear, then go downstairs"))
    assert (episode.verdict.cause, episode.declared_done) == ("declared the task done", True)
    assert [it.choice for it in decisions] == ["look", "pick up a spear", "descend", DONE]
    assert episode.tally.depth == 2
    assert {it.task for it in decisions} == {"pick up the spear, then go downstairs"}
    last = model.prompts[-1]
    assert last == decisions[-1].exchanges[0].prompt
    assert last.index("you chose to pick up the spear") < last.index("you chose to go downstairs")
    assert "hostile floating eye, 4 steps east" in model.prompts[0]


def test_done_can_be_switched_off(play):
    model = Parrot("wait a turn")
    episode, _ = play(model, Instruction("wait", may_finish=False, decisions=2))
    assert DONE not in model.offers[0]
    assert (episode.verdict.cause, episode.declared_done) == (
        "used up the task's 2 decisions",
        False,
    )


def test_with_no_task_it_chooses_among_all_the_goals_and_options(play):
    model = Parrot(Goal.EQUIP, "pick up the spear", "go downstairs", Goal.GROW, *["rest"] * 30)
    _, decisions = play(model, look_ups=0, steps=30)
    assert model.offers[0] == model.offers[3] == list(Goal)  # again on the new level
    assert len(model.offers[1]) == len(decisions[1].options)
    assert [it.goal for it in decisions[1:4]] == [Goal.EQUIP, Goal.EQUIP, Goal.GROW]
    assert "Your goal: equip" in model.prompts[1]
    for prompt, offer in zip(model.prompts, model.offers, strict=True):
        assert all(f"\n- {answer}\n" in prompt for answer in offer)


def test_the_least_budget_still_shows_the_task_and_every_option(play):
    model = Parrot("pick up the spear", DONE)
    play(model, Instruction("word " * 150), context=100)
    assert "Options with your pack:" in model.prompts[1]
    assert all(f"\n- {answer}\n" in model.prompts[1] for answer in model.offers[1])
    assert "word " * 149 in model.prompts[1]
    assert "You are playing" not in model.prompts[1]


def test_it_thinks_before_it_chooses(play):
    model = Parrot("The spear\nis near.", DONE)
    _, decisions = play(model, Instruction("think"), think=50)
    assert decisions[1].thought == "The spear is near."
    assert "The spear is near." in model.prompts[1]


def test_a_long_thought_is_never_cut_from_its_own_choice(play):
    model = Parrot("hmm " * 190, DONE)
    play(model, Instruction("think"), think=200, context=400)
    assert "hmm " * 189 in model.prompts[1]


def test_it_looks_up_a_page_and_asks_a_question_of_its_own(play, resources):
    model = Parrot(LOOK_UP, "floating eye", ASK, "How fast is a newt?", DONE)
    _, decisions = play(model, Instruction("read"), resources.knowledge(Job(seed=SEED)))
    assert not {LOOK_UP, ASK} & set(model.offers[-1])  # its two look-ups are spent
    own = [it for it in decisions[1].passages if it.question == "own"]
    assert sum(it.name == "floating eye" for it in own) > 3
    assert any(it.name == "newt" and "Speed" in it.text and it.cited for it in own)
    assert all(it.text.removeprefix(f"{it.name}: ") in model.prompts[-1] for it in own)
    assert "newt" not in model.prompts[0]


def test_the_arms_differ_only_in_the_notes(play, resources):
    on, off = (Parrot(ASK, "How fast is a newt?", DONE) for _ in range(2))
    play(on, Instruction("read"), resources.knowledge(Job(seed=SEED)))
    play(off, Instruction("read"))
    assert on.offers == off.offers
    blocks = [it for it in on.prompts[0].split("\n\n") if not it.startswith("Wiki notes on")]
    assert blocks == off.prompts[0].split("\n\n") != on.prompts[0].split("\n\n")
    assert "Nothing was found for: How fast is a newt?" in off.prompts[-1]


@pytest.mark.parametrize("arm", sorted(ARMS.keys() - {*EDITING, "perfect"}))
def test_a_question_of_its_own_obeys_the_arm(resources, arm):
    def about_newts(name):
        knowledge = resources.knowledge(Job(seed=SEED, knowledge=name))
        evidence = Evidence(Facts(knowledge, Reader()), pages_for("How fast is a newt?", knowledge))
        about = (lines for query, lines in evidence.items() if query.name == "newt")
        return [line for lines in about for line in lines if line.title.lower() == "newt"]

    found = about_newts({"partial": "partial:0", "without": "without:Newt"}.get(arm, arm))
    assert bool(found) == (arm in ("on", "monsters", "infobox", "prose"))
    assert arm not in ("infobox", "prose") or {line.part for line in found} == {arm}


@pytest.mark.parametrize("arm", ["shuffled", "irrelevant"])
def test_the_names_that_a_search_finds_do_not_give_the_answer_away(resources, arm):
    def first(name, seed):
        knowledge = resources.knowledge(Job(seed=seed, knowledge=name))
        return pages_for("Which monster paralyses with its passive attack?", knowledge)[0].name

    assert sum(first(arm, seed) == first("on", seed) for seed in range(SEED, SEED + 10)) <= 1


def test_nothing_read_outlasts_retrieval(play, resources):
    agents = []

    def switch_off():
        agents[0].facts = Facts(NoKnowledge(), Reader())
        return "wait a turn"

    def agent(*given):
        agents.append(Agent(*given))
        return agents[0]

    model = Parrot("?", ASK, "How fast is a newt?", "A newt is slow.", switch_off, "Well.", DONE)
    play(model, Instruction("read"), resources.knowledge(Job(seed=SEED)), agent, think=9)
    assert "newt" in model.prompts[4]
    assert "newt" not in model.prompts[5]
    assert "Wiki notes on" not in model.prompts[5]


def test_asking_a_copy_leaves_the_policy_as_it_was(play):
    class AsksTwice(Agent):
        def decide(self, situation):
            original, self.policy = self.policy, copy(self.policy)
            super().decide(situation)
            self.policy = original
            return super().decide(situation)

    model = Parrot("pray", "pick up the spear", "pray", DONE)
    play(model, Instruction("wait"), agent=AsksTwice)
    assert model.prompts[2] == model.prompts[3]
    assert "chose to pray" not in model.prompts[3]


def test_ctrl_c_interrupts_the_task_and_keeps_the_game(play):
    class Person:
        typed, told = ["first", " ", "x" * 2000, "second", "dear", "third"], []

        def ask(self, seen):
            if not self.typed:
                raise EOFError
            return self.typed.pop(0)

        def show(self, decision):
            self.told.append(str(decision.chosen))

        def tell(self, words):
            self.told.append(words)

    def agent(*given):
        made = InteractiveAgent(*given, Person(), Instruction(""))
        signal.signal(signal.SIGINT, made.on_ctrl_c)
        return made

    def while_walking(seen, decision):
        if decision.chosen.verb == "descend":
            signal.raise_signal(signal.SIGINT)

    def spent():
        raise Unfinished("The budget is spent.")

    def while_thinking():
        signal.raise_signal(signal.SIGINT)

    before = signal.getsignal(signal.SIGINT)
    model = Parrot("pick up the spear", while_thinking, "go downstairs", spent, DONE)
    try:
        episode, decisions = play(model, agent=agent, spectator=while_walking)
    finally:
        signal.signal(signal.SIGINT, before)
    assert [it.task for it in decisions] == ["first", "first", "second", "third"]
    assert Person.told.count("The task was interrupted.") == 2
    assert any("Shorten it" in words for words in Person.told)
    assert "a spear" in model.prompts[-1].partition("Your pack:")[2].partition("\n\n")[0]
    assert (episode.tally.depth, episode.verdict.cause) == (1, "the player ended the game")


LINES = st.lists(st.text("ab \n", min_size=1, max_size=40).filter(str.strip), max_size=25)


@given(LINES, LINES, LINES, st.integers(1, 400), st.integers(0, 900))
def test_a_prompt_keeps_its_budget_and_its_whole_question(lasting, events, present, asked, budget):
    question = "q" * asked
    parts = [Section("L:", lasting)], Section("E:", events), [Section("P:", present)]
    prompt = lay_out(*parts, question, budget, len)
    assert prompt.endswith(question)
    assert len(prompt) <= max(budget, asked)
    rows = prompt.removesuffix(question).splitlines()
    assert all(row in ("", "L:", "E:", "P:") or row.startswith("- ") for row in rows)


def test_a_prompt_mostly_begins_with_all_of_the_one_before():
    lasting, events = (
        [Section("", [f"rule {n}" for n in range(99)])],
        [f"event {n}" for n in range(200)],
    )
    prompts = [
        lay_out(lasting, Section("E:", events[:n]), [], "q" * n, 2000, len) for n in range(1, 200)
    ]
    stable, _, recent = zip(*(it.rstrip("q").partition("E:") for it in prompts), strict=True)
    assert len(set(stable)) == 1
    assert all(f"event {n}\n" in it for n, it in enumerate(recent))
    grown = [b.startswith(a[:-1]) for a, b in pairwise(recent)]
    assert 0.9 < sum(grown) / len(grown) < 1


def test_no_two_options_are_put_alike():
    twins = [Monster("zorp", at, Attitude.HOSTILE) for at in ((5, 7), (2, 5))]
    options = [Option("melee", it) for it in twins]
    options += [Option("quaff", None, item("a fizzy potion"), (5, 5))] * 2
    options += [Option("throw", twins[0], item("3 +1 darts")), Option("rest")]
    assert labels(options, (5, 5), script().verbs) == [
        "attack the zorp (2 steps east)",
        "attack the zorp (3 steps north)",
        "drink the fizzy potion (a fizzy potion, underfoot) (number 1)",
        "drink the fizzy potion (a fizzy potion, underfoot) (number 2)",
        "throw the dart at the zorp",
        "rest",
    ]


def test_the_wording_is_for_verbs_that_exist():
    verbs = {skill.verb.lower() for skill in ALL_SKILLS}
    assert script().verbs.keys() - verbs == {"descend by a hole", "look up", "ask"}


def test_guided_and_unguided_differ_in_their_advice(play):
    guided, unguided = Parrot(DONE), Parrot(DONE)
    play(guided, Instruction("wait"))
    play(unguided, Instruction("wait"), guided=False)
    assert script().advice
    assert all(line in guided.prompts[0] for line in script().advice)
    assert not any(line in unguided.prompts[0] for line in script().advice)


def test_own_prompts_take_the_place_of_the_shipped_as_people_save_them(play, tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "Rules.TXT").write_bytes("\ufeffBe {brave}. \r\n\r\nBe quick.\r\n".encode())
    (own / "choose.txt").write_bytes(b"{options}\r\nWell? {aim}\r\n")
    (own / "wording.toml").write_text('[Verbs]\nDescend = "take the stairs"')
    (own / "notes.md").write_text("not a prompt")
    model = Parrot(DONE)
    play(model, Instruction("say {hello}"), prompts=read_prompts(own))
    assert model.prompts[0].startswith("Be {brave}.\nBe quick.\n\nAdvice:")
    assert model.prompts[0].endswith("\nWell? Your task: say {hello}")
    assert {"take the stairs", "attack the floating eye"} <= set(model.offers[0])
    assert set(copy_prompts(own)) == shipped().keys() - {"rules.txt", "choose.txt", "wording.toml"}
    assert dict(read_prompts(own))["rules.txt"].startswith("Be {brave}.")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("rule.txt", b"", "Did you mean rules.txt"),
        ("choose.txt", b"{options} {task}", r"choose.txt: `\{task\}` cannot be filled in"),
        ("choose.txt", b"{options.x}", "cannot be filled in"),
        ("choose.txt", b"{options} }", "Write a brace twice"),
        ("goal.txt", b"Which?", r"Add \{options\}"),
        ("wording.toml", b"[headings]\npak = 'x'", "no heading `pak`"),
        ("wording.toml", b"[verbs]\nmelee = 1", "needs some words"),
        ("wording.toml", b"[verbs]\nmeele = 'hit'", "Did you mean melee"),
        ("wording.toml", b"[verbs]\nmelee = 'hit {targte}'", "may hold only"),
        ("wording.toml", b"[verbs", "wording.toml: "),
        ("rules.txt", "é".encode("utf-16"), "not in UTF-8"),
        ("rules.txt", b"x" * 100_001, "too large"),
    ],
    ids=range(12),
)
def test_an_unsound_prompt_is_refused_before_any_game(tmp_path, name, text, words):
    (tmp_path / name).write_bytes(text)
    with pytest.raises(UserError, match=words):
        plan_games(prompts=tmp_path)


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ({"model": "m"}, "judge"),
        ({"task": " go\n on "}, "choose"),
        ({"served": True}, "choose"),
        ({"served": True, "mode": "Judge"}, "judge"),
        ({"think": 8}, "choose"),
    ],
)
def test_what_is_asked_for_implies_lm_and_its_mode(given, mode):
    [job] = plan_games(**given)
    assert (job.policy, job.prompting.mode, job.task) == ("lm", mode, "go on" * ("task" in given))


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"task": "caf\udce9"}, "not UTF-8"),
        ({"think": 3000}, "--context 6000"),
        ({"task": "  "}, "task is empty"),
        ({"task": "go", "mode": "judge"}, "A judge takes no task"),
        ({"think": 8, "policy": "scripted"}, "no language model"),
        ({"may_finish": False}, "serve only a task"),
        ({"context": 5}, "context is 5"),
        ({"protocol": "balrog", "character": "val"}, "BALROG's rules"),
        ({"protocol": "balrog", "max_steps": 10}, "BALROG's rules"),
        ({"protocol": "balrog", "max_steps": 1_000_000}, "BALROG's rules"),
        ({"protocol": "balorg"}, "Did you mean balrog"),
    ],
)
def test_a_mistake_is_refused(given, words):
    with pytest.raises(UserError, match=words):
        plan_games(**given)


def test_only_a_local_model_that_chooses_on_a_gpu_is_the_large_one(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert plan_games(task="go")[0].model == defaults.GPU_MODEL
    assert load_study(Path("instructions"), {"pairs": 1}).jobs()[0].model == defaults.GPU_MODEL
    for asked in ({"policy": "lm"}, {"task": "go", "device": "cpu"}, {"served": True}):
        assert plan_games(**asked)[0].model == defaults.MODEL


def test_a_policy_that_cannot_read_a_task_is_refused():
    with pytest.raises(UserError, match="scripted cannot read a task"):
        Resources(Path()).prepare(plan_games(policy="scripted", knowledge="off", task="go"))


def test_a_study_of_instructions_is_played_by_a_model_that_chooses():
    jobs = load_study(None, {"scenarios": ["eat", "instructions"], "pairs": 1}).jobs()
    assert all(job.scenario for job in jobs)
    players = {
        (job.arm, job.policy, job.prompting.mode) for job in jobs if job.policy != "scripted"
    }
    assert players == {("on", "lm", "choose"), ("off", "lm", "choose")}
