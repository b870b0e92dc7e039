"""Play jobs on a Ray cluster, whose nodes need share no disk with the driver."""

import logging
import os
import socket
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rag_agent.runner.job import GameResult, Job
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import reads_index
from rag_agent.runner.workers import Task
from rag_base.atomic import write
from rag_base.errors import UserError
from wiki_index.models import resolve_device

CONNECT_SECONDS = 5
LOSSES = 3  # of its worker, after which a game is taken to be what exhausts the nodes
_log = logging.getLogger(__name__)

# Ray reads these as it is imported. By default it would try a wrong port for minutes.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")
os.environ.setdefault("RAY_py_gcs_connect_timeout_s", str(CONNECT_SECONDS))
try:
    import ray
    from ray.exceptions import AuthenticationError, RayActorError, RayError, RayTaskError
except ImportError as error:
    raise UserError("Ray is not installed. Run: pip install 'nethack-rag-agent[ray]'") from error

from rag_agent.runner.cluster.node import NodeSetup, NodeWorker  # noqa: E402


def play_on_cluster(
    tasks: Sequence[Task],
    resources: Resources,
    workers: int | None,
    hang_seconds: int,
    address: str,
) -> Iterator[tuple[Job, GameResult]]:
    """Give each result as its game ends. A worker takes one CPU, and for cuda one GPU."""
    jobs, device = [job for job, _ in tasks], resources.device
    if any(job.policy == "lm" or reads_index(job) for job in jobs):
        device = resolve_device(device)  # here, so that every node computes alike
    gpus = int(device == "cuda")
    with _connected(address.strip()):
        count = min(_capacity(gpus), workers or len(tasks), len(tasks))
        setup = NodeSetup(jobs, resources)
        actor: Any = ray.remote(num_cpus=1, num_gpus=gpus)(NodeWorker)

        def start_worker() -> tuple[Any, Any]:
            worker = actor.remote()
            return worker, worker.start.remote(setup, device, hang_seconds)

        yield from _distribute(tasks, count, start_worker)


def _distribute(
    tasks: Sequence[Task], count: int, start_worker: Callable[[], tuple[Any, Any]]
) -> Iterator[tuple[Job, GameResult]]:
    """Give games only to workers that have started, since Ray may be unable to place one."""
    queue, left = deque(tasks), len(tasks)
    calls: dict[Any, tuple[Any, Task | None]] = {}
    idle: list[Any] = []
    losses: Counter[str | None] = Counter()
    while left:
        while len(calls) + len(idle) < count:
            worker, started = start_worker()
            calls[started] = worker, None
        while queue and idle:
            worker, task = idle.pop(), queue.popleft()
            calls[worker.play.remote(task[0])] = worker, task
        [call], _ = ray.wait(list(calls))
        worker, playing = calls.pop(call)
        try:
            answer = ray.get(call)
        except RayError as error:
            key = playing[0].name if playing else None
            losses[key] += 1
            if not _is_loss(error) or losses[None] > LOSSES * count:
                raise _user_error(error) from error
            ray.kill(worker)  # one that is only out of reach must not come back
            _log.warning("A Ray worker was lost. Another starts once the cluster has room.")
            if playing and losses[key] < LOSSES:
                queue.appendleft(playing)
            elif playing:
                left -= 1
                yield playing[0], lost_game(playing[0], f"Ray lost its worker {LOSSES} times")
            continue
        idle.append(worker)
        if playing:
            left -= 1
            yield playing[0], _save_record(playing[1], *answer)


def _save_record(path: Path, result: GameResult, record: bytes) -> GameResult:
    if not result.record:
        return result
    write(path, record)
    return result.model_copy(update={"record": str(path)})


def _is_loss(error: RayError) -> bool:
    """Say whether a process or node was lost, as opposed to an exception that would recur."""
    failed_to_import = isinstance(error, RayActorError) and error.actor_init_failed
    return not (isinstance(error, RayTaskError) or failed_to_import)


def _user_error(error: RayError) -> UserError:
    if isinstance(error, RayTaskError) and isinstance(error.cause, UserError):
        return UserError(str(error.cause))
    cause = str(error).strip().rpartition("\n")[2]
    return UserError(
        f"A Ray worker failed: {cause}\n"
        "Check that every node has the same nethack-rag as this machine, and memory enough."
    )


def _capacity(gpus: int) -> int:
    nodes = (node["Resources"] for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]
    needs = ("CPU", "GPU") if gpus else ("CPU",)
    if room := sum(int(min(node.get(need, 0) for need in needs)) for node in nodes):
        return room
    raise UserError(
        f"No node of the Ray cluster offers a {' and a '.join(needs)}. "
        f"Add one{', or use --device cpu' if gpus else ''}."
    )


@contextmanager
def _connected(address: str) -> Iterator[None]:
    try:
        place = urlsplit(f"//{address}")
        if not (place.hostname and place.port and place.netloc == address):
            raise ValueError(address)
    except ValueError as error:
        raise UserError(
            f"{address!r} is not a Ray address. Give the HOST:PORT that `ray start` printed."
        ) from error
    try:
        socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise UserError(
            f"No Ray cluster answers at {address}. Start one with: "
            "ray get-auth-token --generate && ray start --head --disable-usage-stats"
        ) from error
    if not ray._private.services.find_node_ids():  # type: ignore[no-untyped-call]
        raise UserError(  # at once, where Ray would wait a minute for one
            "A Ray driver must run on a node of its cluster. "
            f"Make this machine one with: ray start --address {address} --num-cpus 0"
        )
    # Ray has no setting that keeps a dying node's log out of standard output, and so out of --json.
    ray._private.worker.print_to_stdstream = lambda data, ignore_prefix: None
    try:
        connection = ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except AuthenticationError as error:
        raise UserError(f"Ray's authentication failed at {address}. {error}") from error
    except (OSError, RuntimeError, RayError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{cause}\nCheck that the port and Ray's version are the head's."
        ) from error
    with connection:
        yield
