"""Count a game's turns by verb, and how many of them gained nothing."""

import re
from collections import Counter

import numpy as np
from nle import nethack
from numpy.typing import NDArray

from rag_agent.agent import Decision
from rag_agent.observation.geometry import Position
from rag_agent.observation.hero import Place
from rag_agent.observation.view import Observation

_BLANK = nethack.GLYPH_CMAP_OFF  # the glyph of a square that has not been seen
# A blow and a meal from the floor may leave the status lines and the pack as they were.
_BLOW_OR_MEAL = re.compile(
    r"You (?:hit|miss|smite|strike|bite|butt|sting|kill|destroy|begin bashing|finish eating) "
    r"|(?:hits|misses) (?:the |it\b)|corpse (?:tastes|is delicious)"
)


class TurnUse:
    """The turns spent on each verb. All of a decision's turns are wasted if it gained nothing."""

    def __init__(self, first: Observation) -> None:
        self.turns: Counter[str] = Counter()
        self.wasted: Counter[str] = Counter()
        self._stood: set[tuple[Place, Position]] = {(first.hero.place, first.hero.position)}
        self._seen: dict[Place, NDArray[np.bool_]] = {}
        self._saw_more(first)
        self._decision: Decision | None = None
        self._start = self._latest = first
        self._gained = False

    def add_step(self, decision: Decision, now: Observation) -> None:
        """Look for a gain after a step. `decision` is the one that took the step."""
        if decision is not self._decision:
            self.end_decision()
            self._decision = decision
        was, hero = self._latest.hero, now.hero
        # A key that only begins a command leaves the last message on the screen.
        fresh = hero.turn > was.turn or now.message != self._latest.message
        self._latest = now
        if (square := (hero.place, hero.position)) not in self._stood:
            self._stood.add(square)
            self._gained = True
        elif not self._gained:
            self._gained = (
                hero.experience > was.experience
                or hero.hit_points > was.hit_points
                or hero.hunger < was.hunger
                or (fresh and _BLOW_OR_MEAL.search(now.message) is not None)
            )

    def end_decision(self) -> None:
        """Count the current decision's turns. The map and pack are costly, so compared only now."""
        start, end = self._start, self._latest
        gained = self._saw_more(end) or self._gained or end.pack != start.pack
        if self._decision and (turns := end.hero.turn - start.hero.turn) > 0:
            verb = self._decision.chosen.verb
            self.turns[verb] += turns
            if not gained:
                self.wasted[verb] += turns
        self._start, self._gained = end, False

    def _saw_more(self, now: Observation) -> bool:
        """Note the squares that are shown, and say whether any of them is new."""
        shown, seen = now.glyphs != _BLANK, self._seen.get(now.hero.place)
        if seen is not None:
            shown |= seen
        self._seen[now.hero.place] = shown
        return seen is None or shown.tobytes() != seen.tobytes()
