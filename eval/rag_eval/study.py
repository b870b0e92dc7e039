"""A study: which arms play which scenarios and games, on which seeds."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from rag_agent import defaults
from rag_agent.runner.job import Job
from rag_agent.runner.plan import known_arm, plan_games
from rag_agent.scenarios.catalogue import SCENARIOS
from wiki_crawler.errors import UserError

MAX_STUDY_BYTES = 100_000
READY = {path.stem: path for path in sorted(Path(__file__).with_name("studies").glob("*.toml"))}


class Study(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    policy: str = defaults.POLICY
    model: str = defaults.MODEL
    arms: tuple[str, ...] = Field(("on", "off"), min_length=1)
    references: tuple[str, ...] = ("scripted", "oracle")  # played with no retrieval, for scale
    scenarios: tuple[str, ...] = tuple(SCENARIOS)
    pairs: StrictInt = Field(16, ge=0)  # of twins, for each scenario and arm
    games: StrictInt = Field(2, ge=0)  # full games, for each arm
    character: str = defaults.CHARACTER
    seed: StrictInt = 0
    max_steps: StrictInt = defaults.MAX_STEPS  # of a full game; a scenario has its own limit

    def jobs(self) -> list[Job]:
        """Every arm gets the same seeds. Scenarios start at an even one, to keep twins whole."""
        sides = [(self.policy, arm, arm) for arm in dict.fromkeys(map(known_arm, self.arms))]
        references = [
            name for name in _distinct(self.references) if name not in _distinct((self.policy,))
        ]
        sides += [(policy, "off", policy) for policy in references]
        tasks: list[tuple[str | None, int, int]] = [(None, self.seed, self.games)]
        tasks += [
            (name, self.seed - self.seed % 2, 2 * self.pairs) for name in _distinct(self.scenarios)
        ]
        total = len(sides) * sum(games for *_, games in tasks)
        if not 0 < total <= defaults.MAX_GAMES:
            raise UserError(
                f"The study has {total:,} games, and must have 1 to {defaults.MAX_GAMES:,}. "
                "Change `pairs` or `games`."
            )
        return [
            job
            for scenario, seed, games in tasks
            for policy, knowledge, arm in sides
            for job in plan_games(
                seed=seed,
                games=games,
                policy=policy,
                model=self.model,
                knowledge=knowledge,
                arm=arm,
                character=self.character,
                scenario=scenario,
                max_steps=defaults.MAX_STEPS if scenario else self.max_steps,
            )
        ]


def _distinct(names: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in names))


def load_study(path: Path | None, overrides: Mapping[str, object]) -> Study:
    """The file's settings, if there is one, under those overrides that are not None."""
    settings = _read(path) if path else {}
    settings |= {key: value for key, value in overrides.items() if value is not None}
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        key, problem = (
            str(fault["loc"][0]),
            fault["msg"].replace("tuple", "list").replace("Tuple", "The list"),
        )
        if fault["type"] == "extra_forbidden":
            keys = get_close_matches(key, Study.model_fields, n=1) or Study.model_fields
            problem = f"There is no such setting. Did you mean {' or '.join(keys)}?"
        raise UserError(f"In {path or 'the study'}, `{key}`: {problem}") from error


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        path = READY.get(str(path).strip().lower(), path)
    if not path.is_file():
        raise UserError(
            f"No study file at {path}. Leave it out to run the on/off study, "
            f"or name a ready one: {', '.join(READY)}."
        )
    if path.stat().st_size > MAX_STUDY_BYTES:
        raise UserError(f"{path} is too large for a study: the limit is {MAX_STUDY_BYTES:,} bytes.")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}. Mend it and run again.") from error
    lowered = {key.lower().replace("-", "_"): value for key, value in settings.items()}
    if len(lowered) < len(settings):
        raise UserError(f"{path} has one setting under two spellings. Remove one of them.")
    return lowered
