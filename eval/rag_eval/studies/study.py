"""A study: which arms play which scenarios and games, on which seeds."""

import json
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictInt, ValidationInfo, model_validator

from rag_agent import defaults
from rag_agent.game.characters import RANDOM, short_form
from rag_agent.policies.lm.prompting import Mode, Prompting
from rag_agent.policies.lm.server import Server
from rag_agent.runner import plugins
from rag_agent.runner.job import Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.plan.language_model import known_mode
from rag_agent.runner.plan.names import (
    has_task,
    is_custom,
    known_difficulty,
    known_protocol,
    known_scenarios,
)
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import MEMORIZER, READER, RULES, reads_index
from rag_agent.runner.run import Run
from rag_agent.scenarios.trial import Difficulty
from rag_base.errors import UserError
from rag_base.paths import expanded
from rag_base.settings import Existing, known, placed, read_settings
from rag_eval.studies.arms import Factor, Factors, Keywords, Listed, checked

READY = {path.stem: path for path in sorted(Path(__file__).with_name("ready").glob("*.toml"))}
DEFAULT = "on-off"
_PROMPTING = tuple(Prompting.model_fields)


def _scenarios(typed: str, info: ValidationInfo) -> tuple[str, ...]:
    with placed():
        return known_scenarios(typed, info.context or Path())


class Study(Factors):
    """A study's settings. Every arm plays every scenario and game."""

    scenarios: Annotated[
        Listed[Annotated[str, AfterValidator(_scenarios)]],
        AfterValidator(lambda families: tuple(dict.fromkeys(sum(families, ())))),
    ] = known_scenarios("page")
    difficulty: Factor[Annotated[str, checked(known_difficulty)]] = (Difficulty.NORMAL,)
    pairs: StrictInt = Field(16, ge=0)  # of twins, for each scenario and arm
    games: StrictInt = Field(2, ge=0)  # full games, for each character and arm
    character: Factor[Annotated[str, checked(short_form)]] = (defaults.CHARACTER,)
    seed: StrictInt = Field(0, ge=0, le=defaults.MAX_SEED)
    max_steps: StrictInt = Field(defaults.MAX_STEPS, ge=1)  # a scenario has its own limit
    protocol: Annotated[str, checked(known_protocol)] | None = None
    # Settings of the policy `lm`.
    mode: Annotated[str, checked(known_mode)] | None = None
    served: bool | None = None  # set by --server
    guided: bool | None = None
    prompts: Existing | None = None
    think: StrictInt | None = None
    look_ups: StrictInt | None = None
    context: StrictInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _implied_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Take a protocol to mean its own games, and a language model's setting to mean `lm`."""
        if "protocol" in given:
            games = {"games": defaults.BALROG_GAMES, "max_steps": defaults.BALROG_STEPS}
            given = {"character": RANDOM, "scenarios": ()} | games | given
        return {"policy": "lm"} | given if given.keys() & {"model", *_PROMPTING} else given

    def jobs(self, device: str = "auto") -> list[Job]:
        """Plan the games, with the same seeds in every arm."""
        study = self._with_implied_policy()
        arms, game_sets = list(study.plan_arms()), list(study._game_sets())
        total = len(arms) * sum(games["games"] for _, games in game_sets)
        if not 0 < total <= defaults.MAX_GAMES:
            raise UserError(
                f"The study has {total:,} games, and must have 1 to {defaults.MAX_GAMES:,}. "
                "Change `pairs` or `games`."
            )
        jobs = []
        for (stratum, games), (arm, baseline, player) in product(game_sets, arms):
            settings = games | study._with_prompting(player)
            planned = plan_games(arm=arm, protocol=self.protocol, device=device, **settings)
            place = {"baseline": baseline, "stratum": stratum}
            jobs += [job.model_copy(update=place) for job in planned]
        if len({job.name for job in jobs}) < len(jobs):
            raise UserError("Two scenarios, policies or arms would share a file name. Rename one.")
        return jobs

    def settings(self) -> dict[str, Any]:
        """Give every setting, as a study file would have it."""
        given = {name: it for name, it in self._with_implied_policy() if it is not None}
        if not self.model:
            del given["model"]
        text = json.dumps(given, ensure_ascii=False, default=str)
        return dict(json.loads(text.encode(errors="replace")))  # a path need not be UTF-8

    def _with_implied_policy(self) -> Self:
        """Change the defaults to suit a task, a checkpoint, or a rival of `reader`."""
        if not any(map(has_task, self.scenarios)):
            network = self.checkpoint or {RULES, MEMORIZER} & set(self.references)
            implied = network and "policy" not in self.model_fields_set
            return self.model_copy(update={"policy": (READER,)}) if implied else self
        # Only a model that chooses can read a task.
        # `oracle` reads no task, so it is no ceiling here, and a full game would take hours.
        usual = {"policy": ("lm",), "references": ("scripted",), "games": 0}
        study = self.model_copy(
            update={name: it for name, it in usual.items() if name not in self.model_fields_set}
        )
        chooses = not study.mode and "lm" in study.all_policies
        return study.model_copy(update={"mode": Mode.CHOOSE}) if chooses else study

    def _with_prompting(self, settings: Keywords) -> Keywords:
        given = {name: value for name in _PROMPTING if (value := getattr(self, name)) is not None}
        if given and "lm" not in self.all_policies:
            raise UserError(f"`{next(iter(given))}` applies only to lm. Set `policy`.")
        return settings | given if settings["policy"] == "lm" else settings

    def _game_sets(self) -> Iterator[tuple[str, Keywords]]:
        """Yield the games of each character and scenario. Twins start at an even seed."""
        games = {"seed": self.seed, "games": self.games, "max_steps": self.max_steps}
        for character in self.character:
            stratum = "random" if character == RANDOM else character
            yield stratum if self.character[1:] else "", games | {"character": character}
        trials = {"seed": self.seed - self.seed % 2, "games": 2 * self.pairs}
        for scenario in self.scenarios:
            levels = (Difficulty.NORMAL,) if is_custom(scenario) else self.difficulty
            for level in levels:
                stratum = str(level) if levels[1:] else ""
                yield stratum, trials | {"scenario": scenario, "difficulty": level}


