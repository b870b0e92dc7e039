"""`nethack-rag benchmark`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_cli.terminal import json_line, notify, say
from wiki_index import defaults


def benchmark(
    dump: Annotated[Path, Argument(help="A NetHackWiki export, as plain XML.")],
    embedder: Annotated[
        str, Option(help="A sentence-transformers model, by name or folder.")
    ] = defaults.EMBEDDER,
    device: Annotated[str, Option(help="auto, cpu or cuda.")] = "auto",
    repeats: Annotated[int, Option(min=1, max=20, help="How often to time the builds.")] = 1,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Measure retrieval's accuracy and speed, beside BM25 alone and the usual recipe."""
    from benchmarks.retrieval import run

    measure = None
    for figure in run(dump, embedder, device, repeats, notify):
        if json:
            json_line(asdict(figure))
            continue
        if figure.measure != measure:
            say(measure := figure.measure, style="bold")
        interval = f"[{figure.low:.3g}, {figure.high:.3g}]"
        say(f"  {figure.system:<34}{figure.value:>9.3g}  {interval:<22} n = {figure.n}")
