"""`nethack-rag crawl`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rag_cli import folders
from rag_cli.terminal import notify, progress, say
from wiki_crawler.dates import needs_the_api
from wiki_crawler.settings import DELAY, PUBLIC_DUMP

if TYPE_CHECKING:
    from wiki_crawler.summary import Summary

_TEMPLATES_NAMED = 20


def crawl(
    source: Annotated[
        str | None,
        Argument(
            help="A dump (file or URL), an api.php URL, a wiki page's URL, a folder of saved "
            'pages or text files, or "guide" for the offline field guide. '
            "Default: the public dump.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path, Option(help="The pages file to add to.")] = folders.PAGES,
    update: Annotated[
        bool,
        Option("--update", help="From an API or a site, fetch what changed and drop what is gone."),
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="Drop the pages in --out that this source does not have.")
    ] = False,
    before: Annotated[
        str | None,
        Option(
            metavar="DATE",
            help="From an API, take the pages as they were before a date such as 2026-05-01. "
            '"5.0" means before NetHack 5.0 came out, when they described 3.6.7.',
            show_default=False,
        ),
    ] = None,
    name: Annotated[
        str, Option(help="The source to show when text files are quoted. Default: their folder.")
    ] = "",
    licence: Annotated[
        str, Option(help="The credit and terms to show with it. Default: the authors they name.")
    ] = "",
    delay: Annotated[float, Option(min=0, max=600, help="Seconds between requests.")] = DELAY,
    dump_url: Annotated[
        str, Option(envvar="NETHACK_RAG_DUMP_URL", help="Where the public dump is.")
    ] = PUBLIC_DUMP,
) -> None:
    """Turn a wiki into structured pages, ready to index."""
    if source is not None and source.strip().lower() == "guide":
        if before is not None:
            raise needs_the_api("the field guide")
        _write_guide(out, replace)
    else:
        from wiki_crawler.crawl import crawl

        source = dump_url if source is None else source
        summary = crawl(
            source,
            out,
            update=update,
            replace=replace,
            name=name,
            licence=licence,
            before=before,
            delay=delay,
            stage=progress,
            notify=notify,
        )
        _show(summary, out, update or replace)
    named = "" if out == folders.PAGES else f" {shlex.quote(str(out))}"
    notify(f"Next: nethack-rag index{named}")


def _write_guide(out: Path, replace: bool) -> None:
    from rag_agent.spoilers.guide import SOURCE, write_guide
    from wiki_crawler.page_file import check_same_source, existing_entries

    def titles() -> set[str]:
        return {it.title for it in existing_entries(out, damage_allowed=True) if it.type == "page"}

    if not replace:
        check_same_source(out, SOURCE)
    earlier = titles()
    say(f"Wrote the field guide's {write_guide(out):,} pages to {out}")
    if removed := earlier - titles():
        say(f"Removed: {len(removed):,}.")


def _show(summary: "Summary", out: Path, may_remove: bool) -> None:
    pages, redirects = _count(summary.pages, "page"), _count(summary.redirects, "redirect")
    held = f"{_count(summary.infoboxes, 'infobox', 'es')}, {_count(summary.tables, 'table')}"
    say(f"Wrote {pages} ({held}) and {redirects} to {out}")
    if may_remove or summary.unchanged:
        say(
            f"Fetched: {summary.fetched:,}. Unchanged: {summary.unchanged:,}. "
            f"Removed: {summary.removed:,}."
        )
    if summary.kept:
        say(f"Kept {_count(summary.kept, 'earlier page')}, which --replace would drop.")
    if summary.left_out:
        say("Left out: " + ", ".join(f"{kind} ({n:,})" for kind, n in summary.left_out.items()))
    unknown = summary.not_understood
    commonest = ", ".join(f"{name} ({n:,})" for name, n in unknown.most_common(_TEMPLATES_NAMED))
    uses = f", in {_count(unknown.total(), 'use')}. Most used: {commonest}" if unknown else ""
    say(f"Templates not understood: {len(unknown):,}{uses}")
    for title, reason in summary.skipped.items():
        say(f"Skipped {title}: {reason}", style="yellow")


def _count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{'' if number == 1 else plural}"
