"""The entry point. Commands import their heavy parts late, so that `--help` answers at once."""

import inspect
import io
import os
import platform
import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperCommand, TyperGroup

from rag_base.atomic import explaining_full_disk
from rag_base.errors import Unfinished, UserError
from rag_cli import (
    ablate,
    compare,
    console,
    crawl,
    decisions,
    facts,
    headline,
    index,
    play,
    prompts,
    replay,
    report,
    scenarios,
    search,
    train,
)
from rag_cli.terminal import notify, say

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Build and query the index": [crawl.crawl, index.index, search.search, facts.facts],
    "Play": [play.play, console.console],
    "Run experiments": [ablate.ablate, scenarios.scenarios, decisions.decisions, headline.headline],
    "Look at results": [report.report, compare.compare, replay.replay],
    "Change the agent": [train.train, prompts.prompts],
}


class _GroupedByJob(TyperGroup):
    """Lists commands under headings. Typer's own panels need Rich, which reads text as markup."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, commands in COMMANDS.items():
            summaries = [(it.__name__, (it.__doc__ or "").partition(". ")[0]) for it in commands]
            with formatter.section(job):
                formatter.write_dl([(name.ljust(9), it.rstrip(".")) for name, it in summaries])


class _OneIndex(TyperCommand):
    """Refuses a second --index where one is taken. Typer would keep the last without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args([*args])[2]
        if sum(it.name == "index" and not it.multiple for it in given) > 1:
            raise UserError(
                f"{self.name} takes one --index. To compare two, give both to: nethack-rag ablate"
            )
        return super().parse_args(ctx, args)


def _with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of shared options, by showing Typer each of its fields."""
    own = inspect.signature(command).parameters
    groups = {name: own[name].annotation for name in own if is_dataclass(own[name].annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    expanded = (it for name in own for it in fields.get(name, {name: own[name]}).values())
    shown = [it.replace(kind=it.KEYWORD_ONLY) for it in expanded]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {it.name: it.annotation for it in shown}
    return run


app = Typer(
    cls=_GroupedByJob,
    help="Index the NetHack Wiki, play NetHack by reading it, and measure how much that helps.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in COMMANDS.values():
    for command in commands:
        app.command(cls=_OneIndex)(_with_groups_expanded(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"nethack-rag {version('nethack-rag-agent')}")
        raise Exit


@app.callback()
def _require_linux(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    if platform.system() != "Linux":
        raise UserError("nethack-rag runs only on Linux, as NLE does: use WSL or a container.")


def main(program: Callable[[], None] = app) -> None:
    """Run the command line, and turn an expected error into a message and an exit status."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the wiki's characters
    try:
        with explaining_full_disk():
            program()
    except Unfinished as stop:
        notify(f"Stopped: {stop}", style="yellow")
        sys.exit(3)
    except (UserError, OSError) as error:
        notify(f"Error: {error}", style="red")
        sys.exit(2)
