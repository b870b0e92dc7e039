"""Look up what a policy's reader makes of one monster or item, outside any game."""

from rag_agent.facts.catalogue import SPEED
from rag_agent.facts.fact import FACTS, ITEM, MONSTER, Answer, AnswerType, Fact
from rag_agent.observation.glyphs import shape_of
from rag_agent.runner.job import Job
from rag_agent.runner.resources import Resources
from rag_agent.spoilers.truth import true_values
from rag_base.errors import UserError
from wiki_index.defaults import MAX_QUERY_CHARACTERS
from wiki_index.names import name_key, parse_name


def look_up(
    typed: str, job: Job, resources: Resources, question: str | None = None
) -> tuple[str, dict[Fact, Answer]]:
    """Give the thing's plain name, and its answer to each fact or to one question of yes or no."""
    if not (name := parse_name(typed).base):
        raise UserError('The name is empty. Try: nethack-rag facts "floating eye"')
    index = resources.open_index()
    # The game's own spelling, since `oracle` knows no other.
    spellings = {name_key(it): it for fact in FACTS for it in true_values(fact)}
    name = spellings.get(name_key(name)) or spellings.get(index.entity(typed) or "", name)
    if question is not None:
        asked = [_own_fact(question)]
    else:
        alive = index.is_monster(name) or name in true_values(SPEED)
        asked = [it for it in FACTS if it.applies(MONSTER if alive else shape_of(name, None)[0])]
    facts = resources.facts(job)
    return name, {fact: facts.answer(name, fact) for fact in asked}


def _own_fact(question: str) -> Fact:
    """Make an undeclared fact of a user's question, which is also its name."""
    if not question.strip():
        raise UserError('The question is empty. Try: --ask "Can it fly?"')
    if len(question) > MAX_QUERY_CHARACTERS:
        raise UserError(f"Shorten the question to at most {MAX_QUERY_CHARACTERS:,} characters.")
    return Fact(question, question, AnswerType.CHANCE, frozenset((MONSTER, ITEM)))
