"""Serves the page, on this machine only and to no other site's pages."""

import asyncio
import errno
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from rag_base.errors import UserError
from rag_eval import replay as viewer
from rag_eval.console.orders import read_order
from rag_eval.console.sitting import Sitting

LOOPBACK = "127.0.0.1"
FRAME_SECONDS = 1 / 30
MAX_MESSAGE_BYTES = 2**20
_LOCAL_NAMES = (LOOPBACK, "localhost")
_HERE, _VIEWER = Path(__file__).parent, Path(viewer.__file__).parent
_FILES = {
    "/": _HERE / "console.html",
    **{f"/console.{kind}": _HERE / f"console.{kind}" for kind in ("css", "js")},
    **{f"/look.{kind}": _VIEWER / f"look.{kind}" for kind in ("css", "js")},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def listen(port: int) -> socket.socket:
    """Apart from `serving`, so that a busy port shows before the models load."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "may not be used"
        raise UserError(
            f"Port {port} {why}. Give another with --port, or --port 0 for any free one."
        ) from error


@contextmanager
def serving(sitting: Sitting, listener: socket.socket) -> Iterator[str]:
    """Gives the page's address. The server has its own thread, so no policy can freeze it."""
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    runner = web.AppRunner(_Routes(sitting).app, access_log=None, shutdown_timeout=1)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="console", daemon=True)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.SockSite(runner, listener).start(), loop).result()
        yield address
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site can point its own name at this machine, or have a browser call this address."""
    host = request.headers.get("Host", "")
    if (
        host.lower().partition(":")[0] not in _LOCAL_NAMES
        or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
        or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    ):
        raise web.HTTPForbidden(text="The console answers only its own page. Type its address.")
    return await handler(request)


class _Routes:
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
        self._tabs: set[web.WebSocketResponse] = set()
        self._searching = asyncio.Lock()
        self.app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_MESSAGE_BYTES)
        self.app.add_routes([web.get(path, self._file) for path in _FILES])
        self.app.add_routes([web.get("/live", self._live), web.post("/search", self._search)])
        self.app.on_shutdown.append(self._close_tabs)

    async def _file(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(_FILES[request.path], headers=_HEADERS)

    async def _search(self, request: web.Request) -> web.Response:
        query = (await request.read()).decode(errors="replace")
        try:
            async with self._searching:
                return web.json_response(await asyncio.to_thread(self._sitting.search, query))
        except UserError as error:
            raise web.HTTPBadRequest(text=str(error)) from error

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        tab = web.WebSocketResponse(timeout=1, compress=False, max_msg_size=MAX_MESSAGE_BYTES)
        await tab.prepare(request)
        self._tabs.add(tab)
        feeding = asyncio.create_task(self._feed(tab))
        try:
            with suppress(ConnectionError):
                async for message in tab:
                    if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                        await self._obey(tab, message.data)
        finally:
            feeding.cancel()
            self._tabs.discard(tab)
        return tab

    async def _obey(self, tab: web.WebSocketResponse, text: str | bytes) -> None:
        try:
            self._sitting.controls.obey(read_order(text))
        except UserError as error:
            await tab.send_json({"refusal": str(error)})

    async def _feed(self, tab: web.WebSocketResponse) -> None:
        """Send the parts of the board that differ from those that this tab has."""
        board, changed = self._sitting.board, asyncio.Event()
        loop, sent = asyncio.get_running_loop(), dict[str, object]()

        def wake() -> None:
            if not changed.is_set():
                loop.call_soon_threadsafe(changed.set)

        with board.watched(wake), suppress(ConnectionError):
            while True:
                changed.clear()
                parts = board.parts()
                if news := {name: it for name, it in parts.items() if sent.get(name, ...) != it}:
                    await tab.send_json(news)
                sent = parts
                await asyncio.sleep(FRAME_SECONDS)
                await changed.wait()

    async def _close_tabs(self, _: web.Application) -> None:
        await asyncio.gather(*(tab.close() for tab in self._tabs))
