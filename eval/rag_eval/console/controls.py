"""The state that the game's thread and the server's share: the page's controls and its panels."""

import threading
from typing import Literal, NamedTuple

from rag_agent.agent import Resigned
from rag_agent.policies.tasks import Instruction, task_words
from rag_base.errors import UserError
from rag_eval.replay.frames import CLOSED

SPEEDS = (*range(1, 1001), None)  # in keys a second, or None for no limit
DEFAULT_SPEED = 20


class Conditions(NamedTuple):
    """The settings under which the policy decides. A change makes it decide again."""

    retrieval: bool
    task: Instruction | None


class Controls:
    """Holds the user's commands until the game acts on them, so that none waits for the policy.

    `unavailable` gives the reason why "retrieval", "task" or "search" cannot be used, if it cannot.
    """

    def __init__(self, unavailable: dict[str, str]) -> None:
        self._conditions, self._unavailable = Conditions(False, None), unavailable
        self._changed = threading.Condition()
        self._panels: dict[str, object] = {}
        self._phase: Literal["thinking", "waiting", "acting", "ended"] = "thinking"
        self._mode: Literal["step", "run", "pause"] = "pause"
        self._speed: int | None = DEFAULT_SPEED
        self._interrupting = self._closed = False
        self._offer = 0  # counts the lists of options, to recognise a click on an old one
        self._options = 0  # in the latest list
        self._picked: int | None = None
        self._notice = ""
        self._seed_step: int | None = None  # from this game's seed to that of the one asked for

    # Called by the server.

    def state(self) -> dict[str, object]:
        """Return all that the page shows, as JSON values by the name of the panel."""
        with self._changed:
            task = self._conditions.task
            status = {
                "phase": self._phase,
                "mode": self._mode,
                "speed": self._speed,
                "retrieval": self._conditions.retrieval,
                "task": task.words if task else "",
                "notice": self._notice,
                "unavailable": self._unavailable,
            }
            return self._panels | {"status": status}

    def apply(self, command: object) -> None:
        """Carry out a command from the page, given as decoded JSON."""
        with self._changed:
            match command:
                case {"do": "new", "same": bool(same)} if self._phase == "ended":
                    self._seed_step = 0 if same else 1
                case _ if self._phase == "ended":
                    raise UserError("The game is over. Start a new one.")
                case {"do": "new"}:
                    raise UserError("The game is not over.")
                case {"do": "task" | "retrieval" as name} if name in self._unavailable:
                    raise UserError(self._unavailable[name])
                case {"do": "step" | "run" | "pause" as mode}:
                    self._mode = mode
                    self._interrupting |= mode == "pause"
                case {"do": "pick", "offer": int(offer), "option": int(option)}:
                    self._pick(offer, option)
                case {"do": "task", "words": str() | None as words}:
                    task = None if words is None else Instruction(task_words(words))
                    self._change(self._conditions._replace(task=task))
                case {"do": "retrieval", "on": bool(on)}:
                    self._change(self._conditions._replace(retrieval=on))
                case {"do": "speed", "keys": int() | None as keys} if keys in SPEEDS:
                    self._speed = keys
                case _:
                    raise UserError("That is not a command of the console.")
            self._notice = ""
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _pick(self, offer: int, option: int) -> None:
        if self._phase != "waiting" or offer != self._offer:
            raise UserError("The game has moved on. Pause it, and pick from the new options.")
        if not 0 <= option < self._options:
            raise UserError(f"There is no option {option}.")
        self._picked, self._phase = option, "acting"

    def _change(self, conditions: Conditions) -> None:
        if conditions != self._conditions:
            self._conditions, self._interrupting = conditions, True
            self._offer += 1
            self.show(decision=None, passages=None, beliefs=None, why=None)

    # Called by the game.

    def show(self, **panels: object) -> None:
        """Replace some panels. Each is a JSON value, which must not be changed afterwards."""
        with self._changed:
            self._panels.update(panels)

    def begin_game(self, conditions: Conditions, **panels: object) -> None:
        with self._changed:
            self._conditions, self._phase, self._seed_step = conditions, "thinking", None
            self.show(**panels, over=None, decision=None, passages=None, beliefs=None, why=None)

    def begin_decision(self) -> Conditions:
        with self._changed:
            if self._closed:
                raise Resigned(CLOSED)
            self._phase, self._interrupting = "thinking", False
            return self._conditions

    def propose(
        self, conditions: Conditions, options: int, **panels: object
    ) -> Literal["accepted", "outdated"] | int:
        """Show a decision and wait for the user. A number is an option that was picked by hand."""

        def outdated() -> bool:
            return self._conditions is not conditions or self._closed

        with self._changed:
            self._offer, self._options, self._phase = self._offer + 1, options, "waiting"
            if not outdated():
                self.show(**panels, offer=self._offer)
            while self._mode == "pause" and self._picked is None and not outdated():
                self._changed.wait()
            picked, self._picked = self._picked, None
            if outdated():
                return "outdated"
            self._phase, self._interrupting = "acting", False
            if self._mode == "step":
                self._mode = "pause"
            return "accepted" if picked is None else picked

    def wait_one_key(self) -> bool:
        """Wait as long as a key takes at the chosen speed. Return whether to end the skill."""
        with self._changed:
            seconds = 1 / self._speed if self._speed else 0
            return self._changed.wait_for(lambda: self._interrupting or self._closed, seconds)

    def pause(self, notice: str, finished: Instruction | None = None) -> None:
        with self._changed:
            if finished and finished is self._conditions.task:  # and not one given in the meantime
                self._conditions = self._conditions._replace(task=None)
            self._mode, self._notice = "pause", notice

    def end(self, over: object) -> None:
        """End the game. `over` is the panel that says how."""
        with self._changed:
            self._phase, self._mode, self._notice = "ended", "pause", ""
            self.show(over=over)

    def await_new_game(self) -> int | None:
        """Wait for the user. Return what to add to the seed, or None if the console is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._seed_step is not None)
            return None if self._closed else self._seed_step
