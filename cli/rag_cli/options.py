"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import folders


def _cores() -> int:
    from rag_agent.runner.workers import cores

    return cores()


def workers(**default: Any) -> Any:
    """Make the --workers option, whose default differs from command to command."""
    return Option(min=1, max=defaults.MAX_WORKERS, help="Games to play at once.", **default)


def repeated(words: str, metavar: str) -> Any:
    return Option(help=f"{words} May be repeated.", metavar=metavar)


Run = Annotated[Path, Argument(help="The folder of a run of `ablate` or `play`.")]
Workers = Annotated[int, workers(default_factory=_cores, show_default="one for each core")]
Index = Annotated[Path | None, Option(help="The index's folder.", show_default=str(folders.INDEX))]
Out = Annotated[
    Path | None, Option(help="The run's folder.", show_default=f"a folder in {folders.RUNS}")
]
Embedder = Annotated[
    str | None, Option(help="Refuse an index that was built with any other embedder than this.")
]
Device = Annotated[str, Option(help="Where the models run: auto, cpu or cuda.")]
Json = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Ray = Annotated[str | None, Option(help="Play on this Ray cluster.", metavar="ADDRESS")]
Protocol = Annotated[str | None, Option(help="balrog: play under BALROG's published rules.")]
Ttyrec = Annotated[bool, Option("--ttyrec", help="Save each game as a ttyrec too.")]

POLICY_HELP = (
    "Who plays: reader, rules, parser, memorizer, lm, oracle, scripted, random, "
    "or your own as module:attribute."
)
ARMS_HELP = (
    "What the policy may read: on, off, irrelevant, shuffled, partial:0.25, monsters, items, "
    "infobox, prose, perfect, edited, reworded, or your own as module:attribute."
)
CHECKPOINT_HELP = "Weights for reader, rules or memorizer, in place of those that are shipped."
CHARACTER_HELP = "A role with any of race, alignment and gender, or @ for a random one."
SCENARIO_HELP = "A scenario that `nethack-rag scenarios` lists, or your own TOML file."
DIFFICULTY_HELP = "A scenario's difficulty: easy, normal (the default) or hard."
PAIRS_HELP = "Pairs of trials for each scenario and arm."
PASSAGES_HELP = "Passages to retrieve for each question."
METHOD_HELP = f"How to rank them: {', '.join(defaults.METHODS)}."
STEPS_HELP = "End a full game after this many keys."

Policy = Annotated[
    str | None, Option(help=POLICY_HELP, show_default=f"{defaults.POLICY}, or lm with --model")
]
Model = Annotated[
    str | None,
    Option(
        help="The model of lm: a Hugging Face name, a folder, or its name on a server.",
        show_default=f"{defaults.MODEL}; to choose on a GPU, {defaults.GPU_MODEL}",
    ),
]
Checkpoint = Annotated[Path | None, Option(help=CHECKPOINT_HELP)]
Retrieval = Annotated[
    bool | None,
    Option(
        "--retrieval/--no-retrieval", help="Short for --knowledge on or off.", show_default=False
    ),
]
Knowledge = Annotated[str | None, Option(help=ARMS_HELP, metavar="ARM", show_default="on")]
Character = Annotated[
    str | None, Option(help=CHARACTER_HELP, metavar="SPEC", show_default=defaults.CHARACTER)
]
Scenario = Annotated[str | None, Option(help=SCENARIO_HELP, metavar="NAME")]
Difficulty = Annotated[str, Option(help=DIFFICULTY_HELP, show_default=False)]
Des = Annotated[Path | None, Option(help="Start on this des file's level.", metavar="FILE")]


def arm(retrieval: bool | None, knowledge: str | None) -> str:
    """Return the arm that --retrieval, --no-retrieval or --knowledge names."""
    if knowledge is None:
        return "off" if retrieval is False else "on"
    if retrieval is not None:
        raise UserError("Give only one of --retrieval, --no-retrieval and --knowledge.")
    return knowledge
