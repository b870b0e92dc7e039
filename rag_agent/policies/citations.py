"""Find, in the log of a decision, the passages behind an option."""

from collections.abc import Collection

from rag_agent.facts.catalogue import spell_page
from rag_agent.facts.fact import Lines
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.skills.option import Option


def subjects(option: Option) -> list[str]:
    """Name the monster, spell and item that an option involves."""
    names = (
        option.monster and option.monster.species,
        option.spell and spell_page(option.spell.name),
        option.item and option.item.name.base,
    )
    return [name for name in names if isinstance(name, str)]


def cite(option: Option, situation: Situation, evidence: Evidence) -> Lines:
    """Give the passages behind the answers on what an option involves, or may turn out to."""
    if not evidence.answers:
        return ()
    names = set(subjects(option))
    if option.item and option.item.unidentified:
        names.update(evidence.candidates(option.item, situation.clues))
    return grounds(names, evidence)


def grounds(names: Collection[str], evidence: Evidence) -> Lines:
    """Give the passages behind the logged answers about these things, each once."""
    answers = (answer for (name, _), answer in evidence.answers.items() if name in names)
    return tuple({line.id: line for it in answers for line in it.grounds}.values()) if names else ()
