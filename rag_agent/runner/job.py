"""What is asked of one game, and what came of it."""

from pydantic import BaseModel, ConfigDict, computed_field

from rag_agent import defaults
from rag_agent.episode.progression import by_depth, by_xp_level
from rag_agent.episode.referees import Ending
from rag_agent.runner.footprint import Footprint


class Job(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int
    policy: str = defaults.POLICY
    model: str = defaults.MODEL
    knowledge: str = "on"
    arm: str = "on"  # its name in a comparison: the knowledge, or a reference policy
    character: str = defaults.CHARACTER
    scenario: str | None = None  # which brings its own character and level
    des: str = ""
    max_steps: int = defaults.MAX_STEPS

    @property
    def name(self) -> str:
        """Unique within a run."""
        return f"{self.scenario or 'game'}-{self.arm}-{self.seed}"


class GameResult(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: int
    score: int
    depth: int
    xp_level: int
    progression: float
    turns: int
    steps: int
    seconds: float
    ending: Ending
    cause: str
    success: bool | None  # None outside scenarios
    record: str | None  # None if the game's process died before it was written
    arm: str
    policy: str
    mode: str | None  # how a language model takes part: "judge"
    knowledge: str
    role: str
    scenario: str | None
    subject: str | None  # the species or item that a scenario turned on
    traceback: str | None = None
    # These three are missing from older runs, and from a game whose process died.
    turns_by_verb: dict[str, int] = {}
    wasted_by_verb: dict[str, int] = {}
    footprint: Footprint | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def depth_progression(self) -> float:
        return by_depth(self.depth)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def xp_progression(self) -> float:
        return by_xp_level(self.xp_level)
