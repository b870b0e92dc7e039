"""One contract for every policy, and what a policy is given."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

import rag_agent
import rag_prompts
from rag_agent.defaults import PASSAGES
from rag_agent.episode.counterfactual import Explained
from rag_agent.facts.catalogue import PASSIVE_ATTACK, SPEED
from rag_agent.facts.fact import UNKNOWN, Answer
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.memory.routes import FORBIDDEN_COST
from rag_agent.observation.relics import Relic
from rag_agent.policies.policy import NEVER
from rag_agent.policies.rules import priorities
from rag_agent.policies.rules.policy import RULES, RulesPolicy
from rag_agent.policies.rules.priorities import Priority, least_first, most_first, score
from rag_agent.runner.job import Job
from rag_agent.runner.resources.policies import POLICIES
from rag_agent.skills.catalogue import SKILLS
from rag_agent.spoilers.library import all_kinds, all_species

BUSY = (
    'MONSTER: "floating eye", (3,1), hostile, paralyzed: 127\n'
    'MONSTER: "newt", (5,3), hostile\nOBJECT: "ring mail", (1,2)\nOBJECT: "mace", (6,1)'
)


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_scores_every_option_cites_what_it_got_and_repeats_itself(
    level, play, resources, name
):
    job = Job(seed=2_000_000, policy=name)
    first, second = (
        play(level(BUSY), 40, resources.policy(job), resources.facts(job)) for _ in range(2)
    )
    assert first.choices == second.choices
    for decision in first.decisions:
        choice = decision.choice
        assert len(choice.scores) == len(decision.options)
        assert choice.scores[choice.index] == max(choice.scores)
        read = {line for it in decision.evidence.answers.values() for line in it.lines}
        assert set(choice.passages) <= read
    cites = any(decision.choice.passages for decision in first.decisions)
    assert cites == (name in ("reader", "rules", "parser", "lm"))


@pytest.mark.parametrize("arm", ["on", "off"])
def test_each_thing_in_view_is_looked_up_and_the_options_stay_the_same(level, play, resources, arm):
    job = Job(seed=2_000_000, policy="scripted", knowledge=arm)
    played = play(level(BUSY), 40, resources.policy(job), resources.facts(job))
    unread = play(level(BUSY), 40, resources.policy(job))
    assert [it.options for it in played.decisions] == [it.options for it in unread.decisions]
    evidence = played.decisions[1].evidence
    in_view, underfoot, in_pack = {"floating eye", "newt", "mace"}, "ring mail", "long sword"
    for name in (*in_view, underfoot, in_pack):
        [lines] = [lines for query, lines in evidence.items() if query.name == name]
        assert len(lines) == (0 if arm == "off" else PASSAGES)


def test_lm_names_the_passages_that_let_it_strike(level, play, resources):
    job = Job(seed=2_000_000, policy="lm")
    held = "hostile, paralyzed: 127"
    game = level(f'MONSTER: "floating eye", (7,1), {held}\nMONSTER: "newt", (2,3), {held}')
    decision = play(game, 8, resources.explained_policy(job), resources.facts(job)).decisions[1]
    assert str(decision.chosen) == "melee newt"
    assert decision.options[decision.choice.instead_of].verb != "melee"
    assert {passage.title.lower() for passage in decision.choice.passages} == {"newt"}
    assert len({it.text for it in decision.choice.passages}) == len(decision.choice.passages)


class KnowsMoldsByName(Reader):
    reads = True

    def answer(self, name, fact, lines):
        if fact is SPEED and lines:
            return Answer(1.0, lines)
        return Answer(0.0) if (name, fact) == ("brown mold", PASSIVE_ATTACK) else UNKNOWN


def test_what_a_reader_knows_without_reading_is_not_credited_to_a_passage(level, play, resources):
    game = level('MONSTER: "brown mold", (2,2), hostile\nMONSTER: "lichen", (7,1), hostile')
    facts = Facts(resources.knowledge(Job(seed=2_000_000)), KnowsMoldsByName())
    policy = Explained(RulesPolicy(), RulesPolicy(), Facts(NoKnowledge(), facts.reader))
    decision = play(game, 8, policy, facts).decisions[1]
    assert str(decision.chosen) == "melee brown mold"
    assert decision.choice.instead_of is None


def test_every_skill_has_a_rule():
    assert {skill.verb for skill in SKILLS} == RULES.keys()


def test_every_priority_is_given_by_some_rule():
    paths = set(Path(priorities.__file__).parent.glob("*.py")) - {Path(priorities.__file__)}
    given = re.findall(r"Priority\.(\w+)", "".join(path.read_text() for path in paths))
    assert set(given) == Priority.__members__.keys()


def test_scores_follow_the_list_and_no_tie_break_crosses_a_priority():
    ranks = [
        rank
        for priority in list(Priority)[:-1]
        for rank in (priority, least_first(priority, 1), least_first(priority, FORBIDDEN_COST))
    ]
    scores = [score(rank) for rank in (*ranks, Priority.WAIT, priorities.NEVER)]
    assert scores == sorted(set(scores), reverse=True)
    assert (scores[0], scores[-2], scores[-1]) == (20, 1, NEVER)
    assert Priority.WEAR < most_first(Priority.WEAR, 9) < most_first(Priority.WEAR, 0)
    assert most_first(Priority.WEAR, 0) < Priority.WEAR + 1


def test_the_code_that_decides_and_the_prompts_name_no_species_or_item():
    root = Path(rag_agent.__file__).parent
    prompts = Path(rag_prompts.__file__).parent
    texts = [str(tomllib.loads(path.read_text())) for path in prompts.rglob("*.toml")]
    texts += [path.read_text() for path in prompts.rglob("*.txt")]
    for part in ("observation", "memory", "skills", "arms", "policies", "facts", "agent.py"):
        for path in root.glob(part if part.endswith(".py") else f"{part}/**/*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts += [
                str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings
            ]
    names = {thing.name.lower() for thing in (*all_species(), *all_kinds())} - {"corpse"}
    named = set(
        re.findall(
            rf"\b(?:{'|'.join(sorted(names, key=len, reverse=True))})\b", " ".join(texts).lower()
        )
    )
    roles = {"monk", "ranger", "tourist", "caveman", "cavewoman"}  # the hero's own
    roles |= {"human", "elf", "dwarf", "gnome"}  # and races
    grammar = {
        "statue",
        "figurine",
        "ninja",
    }  # "a statue of a newt" is no newt; a Samurai's ninja-to
    relics = {it.lower() for it in Relic} | {"bell"}  # which the design lets the code name
    assert named == roles | grammar | relics | {"page", "boulder"}  # of the wiki, and of the map
