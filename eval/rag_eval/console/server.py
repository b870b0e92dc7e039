"""Serve the console's page on the loopback address, and refuse requests from other sites."""

import asyncio
import errno
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from rag_base.errors import UserError
from rag_eval.console.session import ConsoleSession

LOOPBACK = "127.0.0.1"
FRAME_SECONDS = 1 / 30
MAX_MESSAGE_BYTES = 2**20
_HERE = Path(__file__).parent
_FILES = {
    "/": _HERE / "console.html",
    **{f"/{name}": _HERE / name for name in ("console.css", "console.js")},
    **{f"/{name}": _HERE.parent / "replay" / name for name in ("panels.css", "panels.js")},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def listen(port: int) -> socket.socket:
    """Open the port. Call it before the models load, so that a busy port is reported at once."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "may not be used"
        raise UserError(
            f"Port {port} {why}. Give another with --port, or --port 0 for any free one."
        ) from error


@contextmanager
def serving(session: ConsoleSession, listener: socket.socket) -> Iterator[str]:
    """Serve from another thread, which a slow policy cannot freeze. Yield the page's address."""
    address, server = f"http://{LOOPBACK}:{listener.getsockname()[1]}/", _Server(session)
    with ThreadPoolExecutor(thread_name_prefix="console") as thread:
        served = thread.submit(asyncio.run, server.serve(listener))
        try:
            yield address
        finally:
            server.stopped.set()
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
        raise web.HTTPForbidden(text="The console answers only its own page. Type its address.")
    return await handler(request)


class _Server:
    def __init__(self, session: ConsoleSession) -> None:
        self._session, self._searching = session, asyncio.Lock()
        self.stopped = threading.Event()

    async def serve(self, listener: socket.socket) -> None:
        app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes([web.get(path, self._file) for path in _FILES])
        app.add_routes([web.get("/live", self._live), web.post("/search", self._search)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.to_thread(self.stopped.wait)
        await runner.cleanup()

    async def _file(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(_FILES[request.path], headers=_HEADERS)

    async def _search(self, request: web.Request) -> web.Response:
        query = (await request.read()).decode(errors="replace")
        try:
            async with self._searching:
                return web.json_response(await asyncio.to_thread(self._session.search, query))
        except UserError as error:
            raise web.HTTPBadRequest(text=str(error)) from error

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        """Send one tab the panels that have changed, frame by frame, and apply its commands."""
        # A server that is stopping reads nothing more, so it must not wait for the tab's goodbye.
        tab = web.WebSocketResponse(timeout=0, compress=False, max_msg_size=MAX_MESSAGE_BYTES)
        await tab.prepare(request)
        sent: dict[str, object] = {}
        with suppress(ConnectionError):
            while not (tab.closed or self.stopped.is_set()):
                state = self._session.controls.state()
                if changed := {name: it for name, it in state.items() if sent.get(name, ...) != it}:
                    await tab.send_json(changed)
                sent = state
                try:
                    message = await tab.receive(FRAME_SECONDS)
                    if message.type is WSMsgType.TEXT:
                        self._session.controls.apply(message.json())
                except TimeoutError:
                    continue
                except UserError as error:
                    await tab.send_json({"refusal": str(error)})
                except JSONDecodeError:
                    await tab.send_json({"refusal": "That is not a command in JSON."})
        return tab
