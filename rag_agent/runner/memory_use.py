"""Measure the memory of the process that plays the games."""

from itertools import count
from pathlib import Path

from pydantic import BaseModel, ConfigDict

_games = count(1)


class MemoryUse(BaseModel):
    model_config = ConfigDict(frozen=True)

    games: int  # that the process has played, this one included
    resident_mb: float
    peak_mb: float


def memory_after_game() -> MemoryUse:
    # Not from getrusage, whose peak a spawned worker inherits from its parent.
    status = Path("/proc/self/status").read_bytes()

    def megabytes(field: bytes) -> float:
        return round(int(status.partition(field)[2].split()[0]) * 1024 / 1e6, 2)

    return MemoryUse(
        games=next(_games), resident_mb=megabytes(b"\nVmRSS:"), peak_mb=megabytes(b"\nVmHWM:")
    )
