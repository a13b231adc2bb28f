"""A Battlesnake server as a bot, spoken to as the official referee would."""

import asyncio
import os
import ssl
import threading
import uuid
from concurrent.futures import Future
from contextlib import suppress
from time import perf_counter
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec
from yarl import URL

from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.external.outsider import BotError, Outsider, one_line, stand_in, too_late
from tailchase_shared.formats.battlesnake_json import MOVES, write_game, write_request
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

MAX_REPLY_BYTES = 64 * 1024
# A hosted bot may have to wake up, and nobody's clock is running yet.
GREETING_SECONDS = 10.0
# The least time for /start and /end, however short a move's is.
_NOTICE_SECONDS = 0.5


class _Reply(msgspec.Struct):
    move: str
    shout: object = None


class UrlBot(Outsider):
    def __init__(self, board: Board, seat: int, seed: int, url: str, timeout_ms: int) -> None:
        """Raises BotError if no Battlesnake answers at the URL."""
        super().__init__(board, seat, seed, timeout_ms)
        self._game = write_game(board, str(uuid.uuid4()), timeout_ms)
        self._latency_ms = 0
        self._line = Line(url)
        self._notify("start", board)

    def decide(self, board: Board, limits: Limits) -> Decision:
        seconds, started = self._allowance(limits), perf_counter()
        try:
            move, shout = _read_move(
                self._line.call("move", self._request(board, seconds), seconds)
            )
        except BotError as error:
            return stand_in(board.snakes[self.seat].heading if board.tick else Direction.UP, error)
        finally:
            self._latency_ms = round((perf_counter() - started) * 1000)
        cell = board.grid.step(board.snakes[self.seat].head, move)
        return Decision(move, shout or f"It answered {move.word}", () if cell is None else (cell,))

    def finish(self, board: Board) -> None:
        self._notify("end", board)
        self._line.close()

    def _notify(self, path: str, board: Board) -> None:
        with suppress(BotError):
            seconds = max(self._timeout, _NOTICE_SECONDS)
            self._line.call(path, self._request(board, self._timeout), seconds)

    def _request(self, board: Board, seconds: float) -> bytes:
        game = msgspec.structs.replace(self._game, timeout=max(1, round(seconds * 1000)))
        return msgspec.json.encode(write_request(board, self.seat, game, self._latency_ms))


class Line:
    """Blocking calls to one server, over a connection that stays open between them."""

    def __init__(self, url: str) -> None:
        """Greets the server with `GET /`. Raises BotError if that fails."""
        try:
            self._url = URL(url)
        except ValueError as error:
            raise BotError(f"The bot's URL is not usable: {one_line(str(error))}") from None
        self._proxy = _proxy_for(self._url)
        self._loop = asyncio.new_event_loop()
        self._session = self._loop.run_until_complete(_new_session())
        try:
            msgspec.json.decode(self.call("", None, GREETING_SECONDS), type=dict)
        except (BotError, ValueError, RecursionError) as error:
            self.close()
            why = error if isinstance(error, BotError) else "GET / gave no JSON object."
            place = self._url.with_user(None).with_query(None)
            raise BotError(f"No Battlesnake answers at {place}: {why}") from None

    def call(self, path: str, body: bytes | None, seconds: float) -> bytes:
        """POST the body, or GET if there is none. `seconds` covers the whole round trip."""
        url = (self._url / path).with_query(self._url.query) if path else self._url
        try:
            return self._loop.run_until_complete(asyncio.wait_for(self._call(url, body), seconds))
        except TimeoutError:
            raise (too_late(seconds) if body else BotError("It did not reply.")) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise BotError(f"The request failed ({_cause(error)}).") from None

    def close(self) -> None:
        self._loop.run_until_complete(self._session.close())
        self._loop.close()

    async def _call(self, url: URL, body: bytes | None) -> bytes:
        # Nothing watches the connection between calls. Let the loop notice if it was closed.
        for _ in range(3):
            await asyncio.sleep(0)
        async with self._session.request(
            "GET" if body is None else "POST",
            url,
            data=body,
            headers=None if body is None else {"Content-Type": "application/json"},
            proxy=self._proxy,
            allow_redirects=False,
        ) as response:
            if response.status != 200:
                raise BotError(f"It replied with status {response.status}.")
            reply = b""
            while chunk := await response.content.read(MAX_REPLY_BYTES):
                reply += chunk
                if len(reply) > MAX_REPLY_BYTES:
                    raise BotError(f"Its reply is over {MAX_REPLY_BYTES // 1024} KB.")
            return reply


def greet(url: str) -> None:
    """Raise BotError unless a Battlesnake answers. The caller may be running an event loop."""
    greeted: Future[None] = Future()

    def call() -> None:
        try:
            Line(url).close()
            greeted.set_result(None)
        except Exception as error:
            greeted.set_exception(error)

    # Unlike an executor's thread, a daemon does not hold up Ctrl+C.
    threading.Thread(target=call, daemon=True).start()
    greeted.result()


async def _new_session() -> aiohttp.ClientSession:
    # Uncompressed, so that the cap on a reply also bounds the memory it takes.
    return aiohttp.ClientSession(
        auto_decompress=False,
        headers={"Accept-Encoding": "identity"},
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _proxy_for(url: URL) -> str | None:
    host = url.host or ""
    if host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
        return None
    return getproxies().get(url.scheme)


def _cause(error: Exception) -> str:
    """In few words, and without the URL, which may hold a secret."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "unknown host"
    if isinstance(error, ssl.SSLError | aiohttp.ClientSSLError):
        return "it does not speak https"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return "it hung up"
    return "no valid HTTP reply"


def _read_move(body: bytes) -> tuple[Direction, str]:
    """The move, and what the snake shouted."""
    try:
        reply = msgspec.json.decode(body, type=_Reply)
        return MOVES[reply.move], one_line(reply.shout) if isinstance(reply.shout, str) else ""
    except (ValueError, KeyError, RecursionError):
        text = one_line(body.decode(errors="replace")) or "nothing"
        raise BotError(f'Expected a reply like {{"move": "up"}}, but got {text}') from None
