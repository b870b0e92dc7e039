"""A real Ray cluster of two nodes on loopback. Ray is kept out of pytest's own process."""

import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest

import rag_prompts
from rag_agent.runner.run import Run

OFFLINE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray seeks its address by a route to 8.8.8.8
    "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",
    "RAY_worker_niceness": "0",  # at its usual 15, its workers starve beside any other test
}

# The `ray` command, kept to this machine.
RAY = """
import signal
from ray._private import ray_constants, services
from ray._private.node import Node
from ray.scripts.scripts import main

# Even with no dashboard and no statistics, this server asks clouds' metadata addresses where it
# is, and reports to Ray's makers.
assert Node.start_api_server
Node.start_api_server = lambda *_, **__: None
# OFFLINE keeps Ray on loopback, but also to one node.
assert services.node_ip_address_from_perspective
services.node_ip_address_from_perspective = lambda *_: "127.0.0.1"
ray_constants.ENABLE_RAY_CLUSTER = True

def lose_node(*_):
    [raylet] = (it for it in services.psutil.Process().children() if it.name() == "raylet")
    raylet.kill()

signal.signal(signal.SIGUSR1, lose_node)
main()
"""
NODE = [
    *("--block", "--num-cpus=1", "--num-gpus=0", f"--object-store-memory={100 * 2**20}"),
    *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
    '--resources={"TPU": 0}',  # on a machine with TPUs, detecting them asks a metadata address too
]
# A node that refuses connections is given up at once. A slow one still has ten seconds each time.
CHECKS = json.dumps({"health_check_period_ms": 200, "health_check_initial_delay_ms": 0})
HEAD = ["--port=0", "--include-dashboard=false", "--no-monitor", f"--system-config={CHECKS}"]
TOKEN = ".ray/auth_token"

# On a node, it says where its files came from, and waits in mid-game for the test's word.
PLUG_IN = """
import os, time
from pathlib import Path
import helper
from rag_agent.policies.uniform import RandomPolicy

class Policy(RandomPolicy):
    def __init__(self, seed):
        super().__init__(seed + helper.OFFSET + int(Path("weights.txt").read_text()))
        self.seed = seed

    def choose(self, *asked):
        if node := os.environ.get("NODE"):
            notes = Path(os.environ["RAY_TMPDIR"]) / "notes"
            (notes / f"{node}.code").write_text(__file__)
            (notes / f"{node}.playing").touch()
            while not (notes / "go").exists():
                time.sleep(0.05)
            if (notes / f"{self.seed}.fatal").exists():
                os._exit(7)
        return super().choose(*asked)

def Knowledge(index, on):
    if node := os.environ.get("NODE"):
        (Path(os.environ["RAY_TMPDIR"]) / "notes" / f"{node}.index").write_text(str(index.path))
    return on
"""

DRIVER = """
import json, sys
from pathlib import Path
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run

address, plans = sys.argv[1], json.loads(sys.argv[2])
usual = {"seed": 1_000_000, "policy": "own:Policy", "knowledge": "off", "max_steps": 60}
jobs = [job for plan in plans for job in plan_games(**usual | plan)]
resources = Resources({"first": Path("index"), "second": Path("second")}, "cpu")
list(Run.create(jobs, resources, Path("local")).play(jobs, resources))
list(Run.create(jobs, resources, Path("remote")).play(jobs, resources, ray=address))
"""


@dataclass
class Cluster:
    root: Path
    address: str
    second: subprocess.Popen

    def driver_variables(self, folder):
        return OFFLINE | {
            "RAY_TMPDIR": str(folder),
            "RAY_AUTH_TOKEN_PATH": f"{self.root}/a/{TOKEN}",
        }

    def wait_until_both_play(self, driver):
        until(lambda: len([*self.root.glob("notes/*.playing")]) == 2 or driver.poll() is not None)
        assert driver.poll() is None, driver.stderr.read()

    def note(self, name):
        (self.root / "notes" / name).touch()


def until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited in vain")


