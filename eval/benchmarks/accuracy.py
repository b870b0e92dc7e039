"""How often each retriever finds the labelled answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from benchmarks.baselines import Retriever
from benchmarks.figures import Figure, paired_difference, share
from benchmarks.labels import Hit, Question, SpeciesFact

QUESTION_K = 5
SPECIES_K = 3

FactRetriever = Callable[[SpeciesFact], list[Hit]]


def question_figures(
    questions: Sequence[Question], retrievers: Mapping[str, Retriever], ours: str
) -> Iterator[Figure]:
    """Measure recall: the share of questions with an answering passage among the first five."""
    for group in sorted({question.group for question in questions}, reverse=True):
        asked = [question for question in questions if question.group == group]
        measure = f"recall@{QUESTION_K}, {group}"
        found = {
            name: [any(map(each.answered_by, retrieve(each.text, QUESTION_K))) for each in asked]
            for name, retrieve in retrievers.items()
        }
        for name, hits in found.items():
            yield share(measure, name, hits)
        for name in [name for name in found if name != ours]:
            yield paired_difference(measure, f"{ours} minus {name}", found[ours], found[name])


def species_figures(
    facts: Sequence[SpeciesFact], retrievers: Mapping[str, FactRetriever]
) -> Iterator[Figure]:
    for question in dict.fromkeys(fact.question for fact in facts):
        asked = [fact for fact in facts if fact.question == question]
        texts = {
            name: [[hit.text for hit in retrieve(fact) if hit.title == fact.page] for fact in asked]
            for name, retrieve in retrievers.items()
        }
        for name, found in texts.items():
            held = [any(map(fact.stated, top)) for fact, top in zip(asked, found, strict=True)]
            yield share(f'"{question}": fact in top {SPECIES_K}', name, held)
        for name, found in texts.items():
            # Counted only where the page has such a fact, which is the harder test.
            # A sentence that also has the species' own fact sets the two apart.
            misled = [
                any(fact.contradicted(text) and not fact.stated(text) for text in top)
                for fact, top in zip(asked, found, strict=True)
                if fact.contradicted
            ]
            if misled:
                yield share(f'"{question}": contrary fact in top {SPECIES_K}', name, misled)
