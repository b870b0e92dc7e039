"""The loop that joins an agent to a game."""

import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rag_agent.agent import Agent, Decision, Resigned, TaskEnded
from rag_agent.episode.endings import Ending, Examiner, Referee, Verdict
from rag_agent.episode.turn_use import TurnUse
from rag_agent.facts.fact import Query
from rag_agent.game.session import Game
from rag_agent.observation.hero import Hero
from rag_agent.observation.view import Observation
from rag_agent.policies.policy import NoAnswer
from rag_agent.policies.tasks import DONE
from rag_base.errors import UserError

# It is shown each observation, with the decision that is being carried out.
Spectator = Callable[[Observation, Decision], None]
LAP_STEPS = 2000  # timed together, to show whether a game slows down


@dataclass(slots=True)
class Tally:
    """The figures at the end. `depth` and `xp_level` are the greatest on the way."""

    score: int = 0
    depth: int = 1
    xp_level: int = 1
    turns: int = 0
    steps: int = 0
    final_depth: int = 1
    final_xp_level: int = 1

    def note(self, hero: Hero) -> None:
        self.score, self.turns = hero.score, hero.turn
        self.final_depth, self.final_xp_level = hero.depth, hero.xp_level
        self.depth = max(self.depth, hero.depth)
        self.xp_level = max(self.xp_level, hero.xp_level)


class Episode:
    """One game. Iterate over `decisions` to play it, and then read the results."""

    def __init__(
        self,
        game: Game,
        agent: Agent,
        referees: Sequence[Referee],
        spectator: Spectator | None = None,
    ) -> None:
        self._game, self._agent = game, agent
        self._referees, self._spectator = referees, spectator
        self.tally = Tally()
        self.tally.note(game.observation.hero)
        self.turn_use = TurnUse(game.observation)
        self._cited: Counter[str] = Counter()
        self._decisive: Counter[str] = Counter()
        self.queries: set[Query] = set()  # on the things that were at hand at any decision
        self.verdict: Verdict | None = None
        self.traceback = ""
        self.fault: str | None = None  # why a language model gave nothing to act on
        self.invalid_answers = 0
        self.declared_done = False
        self._lap_ends = [time.perf_counter()]

    def decisions(self) -> Iterator[Decision]:
        """Play to the end, giving each decision once its keys and messages are complete."""
        pending: list[Decision] = []
        while key := self._next_key():
            pending += self._new_decisions()
            while len(pending) > 1:
                yield pending.pop(0)
            if self._spectator:
                self._spectator(self._game.observation, pending[0])
            self._step(key)
            self.turn_use.add_step(pending[0], self._game.observation)
        self.turn_use.end_decision()
        self.invalid_answers += sum(not exchange.valid for exchange in self._agent.unanswered)
        if not self.traceback:
            pending += self._new_decisions()  # one that ended the game with no key
            self._agent.finish(None if self._game.over else self._game.observation)
        yield from pending

    def pages(self) -> dict[str, int]:
        """Count the decisions that each page changed or, if none changed any, that cited it."""
        return dict((self._decisive or self._cited).most_common())

    def lap_seconds(self) -> tuple[float, float] | None:
        """Time the first and the last whole `LAP_STEPS`, in a game that had two."""
        ends = self._lap_ends
        return (round(ends[1] - ends[0], 3), round(ends[-1] - ends[-2], 3)) if ends[2:] else None

    def _new_decisions(self) -> Iterator[Decision]:
        for decision in self._agent.take_decisions():
            choice = decision.choice
            self.queries.update(decision.evidence)
            pages = self._cited if choice.instead_of is None else self._decisive
            pages.update(choice.pages)
            self.invalid_answers += sum(not exchange.valid for exchange in choice.exchanges)
            self.declared_done = decision.chosen == DONE
            yield decision

    def _next_key(self) -> str:
        """Ask the agent for a key. Give none, and set the verdict, if the game cannot go on."""
        if self.verdict:
            return ""
        try:
            return self._agent.act(self._game.observation)
        except Resigned as resignation:
            self.verdict = self._on_resigning(resignation)
        except NoAnswer as fault:
            self.verdict, self.fault = Verdict(Ending.CRASHED, str(fault)), fault.fault
        except UserError:
            raise
        except Exception as error:  # one game's fault is a result, and must not end a study
            self.verdict = Verdict(Ending.CRASHED, f"{type(error).__name__}: {error}")
            self.traceback = traceback.format_exc()
        return ""

    def _on_resigning(self, resignation: Resigned) -> Verdict:
        for referee in self._referees if isinstance(resignation, TaskEnded) else ():
            if isinstance(referee, Examiner):
                return referee.mark(str(resignation))
        return Verdict(Ending.QUIT, str(resignation))

    def _step(self, key: str) -> None:
        before = self._game.observation
        now = self._game.step(key)
        self.tally.steps += 1
        self.tally.note(now.hero)
        if self.tally.steps % LAP_STEPS == 0:
            self._lap_ends.append(time.perf_counter())
        if over := self._game.over:
            self.verdict = Verdict(Ending(over.how), over.cause)
        else:
            verdicts = (referee.watch(before, key, now) for referee in self._referees)
            self.verdict = next(filter(None, verdicts), None)
