"""Where the person's orders meet the game's thread. An order never waits for the policy."""

import threading
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from rag_agent.agent import Resigned
from rag_agent.policies.tasks import Instruction, task_words
from rag_base.errors import UserError
from rag_eval.console.board import Board
from rag_eval.console.orders import GiveTask, Move, Order, Pick, SetSpeed, SwitchRetrieval

FIRST_SPEED = 20  # keys a second
CLOSED = "the console was closed"


class Phase(StrEnum):
    THINKING = "thinking"
    WAITING = "waiting"
    ACTING = "acting"
    ENDED = "ended"


class Terms(NamedTuple):
    """What a decision is made under."""

    retrieval: bool
    task: Instruction | None


class Obstacles(NamedTuple):
    """Why each cannot be had. Empty if it can."""

    retrieval: str
    task: str
    search: str


class Word(Enum):
    GO = auto()
    THINK_AGAIN = auto()


class Controls:
    def __init__(self, board: Board, terms: Terms, obstacles: Obstacles) -> None:
        self._board, self._terms, self._obstacles = board, terms, obstacles
        self._changed = threading.Condition()
        self._phase = Phase.THINKING
        self._speed: int | None = FIRST_SPEED
        self._running = self._stepping = self._halting = self._closed = False
        self._offer = self._options = 0
        self._picked: int | None = None
        self._notice = ""
        with self._changed:
            self._publish()

    # For the server.

    def obey(self, order: Order) -> None:
        with self._changed:
            if self._phase is Phase.ENDED:
                raise UserError("The game is over. Start the console again for another.")
            match order:
                case Move(do=do):
                    self._running, self._stepping = do == "run", do == "step"
                    self._halting |= do == "pause"
                case Pick():
                    self._pick(order)
                case GiveTask(words=words):
                    if self._obstacles.task:
                        raise UserError(self._obstacles.task)
                    task = None if words is None else Instruction(task_words(words))
                    self._change(self._terms._replace(task=task))
                case SwitchRetrieval(on=on):
                    if self._obstacles.retrieval:
                        raise UserError(self._obstacles.retrieval)
                    self._change(self._terms._replace(retrieval=on))
                case SetSpeed(keys=keys):
                    self._speed = keys
            self._notice = ""
            self._publish()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _pick(self, order: Pick) -> None:
        if self._phase is not Phase.WAITING or order.offer != self._offer:
            raise UserError("The game has moved on. Pause it, and pick from the new options.")
        if not 0 <= order.option < self._options:
            raise UserError(f"There is no option {order.option}.")
        self._picked, self._phase = order.option, Phase.ACTING

    def _change(self, terms: Terms) -> None:
        if terms != self._terms:
            self._terms, self._halting = terms, True
            self._offer += 1
            self._board.show(decision=None, passages=None, beliefs=None)

    # For the game.

    def think(self) -> Terms:
        with self._changed:
            if self._closed:
                raise Resigned(CLOSED)
            self._phase, self._halting = Phase.THINKING, False
            self._publish()
            return self._terms

    def propose(self, terms: Terms, options: int, panels: dict[str, object]) -> Word | int:
        """Show a decision and wait for the word, or for the number of an option picked by hand."""

        def overtaken() -> bool:
            return self._terms is not terms or self._closed

        with self._changed:
            self._offer, self._options = self._offer + 1, options
            if not overtaken():
                self._board.show(**panels, offer=self._offer)
            while not (overtaken() or self._running or self._stepping or self._picked is not None):
                if self._phase is not Phase.WAITING:
                    self._phase = Phase.WAITING
                    self._publish()
                self._changed.wait()
            picked, self._picked = self._picked, None
            if overtaken():
                return Word.THINK_AGAIN
            self._phase, self._stepping, self._halting = Phase.ACTING, False, False
            self._publish()
            return Word.GO if picked is None else picked

    def pace(self) -> bool:
        """Wait for the time of one key. True if the skill under way should end."""
        with self._changed:
            pause = 1 / self._speed if self._speed else 0
            return self._changed.wait_for(lambda: self._halting or self._closed, pause)

    def pause(self, notice: str, finished: Instruction | None = None) -> None:
        with self._changed:
            if finished and finished is self._terms.task:  # and not one given in the meantime
                self._terms = self._terms._replace(task=None)
            self._running = self._stepping = False
            self._notice = notice
            self._publish()

    def end(self, ending: str) -> None:
        with self._changed:
            self._phase, self._running, self._notice = Phase.ENDED, False, ending
            self._publish()

    def wait_until_closed(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed)

    def _publish(self) -> None:
        task = self._terms.task
        status = {
            "phase": self._phase,
            "running": self._running,
            "stepping": self._stepping,
            "speed": self._speed,
            "retrieval": self._terms.retrieval,
            "task": task.words if task else "",
            "notice": self._notice,
            "obstacles": self._obstacles._asdict(),
        }
        self._board.show(status=status)
        self._changed.notify_all()
