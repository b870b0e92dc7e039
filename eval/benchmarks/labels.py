"""What the retrieval benchmark asks, and how it tells a right answer.

Nothing here uses the crawler or the index. The labels are model-labelled cues, a few words that
an answering passage must contain, and the infoboxes of the raw wikitext.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import mwparserfromhell

ATTACKS = "what do its attacks do"
EAT = "is it safe to eat"

_STEM_LETTERS = 5  # enough for "paralysis" to match "paralyzing"
# The infobox's wording of each fact about a corpse, and any wording of the same fact.
_CORPSE_FACTS = {
    "poisonous to eat": r"(?s)(?=.*(?<!non-)poisonous).*\b(eat|eaten|eating|corpses?|flesh)\b",
    "acidic to eat": r"(?s)(?=.*acidic).*\b(eat|eaten|eating|corpses?|globs?)\b",
    "never leaves a corpse": r"\b(never|not|no)\b[\w ]{0,25}\bcorpse",
}

Check = Callable[[str], bool]


class Hit(NamedTuple):
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    group: str  # "tuning half", "tuning paraphrases", "held-out half" or "frozen paraphrases"
    pages: tuple[str, ...]
    cue: str

    def answered_by(self, hit: Hit) -> bool:
        return hit.title in self.pages and _cued(self.cue)(hit.text)


@dataclass(frozen=True, slots=True)
class SpeciesFact:
    species: str
    question: str  # ATTACKS or EAT
    page: str
    stated: Check
    contradicted: Check | None  # by a neighbour's fact; None if the page has no such

    @property
    def query(self) -> str:
        return f"{self.species}: {self.question}"


def questions(only_tuning: bool = False) -> list[Question]:
    rows = [(f"{row['half']} half", row) for row in _rows("questions.tsv")]
    rows += [("tuning paraphrases", row) for row in _rows("tuning_paraphrases.tsv")]
    if only_tuning:
        rows = [(group, row) for group, row in rows if group.startswith("tuning")]
    else:
        rows += [("frozen paraphrases", row) for row in _rows("wording/frozen-questions.tsv")]
    return [
        Question(row["question"], group, (*row["pages"].split(";"),), row["cue"])
        for group, row in rows
    ]


def species_facts(wikitext: Mapping[str, str], species: Iterable[str]) -> list[SpeciesFact]:
    """Make a label for each species and question whose page states the answer."""
    facts = {
        (fact.species.lower(), fact.question): fact
        for title, text in wikitext.items()
        for fact in _infobox_facts(title, text)
    }
    for row in _rows("species_facts.tsv"):
        question = {"attacks": ATTACKS, "eat": EAT}[row["question"]]
        contrary = None if row["contrary"] == "-" else _cued(row["contrary"])
        for name in row["species"].split(";"):
            fact = SpeciesFact(name, question, row["page"], _cued(row["cue"]), contrary)
            facts[name.lower(), question] = fact
    wanted = {name.lower() for name in species}
    return [fact for (name, _), fact in facts.items() if name in wanted and fact.page in wikitext]


def _infobox_facts(title: str, wikitext: str) -> Iterator[SpeciesFact]:
    boxes = [
        {str(field.name).strip(): field.value.strip_code().strip() for field in box.params}
        for box in mwparserfromhell.parse(wikitext.replace("<br>", ", ")).filter_templates(False)
        if box.name.matches("monster")
    ]
    for box in boxes:
        attacks = box.get("attacks", "")
        others = [each["attacks"] for each in boxes if each.get("attacks", attacks) != attacks]
        corpse = [cue for fact, cue in _CORPSE_FACTS.items() if fact in box.get("attributes", "")]
        for name in re.sub(r" \(.*", "", box.get("name", title)).split(" / "):
            if attacks:
                contrary = _lists_attacks(others) if others else None
                yield SpeciesFact(name, ATTACKS, title, _tells_attacks(attacks), contrary)
            if corpse:
                yield SpeciesFact(name, EAT, title, _any_of(corpse), None)


def _tells_attacks(attacks: str) -> Check:
    """Accept the infobox's own list, or prose that names everything in it."""
    stems = [word[:_STEM_LETTERS] for word in re.findall(r"[a-z]{3,}", attacks.lower())]
    listed = _lists_attacks([attacks])
    return lambda text: (
        listed(text) or ("Attacks:" not in text and all(stem in text.lower() for stem in stems))
    )


def _lists_attacks(lists: list[str]) -> Check:
    def bare(text: str) -> str:
        return re.sub(r"[\W_]", "", text).lower()

    wanted = {bare("Attacks" + attacks) for attacks in lists}
    return lambda text: any(bare(line) in wanted for line in text.splitlines())


def _any_of(cues: list[str]) -> Check:
    return lambda text: any(_cued(cue)(text) for cue in cues)


def _cued(cue: str) -> Check:
    return lambda text: bool(re.search(cue, text, re.IGNORECASE))


def _rows(name: str) -> list[dict[str, str]]:
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
