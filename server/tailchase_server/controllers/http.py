"""A Battlesnake server as a bot, spoken to as the official referee would."""

import asyncio
from contextlib import suppress
from time import perf_counter

import msgspec
from msgspec.structs import replace

from tailchase_server import metrics
from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.explaining import reasoning_frame
from tailchase_server.bots.faults import BotError, one_line
from tailchase_server.controllers.backend import Backend
from tailchase_server.controllers.http_client import HttpClient
from tailchase_server.controllers.lineup import Lineup
from tailchase_shared.formats.battlesnake_json import (
    MOVES,
    ExactJson,
    GameJson,
    JsonError,
    Reply,
    decode_reply,
    write_game,
    write_request,
)
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction

# The least time for /start and /end, however short a move's is.
_NOTICE_SECONDS = 0.5


class HttpBackend(Backend):
    """Sends /start, each /move and /end. A server that does not answer `GET /` is given up."""

    _client: HttpClient | None = None
    _game: GameJson
    _decision: Decision
    _seconds = 0.0

    def __init__(self, kind: BotKind, seat: int, seed: int, lineup: Lineup) -> None:
        super().__init__(kind, seat, seed)
        self._lineup = lineup

    async def prepare(self, board: Board) -> None:
        if self._client is None:
            assert self.kind.url is not None and self.kind.timeout_ms is not None
            self._game = write_game(board, self._lineup.game_id, self.kind.timeout_ms)
            self._client = await HttpClient.connect(self.kind.url)
            await self._notify(self._client, "start", board)

    async def decide(self, board: Board, limits: Limits) -> Direction:
        assert self._client is not None and limits.seconds is not None
        game = replace(self._game, timeout=max(1, round(limits.seconds * 1000)))
        head, began = board.snakes[self.seat].head, perf_counter()
        try:
            move, shout = _read_move(await self._post(self._client, "move", board, game))
        finally:
            self._seconds = perf_counter() - began
            self._lineup.latencies_ms[self.seat] = round(self._seconds * 1000)
            metrics.BOT_TIME.observe(self._seconds, self.kind.name)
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
                await self._post(client, path, board, self._game)

    async def _post(self, client: HttpClient, path: str, board: Board, game: GameJson) -> bytes:
        names, latencies_ms = self._lineup.names, self._lineup.latencies_ms
        request = write_request(board, self.seat, game, names, latencies_ms)
        if client.greeting.tailchase:
            request = replace(request, tailchase=ExactJson(board.snapshot(), self.seat))
        return await client.post(path, msgspec.json.encode(request))


def _read_move(body: bytes) -> tuple[Direction, str]:
    """The move, and what the snake shouted."""
    try:
        reply = decode_reply(body, Reply)
        return MOVES[reply.move], one_line(reply.shout) if isinstance(reply.shout, str) else ""
    except (JsonError, KeyError):
        text = one_line(body.decode(errors="replace")) or "nothing"
        raise BotError(f'Expected a reply like {{"move": "up"}}, but got {text}') from None
