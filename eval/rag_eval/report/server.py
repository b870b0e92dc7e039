"""Serve a run's report, and write each game's replay when it is first opened."""

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from aiohttp import web

from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_eval.loopback import serving_routes
from rag_eval.replay.frames import name_of
from rag_eval.replay.page import write_replay
from rag_eval.replay.twins import Twins
from rag_eval.report.game_list import game_list


def serving(
    run: Run, listener: socket.socket, tell: Callable[[str], None]
) -> AbstractContextManager[str]:
    """Serve in another thread, and give the address. `tell` is told which replay is being made."""
    results, folder = run.results(), run.folder / "report"
    games, twins, writing = {name_of(it): it for it in results}, Twins(results), asyncio.Lock()

    async def first_page(_: web.Request) -> web.Response:
        raise web.HTTPFound("index.html")

    async def all_games(_: web.Request) -> web.Response:
        return web.Response(text=game_list(results, lambda _: True), content_type="text/html")

    async def replay(request: web.Request) -> web.FileResponse:
        if not (game := games.get(name := request.match_info["name"])):
            raise web.HTTPNotFound(text="The run has no such game.")
        try:
            async with writing:
                tell(f"Replaying {name}, of {game.steps:,} steps")
                path = await asyncio.to_thread(
                    write_replay, game, folder / "replays", twins.of(game)
                )
        except (UserError, OSError) as error:
            raise web.HTTPNotFound(text=str(error)) from error
        return web.FileResponse(path)

    pages = {"/": first_page, "/games.html": all_games, "/replays/{name}.html": replay}
    routes = [*(web.get(*it) for it in pages.items()), web.static("/", folder)]
    return serving_routes(routes, listener, threading.Event())
