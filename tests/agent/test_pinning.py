"""A run never mixes games of different code, indexes or weights, and never loses any."""

import shutil
import sys
from pathlib import Path

import pytest

from rag_agent.policies import checkpoint
from rag_agent.runner import plugins
from rag_agent.runner.one_game import play_job
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.plugin_files import plugin_files
from rag_agent.runner.resources.policies import SHIPPED
from rag_agent.runner.run import Run
from rag_base.errors import Unfinished, UserError

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"
PLUG_IN = """
from pathlib import Path
from rag_agent.policies.uniform import RandomPolicy

def note(name):
    log = Path(name)
    log.write_text((log.read_text() if log.exists() else "") + "asked")

class Policy(RandomPolicy):
    def choose(self, *asked):
        import pinned_helper
        Path(__file__).with_name("weights.npy").read_bytes()
        Path("limits.json").read_text()
        for name in ("seen.txt", "choices.json", "choice_log.npy"):
            note(name)
        return super().choose(*asked)
"""
SUPPORT = {"pinned_helper.py": "import pinned_deeper", "pinned_deeper.py": "", "weights.npy": "1"}
SUPPORT |= {"limits.json": "{}"}


def jobs_for(**settings):
    usual = {"seed": 2_000_000, "games": 2, "policy": "random", "knowledge": "off", "max_steps": 5}
    return plan_games(**usual | settings)


def playing(folder, **settings):
    jobs, resources = jobs_for(**settings), Resources(folder)
    return Run.create(jobs, resources, folder).play(jobs, resources)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def home(tmp_path, monkeypatch):
    write(tmp_path, SUPPORT | {"pinned.py": PLUG_IN, "seen.txt": "", "unrelated.py": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    plugins.load.cache_clear()
    for name in ("pinned", "pinned_helper", "pinned_deeper"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", SUPPORT)
def test_an_edit_to_a_helper_weights_or_settings_stops_a_run_until_it_is_undone(home, name):
    running = playing(home / "run", policy="pinned:Policy")
    first = next(running)
    write(home, {name: SUPPORT[name] + "  # edited"})
    with pytest.raises(Unfinished, match=f"since the run started: plug-in file {name}\\."):
        next(running)
    with pytest.raises(UserError, match=f"differs in: plug-in file {name}\\."):
        playing(home / "run", policy="pinned:Policy")
    write(home, SUPPORT | {"unrelated.py": "# edited"})
    kept, second = playing(home / "run", policy="pinned:Policy")
    assert (kept.seconds, second.ending) == (first.seconds, "step_limit")


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("load('saved/best.pt')", ["saved/best.pt"]),
        ("load(HERE / 'saved' / name)", ["saved/best.pt", "saved/last.pt"]),
        ("load(os.environ['WEIGHTS'])", ["saved/last.pt"]),
        ("os.environ['HOME']", []),
        ("open('tuned/weights.json')", ["tuned/weights.json"]),
        ("append('seen.txt'), append('logs'), append('logs/seen.npy')", []),
        ("import json, numpy, absent, rag_agent.agent", []),
        (f"'/', '\\0', '\\ud800', '{'x' * 5000}.pt'", []),
    ],
    ids=range(8),
)
def test_weights_are_found_beside_a_plug_in_and_where_it_says(home, monkeypatch, source, found):
    others = "saved/best.pt", "saved/last.pt", "tuned/weights.json", "logs/seen.npy"
    write(home, {"own.py": source} | dict.fromkeys(others, ""))
    monkeypatch.setenv("HOME", str(home / "saved"))
    monkeypatch.setenv("WEIGHTS", str(home / "saved/last.pt"))
    assert list(plugin_files([home / "own.py"])) == ["own.py", "weights.npy", *found]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("def make(config='tuned/own.yaml'): ...", ["tuned/own.yaml"]),
        ("os.environ['CONFIG']", ["tuned/own.yaml"]),
        ("with open('limits.json', 'rb') as file: json.load(file)", ["limits.json"]),
        ("self.path: Path = HERE / 'tuned' / 'ask.txt'; self.path.read_text()", ["tuned/ask.txt"]),
        ("SEEN = 'seen.txt'; open(SEEN).read(); open(SEEN, mode='a')", []),
        ("SEEN = Path('seen.txt'); SEEN.write_text(SEEN.read_text())", []),
        ("FileHandler('seen.txt'), load('tuned'), load('absent.json')", []),
    ],
    ids=range(7),
)
def test_settings_are_pinned_and_outputs_and_studies_are_not(home, monkeypatch, source, found):
    others = "tuned/own.yaml", "tuned/ask.txt", "study.toml"
    write(home, {"own.py": source} | dict.fromkeys(others, ""))
    monkeypatch.setenv("CONFIG", str(home / "tuned/own.yaml"))
    assert set(plugin_files([home / "own.py"])) == {"own.py", "weights.npy", *found}


