"""Writing in the dust, in a game where "-", for a finger, cannot be typed."""

from collections.abc import Sequence
from dataclasses import replace

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import ENTER, ESCAPE
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Burden, Condition
from rag_agent.observation.prompts import Waiting
from rag_agent.observation.things import Item
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import Choice, Policy
from rag_agent.skills.evasion import Ward
from rag_agent.skills.magic import EngraveWith
from rag_agent.skills.option import Option
from rag_eval.adapters.screens import Screen, Typing

FINGER, WHICH = "-", "write with"
TRIED_AT_ONCE = 10  # four steps each, of the 150 that one turn may take
_BY_FINGER = (Ward.verb, EngraveWith.verb)
# Not wands, which would spend a charge, nor food, which may be unsafe to touch.
_WORTH_TRYING = (
    *(Category.WEAPON, Category.ARMOR, Category.TOOL, Category.STONE),
    *(Category.POTION, Category.RING, Category.AMULET),
)


class Stylus:
    """Learns which items write as a finger does, by starting to write with each."""

    def __init__(self) -> None:
        self._writes: dict[str, bool] = {}

    def letter(self, pack: Sequence[Item]) -> str:
        return next((it.letter for it in pack if self._writes.get(it.name.base)), "")

    def untried(self, seen: Observation) -> list[Item]:
        """Nothing, if there is no need or the hero is in no state to write."""
        hero = seen.hero
        hindered = hero.has(Condition.IMPAIRED | Condition.LEVITATING) or hero.polymorphed
        if self.letter(seen.pack) or hindered or seen.engulfed or hero.burden >= Burden.STRAINED:
            return []
        return [
            it
            for it in seen.pack
            if it.category in _WORTH_TRYING and it.letter.isalpha()
            if it.name.base not in self._writes
        ]

    def search(self, screen: Screen) -> Typing:
        """Nothing is written: each try is broken off when the game asks for the words."""
        for thing in self.untried(screen.seen)[:TRIED_AT_ONCE]:
            writes = False
            screen = yield "E"
            if screen.seen.prompt and WHICH in screen.seen.prompt.text:
                screen = yield thing.letter
            while prompt := screen.seen.prompt:
                writes |= "write in the dust" in prompt.text
                screen = yield ENTER if prompt.kind is Waiting.MORE else ESCAPE
            self._writes[thing.name.base] = writes
            if writes:
                break
        return screen


class WritingOnlyWith:
    """A policy that is offered no writing while the hero has nothing to write with."""

    def __init__(self, stylus: Stylus, policy: Policy) -> None:
        self._stylus, self._policy = stylus, policy

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        if self._stylus.letter(situation.pack):
            return self._policy.choose(situation, options, evidence)
        kept = [at for at, option in enumerate(options) if option.verb not in _BY_FINGER]
        choice = self._policy.choose(situation, [options[at] for at in kept], evidence)
        scores = dict(zip(kept, choice.scores, strict=True))
        return replace(
            choice,
            index=kept[choice.index],
            scores=tuple(scores.get(at, float("-inf")) for at in range(len(options))),
            instead_of=None if choice.instead_of is None else kept[choice.instead_of],
        )
