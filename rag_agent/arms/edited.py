"""The arms of the edited-page test: one fact on one page is changed, and the page is read anew."""

import re
from dataclasses import dataclass, replace

from rag_agent.arms.controls import Control, unmasked
from rag_agent.arms.on import IndexKnowledge
from rag_agent.facts.fact import Query
from wiki_index.lines import Line, best_lines


@dataclass(frozen=True, slots=True)
class Edit:
    """A change to one page. Its patterns are matched against masked text, in any letter case."""

    name: str  # of the monster or item
    rewritten: tuple[str, str] | None = None  # a pattern, and what takes its place
    dropped: str | None = None  # a line that has this pattern, once it has been rewritten
    added: str | None = None
    part: str = "prose"  # of the page, for the line that is added

    def applied(self, page: tuple[Line, ...]) -> list[Line]:
        lines = []
        for line in page:
            masked = line.masked
            if self.rewritten:
                masked = re.sub(*self.rewritten, masked, flags=re.IGNORECASE)
            if not (self.dropped and re.search(self.dropped, masked, re.IGNORECASE)):
                lines.append(line if masked == line.masked else self._saying(line, masked))
        if self.added:
            blank = Line("", "", self.name, "", "", "Test", "no licence needed", self.part)
            like = replace(page[0], part=self.part) if page else blank
            lines.insert(0, self._saying(like, self.added))  # where the method `first` finds it
        return lines

    def _saying(self, line: Line, masked: str) -> Line:
        text = unmasked(masked, self.name)
        return replace(line, text=text, masked=masked, source=f"{line.source}, edited")


class Edited(Control):
    def __init__(self, on: IndexKnowledge, edit: Edit) -> None:
        super().__init__(on)
        self._entity = self._identity(edit.name)
        self._page = edit.applied(on.index.all_lines(edit.name))

    def _identity(self, name: str) -> str:
        return self._index.entity(name) or name

    def _choose(self, query: Query) -> tuple[Line, ...]:
        if self._identity(query.name) != self._entity:
            return self._on.lines(query)
        return best_lines(self._on.rank(self._page, query), self._on.wanted(query))
