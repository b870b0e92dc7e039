"""Stands between the agent and BALROG's game, and makes up for what that game lacks."""

import re
from collections.abc import Generator

from rag_agent.agent import Agent
from rag_agent.facts.facts import Facts
from rag_agent.observation.dialogue import ENTER, ESCAPE
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Condition
from rag_agent.observation.prompts import Waiting
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import Policy
from rag_eval.adapters.attitudes import Attitudes
from rag_eval.adapters.screens import Screen, before_more
from rag_eval.adapters.stylus import FINGER, WHICH, Stylus, WritingOnlyWith

_PREFIXES = frozenset("0123456789FmMgG")  # the game waits for more, and shows no prompt
_UNLISTED_PILE = re.compile(r"There are .*objects here")


class Interpreter:
    """Plays one game."""

    def __init__(self, policy: Policy, facts: Facts) -> None:
        self._stylus, self._attitudes = Stylus(), Attitudes()
        self.agent = Agent(WritingOnlyWith(self._stylus, policy), facts)

    def keys(self, screen: Screen) -> Generator[str, Screen, None]:
        while prompt := screen.seen.prompt:  # the greeting, which `skip_more` leaves
            screen = yield ENTER if prompt.kind is Waiting.MORE else ESCAPE
        screen = yield from self._stylus.search(screen)
        skipped: list[Observation] = []
        unfinished = False
        while True:
            for shown in (*skipped, screen.seen):
                self._attitudes.hear(shown.message)
            if not (screen.seen.prompt or unfinished):
                if _hides_a_pile(screen.seen, skipped):
                    skipped.append(before_more(screen.seen, screen.seen.message))
                    screen = yield ":"
                    skipped += screen.skipped
                elif self._may_try_writing(screen.seen):
                    screen = yield from self._stylus.search(screen)
            seen = screen.seen
            if not screen.described:
                if not (seen.prompt or unfinished):
                    yield from self._attitudes.settle(seen)
                seen = self._attitudes.shown_in(seen)
            for shown in skipped:
                self.agent.act(shown)  # its key dismisses a screen that is already gone
            key = self.agent.act(seen)
            if key == FINGER and seen.prompt and WHICH in seen.prompt.text:
                key = self._stylus.letter(seen.pack) or key
            unfinished = key in _PREFIXES and not seen.prompt
            screen = yield key
            skipped = list(screen.skipped)

    def _may_try_writing(self, seen: Observation) -> bool:
        """Only in a quiet corridor, where there is no altar to offend and nothing to wipe out."""
        memory = self.agent.memory
        if memory is None or seen.message or memory.seen.hero.place != seen.hero.place:
            return False
        in_corridor = memory.level.terrain.item(seen.hero.position) == Terrain.CORRIDOR
        return in_corridor and bool(self._stylus.untried(seen))


def _hides_a_pile(seen: Observation, skipped: list[Observation]) -> bool:
    """A pile of five or more is not listed unless the hero looks, which costs the blind a turn."""
    said = any(_UNLISTED_PILE.search(shown.message) for shown in (*skipped, seen))
    return said and not seen.hero.has(Condition.BLIND)
