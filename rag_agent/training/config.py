"""The settings of a training. The model card says how the shipped weights were made."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictInt

from rag_agent import defaults
from rag_agent.policies.network.architecture import Architecture
from rag_base.errors import UserError
from rag_base.settings import Existing, Settings, read_settings

READING, CLONING, DAGGER, PPO = "reading", "cloning", "dagger", "ppo"  # the kinds of stage
Count = Annotated[StrictInt, Field(ge=0, le=defaults.MAX_GAMES)]
Rounds = Annotated[StrictInt, Field(ge=0, le=1000)]
Steps = Annotated[StrictInt, Field(ge=1, le=10_000_000)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class ReadingStage(Settings):
    model: str = defaults.READING_MODEL  # the pretrained encoder to start from
    # The defaults of these differ between `reader` and `memorizer`.
    steps: Steps | None = None
    learning_rate: Rate | None = None


class CloningStage(Settings):
    games: Count = 40
    trials: Count = 900
    steps: Annotated[StrictInt, Field(ge=0, le=10_000_000)] = 1500  # 0 skips the stage
    learning_rate: Rate = 1.5e-3
    share: float = Field(1.0, gt=0, le=1)  # of the recorded games that are learned from


class DaggerStage(Settings):
    rounds: Rounds = 2
    games: Count = 16
    trials: Count = 400
    steps: Steps = 700
    learning_rate: Rate = 7e-4


class PpoStage(Settings):
    rounds: Rounds = 0  # each ends with a checkpoint and a validation
    updates: Rounds = 8  # in a round, each from fresh games
    trials: Count = 96
    stretches: Count = 4  # openings of full games
    stretch_steps: Steps = 2000
    learning_rate: Rate = 3e-5
    cloning_weight: float = Field(1.0, ge=0, allow_inf_nan=False)
    adaptive: bool = True  # or else each difficulty is as likely


class Validation(Settings):
    pairs: Annotated[Count, Field(ge=1)] = 8  # for each scenario
    games: Count = 6


class TrainingConfig(Settings):
    seed: Rounds = 0
    start: Existing | None = None  # a checkpoint to go on from
    decisions: tuple[Existing, ...] = ()  # folders of another training's, to learn from as well
    max_steps: Steps = 20_000  # of a full game
    network: Architecture = Architecture()
    reading: ReadingStage = ReadingStage()
    cloning: CloningStage = CloningStage()
    dagger: DaggerStage = DaggerStage()
    ppo: PpoStage = PpoStage()
    validation: Validation = Validation()

    @property
    def stages(self) -> list[str]:
        """The names of the stages, in order."""
        names = [READING] * (not self.start) + [CLONING] * bool(self.cloning.steps)
        names += [f"{DAGGER}-{at + 1}" for at in range(self.dagger.rounds)]
        return names + [f"{PPO}-{at + 1}" for at in range(self.ppo.rounds)]


def read_config(path: Path | None) -> TrainingConfig:
    if path and not path.is_file():
        raise UserError(f"No training file at {path}. Leave it out to use the defaults.")
    return read_settings(path, TrainingConfig)
