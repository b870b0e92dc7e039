"""Plays a record's keys again, to regain what it does not store: situations and frames.

No skill or policy runs, so a record outlives the code that made it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rag_agent.episode.record import RecordedDecision, read_record
from rag_agent.game.session import Game
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Transcript
from rag_agent.observation.view import Observation
from rag_base.errors import UserError


class Frame(NamedTuple):
    seen: Observation
    decisions: list[RecordedDecision]  # made on seeing it; none while a skill is under way
    key: str  # typed next; empty in the last frame


def replay(path: Path) -> Iterator[tuple[RecordedDecision, Memory]]:
    """Each decision, with the memory as it then was: `.situation()`, and the frame in `.seen`."""
    with _reopened(path) as rerun:
        memory = Memory(rerun.game.observation)
        for decision in rerun.decisions():
            yield decision, memory
            for keys in filter(None, decision.keys):
                transcript = Transcript()
                for key in keys:
                    transcript.add(key, rerun.step(key))
                memory.observe(transcript.reply(rerun.game.observation))


def frames(path: Path) -> Iterator[Frame]:
    """The first frame, and one after every key. A key that ends the game repeats its frame."""
    with _reopened(path) as rerun:
        made: list[RecordedDecision] = []
        for decision in rerun.decisions():
            made.append(decision)
            for key in "".join(decision.keys):
                yield Frame(rerun.game.observation, made, key)
                made = []
                rerun.step(key)
        yield Frame(rerun.game.observation, made, "")


class _Rerun:
    """A game that is held to its record."""

    def __init__(self, path: Path, game: Game, recorded: Iterable[RecordedDecision]) -> None:
        self._path, self.game, self._recorded = path, game, recorded
        self._number = 0

    def decisions(self) -> Iterator[RecordedDecision]:
        for decision in self._recorded:
            self._number += 1
            hero = self.game.observation.hero
            if self.game.over or (hero.turn, hero.depth) != (decision.turn, decision.depth):
                raise self._parting()
            yield decision

    def step(self, key: str) -> Observation:
        if not self.game.over:
            with suppress(KeyError):  # not one of the game's keys
                return self.game.step(key)
        raise self._parting()

    def _parting(self) -> UserError:
        return UserError(f"{self._path} parts ways with the game at decision {self._number}.")


@contextmanager
def _reopened(path: Path) -> Iterator[_Rerun]:
    decisions = read_record(path)
    first = next(decisions, None)
    if first is None or first.start is None:
        raise UserError(f"{path} does not begin with the start of a game.")
    with Game(first.start.setup) as game:
        yield _Rerun(path, game, chain([first], decisions))