def test_an_installed_plug_in_brings_its_own_weights_and_not_its_neighbours(tmp_path):
    own = ["own/__init__.py", "own/deep/best.pt"]
    write(tmp_path / "site-packages", dict.fromkeys([*own, "own/seen.json", "other.pth"], ""))
    assert list(plugin_files([tmp_path / "site-packages/own"])) == own


def test_a_worker_does_not_read_an_index_rebuilt_since_the_start(tmp_path, small_guide):
    index = shutil.copytree(FORMAT_1 / "index", tmp_path / "index")
    jobs, resources = jobs_for(policy="parser", knowledge="on"), Resources(index, "cpu")
    run = Run.create(jobs, resources, tmp_path / "run")
    resources.pin(jobs)
    shutil.copytree(small_guide, index, dirs_exist_ok=True)
    rebuilt = resources.for_worker()()
    with pytest.raises(Unfinished, match=r"since the run started: index\."):
        play_job(jobs[0], rebuilt, tmp_path / "game.jsonl")
    with pytest.raises(UserError, match=r"differs in: index\."):
        next(run.play(jobs, rebuilt))
    assert len(list(run.play(jobs, resources))) == 2  # which holds the old index in memory


def test_a_retrained_checkpoint_is_refused_by_workers_and_on_resuming(tmp_path):
    path = shutil.copy(SHIPPED / "reader.safetensors", tmp_path / "own.safetensors")
    jobs, resources = jobs_for(policy="reader", checkpoint=path), Resources(tmp_path)
    next(Run.create(jobs, resources, tmp_path).play(jobs, resources))
    retrained = checkpoint.load(path)
    next(retrained.parameters()).data += 1
    checkpoint.save(retrained, path, "later")
    with pytest.raises(Unfinished, match=r"since the run started: checkpoint\."):
        play_job(jobs[1], resources.for_worker()(), tmp_path / "game.jsonl")
    with pytest.raises(UserError, match=r"differs in: checkpoint\."):
        playing(tmp_path, policy="reader", checkpoint=path)


def test_a_run_of_format_1_opens_but_gains_no_games(tmp_path):
    samples = shutil.copytree(FORMAT_1, tmp_path / "1")
    jobs = plan_games(seed=2_000_000, games=2, max_steps=30)
    with pytest.raises(UserError, match=r"differs in: code\."):
        Run.create(jobs, Resources(samples / "index"), samples / "run")
    assert len(Run.open(samples / "run").results()) == 1


def test_following_the_advice_on_a_damaged_manifest_keeps_the_games(tmp_path):
    first = next(playing(tmp_path))
    write(tmp_path, {"run.json": '{"format": 1, "finger'})
    with pytest.raises(UserError, match="move the file away and give the same command again"):
        playing(tmp_path)
    (tmp_path / "run.json").rename(tmp_path / "damaged")
    assert Run.open(tmp_path).results() == [first]
    with pytest.raises(UserError, match=r"differs in: max_steps \(was 5\)\."):
        playing(tmp_path, max_steps=6)
    assert next(playing(tmp_path)) == first
    assert (tmp_path / "run.json").is_file()


def test_games_with_no_manifest_at_all_are_kept_by_the_command_that_played_them(tmp_path, caplog):
    first = next(playing(tmp_path))
    for path in tmp_path.glob("*run.json"):
        path.unlink()
    with pytest.raises(UserError, match="give the command that played them again"):
        Run.open(tmp_path)
    with pytest.raises(UserError, match="give the command that played them"):
        playing(tmp_path, max_steps=6)
    assert next(playing(tmp_path)) == first
    assert "nothing shows whether they were played with this code" in caplog.text


def test_a_run_of_format_1_is_regained_from_its_records(tmp_path):
    samples = shutil.copytree(FORMAT_1, tmp_path / "1")
    (samples / "run/run.json").unlink()
    jobs = plan_games(policy="reader", seed=2_000_000, max_steps=30)
    [game] = Run.create(jobs, Resources(samples / "index"), samples / "run").results()
    assert game.turns == 23


@pytest.mark.parametrize(
    "name",
    [
        *("run.json", ".run.json", ".lock", "calls.sqlite", "usage.json"),
        *("games/game-off-2000000.jsonl.gz", "report/index.html", "ttyrec/a", "decisions/a"),
    ],
)
def test_a_new_run_replaces_no_file_of_the_users(tmp_path, name):
    write(tmp_path, {name: "mine"})
    with pytest.raises(UserError, match=name.partition("/")[0]):
        playing(tmp_path)
    assert [it.read_text() for it in tmp_path.rglob("*") if it.is_file()] == ["mine"]
