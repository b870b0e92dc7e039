"""Check a query, and reword it as the wiki would put it."""

import re

from rag_base.errors import UserError
from wiki_index.defaults import MAX_QUERY_CHARACTERS
from wiki_index.names import tidy

DIET = re.compile(r"\b(?:it|they|monsters?) (?:(?:can|does|do|not|will) )*eats?\b", re.IGNORECASE)
_EATING = re.compile(r"\b(?:eat|eating|eaten|edible)\b", re.IGNORECASE)


def within_limit(text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UserError(
            f"The query has {len(text):,} characters. "
            f"Shorten it to {MAX_QUERY_CHARACTERS:,} or fewer."
        )
    return text


def clean_query(query: str) -> str:
    if not (cleaned := tidy(within_limit(query))):
        raise UserError('The query is empty. Try: nethack-rag search "what is safe to eat?"')
    return cleaned


def asks_about_eating_it(question: str) -> bool:
    """Say whether the question is about eating a monster, and not about the monster's diet."""
    return bool(_EATING.search(question)) and not DIET.search(question)


def in_wiki_words(question: str) -> str:
    """Add "corpse" to a question about eating a monster, since that is what the wiki says."""
    implied = asks_about_eating_it(question) and "corpse" not in question.lower()
    return f"{question} (its corpse)" if implied else question
