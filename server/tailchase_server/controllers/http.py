"""A Battlesnake server as a bot, spoken to as the official referee would."""

import asyncio
import uuid
from contextlib import suppress
from time import perf_counter

import msgspec

from tailchase_server import metrics
from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.explaining import reasoning_frame
from tailchase_server.bots.faults import BotError, one_line
from tailchase_server.controllers.backend import Backend
from tailchase_server.controllers.http_client import HttpClient
from tailchase_shared.formats.battlesnake_json import MOVES, GameJson, write_game, write_request
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

# The least time for /start and /end, however short a move's is.
_NOTICE_SECONDS = 0.5


class _Reply(msgspec.Struct):
    move: str
    shout: object = None


class HttpBackend(Backend):
    """Sends /start, each /move and /end. A server that does not answer `GET /` is given up."""

    _client: HttpClient | None = None
    _game: GameJson
    _decision: Decision
    _seconds = 0.0

    async def prepare(self, board: Board) -> None:
        if self._client is None:
            assert self.kind.url is not None and self.kind.timeout_ms is not None
            self._game = write_game(board, str(uuid.uuid4()), self.kind.timeout_ms)
            self._client = await HttpClient.connect(self.kind.url)
            await self._notify(self._client, "start", board)

    async def decide(self, board: Board, limits: Limits) -> Direction:
        assert self._client is not None and limits.seconds is not None
        game = msgspec.structs.replace(self._game, timeout=max(1, round(limits.seconds * 1000)))
        head, began = board.snakes[self.seat].head, perf_counter()
        try:
            move, shout = _read_move(await self._client.post("move", self._request(board, game)))
        finally:
            self._seconds = perf_counter() - began
            metrics.BOT_TIME.labels(self.kind.name).observe(self._seconds)
        cell = board.grid.step(head, move)
        path = () if cell is None else (cell,)
        self._decision = Decision(move, shout or f"It answered {move.word}", path)
        return move

    async def explain(self, board: Board) -> bytes:
        return reasoning_frame(self._decision, self.seat, board.tick, self._seconds)

    async def close(self, board: Board) -> None:
        if self._client is not None:
            try:
                await self._notify(self._client, "end", board)
            finally:
                await self._client.close()

    async def _notify(self, client: HttpClient, path: str, board: Board) -> None:
        with suppress(BotError, TimeoutError):
            async with asyncio.timeout(max(self._game.timeout / 1000, _NOTICE_SECONDS)):
                await client.post(path, self._request(board, self._game))

    def _request(self, board: Board, game: GameJson) -> bytes:
        latency_ms = round(self._seconds * 1000)
        return msgspec.json.encode(write_request(board, self.seat, game, latency_ms))


def _read_move(body: bytes) -> tuple[Direction, str]:
    """The move, and what the snake shouted."""
    try:
        reply = msgspec.json.decode(body, type=_Reply)
        return MOVES[reply.move], one_line(reply.shout) if isinstance(reply.shout, str) else ""
    except (ValueError, KeyError, RecursionError):
        text = one_line(body.decode(errors="replace")) or "nothing"
        raise BotError(f'Expected a reply like {{"move": "up"}}, but got {text}') from None
