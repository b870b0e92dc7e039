"""Build the prompts of one decision from the situation, the events and the wiki's lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from rag_agent.facts.catalogue import queries, query_about
from rag_agent.facts.fact import Query
from rag_agent.facts.facts import Evidence
from rag_agent.memory.situation import Situation
from rag_agent.policies.lm import describe
from rag_agent.policies.lm.layout import Count, Section, lay_out
from rag_prompts.script import Script
from wiki_index.lines import Line

THINGS_NOTED = 5  # monsters and then items, the nearest first; the others can be looked up


def _note(query: Query, line: Line) -> str:
    """Label a line with the name asked for: its page's title would give `shuffled` away."""
    label = f"{query.name}: "
    return " ".join((label + line.text.removeprefix(label)).split())


def _bullets(answers: Iterable[str]) -> str:
    return "\n".join(f"- {answer}" for answer in answers)


@dataclass(slots=True)
class PromptBuilder:
    script: Script
    situation: Situation
    evidence: Evidence
    events: Sequence[str]
    read: Sequence[Query]  # looked up at earlier decisions, the latest first
    pack_options: Sequence[str] = ()  # options that are listed beside the pack
    aim: str = ""
    earlier_thought: str = ""
    thought: str = ""  # of this decision, which belongs to the question
    found: tuple[Query, ...] = ()  # looked up at this one

    def prompt(self, question: str, budget: int, count: Count) -> str:
        script, situation, say = self.script, self.situation, self.script.headings
        in_use = sorted(situation.pack, key=lambda it: not (it.worn or it.wielded))
        carried = [query for query in map(query_about, in_use) if query.name]
        in_view = [query for query in queries(situation) if query not in carried]
        earlier = "" if self.thought else self.earlier_thought
        thought = self.thought and f"{say['thought']} {self.thought}\n\n"
        stable = (
            Section("", script.rules, 1),
            Section(say["advice"], script.advice, 3),
            Section(say["pack_notes"], self._notes(carried), 6, by_name=True),
            Section(say["read"], self._notes(self.read), 5, by_name=True),
            Section(say["lessons"], list(describe.discoveries(situation)), 4),
            Section("", [self.aim] if self.aim else [], 0),
            Section(say["pack"], [item.text for item in situation.pack], 2),
        )
        present = (
            Section(say["notes"], self._notes(in_view[:THINGS_NOTED]), 3, by_name=True),
            Section(say["found"], self._findings(), 1, by_name=True),
            Section(say["surroundings"], list(describe.surroundings(situation)), 2),
            Section(say["earlier_thought"], [earlier] if earlier else [], 4),
        )
        asked = f"{say['status']} {describe.status(situation)}\n\n{thought}{question}"
        by_pack = (
            f"{say['standing']}\n{_bullets(self.pack_options)}\n\n" if self.pack_options else ""
        )
        events = Section(say["events"], self.events)
        return lay_out(stable, events, present, asked, budget, count, by_pack)

    def question(self, kind: str, answers: Sequence[str]) -> str:
        own = [answer for answer in answers if answer not in self.pack_options]
        options = _bullets(own) + f"\n{self.script.headings['or_standing']}" * (own != [*answers])
        return self.script.questions[kind].format(options=options, aim=self.aim)

    def shown(self, asked: Iterable[Query], prompt: str) -> tuple[Line, ...]:
        """Give the lines, retrieved for these queries, that fitted in the prompt."""
        notes = {_note(query, line): line for query in asked for line in self.evidence[query]}
        return tuple(line for note, line in notes.items() if note in prompt)

    def _notes(self, asked: Iterable[Query]) -> list[str]:
        """List the queries' lines, with each thing's best before any thing's second."""
        pages = ([_note(query, line) for line in self.evidence[query]] for query in asked)
        return list(filter(None, chain.from_iterable(zip_longest(*pages))))

    def _findings(self) -> list[str]:
        notes = self._notes(reversed(self.found))
        asked = dict.fromkeys(it.question.value for it in self.found if not self.evidence[it])
        return notes or [f"Nothing was found for: {question}" for question in asked]
