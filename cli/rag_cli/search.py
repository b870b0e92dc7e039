"""`nethack-rag search`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rag_base.errors import UserError
from rag_cli import folders, options
from rag_cli.terminal import json_line, notify, say
from wiki_index import defaults

if TYPE_CHECKING:
    from wiki_index.lines import Line
    from wiki_index.segmenting.passages import Passage


def search(
    query: Annotated[str, Argument(help="Free text, or with --entity a name.")],
    index: Annotated[Path, Option(help="The index's folder.")] = folders.INDEX,
    k: Annotated[int, Option("-k", min=1, max=defaults.MAX_RESULTS, help="How many to show.")] = 5,
    entity: Annotated[
        bool, Option("--entity", help="The query is a name as the game shows it.")
    ] = False,
    ask: Annotated[
        str | None, Option(help="With --entity: a question. Shows the lines that a policy gets.")
    ] = None,
    other_versions: Annotated[
        bool, Option("--other-versions", help="Include text on variants and other versions.")
    ] = False,
    rerank: Annotated[bool, Option("--rerank", help="Reorder with a cross-encoder.")] = False,
    reranker: Annotated[
        str | None, Option(help=f"The cross-encoder, if not {defaults.RERANKER}.")
    ] = None,
    embedder: options.Embedder = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Show the passages that answer a question, or that describe a monster or an item."""
    from wiki_index.index import WikiIndex

    reranker = reranker or (defaults.RERANKER if rerank else None)
    if ask is not None and (other_versions or not entity):
        raise UserError("--ask needs --entity, and cannot be used with --other-versions.")
    if reranker and entity:
        raise UserError("Only free text is reranked. Leave out --entity or the reranker.")

    wiki = WikiIndex.open(index, device, embedder)
    found: list[Passage | Line]
    if not entity:
        found = [*wiki.search(query, k, other_versions, reranker)]
    elif ask is None:
        found = [*wiki.passages(query, other_versions)[:k]]
    else:
        found = [*wiki.lines(query, ask, k)]

    for rank, result in enumerate(found, 1):
        if as_json:
            json_line(asdict(result))
        else:
            _show(rank, result)
    if not found:
        notify(f"The index has nothing on {query!r}." + " Try it without --entity." * entity)


def _show(rank: int, result: "Passage | Line") -> None:
    place = " > ".join(filter(None, (result.title, result.section)))
    version = getattr(result, "version", "")
    say(f"{rank}. {place}  ({result.score:.2f})" + f"  [about {version}]" * bool(version), "bold")
    say(result.text)
    banners = [f"written for {banner}" for banner in getattr(result, "banners", ())]
    credit = filter(None, (result.source, result.url, result.licence, *banners))
    say(", ".join(credit) + "\n", "dim")
