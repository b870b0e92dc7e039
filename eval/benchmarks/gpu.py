"""Checks that the GPU gives the CPU's results, and times both."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from rag_cli import folders
from rag_cli.terminal import say
from wiki_index.gpu_check import MIN_COSINE, MIN_OVERLAP, K, compare_with_cpu


def main(index: Annotated[Path, Option(help="The index's folder.")] = folders.INDEX) -> None:
    """Check that the GPU embeds and searches as the CPU does, and time both."""
    comparison = compare_with_cpu(index)
    for run in (comparison.reference, comparison.other):
        say(
            f"Embedder on {run.embedder_device}, FAISS on {run.faiss_device}: "
            f"{len(run.vectors)} passages embedded in {run.embed_seconds:.2f} s, "
            f"{len(run.found)} queries answered in {run.search_seconds:.2f} s"
        )
    say(f"Lowest cosine between the two: {comparison.lowest_cosine:.6f} (needs {MIN_COSINE})")
    say(f"Shared results in the top {K}: {comparison.overlap:.2%} (needs {MIN_OVERLAP:.0%})")
    if not comparison.agrees:
        say("The GPU disagrees with the CPU. Use --device cpu", style="red")
        raise Exit(1)
    say("The GPU agrees with the CPU.")
