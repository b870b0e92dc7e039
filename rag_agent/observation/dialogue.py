"""Types a command, and answers every prompt and menu that it opens."""

import re
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rag_agent.observation.prompts import Prompt, Waiting
from rag_agent.observation.view import Observation
from wiki_index.names import singular

ESCAPE, ENTER, SPACE = "\x1b", "\r", " "
_MENU_ENTRY = re.compile(r"([a-zA-Z$#_]) - (.+)")
_SMELL = re.compile(r"It smells like (?:the )?(.+?)\.")


@dataclass(frozen=True, slots=True)
class Command:
    """The keys to type, and the answers to prompts. Any other prompt is declined."""

    keys: str
    answers: tuple[tuple[str, str], ...] = ()  # (words of the question, answer); first match wins
    pick: str = ""  # words of the entry to select, should a menu open
    follows: bool = False  # no interruption may come between this and the last command
    pick_next: tuple[str, ...] = ()  # to select each time that more may be identified
    also: tuple[str, ...] = ()  # to select in the menus that follow the first


class Reply(NamedTuple):
    """Everything that the game said and showed until it was ready for the next command."""

    keys: str
    messages: tuple[str, ...]
    window: tuple[str, ...]
    observation: Observation
    answers: tuple[tuple[str, str], ...] = ()  # each one-key question, and the key that it got

    def says(self, *phrases: str) -> bool:
        """Tell whether any message contains any of the phrases."""
        return bool(self.messages) and any(it in text for text in self.messages for it in phrases)


class Transcript:
    """Gathers a reply from the keys of one command and the observation after each."""

    def __init__(self) -> None:
        self._keys = ""
        self._messages: list[str] = []
        self._window: list[str] = []
        self._question = ""
        self._answers: list[tuple[str, str]] = []
        self._waiting: Prompt | None = None

    def add(self, key: str, seen: Observation) -> None:
        self._keys += key
        if self._waiting and self._waiting.kind is Waiting.QUESTION:
            self._answers.append((self._waiting.text, key))
        self._waiting = seen.prompt
        # With no prompt the top line is an echo of the typing, unless the command is over.
        if seen.prompt:
            self._window += seen.prompt.lines
            self._messages += (new := self._new_messages(seen))
            if seen.prompt.text and new:
                self._question = seen.prompt.text

    def reply(self, seen: Observation) -> Reply:
        last = [] if seen.prompt else self._new_messages(seen)
        messages = (*self._messages, *last)
        return Reply(self._keys, messages, tuple(self._window), seen, tuple(self._answers))

    def cut_short(self, key: str, seen: Observation | None) -> tuple[str, list[str]]:
        """Return the keys and messages of a command during which the game ended."""
        return self._keys + key, self._messages + (self._new_messages(seen) if seen else [])

    def _new_messages(self, seen: Observation) -> list[str]:
        # An answered question stays on the top line.
        stale = self._question and seen.message.startswith(self._question)
        return [seen.message] if seen.message and not stale else []


def find_phrases(text: str, phrases: Iterable[str]) -> list[str]:
    """Return the phrases that occur in the text, in the order of their last occurrence."""
    return sorted((phrase for phrase in phrases if phrase in text), key=text.rfind)


def converse(
    command: Command,
    transcript: Transcript,
    wish: Callable[[], str] | None = None,
    eats: Callable[[str], bool] | None = None,
) -> Generator[str, Observation, Reply]:
    """Yield keys and receive observations until the game is ready for another command.

    Many commands may lead to a wish, so `wish` is called for the words only when one is granted.
    `eats` is asked about the species that a tin turns out to hold.
    """
    answered: set[str] = set()
    keys = command.keys
    while True:
        for key in keys:
            seen = yield key
            transcript.add(key, seen)
        if seen.prompt is None:
            return transcript.reply(seen)
        if wish and "what do you wish" in seen.prompt.text:
            command = replace(command, answers=(("do you wish", wish()),))
        if eats and "Eat it?" in seen.prompt.text:
            smell = _SMELL.search("  ".join(transcript.reply(seen).messages))
            if smell and not eats(singular(smell[1])):
                command = replace(command, answers=(("Eat it?", "n"),))
        if command.pick_next and any("identify next" in it for it in seen.prompt.lines):
            command = replace(command, pick=command.pick_next[0], pick_next=command.pick_next[1:])
        keys = _response(command, seen.prompt, answered)


def _response(command: Command, prompt: Prompt, answered: set[str]) -> str:
    if prompt.kind is Waiting.MORE:
        return ENTER
    if prompt.kind is Waiting.WINDOW:
        for pick in (it for it in (command.pick, *command.also) if it and it not in answered):
            for entry in filter(None, map(_MENU_ENTRY.fullmatch, prompt.lines)):
                if pick in entry[2]:
                    answered.add(pick)
                    return entry[1]
        return SPACE
    # If a question is repeated, the game refused the answer, so do not give it again.
    if prompt.text not in answered:
        answered.add(prompt.text)
        for words, answer in command.answers:
            if words in prompt.text:
                return answer + ENTER if prompt.kind is Waiting.TEXT else answer
    return ESCAPE
