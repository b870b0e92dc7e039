"""The options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rag_agent import defaults
from rag_base.errors import UserError
from rag_cli import folders
from rag_cli.lm_options import LmOptions
from rag_cli.terminal import notify

if TYPE_CHECKING:
    from rag_agent.runner.job import Job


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
Port = Annotated[int, Option(min=0, max=65535, help="The port to serve on; 0 for any free one.")]
Browser = Annotated[bool, Option(help="Open the served page in a browser.")]
Ttyrec = Annotated[bool, Option("--ttyrec", help="Save each game as a ttyrec too.")]

POLICY_HELP = (
    "Who plays: reader, rules, parser, memorizer, lm, oracle, scripted, random, "
    "or your own as module:attribute."
)
ARMS_HELP = (
    "What the policy may read: on, off, irrelevant, shuffled, partial:0.25, monsters, items, "
    "infobox, prose, without:TITLE, perfect, edited, reworded, or your own as module:attribute."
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
    str | None,
    Option(
        help=POLICY_HELP,
        show_default=f"{defaults.POLICY}; reader with --checkpoint, lm with --model",
    ),
]
Model = Annotated[
    str | None,
    Option(
        help="The model of lm: a Hugging Face name, a folder, or its name on a server.",
        show_default=f"{defaults.MODEL}; to choose on a GPU, {defaults.GPU_MODEL}",
    ),
]
Checkpoint = Annotated[Path | None, Option(help=CHECKPOINT_HELP)]


@dataclass(frozen=True)
class GameOptions:
    """Who plays which game, for `play` and `console`."""

    policy: Policy = None
    model: Model = None
    checkpoint: Checkpoint = None
    retrieval: Annotated[
        bool | None, Option(help="Short for --knowledge on or off.", show_default=False)
    ] = None
    knowledge: Annotated[str | None, Option(help=ARMS_HELP, metavar="ARM", show_default="on")] = (
        None
    )
    character: Annotated[
        str | None, Option(help=CHARACTER_HELP, metavar="SPEC", show_default=defaults.CHARACTER)
    ] = None
    scenario: Annotated[str | None, Option(help=SCENARIO_HELP, metavar="NAME")] = None
    difficulty: Annotated[str, Option(help=DIFFICULTY_HELP, show_default=False)] = "normal"
    des: Annotated[Path | None, Option(help="Start on this des file's level.", metavar="FILE")] = (
        None
    )
    seed: Annotated[int, Option(help="The first game's seed.")] = 0

    def plan(self, lm: LmOptions, **more: Any) -> list["Job"]:
        """Plan the games. `more` are further keywords of `plan_games`."""
        from rag_agent.runner.plan import plan_games

        given = asdict(self) | lm.prompting()
        given["model"] = lm.model(self.model)
        del given["retrieval"]
        if self.knowledge is None:
            given["knowledge"] = "off" if self.retrieval is False else "on"
        elif self.retrieval is not None:
            raise UserError("Give only one of --retrieval, --no-retrieval and --knowledge.")
        jobs = plan_games(**given, **more)
        if self.scenario and self.character:
            notify("A scenario brings its own hero, so --character is not used.", style="yellow")
        return jobs
