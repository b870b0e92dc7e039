"""A study: which arms play which scenarios and games, on which seeds."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictInt,
    ValidationInfo,
    model_validator,
)

from rag_agent import defaults
from rag_agent.game.characters import RANDOM, short_form
from rag_agent.policies.lm.prompting import Mode, Prompting
from rag_agent.runner import plugins
from rag_agent.runner.job import Job
from rag_agent.runner.lm_plan import known_mode
from rag_agent.runner.names import (
    has_task,
    is_custom,
    known_arm,
    known_difficulty,
    known_method,
    known_policy,
    known_protocol,
    known_scenarios,
)
from rag_agent.runner.plan import plan_games
from rag_agent.scenarios.trial import Difficulty
from rag_base.errors import UserError
from rag_base.settings import Existing, Settings, known, placed, read_settings
from rag_eval.studies.arms import sides_of
from wiki_index.models import model_name

READY = {path.stem: path for path in sorted(Path(__file__).with_name("ready").glob("*.toml"))}
_PROMPTING = tuple(Prompting.model_fields)
T = TypeVar("T")


def _spelt(check: Callable[[str], str]) -> AfterValidator:
    def validate(typed: str) -> str:
        with placed():
            return check(typed)

    return AfterValidator(validate)


def _scenarios(typed: str, info: ValidationInfo) -> tuple[str, ...]:
    with placed():
        return known_scenarios(typed, info.context or Path())


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _joined(groups: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    return _distinct(sum(groups, ()))


# One value, or a list of them.
Some = Annotated[tuple[T, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
Factor = Annotated[Some[T], Field(min_length=1)]
Policy = Annotated[str, _spelt(known_policy)]


class Study(Settings):
    """Every combination of the factors is played."""

    policy: Factor[Policy] = (defaults.POLICY,)
    model: Factor[Annotated[str, _spelt(str.strip)]] = ()  # none for the default
    checkpoint: Some[Existing] = ()  # none for the one that is shipped
    arms: Factor[Annotated[str, _spelt(known_arm)]] = ("on", "off")
    passages: Factor[Annotated[StrictInt, Field(ge=1, le=defaults.MAX_PASSAGES)]] = (
        defaults.PASSAGES,
    )
    method: Factor[Annotated[str, _spelt(known_method)]] = defaults.METHODS[:1]
    embedder: Some[Annotated[str, _spelt(model_name)]] = ()  # none for the index's own
    references: Some[Policy] = ("scripted", "oracle")  # played with no retrieval, for scale
    scenarios: Annotated[
        Some[Annotated[str, AfterValidator(_scenarios)]], AfterValidator(_joined)
    ] = known_scenarios("page")
    difficulty: Factor[Annotated[str, _spelt(known_difficulty)]] = (Difficulty.NORMAL,)
    pairs: StrictInt = Field(16, ge=0)  # of twins, for each scenario and arm
    games: StrictInt = Field(2, ge=0)  # full games, for each character and arm
    character: Factor[Annotated[str, _spelt(short_form)]] = (defaults.CHARACTER,)
    seed: StrictInt = Field(0, ge=0, le=defaults.MAX_SEED)
    max_steps: StrictInt = Field(defaults.MAX_STEPS, ge=1)  # a scenario has its own limit
    protocol: Annotated[str, _spelt(known_protocol)] | None = None
    # How `lm` takes part.
    mode: Annotated[str, _spelt(known_mode)] | None = None
    served: bool | None = None  # set by --server
    guided: bool | None = None
    prompts: Existing | None = None
    think: StrictInt | None = None
    look_ups: StrictInt | None = None
    context: StrictInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "protocol" in given:
            given = {"character": RANDOM, "scenarios": (), "games": defaults.BALROG_GAMES} | given
        return (
            given if given.keys().isdisjoint(("model", *_PROMPTING)) else {"policy": "lm"} | given
        )

    def jobs(self, device: str = "auto") -> list[Job]:
        """Every arm gets the same seeds."""
        study = self._for_tasks()
        sides, tasks = list(sides_of(study)), list(study._tasks())
        total = len(sides) * sum(task["games"] for _, task in tasks)
        if not 0 < total <= defaults.MAX_GAMES:
            raise UserError(
                f"The study has {total:,} games, and must have 1 to {defaults.MAX_GAMES:,}. "
                "Change `pairs` or `games`."
            )
        jobs = [
            job.model_copy(update={"baseline": side.baseline, "stratum": stratum})
            for (stratum, task), side in product(tasks, sides)
            for job in plan_games(
                arm=side.name,
                protocol=self.protocol,
                device=device,
                **side.settings,
                **study._prompting(side.settings["policy"]),
                **task,
            )
        ]
        if len({job.name for job in jobs}) < len(jobs):
            raise UserError("Two scenarios, policies or arms have nearly one name. Rename one.")
        return jobs

    def _for_tasks(self) -> Self:
        """Only a model that chooses can read a task, and an arm plays in one way throughout."""
        if not any(map(has_task, self.scenarios)):
            return self
        # `oracle` reads no task, so it is no ceiling here, and a full game would take hours.
        usual = {"policy": ("lm",), "references": ("scripted",), "games": 0}
        study = self.model_copy(
            update={name: it for name, it in usual.items() if name not in self.model_fields_set}
        )
        chooses = not study.mode and "lm" in (*study.policy, *study.references)
        return study.model_copy(update={"mode": Mode.CHOOSE}) if chooses else study

    def _prompting(self, policy: str) -> dict[str, Any]:
        given = {name: value for name in _PROMPTING if (value := getattr(self, name)) is not None}
        if given and "lm" not in (*self.policy, *self.references):
            raise UserError(f"`{next(iter(given))}` serves only lm. Set `policy`.")
        return given if policy == "lm" else {}

    def _tasks(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each with its stratum. Scenarios start at an even seed, to keep twins whole."""
        games = {"seed": self.seed, "games": self.games, "max_steps": self.max_steps}
        for character in self.character:
            stratum = "random" if character == RANDOM else character
            yield stratum if self.character[1:] else "", games | {"character": character}
        trials = {"seed": self.seed - self.seed % 2, "games": 2 * self.pairs}
        for scenario in self.scenarios:
            levels = (Difficulty.NORMAL,) if is_custom(scenario) else self.difficulty
            for level in levels:
                yield (
                    str(level) if levels[1:] else "",
                    trials | {"scenario": scenario, "difficulty": level},
                )


def load_study(path: Path | None, overrides: Mapping[str, object]) -> Study:
    """The file's settings, if there is one, under those overrides that are not None."""
    if path and path.is_file():
        plugins.search(path.parent)
    elif path and (path.suffix or path.parent != Path()):
        raise UserError(
            f"No study file at {path}. Leave it out to run the on/off study, "
            f"or name a ready one: {', '.join(READY)}."
        )
    elif path:
        path = READY[known("study", str(path), READY)]
    return read_settings(path, Study, overrides)
