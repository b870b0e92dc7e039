"""One game of NetHack in NLE."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nle import nethack
from nle.env.base import NLE

from rag_agent.game.characters import FACETS, facets_of
from rag_agent.game.levels import install_level
from rag_agent.game.milestones import Milestone, MilestoneWatch
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command, Reply, Transcript, converse
from rag_agent.observation.geometry import on_map
from rag_agent.observation.view import OBSERVATION_KEYS, Observation, observe
from rag_base.errors import UserError

_ACTIONS = {chr(key): key for key in nethack.ACTIONS}
# Picking up is the policy's choice, and a pile is listed however large it is.
_OPTIONS = (
    *(option for option in nethack.NETHACKOPTIONS if option != "autopickup"),
    "!autopickup",
    "pile_limit:0",
)
_EPOCH, _SPAN, _STRIDE = 1_600_000_000, 100_000_000, 1009  # seconds


@dataclass(frozen=True, slots=True)
class GameOver:
    how: str  # "died", "ascended", "escaped", "quit" or "crashed"
    cause: str
    log_line: str = ""  # as NetHack wrote it in its xlogfile


@contextmanager
def stderr_muted() -> Iterator[None]:
    """Hide what NLE's C code prints whenever wizard mode or a special level reads a variable."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _running_library(path: str) -> ctypes.CDLL:
    """Give the copy of NetHack that a game runs in. It may be used until that game is closed."""
    library = ctypes.CDLL(path, mode=os.RTLD_NOLOAD)
    # NLE's own handle keeps it loaded. With ours open too, the next game would get its state.
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(library._handle))
    return library


def _fix_start_time(library: ctypes.CDLL, seed: int) -> None:
    """Set a running game's start time from its seed, in place of the wall clock.

    NetHack derives shopkeepers' names, the species in antholes and the prices of glass gems from
    it. A longer name can add a --More--, after which recorded keys would no longer fit.
    """
    ctypes.c_long.in_dll(library, "ubirthday").value = _EPOCH + seed * _STRIDE % _SPAN


class Game:
    """A game that its setup and keys determine. After death, `observation` is the last live one."""

    def __init__(self, setup: Setup) -> None:
        chosen = facets_of(setup.character)
        self._wizard = bool(setup.prelude)
        # Wizard mode ignores NLE's `character`, and options work in both modes.
        options = [*_OPTIONS, *(f"{facet}:{chosen.get(facet, 'random')}" for facet in FACETS)]
        self._env = NLE(
            character="",
            options=[*options, "pettype:none"] if self._wizard else options,
            observation_keys=OBSERVATION_KEYS,
            actions=nethack.ACTIONS,
            max_episode_steps=sys.maxsize,  # NLE would quit at its limit; `Episode` has its own
            allow_all_yn_questions=True,
            allow_all_modes=True,
            wizard=self._wizard,
            spawn_monsters=setup.crowded or not self._wizard,
            fix_moon_phase=True,
        )
        self.folder = Path(self._env.nethack._vardir)
        if setup.des:
            install_level(setup.des, self.folder)
        self._env.seed(setup.seed, setup.seed, False, setup.seed)
        with stderr_muted() if self._wizard else nullcontext():
            self._arrays = self._env.reset()[0]  # filled anew by each step
        self._program_state = self._env.last_observation[self._env._program_state_index]
        self.observation = observe(self._arrays)
        if not on_map(self.observation.hero.position):
            self._env.close()
            raise UserError("The level has no square for the hero. Give the des file some floor.")
        library = _running_library(self._env.nethack.dlpath)
        _fix_start_time(library, setup.seed)
        self._watch = MilestoneWatch(library)
        self.over: GameOver | None = None
        while self.observation.prompt:
            self.step("\r")
        with stderr_muted() if self._wizard else nullcontext():
            for command in setup.prelude:
                self.perform(command)
        self._watch.restart()

    @property
    def milestones(self) -> dict[Milestone, int]:
        """The turn of each milestone reached since the prelude, in the order of reaching them."""
        return dict(self._watch.turns)

    def reseed(self, seed: int) -> None:
        """Change the dice from here on. The game then no longer follows from its keys."""
        self._env.nethack.set_current_seeds(seed, seed, False, seed)

    def step(self, key: str) -> Observation:
        # NLE's own `step` copies every array for a reward, and takes half as long again.
        arrays, done = self._env.nethack.step(_ACTIONS[key])
        if self._program_state[0]:  # the game is over, and has its last questions to ask
            _, done = self._env._perform_known_steps(arrays, done)
        self._watch.update()
        if done:
            self.over = self._game_over()
            return self.observation
        seen = observe(self._arrays)
        if self._wizard and seen.prompt and seen.prompt.text.startswith("Die?"):
            return self.step("y")
        self.observation = seen
        return seen

    def perform(self, command: Command) -> Reply:
        """Type a whole command from outside the agent, as a prelude or a test does."""
        transcript = Transcript()
        keys = converse(command, transcript)
        with suppress(StopIteration):
            key = next(keys)
            while not self.over:
                key = keys.send(self.step(key))
        return transcript.reply(self.observation)

    def _game_over(self) -> GameOver:
        how = {
            nethack.ASCENDED: "ascended",
            nethack.ESCAPED: "escaped",
            nethack.QUIT: "quit",
            nethack.PANICKED: "crashed",
            nethack.TRICKED: "crashed",
        }.get(self._env.nethack.how_done(), "died")
        if how == "crashed" and (panics := self.folder / "paniclog").is_file():
            last = panics.read_text(encoding="latin-1").strip().rpartition("\n")[2]
            return GameOver(how, f"NetHack: {last.partition(': ')[2]}")
        log = (self.folder / "xlogfile").read_text(encoding="latin-1").strip()
        fields = dict(field.partition("=")[::2] for field in log.split("\t"))
        cause = ", while ".join(fields[key] for key in ("death", "while") if key in fields)
        return GameOver(how, cause, log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._env.close()
