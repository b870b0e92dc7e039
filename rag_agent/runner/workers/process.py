"""One process that plays games, and is replaced when it dies or hangs."""

import ctypes
import faulthandler
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from rag_agent.episode.episode import Spectator
from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import lost_game, play_job
from rag_agent.runner.resources import Resources
from rag_base.errors import Unfinished, UserError

TRIES = 2  # a game that takes two processes down is taken to be the cause
LOADING_SECONDS = 1800  # added before a game's first step, when a model may be downloading
_LOG_BYTES = 4000  # kept of what a dead process wrote
_PR_SET_PDEATHSIG = 1
_LOADED = "loaded"
_LOG = "stderr"


@dataclass(frozen=True, slots=True)
class WorkerSetup:
    load: Callable[[], Resources]  # called in the new process
    threads: int
    hang_seconds: int
    play: Callable[[Job, Any, Path, Spectator], GameResult] = play_job  # given what `load` made


class Worker:
    """Plays a game at a time: call `begin`, then `collect` as `pipe` is ready, until a result."""

    pipe: Connection

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self.scratch = Path(tempfile.mkdtemp(prefix="nethack-rag-"))
        # Its input ends when this process closes it or dies, so it cleans up even after `kill -9`.
        # In a subshell, because Ray kills an actor's own children.
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", '(read -r _; rm -rf "$0"); exit', self.scratch],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self._start()

    def begin(self, job: Job, record: Path) -> None:
        self.job, self._record, self._tries = job, record, 0
        self._send()

    def collect(self) -> GameResult | None:
        try:
            message = self.pipe.recv()
        except (EOFError, OSError):
            return self._replace()
        if isinstance(message, Exception):
            raise message
        self._loaded = True
        return message if isinstance(message, GameResult) else None

    def close(self) -> None:
        self._stop()
        self._cleaner.communicate()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _start(self) -> None:
        self._loaded = False
        (self.scratch / _LOG).write_bytes(b"")
        # Spawned, since neither torch's threads nor CUDA survive a fork.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        arguments = theirs, self._setup, self.scratch, os.getpid()
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        # The worker inherits the mask and never sees Ctrl+C, which is for the driver to answer.
        resource_tracker.ensure_running()  # or starting it would lift the mask
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with theirs:
                self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def _send(self) -> None:
        self._tries += 1
        with suppress(OSError):  # `collect` will find it dead
            self.pipe.send((self.job, self._record))

    def _replace(self) -> GameResult | None:
        self._process.join(timeout=5)  # its pipe closes a moment before its status is known
        cause = self._cause()
        output = (self.scratch / _LOG).read_bytes()[-_LOG_BYTES:].decode(errors="replace")
        if self._tries == TRIES and not self._loaded:
            raise UserError(
                f"A worker died before its game began: {cause}. If memory is short, try "
                "--workers 1. A Python script must start its games under "
                '`if __name__ == "__main__":`.'
            )
        self._stop()
        self._start()
        if self._tries < TRIES:
            self._send()
            return None
        return lost_game(self.job, cause).model_copy(update={"traceback": output.strip() or None})

    def _cause(self) -> str:
        status = self._process.exitcode or 0
        if status == -signal.SIGALRM:
            return f"the game's process hung: no step in {self._setup.hang_seconds} s"
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"the game's process died: {how}"


def _serve(pipe: Connection, setup: WorkerSetup, scratch: Path, driver: int) -> None:
    # The kernel enforces both this and the alarm, so they end a process that is stuck in C.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != driver:
        return
    _set_up_process(scratch, setup.threads)
    with suppress(EOFError, ConnectionError):  # a dying driver's pipe closes before the signal
        _play(pipe, setup)


def _play(pipe: Connection, setup: WorkerSetup) -> None:
    def reset_alarm(*_: object) -> None:
        signal.alarm(setup.hang_seconds)

    resources = None
    while True:
        job, record = pipe.recv()
        signal.alarm(setup.hang_seconds + LOADING_SECONDS)
        answer: GameResult | Exception
        try:
            if not resources:
                resources = setup.load()
                resources.prepare([job])
                gc.freeze()  # or each full collection would walk all that has been loaded
                pipe.send(_LOADED)
            answer = setup.play(job, resources, record, reset_alarm)
        except (Unfinished, OSError) as stop:  # as they are, for the command to explain
            answer = stop
        except UserError as error:
            answer = UserError(str(error))
        except Exception:
            answer = RuntimeError(f"In a worker:\n{traceback.format_exc()}")
        signal.alarm(0)
        pipe.send(answer)


def _set_up_process(scratch: Path, threads: int) -> None:
    if "torch" in sys.modules and "OMP_NUM_THREADS" not in os.environ:  # as in training
        sys.modules["torch"].set_num_threads(threads)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    tempfile.tempdir = str(scratch)  # where NLE makes each game's folder
    # Under "spawn", a lock made by tqdm would be reported as leaked once this process is killed.
    multiprocessing.set_start_method("fork", force=True)
    # What Python prints reaches the user, but stays out of the results. What C prints, such as
    # NLE's warning on the Rogue level, matters only if the process dies.
    sys.stdout = sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    with (scratch / _LOG).open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    faulthandler.enable(2, all_threads=False)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    faulthandler.register(signal.SIGALRM, 2, all_threads=False, chain=True)
