"""Say why the agent acted, in the words that the report, the replay and the console all show."""

from enum import Enum, auto
from typing import Any, NamedTuple

from rag_agent.episode.record import RecordedDecision, Start
from rag_agent.policies.policy import Conclusion, Explanation
from rag_agent.runner.job import Job
from rag_agent.runner.resources.policies import can_be_asked_twice

Fields = dict[str, object]
NO_PASSAGE = "No passage lies behind this choice"


class Basis(Enum):
    """How much is known of what a game's passages changed."""

    TESTED = auto()  # the policy was asked again without them
    UNTESTED = auto()  # it cannot be, so there is only what it cites itself
    LOST = auto()  # it could have been, but its code or weights are gone

    @classmethod
    def of(cls, start: Start) -> "Basis":
        if start.unexplained:
            return cls.LOST
        job = Job.model_validate({it: start.settings[it] for it in start.settings.keys() & _PLAYER})
        return cls.TESTED if can_be_asked_twice(job) else cls.UNTESTED


_PLAYER = {"seed", "policy", "prompting"}


class Why(NamedTuple):
    """An explanation, in the order in which it is shown."""

    did: str
    concluded: list[str]
    source: Fields | None  # the deciding passage
    otherwise: str  # what would have been done without it, or why no passage is given
    others_label: str
    others: list[Fields]  # the passages that had to be taken away with it


def why(decision: RecordedDecision, basis: Basis) -> Why:
    found = decision.explanation
    if not (found and found.passages):
        did = found.did if found else decision.choice
        return Why(did, [], None, _no_deciding_passage(decision, basis), "", [])
    by_id = {it.id: it for it in decision.passages}
    others = [quoted(by_id[it]) for it in found.passages]
    source = others.pop(0) if found.concluded and found.concluded[0].stated else None
    if not others:
        removed, label = "this passage", ""
    elif len(others) == 1:
        removed = "this passage and one other" if source else "the one passage that it read on this"
        label = "The other, which would have been enough" if source else "The passage that it read"
    else:
        some = f"{len(others)} others" if source else f"{len(others)} passages"
        removed = f"this passage and {some}" if source else f"the {some} that it read on this"
        label = f"The {some}, any of which would have been enough"
    otherwise = f"Without {removed}, it would have chosen: {found.without}."
    otherwise += f" {_unread(found)}" if found.unread != found.without else ""
    return Why(found.did, list(map(concluded, found.concluded)), source, otherwise, label, others)


def concluded(it: Conclusion) -> str:
    """Put a conclusion into words: `Newt: What is its speed? 6.`"""
    answer = (
        f"{_capital(it.answer)}." if it.stated else f"No passage says, so it assumed {it.answer}."
    )
    return f"{_capital(it.name)}: {it.question} {answer}"


def quoted(passage: Any) -> Fields:
    """Give the text and the source of a passage, from the index or from a record.

    Only a web address is kept: a file's would show the user's folders to whoever gets the page.
    """
    url = passage.url if passage.url.lower().startswith(("http://", "https://")) else ""
    names = "text", "title", "section", "source", "licence"
    return {name: getattr(passage, name) for name in names} | {"url": url}


def _no_deciding_passage(decision: RecordedDecision, basis: Basis) -> str:
    if decision.by_hand:
        at = decision.proposed_index
        proposal = "" if at is None else f" The policy's choice was: {decision.options[at]}."
        return f"{NO_PASSAGE}: it was picked by hand.{proposal}"
    if decision.explanation:
        return (
            "No passage read here lies behind this choice. It follows from what was read at "
            f"earlier decisions. {_unread(decision.explanation)}"
        )
    if decision.instead_of is not None:  # from a plug-in, or an older record
        return (
            f"With nothing to read, it would have chosen: {decision.instead_of}. "
            "Which passage decided was not tested."
        )
    if not (decision.passages or decision.answers):
        return f"{NO_PASSAGE}: none was read."
    if basis is Basis.TESTED:
        return f"{NO_PASSAGE}: with nothing to read, it would have done the same."
    if basis is Basis.LOST:
        return "What lies behind this choice is unknown: the code or weights that made it are gone."
    cites = "the marked passages" if any(it.cited for it in decision.passages) else "no passage"
    return f"The policy cites {cites}. It cannot be asked what it would do with less to read."


def _unread(found: Explanation) -> str:
    return f"With nothing at all to read: {found.unread}."


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
