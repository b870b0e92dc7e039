"""The manual stays true: its links lead somewhere, its commands parse, and the short ones run."""

import importlib
import json
import re
import shlex
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.main import get_command

from rag_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [code for kind, code in FENCED.findall(page.read_text()) if kind == language]


def commands(page):
    """The arguments of each, whether in a block or in a sentence."""
    lines = [line for code in blocks(page, "sh") for line in code.replace("\\\n", "").splitlines()]
    lines += re.findall(r'`(nethack-rag\s[^`]*(?:--|")[^`]*)`', FENCED.sub("", page.read_text()))
    return [shlex.split(it, comments=True)[1:] for it in lines if it.startswith("nethack-rag ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", FENCED.sub("", page.read_text())):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), target


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_every_command_parses():
    group, found = get_command(app), [it for page in PAGES for it in commands(page)]
    assert len(found) > 50
    for name, *arguments in found:
        group.commands[name].make_context(name, arguments)


def test_the_demo_deletes_nothing_and_plays_in_a_new_folder(require):
    require(shutil.which("make"), "needs make")
    make = "make", "--silent", "--dry-run", "--old-file=.venv/.installed", "demo"
    lines = subprocess.check_output(make, cwd=ROOT, text=True).splitlines()
    steps = [shlex.split(it) for it in lines if not it.startswith("echo")]
    assert {program for program, *_ in steps} == {".venv/bin/nethack-rag"}
    *_, ablate = (get_command(app).commands[it[1]].make_context(it[1], it[2:]) for it in steps)
    assert re.fullmatch(r"demo/guide/runs/\d{4}-\d\d-\d\d-\d{6}", str(ablate.params["out"]))


def test_every_public_name_exists():
    rows = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", (ROOT / "docs/python.md").read_text(), re.M)
    assert len(rows) > 10
    for module, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) <= set(dir(importlib.import_module(module)))


@pytest.fixture
def home(tmp_path, small_guide, monkeypatch):
    """A user's folder, with an index in the default place."""
    shutil.copytree(small_guide, tmp_path / "nethack-rag" / "index")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("page", "words", "expected"),
    [
        ("docs/tutorial.md", "search", "Newt"),
        ("docs/tutorial.md", "facts", "Attacks: Passive"),
        ("docs/playing.md", "--scenario", "touch: "),
        ("docs/language-models.md", "prompts", "Wrote ask.txt"),
    ],
)
def test_a_short_command_runs_as_written(cli, home, page, words, expected):
    arguments = next(it for it in commands(ROOT / page) if words in it)
    done = cli(*arguments, forking=True, XDG_DATA_HOME=str(home))
    assert done.returncode == 0, done.stderr
    assert expected.lower() in done.stdout.lower()


def test_the_experiment_on_your_notes_runs_as_written(cli, home, small_guide):
    shutil.copy(small_guide.with_name("pages.jsonl"), home)
    shutil.copytree(small_guide, home / "wiki")  # so that the first command embeds nothing
    (home / "my-notes").mkdir()
    (home / "my-notes" / "Lizard.md").write_text("A lizard corpse is safe to eat.")
    first, second, third, compare, facts = commands(ROOT / "docs/your-notes.md")
    small = "--scenario", "touch", "--pairs", 1, "--seed", 1_000_000, "--workers", 1
    for arguments in first, second, (*third, *small):
        done = cli(*arguments, forking=True)
        assert done.returncode == 0, done.stderr
    assert "(on wiki-and-notes against on wiki), a difference of +0" in " ".join(
        done.stdout.split()
    )
    *_, last = done.stdout.splitlines()
    assert shlex.split(last)[1:] == [*third, *map(str, small), "--games", "100"]
    assert "(on wiki-and-notes against on wiki)" in " ".join(cli(*compare).stdout.split())
    assert "Attacks: Passive" in cli(*facts).stdout
    stored = json.loads((home / "runs/notes/run.json").read_text())
    assert (stored["version"], stored["study"]["pairs"]) == (version("nethack-rag-agent"), 1)
    assert len(set(stored["indexes"].values())) == 2
    assert stored["commands"][0].startswith(shlex.join(["nethack-rag", *third]))
    assert not [it for it in home.glob("runs/notes/report/**/*.*") if str(home) in it.read_text()]


def test_the_example_of_your_own_scenario_can_be_passed(cli, home):
    page = ROOT / "docs/scenarios.md"
    for kind in ("des", "toml"):
        (home / f"moat.{kind}").write_text(blocks(page, kind)[0])
    done = cli("play", "--scenario", "moat.toml", "--policy", "oracle", "--no-retrieval")
    assert "moat: passed" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("name", "expected"), [("plan_games", "['look', "), ("run_study", "'off'")]
)
def test_a_python_example_runs_as_written(home, capsys, name, expected):
    (home / "wiki").symlink_to(home / "nethack-rag" / "index")
    [code] = (it for it in blocks(ROOT / "docs/python.md", "python") if name in it)
    exec(code, {})
    assert expected in capsys.readouterr().out
