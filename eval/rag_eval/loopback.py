"""Serve pages on the loopback address, and refuse requests from other sites."""

import asyncio
import errno
import socket
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from rag_base.errors import UserError

LOOPBACK = "127.0.0.1"
MAX_MESSAGE_BYTES = 2**20


def listen(port: int) -> socket.socket:
    """Open the port. Call it before any slow work, so that a busy port is reported at once."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "may not be used"
        raise UserError(
            f"Port {port} {why}. Give another with --port, or --port 0 for any free one."
        ) from error


@contextmanager
def serving_routes(
    routes: Iterable[web.AbstractRouteDef], listener: socket.socket, stopped: threading.Event
) -> Iterator[str]:
    """Serve from another thread, and yield the address. `stopped` is set when the block ends."""

    async def serve() -> None:
        app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes(routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.to_thread(stopped.wait)
        await runner.cleanup()

    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    with ThreadPoolExecutor(thread_name_prefix="server") as thread:
        served = thread.submit(asyncio.run, serve())
        try:
            yield address
        finally:
            stopped.set()
            served.result()


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse another site, which can point its name at this machine or have a browser call it."""
    host = request.headers.get("Host", "")
    if (
        host.lower().partition(":")[0] not in (LOOPBACK, "localhost")
        or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
        or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    ):
        raise web.HTTPForbidden(text="This server answers only its own pages. Type its address.")
    return await handler(request)
