"""What both adapters are made from: an index, and the settings of `plan_games`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rag_agent.runner.job import Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError

# These shape the game, which here is somebody else's.
_OF_THE_GAME = {
    *("games", "character", "scenario", "des", "difficulty", "max_steps"),
    *("task", "may_finish", "max_decisions", "interactive"),
}
_shared = cache(Resources)  # the environments of a vector read one copy of the index


class Settings:
    """Checked at once. Nothing is loaded until a game asks for it."""

    def __init__(self, index: str | Path, device: str, given: Mapping[str, Any]) -> None:
        if misplaced := sorted(given.keys() & _OF_THE_GAME):
            raise UserError(f"The environment decides the game here. Leave out {misplaced[0]}.")
        settings, folder = dict(given), Path(index).expanduser().resolve()
        if checkpoint := settings.get("checkpoint"):
            settings["checkpoint"] = Path(checkpoint).expanduser()
        if server := settings.pop("server", None):
            settings["served"] = True
        (self.job,) = plan_games(**settings)
        self.resources = (
            Resources(folder, device, server=server) if server else _shared(folder, device)
        )
        self._seed = self.job.seed

    def next_game(self, seed: int | None = None) -> tuple[Job, Resources]:
        """The seed is that of the random arms and policies. It counts up unless one is given."""
        seed = self._seed if seed is None else seed
        self._seed = seed + 1
        return self.job.model_copy(update={"seed": seed}), self.resources
