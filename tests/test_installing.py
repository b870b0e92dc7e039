"""What an installation holds, and what it says where it cannot work."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from typer.main import get_command
from typer.testing import CliRunner

from rag_cli import main

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_packages_and_no_benchmark(tmp_path):
    builder = WheelBuilder(str(ROOT))
    [wheel] = builder.build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    expected = {
        str(path.relative_to((ROOT / package).parent))
        for package in builder.config.packages
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert packed == expected
    assert not [name for name in packed if "benchmark" in name]
    sources = (zipfile.ZipFile(wheel).read(name) for name in packed if name.endswith(".py"))
    assert not any(re.search(rb"(from|import) benchmarks", source) for source in sources)
    kinds = {Path(name).suffix for name in packed}
    assert kinds >= {".safetensors", ".txt", ".toml", ".jinja", ".js", ".css", ".html"}


def test_help_groups_the_commands_by_job():
    shown = CliRunner().invoke(main.app, ["--help"]).output
    assert re.search(r"Look at results:\n  report .*\n(.*\n)?  replay ", shown)
    assert re.findall(r"(?m)^  (\w+)  ", shown) == list(get_command(main.app).commands)
    assert "benchmark" not in shown


def test_a_users_text_stays_plain_in_help_and_in_errors():
    script = "from rag_cli.main import main; main()"
    environment = {**os.environ, "XDG_DATA_HOME": "/[red]x[/b]"}
    for arguments in (["play", "--help"], ["[red]x[/b]"]):
        command = [sys.executable, "-c", script, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert "[red]x[/b]" in done.stdout + done.stderr
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("arguments", [["play"], ["ablate", "controls"], ["crawl", "guide"]])
def test_another_platform_gets_one_sentence(monkeypatch, capsys, arguments):
    monkeypatch.setattr(main.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(sys, "argv", ["nethack-rag", *arguments])
    with pytest.raises(SystemExit, match="2"):
        main.main()
    [line] = capsys.readouterr().err.splitlines()
    assert "runs only on Linux" in line


@pytest.mark.parametrize(
    ("library", "arguments", "extra"),
    [("openai", "--server 127.0.0.1:1", "server"), ("ray", "--ray 127.0.0.1:1", "ray")],
)
def test_a_missing_extra_gets_one_sentence(tmp_path, library, arguments, extra):
    script = f"import sys; sys.modules['{library}'] = None; from rag_cli.main import main; main()"
    policy = ["--policy", "random"] * (extra == "ray")
    command = ["play", "--no-retrieval", "--out", tmp_path, *policy, *arguments.split()]
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert (done.returncode, f"nethack-rag-agent[{extra}]" in line) == (2, True)
