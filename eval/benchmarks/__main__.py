"""`python -m benchmarks NAME ...` runs the function `main` of the module of that name."""

import sys
from collections.abc import Sequence
from importlib import import_module

from typer import Typer

from rag_base.settings import known
from rag_cli.main import main
from rag_cli.terminal import say

BENCHMARKS = {
    "crawl": "The crawler's time and memory, on dumps of several sizes",
    "retrieval": "Recall and speed of the index, beside two baselines",
    "gpu": "Whether the GPU embeds, searches and reads as the CPU does",
    "play": "How well, how reliably and how fast oracle and scripted play",
    "runner": "The runner's overhead, and the gain from a second worker",
    "reading": "How many of the facts that a text states each reader gets right",
    "reader": "The reader's speed, beside the rules and the game alone",
    "fights": "How often the reader and the rules live through fights cut from deaths",
    "variants": "What each part of the reader's network is worth",
    "stated": "Results on only the trials whose page states the fact",
    "caches": "A language model's speed with and without its key-value caches",
    "balrog": "The BALROG adapter's progression, in a stand-in for its harness",
    "report": "The time to write the report of a large run",
    "replay": "The time to write and open the replay of a long game",
    "explanations": "Whether taking a cited passage away changes the choice",
}


def run(arguments: Sequence[str]) -> None:
    """Import only the benchmark that is named, since some need PyTorch or a browser."""
    if not arguments or arguments[0] == "--help":
        say("Usage: python -m benchmarks NAME [--help] ...\n")
        for name, about in BENCHMARKS.items():
            say(f"  {name:<14}{about}")
        return
    name = known("benchmark", arguments[0], BENCHMARKS)
    app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(import_module(f"benchmarks.{name}").main)
    app(arguments[1:], prog_name=f"python -m benchmarks {name}")


if __name__ == "__main__":
    main(lambda: run(sys.argv[1:]))