@pytest.fixture(scope="module", autouse=True)
def _ray(require):
    require(find_spec("ray"), "needs the extra `ray`")


def ray(home, *arguments):
    """Start a `ray` command as if on a machine of its own, with its output in the file `log`."""
    from huggingface_hub.constants import HF_HOME  # which would move with each node's cache

    (home / "temp").mkdir(parents=True, exist_ok=True)
    places = {"HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": home / "temp", "HF_HOME": HF_HOME}
    others = {name: it for name, it in os.environ.items() if not name.startswith("RAY_")}
    with (home / "log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-uc", RAY, *arguments],
            cwd=home.parent,
            env=others | OFFLINE | places | {"NODE": home.name, "RAY_TMPDIR": home.parent},
            stdout=log,
            stderr=log,
        )


@contextmanager
def node(home, *arguments):
    with ray(home, "start", *arguments, *NODE) as process:
        try:
            until(lambda: "block forever" in (home / "log").read_text() or process.poll())
            assert process.poll() is None, (home / "log").read_text()
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def two_nodes():
    """Follow the manual: make a token, start the head, copy the token and join."""
    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as name:
        root = Path(name)
        assert ray(root / "a", "get-auth-token", "--generate").wait() == 0
        with node(root / "a", "--head", "--disable-usage-stats", *HEAD):
            address = (root / "ray/ray_current_cluster").read_text().strip()
            assert address.startswith("127.0.0.1:")
            shutil.copytree(root / "a/.ray", root / "b/.ray")
            with node(root / "b", "--address", address) as second:
                yield Cluster(root, address, second)


@pytest.fixture
def cluster(two_nodes):
    (two_nodes.root / "notes").mkdir()
    yield two_nodes
    shutil.rmtree(two_nodes.root / "notes")


