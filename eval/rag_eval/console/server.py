"""Serve the console's page, its live panels and its search."""

import asyncio
import socket
import threading
from contextlib import AbstractContextManager, suppress
from json import JSONDecodeError
from pathlib import Path

from aiohttp import WSMsgType, web

from rag_base.errors import UserError
from rag_eval.console.session import ConsoleSession
from rag_eval.loopback import MAX_MESSAGE_BYTES, serving_routes

FRAME_SECONDS = 1 / 30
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


def serving(session: ConsoleSession, listener: socket.socket) -> AbstractContextManager[str]:
    """Serve from another thread, which a slow policy cannot freeze. Give the page's address."""
    server = _Server(session)
    return serving_routes(server.routes(), listener, server.stopped)


class _Server:
    def __init__(self, session: ConsoleSession) -> None:
        self._session, self._searching = session, asyncio.Lock()
        self.stopped = threading.Event()

    def routes(self) -> list[web.RouteDef]:
        files = [web.get(path, self._file) for path in _FILES]
        return [*files, web.get("/live", self._live), web.post("/search", self._search)]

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
