"""The retrieval benchmark: from a dump to every figure, in one run."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from nle import nethack
from typer import Argument, Option

from benchmarks import accuracy, baselines, labels, speed
from benchmarks.accuracy import SPECIES_K, FactRetriever
from benchmarks.baselines import Retriever
from benchmarks.figures import Figure, share
from benchmarks.labels import Hit
from rag_base.errors import UserError
from rag_cli.terminal import json_line, notify, say
from wiki_crawler.crawl import crawl
from wiki_index import defaults
from wiki_index.index import WikiIndex
from wiki_index.lines import Line
from wiki_index.models import Embedder, check_device
from wiki_index.segmenting.passages import Passage

OURS = "index"


def species_names() -> list[str]:
    names = {nethack.permonst(number).mname for number in range(nethack.NUMMONS)}
    return sorted(names)


def run(
    dump: Path,
    embedder: str = defaults.EMBEDDER,
    device: str = "auto",
    repeats: int = 1,
) -> Iterator[Figure]:
    """Yield every figure. `repeats` is how many times the builds are timed."""
    device = check_device(device)
    if not dump.is_file():
        raise UserError(f"No dump at {dump}. Give the path of a NetHackWiki export in XML.")
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch, "pages.jsonl")
        crawl(dump, pages)
        wikitext = baselines.read_wikitext(dump)
        species = species_names()
        facts = labels.species_facts(wikitext, species)
        questions = [each for each in labels.questions() if wikitext.keys() & set(each.pages)]
        if not facts or not questions:
            raise UserError(f"{dump} has none of the labelled pages. Give a NetHackWiki export.")

        notify("Building and timing the index")
        model = Embedder(embedder, device)
        folders = [Path(scratch, f"index-{repeat}") for repeat in range(repeats)]
        yield from speed.build_figures(pages, folders, model)
        index = WikiIndex.open(folders[0], device)

    yield from speed.query_figures(index, species, [question.text for question in questions])
    yield share("species with passages", OURS, [bool(index.passages(name)) for name in species])

    notify("Building the baselines")
    retrievers = _retrievers(index) | {"usual recipe": baselines.usual_recipe(wikitext, model)}
    notify("Asking about each species")
    by_name: dict[str, FactRetriever] = {
        f"{OURS}, lines": lambda fact: _hits(index.lines(fact.species, fact.question, SPECIES_K))
    }
    by_text = {name: _asking(retriever) for name, retriever in retrievers.items()}
    yield from accuracy.species_figures(facts, by_name | by_text)

    notify("Asking the questions")
    retrievers[f"{OURS} with reranker"] = lambda query, k: _hits(
        index.search(query, k, reranker=defaults.RERANKER)
    )
    yield from accuracy.question_figures(questions, retrievers, OURS)


def run_tuning(index: WikiIndex) -> Iterator[Figure]:
    """Ask a built index the tuning questions alone, so that work on search sees no others."""
    titles = {passage.title for passage in index.all_passages()}
    questions = [each for each in labels.questions(only_tuning=True) if titles & set(each.pages)]
    if not questions:
        raise UserError(f"{index.path} has none of the labelled pages. Index a NetHackWiki export.")
    return accuracy.question_figures(questions, _retrievers(index), OURS)


def _retrievers(index: WikiIndex) -> dict[str, Retriever]:
    return {
        OURS: lambda query, k: _hits(index.search(query, k)),
        "BM25 alone": baselines.bm25_alone(index.all_passages()),
    }


def _hits(results: Iterable[Passage | Line]) -> list[Hit]:
    return [Hit(result.title, result.text) for result in results]


def _asking(retriever: Retriever) -> FactRetriever:
    return lambda fact: retriever(fact.query, SPECIES_K)


def main(
    dump: Annotated[Path | None, Argument(help="A NetHackWiki export, as plain XML.")] = None,
    tuning: Annotated[
        Path | None,
        Option(metavar="INDEX", help="In place of a dump: ask this index the tuning questions."),
    ] = None,
    embedder: Annotated[
        str, Option(help="A sentence-transformers model, by name or folder.")
    ] = defaults.EMBEDDER,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    repeats: Annotated[int, Option(min=1, max=20, help="How often to time the builds.")] = 1,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Measure retrieval's accuracy and speed, beside BM25 alone and the usual recipe."""
    if dump and not tuning:
        figures = run(dump, embedder, device, repeats)
    elif tuning and not dump:
        figures = run_tuning(WikiIndex.open(tuning, device))
    else:
        raise UserError("Give either a dump or --tuning INDEX.")
    measure = None
    for figure in figures:
        if json:
            json_line(asdict(figure))
            continue
        if figure.measure != measure:
            say(measure := figure.measure, style="bold")
        interval = f"[{figure.low:.3g}, {figure.high:.3g}]"
        say(f"  {figure.system:<34}{figure.value:>9.3g}  {interval:<22} n = {figure.n}")
