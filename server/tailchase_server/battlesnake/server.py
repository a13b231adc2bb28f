"""A bot as a Battlesnake server: the four routes, and the process around them."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from importlib.metadata import version
from time import monotonic

from aiohttp import web
from aiohttp.http import HttpProcessingError

from tailchase_server import event_loop
from tailchase_server.battlesnake.games import IDLE_SECONDS, ServedGames
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.controllers.backend import ThreadBackend
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.battlesnake_json import MAX_REQUEST_BYTES, Request, decode
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import printable
from tailchase_shared.sockets import socket_problem

_COLOUR = "#3ddc84"
_WARM_UP_NODES = 2000

Action = Callable[[Request, float], Awaitable[dict[str, str]]]


def run_server(kind: BotKind, host: str, port: int, think_seconds: float | None) -> None:
    """Serve until interrupted. Raises TailchaseError if the bot or the address is unusable."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    # It would log a traceback for every malformed HTTP message, which gets its 400 all the same.
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    with suppress(KeyboardInterrupt):
        event_loop.run(_serve(kind, host, port, think_seconds))


async def _serve(kind: BotKind, host: str, port: int, think_seconds: float | None) -> None:
    # On threads, games share the cores and each still answers in its own time.
    async with BotFactory(WorkerPool(), ThreadBackend) as bots:
        await _warm_up(kind, bots)
        await _listen(kind, ServedGames(kind, bots, think_seconds), host, port)


def make_app(games: ServedGames) -> web.Application:
    about = {
        "apiversion": "1",
        "color": _COLOUR,
        "version": f"tailchase {version('tailchase')}",
        "tailchase": True,
    }

    async def greet(http: web.Request) -> web.Response:
        return web.json_response(about)

    async def start(request: Request, arrived: float) -> dict[str, str]:
        await games.start(request, arrived)
        return {}

    async def move(request: Request, arrived: float) -> dict[str, str]:
        return {"move": (await games.move(request, arrived)).word}

    async def end(request: Request, arrived: float) -> dict[str, str]:
        games.end(request)
        return {}

    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_get("/", greet)
    for action in (start, move, end):
        app.router.add_post(f"/{action.__name__}", _handler(action))
    return app


def _handler(action: Action) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(http: web.Request) -> web.Response:
        arrived = monotonic()
        try:
            request = decode((await http.read()).decode(errors="replace"), Request)
            return web.json_response(await action(request, arrived))
        except (TailchaseError, web.RequestPayloadError) as error:
            return web.json_response({"error": str(error)}, status=web.HTTPBadRequest.status_code)

    return handle


def _is_our_fault(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | ConnectionError)


async def _warm_up(kind: BotKind, bots: BotFactory) -> None:
    """Make one move, so that kernels are compiled and a broken file is found before any game."""
    settings = GameSettings(Battlesnake.name, *Battlesnake.default_size)
    snakes = 2 if kind.refusal(settings, 2) is None else 1
    kind.check(settings, snakes)
    if kind.kernel is not None:
        print(f"Preparing {kind.name}...", flush=True)
    board, limits = Game(settings, snakes, 0).board, Limits(_WARM_UP_NODES, 1.0)

    def warn(fault: str, new: bool) -> None:
        logging.warning("%s failed a trial move: %s", kind.name, fault)

    with closing(bots.create(kind, board, 0, 0, lambda: limits, on_fault=warn)) as bot:
        await bot.think()
        bot.move()


async def _listen(kind: BotKind, games: ServedGames, host: str, port: int) -> None:
    runner = web.AppRunner(make_app(games), access_log=None, shutdown_timeout=1)
    await runner.setup()
    stop = asyncio.Event()
    # Windows has no such handlers, and ends on Ctrl+C.
    with suppress(NotImplementedError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    try:
        await _bind(runner, host, port)
        address, port = runner.addresses[0][:2]
        place = f"[{address}]" if ":" in address else address
        print(f"{kind.name} is a Battlesnake at http://{place}:{port} (Ctrl+C stops)", flush=True)
        while not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), IDLE_SECONDS / 4)
            games.forget_idle()
    finally:
        await runner.cleanup()
        games.forget_idle(0)


async def _bind(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except (OSError, UnicodeError) as error:
        reason = socket_problem(error) if isinstance(error, OSError) else "unknown host"
        raise TailchaseError(f"Cannot listen on {printable(host)}:{port}: {reason}.") from None
