"""The entry point. Commands import their heavy parts late, so that `--help` answers at once."""

import io
import os
import platform
import sys

import typer

from rag_base.errors import Unfinished, UserError
from rag_cli import (
    ablate,
    benchmark,
    benchmark_play,
    benchmark_runner,
    check_gpu,
    console,
    crawl,
    decisions,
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
from rag_cli.terminal import notify

app = typer.Typer(
    help="Index the NetHack Wiki, play NetHack by reading it, and measure how much that helps.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (crawl.crawl, index.index, search.search, play.play, ablate.ablate, report.report):
    app.command()(command)
app.command()(headline.headline)
app.command()(train.train)
app.command()(replay.replay)
app.command()(prompts.prompts)
app.command()(console.console)
app.command()(scenarios.scenarios)
app.command()(decisions.decisions)
app.command()(benchmark.benchmark)
app.command()(benchmark_play.benchmark_play)
app.command()(benchmark_runner.benchmark_runner)
app.command()(check_gpu.check_gpu)


@app.callback()
def _on_linux() -> None:
    if platform.system() != "Linux":
        raise UserError("nethack-rag runs only on Linux, as NLE does: use WSL or a container.")


def main() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the wiki's characters
    try:
        app()
    except Unfinished as stop:
        notify(f"Stopped: {stop}", style="yellow")
        sys.exit(3)
    except (UserError, OSError) as error:
        notify(f"Error: {error}", style="red")
        sys.exit(2)
