"""Writes a game's replay: one HTML file that holds all that it needs."""

import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template

from rag_agent.game.session import stderr_muted
from rag_agent.runner.explaining import explain
from rag_agent.runner.job import GameResult
from rag_base.atomic import replacing
from rag_eval.replay.frames import ending_of, name_of, record_of
from rag_eval.replay.packing import pack

_HERE = Path(__file__).parent
_STYLES = ("look.css", "replay.css")
_SCRIPTS = ("look.js", "recording.js", "timeline.js", "replay.js")
_HEAD_BYTES = 300  # of a page, within which its stamp lies


def replay_path(result: GameResult, folder: Path) -> Path:
    return folder / f"{name_of(result)}.html"


def write_replay(result: GameResult, folder: Path) -> Path:
    """Leaves alone a page that this viewer made from the same record and result."""
    with stderr_muted():
        explain(record_of(result))
    path, stamp = replay_path(result, folder), _stamp(result)
    if path.is_file():
        with path.open("rb") as page:
            if stamp.encode() in page.read(_HEAD_BYTES):
                return path
    with stderr_muted():
        packed = pack(result)
    text = _template().render(
        stamp=stamp,
        name=name_of(result),
        game=result,
        ending=ending_of(result),
        packed=packed,
        styles=map(_source, _STYLES),
        scripts=map(_source, _SCRIPTS),
    )
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return path


def _stamp(result: GameResult) -> str:
    digest = hashlib.sha256(_viewer_digest())
    digest.update(record_of(result).read_bytes())
    digest.update(result.model_dump_json(exclude={"record"}).encode())  # a run may be moved
    return digest.hexdigest()


@cache
def _viewer_digest() -> bytes:
    files = sorted(path for path in _HERE.iterdir() if path.is_file())
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


@cache
def _template() -> Template:
    templates = Environment(autoescape=True, undefined=StrictUndefined)
    return templates.from_string(_source("replay.html.jinja"))


def _source(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
