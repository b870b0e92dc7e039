"""A job, which is the settings of one game, and the result of playing it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, JsonValue, computed_field

from rag_agent import defaults
from rag_agent.episode.endings import Ending
from rag_agent.episode.progression import by_depth, by_xp_level
from rag_agent.game.milestones import Milestone
from rag_agent.policies.lm.prompting import Prompting
from rag_agent.policies.policy import Exchange
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.catalogue import BUILT_IN
from rag_agent.scenarios.custom import CustomScenario
from rag_agent.scenarios.trial import Difficulty, Trial


def file_name(words: str) -> str:
    return re.sub(r"[^\w.=-]+", "_", words)


class Retrieval(BaseModel):
    """How an arm that reads the index chooses among a page's lines."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    passages: int = defaults.PASSAGES
    method: str = defaults.METHODS[0]
    embedder: str | None = None  # None for the index's own
    index: str = ""  # its name, in a study that has several; without one, the first is read


class Job(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int
    policy: str = defaults.POLICY
    model: str = defaults.MODEL
    prompting: Prompting = Prompting()
    checkpoint: str | None = None  # of `reader` or `memorizer`; None for the one that is shipped
    knowledge: str = "on"
    retrieval: Retrieval = Retrieval()
    character: str = defaults.CHARACTER
    scenario: str | None = None  # which brings its own character and level
    custom: CustomScenario | None = None  # if that is a user's own
    difficulty: Difficulty = Difficulty.NORMAL
    des: str = ""
    max_steps: int = defaults.MAX_STEPS
    protocol: str | None = None  # whose published rules it is played under
    task: str = ""  # in the place of a scenario's own
    may_finish: bool = True
    max_decisions: int | None = None  # for a task
    interactive: str = ""  # when it began, if a person gave its tasks: no two such games are alike
    # Its place in a comparison.
    arm: str = "on"  # the knowledge with whatever else the study varies, or a reference policy
    baseline: str = "off"  # the arm that it is compared with
    stratum: str = ""  # its character or difficulty, in a study that has several

    @property
    def series(self) -> str:
        """The name shared by the games of a run that differ only in their seed."""
        return file_name("-".join(filter(None, (self.scenario or "game", self.stratum, self.arm))))

    @property
    def name(self) -> str:
        """Unique within a run."""
        return f"{self.series}-{self.seed}"

    @property
    def needs(self) -> tuple[object, ...]:
        """The settings that decide what must be loaded to play it."""
        player = self.policy, self.model, self.prompting, self.checkpoint
        return *player, self.knowledge, self.retrieval

    def recorded_settings(self) -> dict[str, JsonValue]:
        """Give the settings for a record, whose setup has the level and whose arm the index."""
        return self.model_dump(
            mode="json", exclude={"des": True, "custom": True, "retrieval": {"index"}}
        )

    def instruction(self, trial: Trial | None) -> Instruction:
        """Give the job's task, or else its scenario's. With neither, the words are empty."""
        usual = (trial and trial.task) or Instruction("")
        return replace(
            usual,
            words=self.task or usual.words,
            may_finish=self.may_finish and usual.may_finish,
            decisions=self.max_decisions or usual.decisions,
        )

    def trial(self) -> Trial | None:
        if self.custom:
            return self.custom.trial(self.seed)
        return BUILT_IN[self.scenario](self.seed, self.difficulty) if self.scenario else None


def distinct_needs(jobs: Iterable[Job]) -> list[Job]:
    """Pick one job for each combination of things to load."""
    return list({job.needs: job for job in jobs}.values())


class Footprint(BaseModel):
    model_config = ConfigDict(frozen=True)

    games: int  # that the process has played, this one included
    resident_mb: float
    peak_mb: float
    lap_seconds: tuple[float, float] | None = None  # as `Episode.lap_seconds` gives them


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
    mode: str | None  # how a language model takes part: "judge" or "choose"
    knowledge: str
    role: str
    scenario: str | None
    subject: str | None  # the species or item that a scenario turned on
    kind: str | None = None  # the unit of its intervals; older runs count the subject
    twinned: bool = False  # whether a user's own scenario has twins
    retrieval: Retrieval = Retrieval()
    baseline: str = "off"
    stratum: str = ""
    traceback: str | None = None
    # These are missing from older runs, and from a game whose process died.
    log_line: str | None = None  # of NetHack's xlogfile, for a game that was won
    milestone_turns: dict[Milestone, int] | None = None
    final_depth: int | None = None  # `depth` and `xp_level` are the greatest
    final_xp_level: int | None = None
    turns_by_verb: dict[str, int] = {}
    wasted_by_verb: dict[str, int] = {}
    pages: dict[str, int] = {}  # as `Episode.pages` gives them
    # In the arm `on`: the things whose facts the policy asked for, and those of them with no page.
    asked_about: list[str] = []
    no_page: list[str] = []
    footprint: Footprint | None = None
    protocol: str | None = None
    task: str | None = None
    declared_done: bool = False
    invalid_answers: int = 0
    fault: str | None = None  # a language model's, which ended the game
    unanswered: list[Exchange] = []  # no decision came of these, so no record has them

    @computed_field  # type: ignore[prop-decorator]
    @property
    def milestones(self) -> list[Milestone] | None:
        """Those reached, in order, with any wish as `wish`. None if they were not recorded."""
        if self.milestone_turns is None:
            return None
        return [it for it in self.milestone_turns if it is not Milestone.CASTLE_WISH]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def depth_progression(self) -> float:
        return by_depth(self.depth)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def xp_progression(self) -> float:
        return by_xp_level(self.xp_level)
