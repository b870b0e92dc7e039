"""Write in the dust with an item, since BALROG cannot type "-" for a finger."""

from collections.abc import Generator, Sequence

from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import ENTER, ESCAPE
from rag_agent.observation.glyphs import Category
from rag_agent.observation.hero import Burden, Condition
from rag_agent.observation.prompts import Waiting
from rag_agent.observation.things import Item
from rag_agent.observation.view import Observation
from rag_agent.skills.catalogue import SKILLS, SkillSet
from rag_agent.skills.evasion import WriteElbereth
from rag_agent.skills.items import EngraveWith
from rag_agent.skills.option import Option
from rag_agent.skills.skill import Skill
from rag_eval.adapters.balrog.screens import Screen

FINGER, TOOL_PROMPT = "-", "write with"
TRIED_AT_ONCE = 10  # four steps each, of the 150 that one turn may take
# Not wands, which would spend a charge, nor food, which may be unsafe to touch.
_WORTH_TRYING = (
    *(Category.WEAPON, Category.ARMOR, Category.TOOL, Category.STONE),
    *(Category.POTION, Category.RING, Category.AMULET),
)


class WritingTools:
    """Learns which items write as a finger does, by starting to write with each."""

    def __init__(self) -> None:
        self._writes: dict[str, bool] = {}

    def letter(self, pack: Sequence[Item]) -> str:
        return next((it.letter for it in pack if self._writes.get(it.name.base)), "")

    def untried(self, seen: Observation) -> list[Item]:
        """List the items to try: none if one is known to write, or the hero cannot write now."""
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

    def try_items(self, screen: Screen) -> Generator[str, Screen, Screen]:
        """Start to engrave with each, cancel before the words, and return the last screen."""
        for thing in self.untried(screen.seen)[:TRIED_AT_ONCE]:
            writes = False
            screen = yield "E"
            if screen.seen.prompt and TOOL_PROMPT in screen.seen.prompt.text:
                screen = yield thing.letter
            while prompt := screen.seen.prompt:
                writes |= "write in the dust" in prompt.text
                screen = yield ENTER if prompt.kind is Waiting.MORE else ESCAPE
            self._writes[thing.name.base] = writes
            if writes:
                break
        return screen


class EngravingSkillSet(SkillSet):
    """Offers no engraving while the hero has nothing to write with."""

    def __init__(self, tools: WritingTools) -> None:
        super().__init__()
        self._tools = tools

    def offer(self, situation: Situation, skills: tuple[Skill, ...] = SKILLS) -> list[Option]:
        if not self._tools.letter(situation.pack):
            skills = tuple(it for it in skills if not isinstance(it, WriteElbereth | EngraveWith))
        return super().offer(situation, skills)