def load_study(path: Path | str | None, overrides: Mapping[str, object] | None = None) -> Study:
    """Read a study file, a ready study or the default, and apply the overrides that are set."""
    path = Path(path) if path else None
    if path and path.is_file():
        plugins.search(path.parent)
    elif path and (path.suffix or path.parent != Path()):
        raise UserError(
            f"No study file at {path}. Leave it out to run the on/off study, "
            f"or name a ready one: {', '.join(READY)}."
        )
    else:
        path = READY[known("study", str(path or DEFAULT), READY)]
    given = {key: _from_here(key, it) for key, it in (overrides or {}).items() if it is not None}
    if path == READY[DEFAULT] and _is_about_full_games(given):
        path = None  # all that the file changes is to leave them out
    return read_settings(path, Study, given)


def _is_about_full_games(settings: Mapping[str, object]) -> bool:
    """Say whether these settings shape only full games, or leave no trial to play."""
    no_trials = settings.get("pairs") == 0 or settings.get("scenarios") in ([], ())
    return no_trials or not settings.keys().isdisjoint({"character", "max_steps", "protocol"})


def _from_here(key: str, value: object) -> object:
    """Read an override's paths from the current folder, and not from the study file's."""
    if isinstance(value, list | tuple):
        return [_from_here(key, it) for it in value]
    is_path = key in ("index", "checkpoint", "prompts") or (
        key == "scenarios" and is_custom(str(value))
    )
    if is_path and isinstance(value, str | Path):
        return str(expanded(str(value).strip()).absolute())
    return value


def run_study(
    path: Path | str | None = None,
    *,
    out: Path | str,
    workers: int | None = None,
    device: str = "auto",
    server: Server | None = None,
    **overrides: object,
) -> Run:
    """Play a study, or what the run in `out` lacks of it. `overrides` are keys of a study file."""
    study = load_study(path, overrides | ({"served": True} if server else {}))
    jobs = study.jobs(device)
    if not study.index and any(map(reads_index, jobs)):
        raise UserError("The study reads an index, and names none. Give `index`.")
    resources = Resources(study.indexes or Path(), device, server=server)
    run = Run.create(jobs, resources, Path(out), study=study.settings())
    list(run.play(jobs, resources, workers))
    return run
