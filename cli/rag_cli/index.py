"""`nethack-rag index`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rag_cli import folders, options
from rag_cli.terminal import notify, progress, say
from wiki_index import defaults


def index(
    pages: Annotated[
        list[Path] | None,
        Argument(
            help="Files from `crawl`, notes, folders of notes, or another index to start from.",
            metavar="PAGES...",
        ),
    ] = None,
    out: Annotated[Path, Option(help="The index's folder.")] = folders.INDEX,
    embedder: Annotated[
        str | None,
        Option(
            help="A sentence-transformers model, by name or folder. "
            f"Default: the index's own, or {defaults.EMBEDDER}."
        ),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Drop the pages in the index that PAGES do not have.")
    ] = False,
    device: options.Device = "auto",
) -> None:
    """Add pages and notes to an index. Only text that has changed is embedded."""
    from wiki_index.build import build_index

    with progress("Embedding") as report:
        built = build_index(
            pages or [folders.PAGES], out, embedder, device, report, replace=replace
        )
    for title in built.broken_redirects:
        notify(f"Skipped the redirect {title}, which goes round in a loop.", style="yellow")
    for path_and_reason in built.left_out:
        notify(f"Left out {path_and_reason}.", style="yellow")
    say(
        f"Indexed {built.pages:,} pages: {built.passages:,} passages "
        f"({built.other_version_passages:,} on variants or other versions), "
        f"{built.entities:,} entities."
    )
    if built.kept:
        say(f"Earlier pages kept, which --replace would drop: {built.kept:,}.")
    if built.removed or replace:
        say(f"Earlier pages removed: {built.removed:,}.")
    say(
        f"Embedded {built.embedded:,} texts and reused {built.reused:,}, "
        f"with {built.embedder} on device {built.device}."
    )
    say(f'Try: nethack-rag search "what is safe to eat?" --index {shlex.quote(str(out))}')
