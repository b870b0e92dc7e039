"""Look up what a policy's reader makes of one monster or item, outside any game."""

import re
from functools import cache
from typing import TYPE_CHECKING

from rag_agent.facts.fact import FACTS, ITEM, MONSTER, UNKNOWN, Answer, AnswerType, Fact
from rag_agent.facts.facts import Facts
from rag_agent.facts.readers.trained import TrainedReader
from rag_agent.observation.glyphs import SHUFFLED
from rag_agent.runner.check import sort_of
from rag_agent.runner.job import Job
from rag_agent.spoilers.truth import true_values
from rag_base.errors import UserError
from rag_base.settings import did_you_mean
from wiki_index.lines import ITEM_MASK, MONSTER_MASK
from wiki_index.names import name_key, parse_name, tidy
from wiki_index.searching.queries import within_limit

if TYPE_CHECKING:
    from wiki_index.index import WikiIndex


@cache
def game_names() -> dict[str, str]:
    """Give the game's own spelling of each name that it shows, by the name's key."""
    return {name_key(it): it for fact in FACTS for it in true_values(fact)}


def plain_name(typed: str, index: "WikiIndex") -> str:
    """Strip a name of its count and adjectives, and spell it as the game does."""
    entity, base = index.entity(typed), parse_name(typed).base
    if not base:
        raise UserError('The name is empty. Try: nethack-rag facts "floating eye"')
    # A message or a page's title may begin with what looks like an adjective.
    plain = base if index.entity(base) == entity else tidy(typed)
    return game_names().get(name_key(plain)) or game_names().get(entity or "", plain)


def in_game(name: str) -> bool:
    return name_key(name) in game_names()


def nearest_name(name: str, index: "WikiIndex") -> str:
    """Suggest the nearest name in the game or the index, after a space, or "" if none is near."""
    return did_you_mean(name_key(name), {it: it for it in index.entities()} | game_names())


def known_sort(name: str, index: "WikiIndex") -> str | None:
    """Give MONSTER or the class of item, or None if neither the game nor a crawled page tells."""
    if in_game(name):
        return sort_of(name)
    if all(line.is_note for line in index.all_lines(name)):
        return None
    if index.is_monster(name):
        return MONSTER
    return sort_of(name) if sort_of(name) in SHUFFLED else None


def look_up(
    name: str, index: "WikiIndex", facts: Facts, question: str | None = None
) -> dict[Fact, Answer]:
    """Answer each fact of a thing's sort, or one question of yes or no. See `plain_name`."""
    sort = known_sort(name, index)
    if question is None:
        asked = [fact for fact in FACTS if sort is None or fact.applies(sort)]
    else:
        asked = [_own_fact(question, name, MONSTER_MASK if sort == MONSTER else ITEM_MASK)]
    if sort:
        return {fact: facts.answer(name, fact) for fact in asked}
    # A prior is for a thing of a known sort, and a guess from the name alone is worth nothing.
    found: dict[str, tuple[Fact, Answer]] = {}  # by name: monsters and armor share armor_class
    for fact in asked:
        if fact.name not in found or found[fact.name][1] is UNKNOWN:
            answer = facts.answer(name, fact) if index.all_lines(name) else UNKNOWN
            found[fact.name] = fact, UNKNOWN if answer.value is None else answer
    return dict(found.values())


def check_question(question: str, job: Job, facts: Facts) -> None:
    """Refuse a user's question if it is empty or too long, or if the reader takes none as text."""
    if not tidy(within_limit(question)):
        raise UserError('The question is empty. Try: --ask "Can it fly?"')
    if job.policy != "lm" and not isinstance(facts.reader, TrainedReader):
        old = job.checkpoint and job.policy != "memorizer"
        raise UserError(
            f"{job.checkpoint if old else job.policy} cannot answer a question of your own. "
            f"Leave out {'--checkpoint' if old else '--policy'}, or ask with --policy lm."
        )


def _own_fact(question: str, name: str, mask: tuple[str, str]) -> Fact:
    """Make an undeclared fact of a user's question. It hides the name, as the passages do."""
    named = rf"\b(?:(?:an?|the) )?{re.escape(name)}(e?s)?\b"
    masked = re.sub(named, lambda it: mask[bool(it[1])], tidy(question), flags=re.IGNORECASE)
    return Fact(question, masked, AnswerType.CHANCE, frozenset((MONSTER, ITEM)))
