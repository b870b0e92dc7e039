"""A real game's ttyrec, read back through a terminal emulator."""

import struct
from itertools import groupby, pairwise
from pathlib import Path
from types import SimpleNamespace

import pyte
import pytest

from rag_agent.runner.job import Job
from rag_agent.runner.one_game import play_job
from rag_agent.runner.resources import Resources
from rag_base.errors import UserError
from rag_eval.replay.ttyrec import write_ttyrec

STEPS = 300
HUES = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "white"]
# NetHack's black is shown as dark gray.
COLORS = ["brightblack", *HUES[1:], *(f"bright{hue}" for hue in HUES)]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder, seen = tmp_path_factory.mktemp("game"), []
    job = Job(seed=1_000_000, policy="oracle", knowledge="off", character="wiz", max_steps=STEPS)
    record = folder / f"{job.name}.jsonl.gz"
    result = play_job(job, Resources(Path()), record, lambda screen, _: seen.append(screen))
    return SimpleNamespace(result=result, seen=seen, path=write_ttyrec(result, folder))


def chunks(path):
    with path.open("rb") as file:
        while header := file.read(12):
            seconds, microseconds, length = struct.unpack("<III", header)
            text = file.read(length)
            assert microseconds < 1_000_000 and len(text) == length
            yield seconds + microseconds / 1e6, text


def on_terminal(screen):
    return {
        (row, column): (cell.data, cell.fg, cell.reverse)
        for row, line in screen.buffer.items()
        for column, cell in line.items()
        if cell.data != " " or cell.reverse
    }


def in_game(seen):
    visible = (seen.characters != ord(" ")) | (seen.colors >= 16)
    return {
        (int(row), int(column)): (chr(code), COLORS[color % 16], color >= 16)
        for row, column, code, color in zip(
            *visible.nonzero(), seen.characters[visible], seen.colors[visible].tolist(), strict=True
        )
    }


def test_a_terminal_shows_each_of_the_games_screens_in_its_colours(game):
    screen = pyte.Screen(80, 24)
    stream, shown = pyte.ByteStream(screen), []
    stream.feed(b"\x1b[7;31mwhatever was there before")
    for _, text in chunks(game.path):
        stream.feed(text)
        shown.append(on_terminal(screen))
    expected = [cells for cells, _ in groupby(map(in_game, game.seen))]
    assert shown[: len(expected) + 1] == [{}, *expected]
    looks = {look[1:] for cells in expected for look in cells.values()}
    assert len(looks) > 4 and any(reverse for _, reverse in looks)
    assert screen.display[-2].startswith(f"Step limit: reached the limit of {STEPS} steps")
    assert screen.cursor.attrs == screen.default_char


def test_it_has_a_watchable_pace_and_sends_only_what_changed(game):
    _, *times = (time for time, _ in chunks(game.path))
    *pauses, last = (later - earlier for earlier, later in pairwise(times))
    assert 0.05 < min(pauses) < max(pauses) < 1 < last
    assert game.path.name == "game-on-1000000.ttyrec"
    assert game.path.stat().st_size < STEPS * 80 * 24 / 10


def test_a_cause_cannot_control_the_terminal(game, tmp_path):
    result = game.result.model_copy(update={"cause": "\x1b[2J\x9b\x07é"})
    *_, (_, last) = chunks(write_ttyrec(result, tmp_path))
    assert last.endswith(b"Step limit: ?[2J???\r\n")


def test_a_record_that_is_cut_short_leaves_no_file(game, tmp_path):
    record = tmp_path / "cut.jsonl.gz"
    record.write_bytes(Path(game.result.record).read_bytes()[:-40])
    with pytest.raises(UserError, match="not a whole game record"):
        write_ttyrec(game.result.model_copy(update={"record": str(record)}), tmp_path)
    assert list(tmp_path.iterdir()) == [record]
