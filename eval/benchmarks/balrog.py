"""A stand-in for BALROG's NetHack task, on NLE 1.3 or on BALROG's fork of it."""

import json
import re
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from string import ascii_letters, digits
from typing import Any

from nle import nethack
from nle.env.base import NLE

from rag_agent import defaults
from rag_agent.episode.endings import STALL_STEPS
from rag_agent.episode.episode import Tally
from rag_agent.episode.progression import progression
from rag_agent.observation.hero import read_hero
from rag_agent.observation.view import OBSERVATION_KEYS
from rag_eval.adapters.balrog.agent import ACTIONS, BalrogAgent
from rag_eval.stats.means import standard_error

FORK = find_spec("nle.language_wrapper") is not None
_MORE = "--More--"
_FOOTER = re.compile(rf"{_MORE}|\(end\)|\(\d of \d\)")


class Task:
    """Copies BALROG's observation, actions and `skip_more`. On the fork it uses the fork's text."""

    def __init__(self, seed: int, character: str = "@", skip_more: bool = True) -> None:
        self.env = NLE(
            character=character,
            observation_keys=[key for key in OBSERVATION_KEYS if key != "screen_descriptions"],
            actions=nethack.ACTIONS,
            max_episode_steps=defaults.BALROG_STEPS,
            allow_all_yn_questions=True,
            allow_all_modes=True,
            **({} if FORK else {"fix_moon_phase": True}),
        )
        self.env.seed(seed, seed, False)
        self._skip_more, self._keys = skip_more, _valid_actions()
        self.tally, self.ending, self._idle = Tally(), "", 0
        self.invalid: list[str] = []

    def reset(self) -> dict[str, Any]:
        first = self.env.reset()
        arrays = first if FORK else first[0]
        return self._shown(arrays, _message(arrays))

    def step(self, action: str) -> dict[str, Any]:
        if action not in self._keys:
            self.invalid.append(action)
        arrays = self._press(self._keys.get(action, 27))
        text = _message(arrays)
        while self._skip_more and _MORE in text and not self.ending:
            arrays = self._press(13)
            text = text.replace(_MORE, "\n") + _message(arrays)
        return self._shown(arrays, text)

    def _shown(self, arrays: Any, text: str) -> dict[str, Any]:
        return {"obs": {**arrays, "text_message": text} if self._skip_more else arrays}

    def _press(self, key: int) -> Any:
        arrays, _, done, *_ = self.env.step(self.env.actions.index(key))
        self.tally.steps += 1
        if done:
            self.ending = "step_limit" if self.tally.steps >= defaults.BALROG_STEPS else "over"
        else:
            hero = read_hero(arrays["blstats"].tolist(), b"")
            self._idle = self._idle + 1 if hero.turn == self.tally.turns else 0
            self.tally.note(hero)
            self.ending = "stalled" if self._idle >= STALL_STEPS else ""
        return arrays


def _valid_actions() -> dict[str, int]:
    keys = {name: ord(key) for key, name in ACTIONS.items()}
    if FORK:
        from nle.language_wrapper.wrappers.nle_language_wrapper import NLELanguageWrapper

        keys = {names[0]: key for key, names in NLELanguageWrapper.all_nle_action_map.items()}
    useful = {name: key for name, key in keys.items() if key in nethack.USEFUL_ACTIONS}
    return useful | {key: ord(key) for key in ascii_letters + digits}


def _message(arrays: Any) -> str:
    """Read the top line, or if there is a footer, the window from the top line down to it."""
    if FORK:
        return str(_language.text_message(arrays["tty_chars"]).decode("latin-1"))
    rows = [row.tobytes().decode("latin-1") for row in arrays["tty_chars"]]
    left = len(rows[0]) - len(rows[0].lstrip())
    rows = [row[left:].strip() for row in rows]
    return "\n".join(rows[: next((n for n, it in enumerate(rows) if _FOOTER.search(it)), 0) + 1])


if FORK:
    from nle.nle_language_obsv import NLELanguageObsv

    _language = NLELanguageObsv()


def play(agent: BalrogAgent, task: Task, steps: int = defaults.BALROG_STEPS) -> None:
    agent.reset()
    obs, action = task.reset(), None
    while not task.ending and task.tally.steps < steps:
        action = agent.act(obs, prev_action=action).completion
        obs = task.step(action)
    task.env.close()


def main(index: Path, policy: str = defaults.POLICY, seed: int = 0, games: int = 5) -> None:
    """Play the adapter in a stand-in for BALROG's task, and print a line of JSON for each game."""
    agent, reached = BalrogAgent(index, policy=policy, seed=seed), []
    for number in range(seed, seed + games):
        play(agent, task := Task(number))
        reached.append(progression(task.tally.depth, task.tally.xp_level))
        result = {"seed": number, "progression": reached[-1], "ending": task.ending}
        result |= asdict(task.tally) | {"invalid": task.invalid, "faults": agent.faults}
        print(json.dumps(result), flush=True)
    if len(reached) > 1:
        print(json.dumps({"mean": fmean(reached), "standard_error": standard_error(reached)}))
