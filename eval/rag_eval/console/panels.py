"""The screen, the pack, a decision and the messages, as the page draws them."""

from collections import Counter, deque

from rag_agent.agent import Decision
from rag_agent.observation.geometry import Position
from rag_agent.observation.view import Observation
from rag_agent.policies.lm.menu import whereabouts
from rag_agent.skills.option import Option
from rag_agent.skills.repertoire import SKILLS, TASK_SKILLS
from rag_eval.replay.frames import cells_of
from rag_eval.replay.packing import shown_score
from wiki_index.lines import Line
from wiki_index.segmenting.passages import Passage

DECISIONS_LOGGED = 40

Fields = dict[str, object]


def of_sight(seen: Observation) -> Fields:
    pack = [(item.letter, item.text) for item in seen.pack]
    return {"screen": cells_of(seen).tolist(), "pack": pack}


def of_decision(decision: Decision, others: list[Option], number: int) -> Fields:
    """`others` were not put to the policy, and can only be picked by hand."""
    choice, options = decision.choice, [*decision.options, *others]
    alike, here = Counter(map(str, options)), decision.hero.position
    rows = [_option(it, at, here, alike[str(it)] > 1) for at, it in enumerate(options)]
    for at, (row, score) in enumerate(zip(rows, choice.scores, strict=False)):
        row.update(
            score=shown_score(float(score)),  # a plug-in's may be NumPy's
            chosen=bool(at == choice.index),
            habit=bool(at == choice.instead_of),
        )
    offered = {option.verb for option in options}
    return {
        "number": number,
        "turn": decision.hero.turn,
        "goal": choice.goal or "",
        "thought": choice.thought,
        "options": rows,
        "idle": [it.verb for it in (*SKILLS, *TASK_SKILLS) if it.verb not in offered],
    }


def _option(option: Option, index: int, here: Position, ambiguous: bool) -> Fields:
    square = option.monster.position if option.monster else option.position
    words = f"{option} ({whereabouts(square, here)})" if square and ambiguous else str(option)
    return {"index": index, "words": words, "square": square and list(map(int, square))}


def of_passages(decision: Decision) -> list[Fields]:
    """List a decision's passages, each once though it may answer several questions."""
    shown: dict[str, Fields] = {}
    for name, _, line, cited in decision.shown_passages():
        shown.setdefault(line.id, quoted(line) | {"about": name, "cited": cited})
    return list(shown.values())


def quoted(text: Line | Passage) -> Fields:
    fields = "text", "title", "section", "source", "licence", "url"
    return {name: getattr(text, name) for name in fields}


class Log:
    """What was done lately, and what the game said to it."""

    def __init__(self) -> None:
        self.decisions = 0
        self._lately: deque[tuple[str, Decision]] = deque(maxlen=DECISIONS_LOGGED)

    def add(self, decision: Decision, by_hand: bool) -> None:
        self.decisions += 1
        self._lately.append((f"{decision.chosen}{' (by hand)' * by_hand}", decision))

    def lines(self) -> list[Fields]:
        lines: list[Fields] = []
        for deed, decision in self._lately:
            turn, current = decision.hero.turn, decision is self._lately[-1][1]
            lines.append({"turn": turn, "text": deed, "deed": True})
            lines += [{"turn": turn, "text": it, "current": current} for it in decision.messages]
        return lines
