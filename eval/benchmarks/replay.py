"""Play a long game, write its replay, and time how long Chromium takes to open it."""

import shutil
import time
from pathlib import Path
from typing import Annotated

from playwright.sync_api import Page, sync_playwright
from typer import Argument, Exit, Option

from benchmarks.figures import mean
from rag_agent.episode.endings import StallWatch
from rag_agent.game.setup import Setup
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_agent.scenarios.endgame import dress, eat_dragon, genocide
from rag_agent.scenarios.prepared import HERO
from rag_agent.scenarios.trial import IDENTIFY, Trial, grow, use, wish
from rag_base.errors import UserError
from rag_eval.replay.page import replay_path, write_replay

STEPS, SEED, REPEATS = 50_000, 1_000_000, 5
TARGET_SECONDS = 2.0  # for that many steps
# In the dungeon `oracle` dies sooner, so it gets one level with food and the usual monsters.
# It is walled in, since NetHack can crash when a monster's missile leaves the map.
_WALL = "-" * 60 + "\n"
_FLOOR = f"|{'.' * 58}|\n" * 15
HALL = f"""\
MAZE: "hall", ' '
FLAGS: hardfloor
GEOMETRY: center, center
MAP
{_WALL}{_FLOOR}{_WALL}ENDMAP
REGION: (0,0,59,16), lit, "ordinary"
LOOP [100] {{ OBJECT: ('%', "food ration"), random }}
"""
_ARMOR = "gray dragon scale mail", "cloak of protection", "speed boots", "gauntlets of power"
_JEWELS = "ring of slow digestion", "ring of free action", "amulet of life saving"
_WEAPON, LIVES = "Excalibur", 9
_WIPED_OUT = "nRcYP"  # what steals, rusts or petrifies
QUIET_CHROMIUM = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
)
# Resolves once the browser has painted a frame that shows the step.
_DRAWN = """step => new Promise(done => {
    const look = () => document.getElementById("timeline").ariaValueNow === String(step)
        ? requestAnimationFrame(done) : requestAnimationFrame(look);
    requestAnimationFrame(look);
})"""


class _WellArmed(Job):
    def trial(self) -> Trial:
        prelude = [grow(20), wish(f"blessed rustproof +7 {_WEAPON}"), use("w", _WEAPON)]
        prelude += eat_dragon("green") + dress(_ARMOR, 7, _JEWELS)
        for symbol in _WIPED_OUT:
            prelude += genocide(symbol)
        prelude += [wish("blessed amulet of life saving")] * LIVES
        prelude += [wish("9 lizard corpses"), wish("blessed unicorn horn"), IDENTIFY]
        return Trial(Setup(self.seed, HERO, HALL, tuple(prelude), crowded=True), None, StallWatch)


def long_game(folder: Path, index: Path | None, steps: int = STEPS) -> GameResult:
    arm = "on" if index else "off"
    job = _WellArmed(seed=SEED, policy="oracle", knowledge=arm, arm=arm, max_steps=steps)
    resources = Resources(index or Path())
    resources.prepare([job])
    result = play_job(job, resources, folder / f"{job.name}.jsonl.gz")
    if result.steps < steps:
        raise UserError(
            f"The game ended after only {result.steps:,} steps ({result.cause}). Change SEED."
        )
    return result


def time_writing(result: GameResult, folder: Path) -> float:
    replay_path(result, folder).unlink(missing_ok=True)
    started = time.perf_counter()
    write_replay(result, folder)
    return time.perf_counter() - started


def time_opening(page: Page, path: Path, steps: int) -> tuple[float, float]:
    """Return the seconds until the first frame is drawn, and from then until the last is."""
    started = time.perf_counter()
    page.goto(path.absolute().as_uri())
    page.evaluate(_DRAWN, 0)
    opened = time.perf_counter()
    page.keyboard.press("End")
    page.evaluate(_DRAWN, steps)
    return opened - started, time.perf_counter() - opened


def measure(folder: Path, index: Path | None, steps: int) -> bool:
    """Print the figures, and say whether the slowest opening met the target."""
    if not (chromium := shutil.which("chromium")):
        raise UserError("This needs Chromium. Install it, so that `chromium` is on the PATH.")
    result = long_game(folder, index, steps)
    writing = time_writing(result, folder)
    path, timings = replay_path(result, folder), []
    with sync_playwright() as playwright:
        for _ in range(REPEATS):  # a new browser each time, so that nothing is cached
            with playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM) as it:
                page = it.new_page(viewport={"width": 1280, "height": 800})
                timings.append(time_opening(page, path, result.steps))
    opening, jumping = zip(*timings, strict=True)
    both = list(map(sum, timings))
    size = path.stat().st_size / 1e6
    print(f"{path}: {result.steps:,} steps, retrieval {result.knowledge}, {size:.2f} MB")
    assert result.footprint and result.record
    record = Path(result.record).stat().st_size / 1e6
    print(
        f"Played in {result.footprint.peak_mb:.0f} MB of memory, into a record of {record:.1f} MB."
    )
    print(f"The page took {writing:.0f} s to write.\n")
    print("| Seconds to | n | Mean [95% interval] |\n|---|---|---|")
    for label, seconds in (
        ("draw the first frame", opening),
        ("then jump to the end", jumping),
        ("do both", both),
    ):
        found = mean(seconds)
        print(f"| {label} | {REPEATS} | {found.mean:.2f} [{found.low:.2f}, {found.high:.2f}] |")
    return max(both) < TARGET_SECONDS * max(steps / STEPS, 1)


def main(
    folder: Annotated[Path, Argument(help="For the record and the page.")],
    index: Annotated[Path | None, Option(help="Gives the page its passages.")] = None,
    steps: Annotated[int, Option(min=1, help="The length of the game.")] = STEPS,
) -> None:
    """Time the replay of a long game. Exits with 1 if it opens too slowly."""
    raise Exit(0 if measure(folder, index, steps) else 1)
