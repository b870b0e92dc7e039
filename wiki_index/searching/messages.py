"""Look up a message as the game prints it, where pages write it with blanks: `<monster> bites!`"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wiki_index.segmenting.messages import explained_messages, message_key
from wiki_index.segmenting.passages import Passage

_BLANK = re.compile(r"(<(?:[^<>]|<[^<>]*>)*>|\[[^\[\]]*\]|\(s\))")
_QUOTED = re.compile(r'"([A-Z<][^"]{2,200}[.!?])"')
_SENTENCE = re.compile(r'^\W*you\b|[.!]["”\s]*$', re.IGNORECASE)  # and not a name or a question
_MOST_QUOTING = 3
_MOST_BLANKS = 4  # each multiplies the ways to match
_FEWEST_WORDS = 2  # outside its blanks; fewer would match text that is no message
_LONGEST_MESSAGE = 256  # the game's own limit


class Messages:
    """Matches a printed message to known messages and templates, given as `message_key`s."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        cut = {key: _BLANK.split(key) for key in sorted(self._keys) if _BLANK.search(key)}
        self._templates = {
            key: pieces
            for key, pieces in sorted(cut.items(), key=lambda it: -len("".join(it[1][::2])))
            if len(pieces) // 2 <= _MOST_BLANKS
            and len(re.findall(r"\w+", " ".join(pieces[::2]))) >= _FEWEST_WORDS
        }

    def find(self, text: str) -> str:
        """Give the text's own key, or else that of the longest template that fits, or ""."""
        key = message_key(text)
        if key in self._keys:
            return key
        fitting = (
            template
            for template, pieces in self._templates.items()
            if len(key) <= _LONGEST_MESSAGE and all(it.strip() in key for it in pieces[::2])
            if re.fullmatch(_pattern(pieces), key)
        )
        return next(fitting, "")


class MessageNames:
    """Finds the entity of a message that is an entry, a title or a redirect."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        # The glyph "!" has an empty key, and the page "Zap!" must not take the name "zap".
        keys = {message_key(it): it for it in names if re.search(r"[<\[(.!?]", it)}
        self._marked = {key: names.get(key, names[it]) for key, it in keys.items() if key}
        self._messages = Messages(self._marked)

    def entity(self, text: str) -> str | None:
        exact = self._names.get(message_key(text)) if _SENTENCE.search(text) else None
        return exact or self._marked.get(self._messages.find(text))


class Explanations:
    """Finds the passages that quote a message, with the entries that explain it first."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._quoting: dict[str, list[Passage]] = defaultdict(list)
        places: dict[str, list[tuple[int, Passage]]] = defaultdict(list)
        for passage in (it for it in passages if '"' in it.text):
            for at, key in enumerate(explained_messages(passage)):
                places[key].append((at, passage))
            for key in dict.fromkeys(map(message_key, _QUOTED.findall(passage.text))):
                self._quoting[key].append(passage)
        self._entries = {
            key: [passage for _, passage in sorted(its, key=lambda pair: pair[0])]
            for key, its in places.items()
        }
        self._explained, self._quoted = Messages(self._entries), Messages(self._quoting)

    def of(self, text: str) -> list[Passage]:
        """List the message's entries, or if it has none, a few passages that quote it."""
        if key := self._explained.find(text):
            return self._entries[key]
        quoted = self._quoted.find(text) if _SENTENCE.search(text) else ""
        return self._quoting.get(quoted, [])[:_MOST_QUOTING]


def _pattern(pieces: Sequence[str]) -> str:
    """Match a message whose odd pieces are blanks. A blank may be left empty: `<very> wise`."""

    def blank(piece: str) -> str:
        listed = "/" in piece or piece[0] != "<"
        words = "|".join(map(re.escape, piece[1:-1].split("/"))) if listed else ".{1,40}?"
        return f" ?(?:{words})? ?"

    return "".join(blank(it) if at % 2 else re.escape(it.strip()) for at, it in enumerate(pieces))
