"""The settings that both adapters take: an index, and keywords of `plan_games`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rag_agent.runner.job import Job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError
from rag_base.paths import expanded

# These set up the game, which with an adapter is the caller's job.
_GAME_SETTINGS = {
    *("games", "character", "scenario", "des", "difficulty", "max_steps"),
    *("task", "may_finish", "max_decisions", "interactive"),
}
_shared = cache(Resources)  # the environments of a vector read one copy of the index


class AdapterSettings:
    """Checks the settings at once, but loads nothing until a game begins."""

    def __init__(self, index: str | Path, device: str, given: Mapping[str, Any]) -> None:
        if misplaced := sorted(given.keys() & _GAME_SETTINGS):
            raise UserError(f"The environment decides the game here. Leave out {misplaced[0]}.")
        settings, folder = dict(given), expanded(str(index)).resolve()
        if checkpoint := settings.get("checkpoint"):
            settings["checkpoint"] = expanded(str(checkpoint))
        if server := settings.pop("server", None):
            settings["served"] = True
        (self.job,) = plan_games(**settings)
        self.resources = (
            Resources(folder, device, server=server) if server else _shared(folder, device)
        )
        self._seed = self.job.seed

    def next_job(self, seed: int | None = None) -> Job:
        """Return the next game's job. Its seed, for random arms and policies, counts up."""
        seed = self._seed if seed is None else seed
        self._seed = seed + 1
        return self.job.model_copy(update={"seed": seed})
