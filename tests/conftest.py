import gc
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
HAS_GPU = Path("/dev/nvidiactl").exists()  # CUDA does not survive a fork
# The longest first, so that neither worker is left alone with one of them at the end.
LONG_FILES = "test_cluster", "test_scenarios", "test_playing", "test_faults", "test_training"


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would go by a file's number of tests


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all that torch and the tests have imported


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(LONG_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.stem, len(ranks)))


@pytest.fixture(scope="session")
def require():
    """Skip on a user's machine when something outside the project is absent, and fail in CI."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    require(SHARED.is_dir(), "needs the wiki snapshot and references in ../shared")
    return SHARED


@pytest.fixture(scope="module")
def browser(require):
    from playwright.sync_api import expect, sync_playwright

    from benchmarks.replay import QUIET_CHROMIUM

    chromium = shutil.which("chromium")
    require(chromium, "needs chromium on the PATH")
    expect.set_options(timeout=30_000)  # on a busy machine
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM) as browser,
    ):
        yield browser


@pytest.fixture(scope="session")
def warm_start(tmp_path_factory):
    """As `subprocess.run`, by way of warm_start.py, which is started on first use."""
    usual, server = dict(os.environ), None

    def run(command, environment, forking):
        nonlocal server
        server = server or stack.enter_context(
            subprocess.Popen(
                [sys.executable, Path(__file__).with_name("warm_start.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=usual,
            )
        )
        folder = tmp_path_factory.mktemp("streams")
        streams = {name: folder / name for name in ("stdout", "stderr")}
        request = {"command": command, "environment": environment, "folder": Path.cwd()}
        request |= {"forking": forking, **streams}
        print(json.dumps(request, default=str), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return subprocess.CompletedProcess(command, status, *map(Path.read_text, streams.values()))

    with ExitStack() as stack:
        yield run


@pytest.fixture(scope="session")
def cli(tmp_path_factory, warm_start):
    """Run the installed command as a user does, with a data folder of its own.

    With `cold`, or a variable that Python or a library reads as it starts, it starts from nothing.
    With `forking` its workers start warm too, which suits a test that is not about them.
    """
    home = tmp_path_factory.mktemp("data")

    def run(*arguments, cold=False, forking=False, **variables):
        command = [Path(sys.executable).with_name("nethack-rag"), *map(str, arguments)]
        environment = {**os.environ, "XDG_DATA_HOME": str(home), **variables}
        if cold or HAS_GPU or any(name.startswith(("PYTHON", "HF_")) for name in variables):
            return subprocess.run(command, capture_output=True, text=True, env=environment)
        return warm_start(command, environment, forking)

    return run


@pytest.fixture(scope="session")
def small_guide(tmp_path_factory):
    """An index of the field guide's pages on the validation scenarios' subjects and a few more."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "small-guide"
    with FileLock(f"{folder}.lock"):  # the first worker to need it builds it for all
        if not (folder / "built").exists():
            folder.mkdir(exist_ok=True)
            build_small_guide(folder)
            (folder / "built").touch()
    return folder / "index"


@pytest.fixture(scope="module")
def resources(small_guide):
    from rag_agent.runner.resources import Resources

    return Resources(small_guide)


def build_small_guide(folder):
    from rag_agent.scenarios.catalogue import SCENARIOS
    from rag_agent.spoilers.guide import SOURCE, write_guide
    from wiki_crawler.page_file import read_pages, write_pages
    from wiki_crawler.pages import Page
    from wiki_index.build import build_index

    write_guide(folder / "all.jsonl")
    seeds = range(1_000_000, 1_000_012)
    species = {SCENARIOS[name](seed).subject for name in ("eat", "touch") for seed in seeds}
    species |= {"newt", "floating eye"}
    pages = (
        page
        for page in read_pages(folder / "all.jsonl")
        if isinstance(page, Page)
        and any(
            box.name in species or box.kind in ("armor", "weapon")
            for box in page.sections[0].infoboxes
        )
    )
    write_pages(folder / "pages.jsonl", SOURCE, pages)
    build_index([folder / "pages.jsonl"], folder / "index")
