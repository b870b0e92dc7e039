"""Find the passages that decided a choice, by taking them away and asking the policy again."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from typing import TypeVar

from rag_agent.facts.fact import Answer, Fact, Lines
from rag_agent.facts.facts import Answers, Evidence, Facts, FactsWithout
from rag_agent.memory.situation import Situation
from rag_agent.observation.geometry import Position
from rag_agent.policies.citations import subjects
from rag_agent.policies.lm.menu import whereabouts
from rag_agent.policies.policy import Conclusion, Explanation, Policy
from rag_agent.skills.option import Option
from wiki_index.lines import Line

T = TypeVar("T")
Key = tuple[str, Fact]  # of an answer: the thing's name, and the fact


class Retrial:
    """One decision, which can be made again with less to read.

    `before` is the policy as it was before it read `evidence` and chose the option at `chosen`.
    """

    def __init__(
        self,
        before: Policy,
        situation: Situation,
        options: Sequence[Option],
        evidence: Evidence,
        chosen: int,
    ) -> None:
        self._before, self._situation, self._options = before, situation, options
        self._facts, self._read, self._chosen = evidence.facts, evidence.answers, chosen
        self._tried: list[tuple[Answers, int]] = [(self._read, chosen)]

    def explain(self, unread: int) -> tuple[Explanation, Lines]:
        """Explain why the choice is not `unread`, and give the deciding passages."""
        words = distinct_words(self._options, self._situation.hero.position)
        did, keys = words[self._chosen], self._likeliest_first(unread)
        if not (lines := self._stating_passages(keys, unread) or self._all_passages(keys)):
            return Explanation(did, words[unread]), ()
        less = FactsWithout(self._facts, lines)
        altered = [key for key in keys if not self._alike(less.answer(*key), self._read[key])]
        needed = _fewest(altered, lambda some: self._changes(lines, some))
        # A fact that a passage states explains more than one that was assumed.
        needed.sort(key=lambda key: self._read[key].value is None)
        grounds = (it for key in needed for it in self._read[key].grounds)
        ids = {line.id for line in lines}
        lines = _distinct([*(it for it in grounds if it.id in ids), *lines])
        concluded = tuple(_conclusion(*key, self._read[key]) for key in needed)
        without, cited = words[self._choice(lines)], tuple(line.id for line in lines)
        return Explanation(did, words[unread], without, concluded, cited), lines

    def _alike(self, one: Answer, other: Answer) -> bool:
        """Say whether the policy could not tell two answers apart."""
        if getattr(self._before, "sees_passages", False) and one.grounds != other.grounds:
            return False
        return (one.value, one.assumed) == (other.value, other.assumed) and one.gist is other.gist

    def _likeliest_first(self, unread: int) -> list[Key]:
        """Order the answers: on the choice, on its rival, on the monsters in view, and the rest."""
        names = [name for at in (self._chosen, unread) for name in subjects(self._options[at])]
        names += [monster.species for monster in self._situation.monsters]
        return sorted(self._read, key=lambda key: [*names, key[0]].index(key[0]))

    def _stating_passages(self, keys: Sequence[Key], unread: int) -> Lines:
        """Find one passage that changes the choice, or else a few that all state one fact."""
        singles = [(it,) for it in _distinct(it for key in keys for it in self._read[key].grounds)]
        for candidates in (singles, (it for it in map(self._sources, keys) if it[1:])):
            found: Lines = ()
            for lines in candidates:
                if (choice := self._choice(lines)) != self._chosen:
                    found = lines if choice == unread else found or lines
                if choice == unread:  # the best kind: it undoes all that reading did
                    break
            if found:
                return tuple(_fewest(list(found), self._changes))
        return ()

    def _sources(self, key: Key) -> Lines:
        """Give each passage that would be the source of an answer, as those before it go."""
        lines: Lines = ()
        answer = self._read[key]
        while answer.value is not None and answer.grounds:
            lines += answer.grounds
            answer = FactsWithout(self._facts, lines).answer(*key)
        return lines

    def _all_passages(self, keys: list[Key]) -> Lines:
        """Find the fewest of all that were read, since a page's silence is an answer too."""

        def read_for(some: list[Key]) -> Lines:
            return _distinct(line for key in some for line in self._read[key].lines)

        likeliest = [key for key in keys if key[0] == keys[0][0]]
        pool = next((it for it in (likeliest, keys) if self._changes(read_for(it))), [])
        suspects = read_for(_fewest(pool, lambda some: self._changes(read_for(some))))
        return tuple(_fewest(list(suspects), self._changes))

    def _changes(self, lines: Collection[Line], only: Collection[Key] | None = None) -> bool:
        return self._choice(lines, only) != self._chosen

    def _choice(self, lines: Collection[Line], only: Collection[Key] | None = None) -> int:
        """Decide without these passages. The policy is not asked again about the same answers."""
        less: Facts = FactsWithout(self._facts, lines, only)
        for answers, choice in self._tried:
            if all(self._alike(less.answer(*key), answer) for key, answer in answers.items()):
                return choice
        choice = copy(self._before).choose(self._situation, self._options, Evidence(less)).index
        self._tried.append((less.answers, choice))
        return choice


def distinct_words(options: Sequence[Option], here: Position) -> list[str]:
    """Put options into words, telling apart those that read alike by where their targets are."""
    counts, used, words = Counter(map(str, options)), Counter[str](), []
    for option in options:
        text, square = str(option), option.monster.position if option.monster else option.position
        if square and counts[text] > 1:
            text += f" ({whereabouts(square, here)})"
        used[text] += 1
        words.append(text if used[text] == 1 else f"{text} (no. {used[text]})")
    return words


def _fewest(items: list[T], enough: Callable[[list[T]], bool]) -> list[T]:
    """Drop items, the last first and in ever smaller runs, for as long as the rest are enough."""
    run = len(items)
    while run > 1:
        run = (run + 1) // 2
        for start in reversed(range(0, len(items), run)):
            if (rest := items[:start] + items[start + run :]) and enough(rest):
                items = rest
    return items


def _distinct(lines: Iterable[Line]) -> Lines:
    return tuple({line.id: line for line in lines}.values())


def _conclusion(name: str, fact: Fact, answer: Answer) -> Conclusion:
    stated = answer.value is not None and bool(answer.grounds)
    return Conclusion(name, fact.name, fact.question, fact.in_words(answer.belief), stated)
