import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from nle import nethack
from nle.env.base import NLE

from benchmarks.balrog import Task, play
from rag_agent.agent import Agent
from rag_agent.game.levels import install_level
from rag_agent.observation.things import Attitude
from rag_agent.policies.policy import Choice
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.skills.evasion import WriteElbereth
from rag_base.errors import UserError
from rag_eval.adapters import BalrogAgent, WithPassages, read_passages
from rag_eval.adapters.balrog.agent import ACTIONS
from rag_eval.adapters.in_view import InView

SEED, VALKYRIE = 1_000_000, "val-dwa-law-fem"
DOCS = Path(__file__).parents[2] / "docs"
MAP = ("glyphs", "blstats")


def furnish(env, *contents):
    """A lit room, with the hero at (1,2)."""
    rows = "\n".join(["-" * 14, *["|" + "." * 12 + "|"] * 3, "-" * 14])
    level = f"MAZE: \"test\", ' '\nGEOMETRY: center, center\nMAP\n{rows}\nENDMAP\n"
    level += 'REGION: (0,0,13,4), lit, "ordinary"\nBRANCH: (1,2,1,2), (0,0,0,0)\n'
    install_level(level + "\n".join(contents), Path(env.nethack._vardir))


def room(*contents, character=VALKYRIE, skip_more=True):
    task = Task(SEED, character, skip_more)
    furnish(task.env, *contents)
    return task


@pytest.fixture
def agent(tmp_path):
    return BalrogAgent(tmp_path, policy="oracle", knowledge="off")


@pytest.fixture
def shown(monkeypatch):
    """Every observation that reaches the agent itself."""
    observations, act = [], Agent.act
    monkeypatch.setattr(
        Agent, "act", lambda self, seen: observations.append(seen) or act(self, seen)
    )
    return observations


def test_every_action_is_named_as_nle_names_its_key_and_is_one_that_balrog_takes():
    # Not the text characters, which BALROG does not take, and some of which share a key.
    kinds = nethack.Command, nethack.MiscAction, nethack.MiscDirection
    names = {int(it): it.name.lower() for kind in kinds for it in kind} | {32: "space"}
    for key, action in ACTIONS.items():
        if action != key:
            assert names[ord(key)] == action.replace("turnundead", "turn")
            assert ord(key) in nethack.USEFUL_ACTIONS
    assert "-" not in ACTIONS


@pytest.mark.parametrize("skip_more", [True, False])
def test_plays_a_real_game_with_valid_actions_alone(agent, skip_more):
    play(agent, task := Task(SEED, VALKYRIE, skip_more), steps=700)
    assert (task.invalid, agent.faults, task.ending) == ([], [], "")
    assert task.tally.turns > 350
    assert task.tally.score > 0


def test_the_answer_is_a_string_and_a_response(agent):
    agent.create_agent().reset()
    agent.prompt_builder.update_instruction_prompt("PLAY!")
    task = room()
    obs, answers = task.reset(), []
    for _ in range(40):
        answers.append(agent.act(obs, prev_action=answers[-1] if answers else None))
        obs = task.step(answers[-1])
    assert all(type(it.completion) is str and it == it.completion for it in answers)
    assert sum(it.input_tokens + it.output_tokens for it in answers) == 0
    assert ("attributes", "look") in [(it, it.reasoning) for it in answers]


def test_tells_the_peaceful_from_the_hostile(agent, shown):
    monsters = [
        f'MONSTER: "gnome", ({column},{row}), {attitude}, asleep'
        for column, row, attitude in ((11, 1, "peaceful"), (12, 2, "hostile"), (11, 3, "peaceful"))
    ]
    play(agent, room(*monsters), steps=40)
    for seen in shown[0], shown[-1]:
        attitudes = [it.attitude for it in seen.monsters if it.species == "gnome"]
        assert attitudes == [Attitude.PEACEFUL, Attitude.HOSTILE, Attitude.PEACEFUL]


