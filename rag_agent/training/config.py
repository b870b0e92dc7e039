"""The settings of a training. The model card says how the shipped weights were made."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictInt

from rag_agent import defaults
from rag_agent.policies.network.architecture import Architecture
from rag_base.errors import UserError
from rag_base.settings import Existing, Settings, read_settings

READING, CLONING, DAGGER, FIGHTS = "reading", "cloning", "dagger", "fights"  # the kinds of stage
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
    games: Count = 20
    trials: Count = 400
    steps: Annotated[StrictInt, Field(ge=0, le=10_000_000)] = 1200  # 0 skips the stage
    learning_rate: Rate = 6e-3
    share: float = Field(1.0, gt=0, le=1)  # of the recorded games that are learned from


class DaggerStage(Settings):
    rounds: Rounds = 6
    games: Count = 20
    relays: Count = 8  # games that the rules begin, and the network takes over late
    trials: Count = 200
    steps: Steps = 1300
    learning_rate: Rate = 4e-3


class FightsStage(Settings):
    deaths: Count = 0  # the most that are cut into trials; 0 skips the stage
    rollouts: Annotated[StrictInt, Field(ge=4, le=200)] = 60  # of each trial; more would look hung
    steps: Steps = 1200
    learning_rate: Rate = 3e-3


class Validation(Settings):
    pairs: Annotated[Count, Field(ge=1)] = 8  # for each scenario
    games: Count = 0


class TrainingConfig(Settings):
    seed: Rounds = 0
    start: Existing | None = None  # a checkpoint to go on from
    decisions: tuple[Existing, ...] = ()  # folders of another training's, to learn from as well
    max_steps: Steps = 60_000  # of a full game
    network: Architecture = Architecture()
    reading: ReadingStage = ReadingStage()
    cloning: CloningStage = CloningStage()
    dagger: DaggerStage = DaggerStage()
    fights: FightsStage = FightsStage()
    validation: Validation = Validation()

    @property
    def stages(self) -> list[str]:
        """The names of the stages, in order."""
        names = [READING] * (not self.start) + [CLONING] * bool(self.cloning.steps)
        names += [f"{DAGGER}-{at + 1}" for at in range(self.dagger.rounds)]
        return names + [FIGHTS] * bool(self.fights.deaths)


def read_config(path: Path | None) -> TrainingConfig:
    if path and not path.is_file():
        raise UserError(f"No training file at {path}. Leave it out to use the defaults.")
    return read_settings(path, TrainingConfig)
