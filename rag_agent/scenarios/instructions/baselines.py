"""Baseline policies for checking a scenario. They get a task's options and ignore its words."""

from collections.abc import Iterable, Sequence

from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.policy import Choice
from rag_agent.policies.tasks import DONE
from rag_agent.policies.uniform import RandomPolicy
from rag_agent.skills.option import Option
from rag_agent.skills.recovery import Rest


def is_move(option: Option, move: str) -> bool:
    """Tell whether an option is this move: a verb, and perhaps the bare name of its target."""
    names = ["", option.monster and option.monster.species, option.spell and option.spell.name]
    if option.item:
        names.append(option.item.short_name)
    return any(move.lower() == f"{option.verb} {it or ''}".strip().lower() for it in names)


class SolutionPolicy:
    """Makes a written solution's moves, and gives up after them or at one that is not on offer."""

    def __init__(self, moves: Iterable[str] = ()) -> None:
        self._moves = tuple(moves)

    def instruct(self, words: str) -> None:
        """Ignore the words. Having this method gets a policy the options of a task."""

    def choose(self, situation: Situation, options: Sequence[Option], evidence: Evidence) -> Choice:
        found = [n for n, it in enumerate(options) if self._moves and is_move(it, self._moves[0])]
        self._moves = self._moves[1:] if found else ()
        index = found[0] if found else options.index(DONE if DONE in options else Option(Rest.verb))
        return Choice(index, tuple(float(n == index) for n in range(len(options))))


class RandomTaskPolicy(RandomPolicy):
    def instruct(self, words: str) -> None:
        """Ignore the words. Having this method gets a policy the options of a task."""