@pytest.mark.parametrize("skip_more", [True, False])
@pytest.mark.parametrize("size", [2, 6])
def test_reads_a_pile_that_is_skipped_or_too_large_to_be_listed(
    agent, monkeypatch, skip_more, size
):
    kinds = ["mace", "flail", "club", "lance", "morning star", "trident"][:size]
    pile = [f'OBJECT: "{kind}", (2,2)' for kind in kinds]
    listed, decide = [], Agent.decide

    def noting(self, situation):
        listed.extend({it.name.base for it in things} for things in situation.level.piles.values())
        return decide(self, situation)

    monkeypatch.setattr(Agent, "decide", noting)
    play(agent, room(*pile, "GOLD: 5, (2,2)", skip_more=skip_more), steps=50)
    assert set(kinds) in listed


@pytest.mark.parametrize(("character", "writes"), [("wiz", True), (VALKYRIE, False)])
def test_writes_with_an_item_or_not_at_all(agent, shown, monkeypatch, character, writes):
    def eager(self, situation, options, evidence):
        scores = tuple({WriteElbereth.verb: 2, "rest": 1}.get(option.verb, 0) for option in options)
        return Choice(scores.index(max(scores)), scores)

    monkeypatch.setattr(RulesPolicy, "choose", eager)
    play(agent, room(character=character), steps=60)
    assert any('You read: "' in seen.message for seen in shown) is writes
    assert agent.faults == []


def test_a_key_that_cannot_be_typed_is_declined_aloud(agent, monkeypatch, caplog):
    monkeypatch.setattr(Agent, "act", lambda self, seen: "#")
    play(agent, task := room(), steps=30)
    assert "no action for the key '#'" in agent.faults[0]
    assert agent.faults[0] in caplog.text
    assert task.invalid == []


def test_notices_when_another_action_was_played(agent):
    task = room()
    first = agent.act(task.reset())
    assert "'north' was played" in agent.act(task.step(first), prev_action="north").reasoning


def test_a_crash_ends_the_game_as_a_stall_and_the_next_game_is_played(agent, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Agent, "decide", lambda self, situation: 1 / 0)
        play(agent, task := room())
    assert task.ending == "stalled"
    assert ["ZeroDivisionError" in fault for fault in agent.faults] == [True]
    play(agent, task := room(), steps=50)
    assert task.tally.turns > 1
    assert agent.faults == []


def test_mistakes_name_their_remedy(agent, tmp_path):
    with pytest.raises(UserError, match=r"lacks .*misc.*envs\.names=nle"):
        agent.act({"obs": {"glyphs": None}})
    with pytest.raises(UserError, match="Leave out character"):
        BalrogAgent(tmp_path, character="wiz")
    with pytest.raises(UserError, match="nethack-rag index"):
        BalrogAgent(tmp_path).reset()
    with pytest.raises(UserError, match="not an NLE or MiniHack"):
        WithPassages(gym.make("CartPole-v1"), tmp_path)
    with pytest.raises(UserError, match=r"observation_keys.*glyphs"):
        WithPassages(NLE(observation_keys=("blstats",)), tmp_path)


def game(*contents, keys=MAP):
    env = NLE(
        character=VALKYRIE,
        observation_keys=keys,
        actions=nethack.ACTIONS,
        allow_all_yn_questions=True,
        fix_moon_phase=True,
    )
    if contents:
        furnish(env, *contents)
    env.seed(SEED, SEED, False, SEED)
    return env


def press(env, keys):
    return [env.step(nethack.ACTIONS.index(ord(key))) for key in keys][-1]


def names(env):
    return {getattr(it, "species", None) or it.name.base for it in InView(env).things()}


EYE = 'MONSTER: "floating eye", (11,2), asleep, hostile'


@pytest.mark.parametrize(
    ("keys", "about"),
    [
        (("glyphs",), {"floating eye", "mace"}),
        (("chars",), {"floating eye", "mace"}),
        (("screen_descriptions",), {"floating eye", "mace"}),
        (("inv_strs",), {"long sword", "dagger", "small shield"}),
        (("inv_glyphs",), {"long sword", "dagger", "small shield"}),
    ],
)
def test_the_keys_decide_what_is_looked_up(small_guide, keys, about):
    env = WithPassages(game(EYE, 'OBJECT: "mace", (9,1)', keys=keys), small_guide)
    obs, info = env.reset()
    passages = read_passages(obs["passages"])
    assert {it.about for it in passages} == about
    assert all(it.text and it.title.lower() == it.about and it.licence for it in passages)
    assert env.observation_space.contains(obs)
    assert info["passages_left_out"] == 0


