"""Makes a des file the first level of the dungeon, with the tools that NLE ships."""

import re
import subprocess
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from nle.nethack.nethack import HACKDIR

from rag_agent.game.des_errors import describe_error, refuse_typography
from rag_agent.observation.geometry import COLUMNS, ROWS, Position
from rag_base.errors import UserError

MAX_DES_BYTES = 1_000_000  # the game's largest is under 40 kB
_TOOLS = Path(HACKDIR)
_LEVEL = "mylevel"
# The compiler only warns of these, and makes another level than the one meant.
_MISREAD = re.compile("Unknown room type|Invalid character")


class Frame(NamedTuple):
    origin: Position  # of the map's square (0,0)
    width: int
    height: int


def map_frame(des: str) -> Frame | None:
    """Return where the game puts the level's map, if it has just one, in the centre."""
    maps = re.findall(r"(?ms)^[ \t]*MAP[ \t]*\n(.*?)^ENDMAP", des)
    if len(maps) != 1 or not re.search(r"(?m)^\s*GEOMETRY\s*:\s*center\s*,\s*center", des):
        return None
    rows = re.sub(r"\d", "", maps[0]).splitlines()  # digits only number the rows
    width, height = max(map(len, rows), default=0), len(rows)
    # The game rounds up to an odd square, and counts its columns from 1.
    top, left = 2 + int((ROWS - 3 - height) / 2) | 1, 2 + int((COLUMNS - 3 - width) / 2) | 1
    if top + height > ROWS:
        top = 0 if height == ROWS else top - 2
    return Frame((top, left - 1), width, height)


def read_des(path: Path) -> str:
    """Read a user's des file, and check that it compiles."""
    if not path.is_file():
        raise UserError(f"No des file at {path}. Check the path.")
    if path.stat().st_size > MAX_DES_BYTES:
        raise UserError(
            f"{path} is too large for a des file: the limit is {MAX_DES_BYTES:,} bytes."
        )
    des = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in des:
        raise UserError(f"{path} is in UTF-16, or is not text. Save it as UTF-8 and run again.")
    try:
        _compiled(des, str(path))
    except UserError:
        refuse_typography(str(path), des)
        raise
    return des


def install_level(des: str, game_folder: Path) -> None:
    """Make `des` the first level. The game looks in its folder for what its archive lacks."""
    (game_folder / "nhdat").unlink()  # a link to NLE's own copy, which must stay as it is
    (game_folder / "nhdat").write_bytes(_library())
    (game_folder / f"{_LEVEL}.lev").write_bytes(_compiled(des, "The level"))


@cache
def _library() -> bytes:
    """Build the game's data archive, with a dungeon that begins with our level."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        library, plan = root / "library", root / "dat"  # makedefs works in ../dat
        library.mkdir()
        plan.mkdir()
        _run(library, "dlb", "xf", str(_TOOLS / "nhdat"))

        stock = (_TOOLS / "dat" / "dungeon.def").read_text()
        first_level = f'LEVEL: "{_LEVEL}" "none" @ (1,1)\nBRANCH:'
        (plan / "dungeon.def").write_text(re.sub(r"(?m)^BRANCH:", first_level, stock, count=1))
        _run(plan, "makedefs", "-e")
        _run(plan, "dgn_comp", "dungeon.pdf")
        (plan / "dungeon").replace(library / "dungeon")

        files = sorted(file.name for file in library.iterdir())
        _run(library, "dlb", "cf", str(root / "nhdat"), *files)
        return (root / "nhdat").read_bytes()


@lru_cache(maxsize=64)
def _compiled(des: str, label: str) -> bytes:
    # The compiler names its output after the level, so a name could send it anywhere.
    renamed, levels = re.subn(r'(?m)^(\s*(?:MAZE|LEVEL)\s*:\s*)"[^"]*"', rf'\1"{_LEVEL}"', des)
    if levels != 1:
        raise UserError(f"{label} must hold exactly one MAZE or LEVEL, and it holds {levels}.")
    renamed = re.sub(r"(?m)^([ \t]*MAP)[ \t]+$", r"\1", renamed)  # it allows spaces elsewhere
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "level.des").write_text(renamed.rstrip() + "\n", encoding="utf-8")
        try:
            warnings = _run(folder, "lev_comp", "level.des")
        except subprocess.CalledProcessError as error:
            raise UserError(describe_error(label, des, error.stderr)) from error
        if _MISREAD.search(warnings):
            raise UserError(describe_error(label, des, warnings))
        return (folder / f"{_LEVEL}.lev").read_bytes()


def _run(folder: Path, tool: str, *arguments: str) -> str:
    command = [str(_TOOLS / tool), *arguments]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, errors="replace")
    return done.stderr