@pytest.fixture
def drive(cluster, tmp_path):
    """Start a program that plays the same games locally and then at the address."""
    (tmp_path / "own.py").write_text(PLUG_IN)
    (tmp_path / "helper.py").write_text("OFFSET = 1")
    (tmp_path / "weights.txt").write_text("2")
    started = []

    def start(address, *plans):
        started.append(
            subprocess.Popen(
                [sys.executable, "-c", DRIVER, address, json.dumps(plans)],
                cwd=tmp_path,
                env=os.environ | cluster.driver_variables(tmp_path),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return started[-1]

    yield start
    for driver in started:
        with driver:
            driver.kill()


def finish(driver):
    output, errors = driver.communicate(timeout=180)
    assert (driver.returncode, output) == (0, ""), errors
    assert "Traceback" not in errors
    return errors


def outcome(folder):
    return [
        (
            result.model_dump(exclude={"seconds", "footprint", "record"}),
            result.record and gzip.decompress(Path(result.record).read_bytes()),
        )
        for result in Run.open(folder).results()
    ]


def save_tiny_model(folder):
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    from rag_agent.defaults import MODEL

    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    model = T5ForConditionalGeneration(T5Config(decoder_start_token_id=0, **sizes))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)


def test_two_nodes_play_what_one_process_does_without_the_drivers_files(
    cluster, drive, tmp_path, small_guide
):
    shutil.copytree(small_guide, tmp_path / "index")
    shutil.copytree(Path(__file__).parents[1] / "formats/1/index", tmp_path / "second")
    save_tiny_model(tmp_path / "model")
    driver = drive(
        cluster.address,
        {"games": 3, "knowledge": "own:Knowledge", "index_name": "second"},
        {"games": 2, "knowledge": "on", "scenario": "eat", "policy": "lm", "model": "model"},
    )
    # The driver has sent everything by the time that a node unpacks, and no worker has loaded yet.
    until(lambda: [*cluster.root.glob("?/nethack-rag/shipped-*")] or driver.poll() is not None)
    shutil.rmtree(tmp_path / "index")
    shutil.rmtree(tmp_path / "model")
    for name in ("own.py", "helper.py", "weights.txt"):
        (tmp_path / name).unlink()
    cluster.wait_until_both_play(driver)
    cluster.note("go")
    finish(driver)

    assert outcome(tmp_path / "remote") == outcome(tmp_path / "local")
    assert [result["ending"] != "crashed" for result, _ in outcome(tmp_path / "remote")] == [
        True
    ] * 5
    assert b'"title":' in outcome(tmp_path / "remote")[-1][1]  # it did read
    for node in "ab":
        for what in ("code", "index"):
            used = Path((cluster.root / "notes" / f"{node}.{what}").read_text())
            assert used.is_relative_to(cluster.root / node)
    until(lambda: not [*cluster.root.glob("?/temp/nethack-rag-*")])


def test_a_node_with_other_code_is_refused(cluster, cli, tmp_path):
    newer = shutil.copytree(rag_prompts.__path__[0], tmp_path / "newer" / "rag_prompts")
    (newer / "added.py").write_text("CHANGED = True\n")
    arguments = f"play --policy random --no-retrieval --seed 2000000 --ray {cluster.address} --out"
    environment = cluster.driver_variables(tmp_path) | {"PYTHONPATH": str(newer.parent)}
    done = cli(*arguments.split(), tmp_path / "run", **environment)
    assert done.returncode == 2
    assert "differs from this machine in: code. Install the same" in done.stderr
    assert outcome(tmp_path / "run") == []


@pytest.mark.parametrize("token", [None, "another cluster's"])
def test_a_missing_or_wrong_token_is_named_as_the_cause(cluster, cli, tmp_path, token):
    if token:
        (tmp_path / ".ray").mkdir()
        (tmp_path / TOKEN).write_text(token)
    arguments = f"play --policy random --no-retrieval --seed 2000000 --ray {cluster.address} --out"
    environment = OFFLINE | {"HOME": str(tmp_path), "RAY_TMPDIR": str(tmp_path)}
    done = cli(*arguments.split(), tmp_path / "run", **environment)
    said = " ".join(done.stderr.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "Ray's authentication failed" in said
    assert "ray get-auth-token" in said
    assert "the port" not in said


def test_the_loss_of_a_node_costs_no_game_and_a_crash_only_its_own(cluster, drive, tmp_path):
    """The last test on the cluster, since it leaves one node."""
    driver = drive(cluster.address, {"games": 4})
    cluster.wait_until_both_play(driver)
    cluster.second.send_signal(signal.SIGUSR1)
    until(lambda: not [*cluster.root.glob("b/temp/nethack-rag-*")])
    cluster.note("1000003.fatal")
    cluster.note("go")
    assert "A Ray worker was lost" in finish(driver)
    *whole, (crashed, record) = outcome(tmp_path / "remote")
    assert whole == outcome(tmp_path / "local")[:3]
    assert (crashed["cause"], record) == ("the game's process died: exit status 7", None)
    until(lambda: not [*cluster.root.glob("a/temp/nethack-rag-*")])


WRONG_ADDRESSES = """
import sys
from pathlib import Path
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError

jobs, resources = plan_games(seed=2_000_000, policy="random", knowledge="off"), Resources(Path())
run = Run.create(jobs, resources, Path("run"))
sys.modules["ray"] = None
for address in sys.argv[1:]:
    try:
        list(run.play(jobs, resources, ray=address))
    except UserError as error:
        print(error)
    if sys.modules["ray"] is None:
        del sys.modules["ray"]
"""


def test_a_missing_extra_or_a_wrong_address_gets_one_sentence(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        malformed = ["", "local", "127.0.0.1:port", f"http://{address}"]
        done = subprocess.run(
            [sys.executable, "-c", WRONG_ADDRESSES, address, address, *malformed],
            cwd=tmp_path,
            env=os.environ | OFFLINE,
            capture_output=True,
            text=True,
        )
    missing, unreachable, *refusals = done.stdout.splitlines()
    assert "pip install 'nethack-rag-agent[ray]'" in missing
    assert unreachable.startswith(f"No Ray cluster answers at {address}.")
    assert ["is not a Ray address" in line for line in refusals] == [True] * len(malformed)