def test_a_crop_hides_what_is_beyond_it():
    env = game(EYE, 'OBJECT: "mace", (5,2)')
    env.reset()
    env.observation_space = gym.spaces.Dict(chars_crop=gym.spaces.Box(0, 255, (9, 9), np.uint8))
    assert names(env) & {"floating eye", "mace"} == {"mace"}


def test_sees_only_what_a_player_sees():
    potion = "OBJECT: ('!', \"hallucination\"), (1,2)"
    wand, stone = "OBJECT: ('/', \"wishing\"), (9,1)", 'OBJECT: "luckstone", (9,3)'
    env = game(EYE, potion, wand, stone, keys=(*MAP, "inv_strs", "inv_letters"))
    obs, _ = env.reset()
    seen = names(env)
    assert {"floating eye", "gray stone"} <= seen
    assert sorted(it.split()[-1] for it in seen if "potion" in it or "wand" in it) == [
        "potion",
        "wand",
    ]
    held = zip(obs["inv_letters"], obs["inv_strs"], strict=True)
    press(env, "q" + next(chr(letter) for letter, text in held if b"potion" in bytes(text)))
    assert "long sword" in names(env)
    assert all(getattr(it, "text", "") for it in InView(env).things())
    assert names(env) < seen - {"floating eye", "gray stone"}


def test_the_game_takes_the_same_course_and_ends_with_no_passage(small_guide):
    bare, wrapped = game(), WithPassages(game(), small_guide)
    bare.reset(), wrapped.reset()
    for key in np.random.default_rng(0).choice(list("hjklyubns"), 150):
        (ours, *rest), (theirs, *expected) = press(wrapped, key), press(bare, key)
        assert all((ours[name] == theirs[name]).all() for name in theirs)
        assert rest[:3] == expected[:3]
    last, _, over, *_ = press(wrapped, "\xf1y")
    assert over
    assert names(wrapped) == set()
    assert wrapped.observation_space.contains(last)


@pytest.mark.parametrize("name", ["NetHackScore-v0", "NetHackChallenge-v0"])
def test_a_seed_gives_the_same_game_and_no_seed_another(tmp_path, name):
    def course(seed):
        seen = [env.reset(seed=seed), *(env.step(action) for action in range(1, 9))]
        return b"".join(it[0]["glyphs"].tobytes() for it in seen) + seen[-1][0]["blstats"].tobytes()

    with WithPassages(gym.make(name), tmp_path, knowledge="off") as env:
        games = [course(seed) for seed in (SEED, None, SEED, None, 2**70)]
    seeded = name != "NetHackChallenge-v0"
    assert (games[0] == games[2], len(set(games))) == (seeded, 5 - seeded)


def test_arms_and_size(small_guide):
    def read(**settings):
        obs, info = WithPassages(game(EYE), small_guide, **settings).reset()
        return read_passages(obs["passages"]), info["passages_left_out"]

    (on, _), (shuffled, _) = read(), read(knowledge="shuffled")
    assert len(on) == 3
    assert read(knowledge="off") == ([], 0)
    assert shuffled
    assert {it.text for it in shuffled} != {it.text for it in on}
    assert read(passages=1) == (on[:1], 0)
    few, left_out = read(size=sum(len(field) for field in on[0]) + 40)
    assert (few, left_out) == (on[:1], 2)


@pytest.mark.parametrize(("name", "expected"), [("WithPassages", "["), ("BalrogAgent", "turns=")])
def test_the_docs_examples_run(small_guide, name, expected, capsys):
    space, manual = {}, "".join(page.read_text() for page in sorted(DOCS.rglob("*.md")))
    for code in (it for it in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if name in it):
        exec(code.replace('"my-index"', repr(str(small_guide))), space)
    assert expected in capsys.readouterr().out
    if "envs" in space:
        assert space["envs"].observation_space.contains(space["batch"])
        assert all(space["passages"])
