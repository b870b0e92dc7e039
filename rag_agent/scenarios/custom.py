"""A user's own scenario: a des file, and what counts as success in it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from rag_agent import defaults
from rag_agent.game.characters import short_form
from rag_agent.game.levels import map_frame, read_des
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.policies.tasks import Instruction, task_words
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_agent.scenarios.conditions import Condition, ConditionReferee, known_name
from rag_agent.scenarios.trial import IDENTIFY, Trial, is_wanted, wish
from rag_agent.spoilers.library import all_kinds, all_species
from rag_base.errors import UserError
from rag_base.paths import expanded
from rag_base.settings import Settings, placed, read_settings
from wiki_index.names import parse_name

MAX_PACK = 30  # the pack has 52 letters, and a role brings up to 20 things
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
# Runs and reports label their parts with these. A user's scenario may share its name with an
# instruction scenario, since stored runs may already do so.
_TAKEN = ("game", "games", "all", *SCENARIOS)


def _single_spaced(typed: str) -> str:
    return " ".join(typed.split())


def _wishable(typed: str) -> str:
    """Check a wish, since the game answers one that it does not understand with a random item."""
    words = _single_spaced(typed)
    if not re.fullmatch(r"[A-Za-z0-9 +:()'-]{1,80}", words):
        raise ValueError(f"{typed!r} is no name of an item. Give, say, '2 uncursed +1 daggers'.")
    name = parse_name(words)
    things = all_species() if name.form else all_kinds()
    known_name("monster" if name.form else "item", name.base, (it.name for it in things))
    return words


def _subject(typed: str) -> str:
    names = [it.name for it in all_species()] + [it.name for it in all_kinds()]
    return known_name("monster or item", typed, names)


class CustomScenario(Settings):
    """A user's scenario. It holds the level's text, so it can be played on another machine."""

    name: str = ""
    about: str = ""
    des: str
    subject: Annotated[str, AfterValidator(_subject)] | None = None  # whose facts decide it
    character: Annotated[str, AfterValidator(placed()(short_form))] = defaults.CHARACTER
    turn_limit: int = Field(1000, ge=1, strict=True)
    pack: tuple[Annotated[str, AfterValidator(_wishable)], ...] = Field((), max_length=MAX_PACK)
    identified: bool = True  # whether the hero knows what the things in the pack are
    task: Annotated[str, AfterValidator(placed()(task_words))] | None = None
    may_finish: bool = True
    decisions: Annotated[int, Field(ge=1, strict=True)] | None = None
    solution: tuple[Annotated[str, AfterValidator(_single_spaced)], ...] = ()
    success: Condition | None = None
    failure: Condition | None = None
    twin: "CustomScenario | None" = None  # played on odd seeds

    def trial(self, seed: int) -> Trial:
        if self.twin and not is_wanted(seed):
            return replace(self.twin.trial(seed - 1), wanted=False)  # with the same luck
        # Any prelude makes it a game of wizard mode, with no pet and no monsters but the level's.
        prelude = *map(wish, self.pack), IDENTIFY if self.identified else Command(":")
        frame = map_frame(self.des)
        origin = frame.origin if frame else (0, 0)
        return Trial(
            Setup(seed, self.character, self.des, prelude),
            self.subject,
            lambda: ConditionReferee(self.success, self.failure, self.turn_limit, origin),
            task=Instruction(self.task, self.may_finish, self.decisions) if self.task else None,
            solution=("look", *self.solution) if self.solution else (),
        )


class _ScenarioFile(CustomScenario):
    """A scenario as it is written in TOML, with a path for `des`."""

    twin: "_ScenarioFile | None" = None

    @model_validator(mode="before")
    @classmethod
    def _fill_twin(cls, given: Any) -> Any:
        """Give the twin each setting that it does not have, but none that says what is right."""
        if not (isinstance(given, dict) and isinstance(twin := given.get("twin"), dict)):
            return given
        if "twin" in twin or ("task" in twin and "task" not in given):
            raise ValueError("A twin has no twin, and a `task` only if the first has one too.")
        own = "twin", "success", "failure", "solution"
        return given | {"twin": {key: it for key, it in given.items() if key not in own} | twin}

    @field_validator("des")
    @classmethod
    def _read(cls, path: str, info: ValidationInfo) -> str:
        with placed():
            return read_des(Path(info.context or "", expanded(path.strip())))

    @field_validator("success", "failure")
    @classmethod
    def _on_the_map(cls, condition: Condition, info: ValidationInfo) -> Condition:
        if condition.square and "des" in info.data:
            (column, row), frame = condition.square, map_frame(info.data["des"])
            if not frame:
                raise ValueError("`square` needs one MAP, with GEOMETRY: center, center.")
            if not (0 <= column < frame.width and 0 <= row < frame.height):
                last = [frame.width - 1, frame.height - 1]
                raise ValueError(f"`square` is off the map. Give one from [0, 0] to {last}.")
        return condition

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.success or (self.task and self.failure)):
            raise ValueError("`success` is required, unless there is a `task` and a `failure`.")
        if not self.task and (self.decisions or self.solution or not self.may_finish):
            raise ValueError("`may_finish`, `decisions` and `solution` need a `task`. Add one.")
        if self.success and (self.success.turns or 0) > self.turn_limit:
            raise ValueError(
                f"Success needs more turns than `turn_limit`, {self.turn_limit}. Raise it."
            )
        return self


def read_scenario(path: Path) -> CustomScenario:
    """Read and check a scenario file. Its name is the file's, unless it gives one."""
    if not path.is_file():
        raise UserError(f"No scenario file at {path}. Check the path.")
    written = read_settings(path, _ScenarioFile)
    name = "-".join((written.name or path.stem).lower().split())
    if name in _TAKEN or not _NAME.fullmatch(name):
        raise UserError(
            f"In {path}: a scenario cannot be called {name!r}. Set `name` to at most 40 letters, "
            "digits and hyphens, and not to that of a built-in scenario."
        )
    return CustomScenario.model_validate(written.model_dump() | {"name": name})
