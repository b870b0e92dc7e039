"""Play a record's keys again, to recover what it does not store: situations and frames.

No skill or policy runs, so a record outlives the code that made it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.record import RecordedDecision, read_record, read_start
from rag_agent.game.session import Game
from rag_agent.memory.memory import Memory
from rag_agent.memory.situation import Situation
from rag_agent.observation.dialogue import Transcript
from rag_agent.observation.view import Observation
from rag_agent.skills.catalogue import SkillSet
from rag_agent.skills.option import Option
from rag_base.errors import UserError


class Frame(NamedTuple):
    seen: Observation
    decisions: list[RecordedDecision]  # made on seeing it; none while a skill is under way
    key: str  # typed next; empty in the last frame


def replay(path: Path) -> Iterator[tuple[RecordedDecision, Memory]]:
    """Give each decision, with the memory as it then was: see its `situation()` and `seen`."""
    with _RecordedGame(path) as game:
        memory = Memory(game.observation)
        for decision in game.decisions():
            yield decision, memory
            retype(decision.keys, game, memory)


def retype(commands: Iterable[str], game: Game, memory: Memory) -> None:
    """Type the keys of one decision's commands again, and have memory take in each reply."""
    for keys in filter(None, commands):
        transcript = Transcript()
        for key in keys:
            transcript.add(key, game.step(key))
        memory.observe(transcript.reply(game.observation))


def replay_options(
    path: Path,
) -> Iterator[tuple[RecordedDecision, Situation, list[Option], Option | None]]:
    """Give each decision with the options that today's skills offer, and the one that was taken."""
    skills = SkillSet()
    for decision, memory in replay(path):
        situation = memory.situation()
        options = skills.offer(situation)
        at_its_place = options[decision.choice_index : decision.choice_index + 1]
        taken = next((it for it in (*at_its_place, *options) if str(it) == decision.choice), None)
        yield decision, situation, options, taken
        if taken:  # the skills withdraw what was tried in vain, so they are told what was tried
            skills.run(taken, memory)


def frames(path: Path) -> Iterator[Frame]:
    """Give the first frame, and one after every key. A key that ends the game repeats its frame."""
    with _RecordedGame(path) as game:
        made: list[RecordedDecision] = []
        for decision in game.decisions():
            made.append(decision)
            for key in "".join(decision.keys):
                yield Frame(game.observation, made, key)
                made = []
                game.step(key)
        yield Frame(game.observation, made, "")


class _RecordedGame(Game):
    """A record's game, which raises an error as soon as it differs from the record."""

    def __init__(self, path: Path) -> None:
        self._path, self._number = path, 0
        super().__init__(read_start(path).setup)

    def decisions(self) -> Iterator[RecordedDecision]:
        for decision in read_record(self._path):
            self._number += 1
            hero = self.observation.hero
            if self.over or (hero.turn, hero.depth) != (decision.turn, decision.depth):
                raise self._mismatch()
            yield decision

    def step(self, key: str) -> Observation:
        if not self.over:
            with suppress(KeyError):  # not one of the game's keys
                return super().step(key)
        raise self._mismatch()

    def _mismatch(self) -> UserError:
        return UserError(f"{self._path} parts ways with the game at decision {self._number}.")
