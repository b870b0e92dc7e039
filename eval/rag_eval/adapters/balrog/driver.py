"""Play one of BALROG's games, with extra keys that make up for what it does not show."""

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
from rag_eval.adapters.balrog.engraving import (
    FINGER,
    TOOL_PROMPT,
    EngravingSkillSet,
    WritingTools,
)
from rag_eval.adapters.balrog.peaceful import PeacefulTracker
from rag_eval.adapters.balrog.screens import Screen, before_more

_PREFIXES = frozenset("0123456789FmMgG")  # the game waits for more, and shows no prompt
_UNLISTED_PILE = re.compile(r"There are .*objects here")


class Driver(Agent):
    """The agent of one game. `keys` yields its keys, and is sent the screen after each."""

    def __init__(self, policy: Policy, facts: Facts) -> None:
        super().__init__(policy, facts)
        self._tools, self._peaceful = WritingTools(), PeacefulTracker()
        self._skills = EngravingSkillSet(self._tools)

    def keys(self, screen: Screen) -> Generator[str, Screen, None]:
        while prompt := screen.seen.prompt:  # the greeting, which `skip_more` leaves
            screen = yield ENTER if prompt.kind is Waiting.MORE else ESCAPE
        screen = yield from self._tools.try_items(screen)
        skipped: list[Observation] = []
        unfinished = False
        while True:
            for shown in (*skipped, screen.seen):
                self._peaceful.read_message(shown.message)
            if not (screen.seen.prompt or unfinished):
                if _hides_a_pile(screen.seen, skipped):
                    skipped.append(before_more(screen.seen, screen.seen.message))
                    screen = yield ":"
                    skipped += screen.skipped
                elif self._may_try_writing(screen.seen):
                    screen = yield from self._tools.try_items(screen)
            seen = screen.seen
            if not screen.described:
                if not (seen.prompt or unfinished):
                    yield from self._peaceful.update(seen)
                seen = self._peaceful.annotate(seen)
            for shown in skipped:
                self.act(shown)  # its key dismisses a screen that is already gone
            key = self.act(seen)
            if key == FINGER and seen.prompt and TOOL_PROMPT in seen.prompt.text:
                key = self._tools.letter(seen.pack) or key
            unfinished = key in _PREFIXES and not seen.prompt
            screen = yield key
            skipped = list(screen.skipped)

    def _may_try_writing(self, seen: Observation) -> bool:
        """Allow it only in a quiet corridor, with no altar to offend and no engraving to erase."""
        memory = self.memory
        if memory is None or seen.message or memory.seen.hero.place != seen.hero.place:
            return False
        in_corridor = memory.level.terrain.item(seen.hero.position) == Terrain.CORRIDOR
        return in_corridor and bool(self._tools.untried(seen))


def _hides_a_pile(seen: Observation, skipped: list[Observation]) -> bool:
    """Say whether to look at a pile too large to be listed. That would cost the blind a turn."""
    said = any(_UNLISTED_PILE.search(shown.message) for shown in (*skipped, seen))
    return said and not seen.hero.has(Condition.BLIND)
