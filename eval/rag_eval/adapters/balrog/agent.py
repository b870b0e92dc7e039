"""The agent behind BALROG's `reset` and `act`."""

import logging
from collections.abc import Generator, Mapping
from pathlib import Path
from string import ascii_letters, digits
from typing import Any, Self

from rag_agent.agent import Decision
from rag_base.errors import UserError
from rag_eval.adapters.balrog.driver import Driver
from rag_eval.adapters.balrog.screens import Screen, read_screen
from rag_eval.adapters.settings import AdapterSettings

logger = logging.getLogger(__name__)

DECLINE = "esc"  # which is also what BALROG plays in place of an action that it does not know
# The action for each key. BALROG takes a letter or a digit as it is, and other keys by name.
ACTIONS = {
    **{key: key for key in ascii_letters + digits},
    **{"\x1b": DECLINE, "\r": "more", " ": "space", "<": "up", ">": "down", ".": "wait"},
    **{",": "pickup", ":": "look", "$": "seegold", "+": "seespells"},
    **{"\x04": "kick", "\x18": "attributes"},
    **{
        chr(0x80 | ord(key)): name
        for name, key in (
            *(("adjust", "a"), ("chat", "c"), ("dip", "d"), ("enhance", "e"), ("force", "f")),
            *(("invoke", "i"), ("jump", "j"), ("loot", "l"), ("monster", "m"), ("offer", "o")),
            *(("pray", "p"), ("ride", "R"), ("rub", "r"), ("sit", "s"), ("tip", "T")),
            *(("turnundead", "t"), ("untrap", "u"), ("wipe", "w")),
        )
    },
}


class Action(str):
    """The action string, with the fields that BALROG reads from a language model's response."""

    model_id = "nethack-rag-agent"
    stop_reason = "stop"
    input_tokens = output_tokens = 0
    reasoning = ""

    @property
    def completion(self) -> str:
        return str(self)


class _NoPrompts:
    """Ignores the instructions that BALROG gives to every agent."""

    def update_instruction_prompt(self, instruction: str) -> None:
        pass


class BalrogAgent:
    """Plays BALROG's NetHack task. `settings` are those of `plan_games`, such as `policy`."""

    prompt_builder = _NoPrompts()

    def __init__(self, index: str | Path, device: str = "auto", **settings: Any) -> None:
        self._settings = AdapterSettings(index, device, settings)
        self._driver: Driver | None = None
        self._keys: Generator[str, Screen, None] | None = None
        self._last = ""
        self.faults: list[str] = []  # of the present game; each is logged too

    def create_agent(self) -> Self:
        """Return the agent itself, so that it can be given where BALROG asks for a factory."""
        return self

    def reset(self) -> None:
        """Begin a game. The first call loads the models, after BALROG has forked its workers."""
        self._begin()

    def act(self, obs: Mapping[str, Any], prev_action: str | None = None) -> Action:
        screen = read_screen(obs)
        driver = self._driver or self._begin()
        reasons = []
        if self._last and prev_action not in (None, self._last):
            reasons.append(self._fault(f"{prev_action!r} was played in place of {self._last!r}"))
        key = self._next_key(driver, screen)
        if key and key not in ACTIONS:
            reasons.append(self._fault(f"BALROG has no action for the key {key!r}"))
        reasons += map(_with_citations, driver.take_decisions())
        action = Action(ACTIONS.get(key, DECLINE))
        action.reasoning = "\n".join(reasons) if key else self.faults[-1]
        self._last = action.completion
        return action

    def _begin(self) -> Driver:
        job, resources = self._settings.next_job(), self._settings.resources
        self._driver = Driver(resources.policy(job), resources.facts(job))
        self._keys, self._last, self.faults = None, "", []
        return self._driver

    def _next_key(self, driver: Driver, screen: Screen) -> str:
        """Return a key, or "" after a crash. Raising would make BALROG leave the game out."""
        try:
            if self._keys is None:
                self._keys = driver.keys(screen)
                return next(self._keys)
            return self._keys.send(screen)
        except UserError:
            raise
        except StopIteration:
            return ""
        except Exception as error:
            self._fault(f"the agent crashed, and waits for the game's end: {error!r}", trace=True)
            return ""

    def _fault(self, what: str, trace: bool = False) -> str:
        logger.warning("%s", what, exc_info=trace)
        self.faults.append(what)
        return what


def _with_citations(decision: Decision) -> str:
    cited = (
        f"{line.text} [{line.title}, {line.url}, {line.licence}]"
        for line in decision.choice.passages
    )
    return "\n".join((str(decision.chosen), *cited))
