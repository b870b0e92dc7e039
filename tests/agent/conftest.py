"""Small levels of the real game, and the agent at play in them."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace

import pytest

from rag_agent.agent import Agent
from rag_agent.episode.endings import StallWatch, StepLimit
from rag_agent.episode.episode import Episode
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import towards
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.spoilers.truth import true_values

ROOM = """\
---------
|.......|
|.......|
|.......|
---------"""

SHOP = """\
    ------
    |....|
 ###+....|
    |....|
    ------"""


@pytest.fixture
def shop(level):
    """Start a game in the corridor to a shop of this kind."""

    def start(kind, contents="", prelude=(), character="val-hum"):
        room = f'DOOR: closed, (4,2)\nREGION: (5,1,8,3), lit, "{kind}"'
        return level(f"{room}\n{contents}", prelude, SHOP, character)

    return start


@pytest.fixture
def level():
    """Start a game with the hero at (1,2) of a lit map. A `prelude` of None means no wizard."""
    with ExitStack() as games:

        def start(
            contents="", prelude=(), layout=ROOM, character="val-hum", seed=2_000_000, soft=False
        ):
            rows = layout.splitlines()
            width = max(map(len, rows))
            drawn = "\n".join(row.ljust(width) for row in rows)
            flags = "" if soft else "FLAGS: hardfloor\n"
            des = (
                f"MAZE: \"test\", ' '\n{flags}GEOMETRY: center, center\n"
                f"MAP\n{drawn}\nENDMAP\n"
                f'REGION: (0,0,{width - 1},{len(rows) - 1}), lit, "ordinary"\n'
                f"BRANCH: (1,2,1,2), (0,0,0,0)\n{contents}\n"
            )
            commands = () if prelude is None else (Command(":"), *prelude)
            return games.enter_context(Game(Setup(seed, character, des, commands)))

        yield start


@pytest.fixture(scope="session")
def grown():
    """The command that gives the hero an experience level."""
    return lambda xp_level: Command("#levelchange\r", (("level", str(xp_level)),))


@dataclass
class Played:
    episode: Episode
    decisions: list
    memory: Memory

    @property
    def choices(self):
        return [str(decision.chosen) for decision in self.decisions]

    @property
    def verbs(self):
        return [decision.chosen.verb for decision in self.decisions]

    @property
    def goals(self):
        return [decision.choice.goal for decision in self.decisions]

    @property
    def messages(self):
        return "  ".join(text for decision in self.decisions for text in decision.messages)


class Directed:
    """Takes the options that begin with these words, in order, and otherwise obeys a policy."""

    def __init__(self, policy, orders):
        self._policy, self._orders = policy, list(orders)

    def choose(self, situation, options, evidence):
        choice = self._policy.choose(situation, options, evidence)
        for index, option in enumerate(options):
            if self._orders and situation.identity.role and re.match(self._orders[0], str(option)):
                del self._orders[0]
                return replace(choice, index=index)
        return choice


@pytest.fixture
def scripted():
    return RulesPolicy()


@pytest.fixture
def play():
    def run(game, steps=100, policy=None, facts=None, orders=(), referee=None):
        """With no policy, `oracle` plays. A policy that is given no facts knows nothing."""
        facts = facts or Facts(NoKnowledge(), Reader() if policy else ExactReader(true_values))
        agent = Agent(Directed(policy or RulesPolicy(), orders), facts)
        if referee:
            referee.game = game
        episode = Episode(game, agent, [StallWatch(), StepLimit(steps), *filter(None, [referee])])
        played = Played(episode, list(episode.decisions()), agent.memory)
        assert episode.verdict.ending not in ("crashed", "stalled"), episode.traceback
        return played

    return run


@pytest.fixture(scope="session")
def afflict():
    """Give a hero in wizard mode a deadly affliction, or lycanthropy."""
    causes = {"stoning": "petrifying", "sliming": "becoming slime", "sickness": "fatally sick"}

    def give(game, affliction):
        if affliction in causes:
            game.perform(Command("#wizintrinsic\r", pick=causes[affliction]))
        else:
            game.perform(Command("#wizgenesis\r", (("Create what", "hostile wererat"),)))
            while not game.perform(Command("s")).says("feverish") and not game.over:
                pass
            for _ in range(30):
                here, foes = game.observation.hero.position, game.observation.monsters
                for foe in foes[:1]:
                    game.perform(Command(towards(here, foe.position)))

    return give
