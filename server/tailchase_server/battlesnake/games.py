"""The games that a served bot is playing."""

import asyncio
import logging
import zlib
from time import monotonic

from msgspec import UNSET
from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.safety import safe_move
from tailchase_server.bots.specs import MAX_TIMEOUT_MS
from tailchase_server.controllers.factory import BotFactory
from tailchase_shared.errors import BoardError
from tailchase_shared.formats.battlesnake_json import Request, read_snapshot
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Constrictor

# /end may never come. A game that was forgotten too early just gets a new bot.
MAX_GAMES = 32
IDLE_SECONDS = 60.0
# Shares of a game's timeout. What the reply leaves is for the network.
THINK_SHARE = 0.6
REPLY_SHARE = 0.8

log = logging.getLogger(__name__)


class ServedGame:
    """One snake in another referee's game. Every request gets a move in time."""

    def __init__(self, kind: BotKind, bots: BotFactory, request: Request) -> None:
        """Raises TailchaseError if the board is impossible, or the bot cannot play on it."""
        # Seats stay as they are when snakes die, as bots expect.
        self._ids = sorted(snake.id for snake in request.board.snakes)
        self._board, self._seat = _position(request, self._ids)
        kind.check(self._board.settings, len(self._board.snakes))
        self._think_by = 0.0
        seed = zlib.crc32(ascii(_key(request)).encode())
        # Here a safe move is part of the bot's own answer, and not a referee's favour.
        self._bot = bots.create(
            kind, self._board, self._seat, seed, self._limits, helped=True, on_fault=self._log_fault
        )
        self.prepared = asyncio.create_task(self._bot.prepare())
        self.last_asked = monotonic()

    def continues_with(self, request: Request) -> bool:
        """People who test by hand send all kinds of boards under one id."""
        if any(snake.id not in self._ids for snake in request.board.snakes):
            return False
        board, seat = _position(request, self._ids)
        ours = self._board.settings, len(self._board.snakes), self._seat
        return (board.settings, len(board.snakes), seat) == ours

    async def move(self, request: Request, think_by: float, reply_by: float) -> Direction:
        board = self._board = _position(request, self._ids)[0]
        self.last_asked = monotonic()
        # The referee asks the winner for one more move.
        if len(board.snakes) > 1 and len(board.living()) == 1:
            return safe_move(board, self._seat)
        self._think_by = think_by
        self._bot.replace_board(board)
        await asyncio.wait([self.prepared], timeout=reply_by - monotonic())
        if self.prepared.done() and (thinking := self._bot.think_ahead()):
            await asyncio.wait([thinking], timeout=reply_by - monotonic())
        return self._bot.move()

    def close(self) -> None:
        self.prepared.cancel()
        self._bot.close()

    def _limits(self) -> Limits:
        return Limits(seconds=max(self._think_by - monotonic(), 0.001))

    def _log_fault(self, fault: str, new: bool) -> None:
        if new:
            log.warning("%s failed on turn %d: %s", self._bot.kind.name, self._board.tick, fault)


class ServedGames:
    """Finds each request's game, and bounds how many there are.

    Every method that takes a request may raise TailchaseError, and then changes nothing.
    """

    def __init__(self, kind: BotKind, bots: BotFactory, think_seconds: float | None) -> None:
        self._kind, self._bots = kind, bots
        self._think_seconds = None if kind.external else think_seconds
        # By game and snake: one server may play several snakes in a game.
        self._games: dict[tuple[str, str], ServedGame] = {}

    def __len__(self) -> int:
        return len(self._games)

    async def start(self, request: Request, arrived: float) -> None:
        """Holding the reply until the bot is ready gives it this time to prepare."""
        ready = self._open(request).prepared
        await asyncio.wait([ready], timeout=_after(arrived, request, REPLY_SHARE) - monotonic())

    async def move(self, request: Request, arrived: float) -> Direction:
        game = self._games.get(_key(request))
        if game is None or not game.continues_with(request):
            game = self._open(request)
        think_by = _after(arrived, request, THINK_SHARE)
        if self._think_seconds is not None:
            think_by = min(think_by, monotonic() + self._think_seconds)
        return await game.move(request, think_by, _after(arrived, request, REPLY_SHARE))

    def end(self, request: Request) -> None:
        self._close(_key(request))

    def forget_idle(self, seconds: float = IDLE_SECONDS) -> None:
        for key, game in list(self._games.items()):
            if monotonic() - game.last_asked >= seconds:
                self._close(key)

    def _open(self, request: Request) -> ServedGame:
        game = ServedGame(self._kind, self._bots, request)
        self._close(_key(request))
        if len(self._games) >= MAX_GAMES:
            self._close(min(self._games, key=lambda key: self._games[key].last_asked))
        self._games[_key(request)] = game
        return game

    def _close(self, key: tuple[str, str]) -> None:
        if (game := self._games.pop(key, None)) is not None:
            game.close()


def _position(request: Request, ids: list[str]) -> tuple[Board, int]:
    """The board and the seat to play. Raises TailchaseError if there is no such position."""
    if all(snake.id != request.you.id for snake in request.board.snakes):
        raise BoardError("`you` is not among the snakes on the board.")
    if request.tailchase is UNSET:
        snapshot, seat = read_snapshot(request, ids), ids.index(request.you.id)
    else:
        snapshot, seat = request.tailchase.snapshot, request.tailchase.seat
    # The official referee clears a constrictor's food before anyone can reach it.
    constricts = isinstance(rule_set(snapshot.settings.rules), Constrictor)
    board = Board(replace(snapshot, food=()) if constricts else snapshot)
    if seat not in board.living():
        raise BoardError("There is no living snake in that seat.")
    return board, seat


def _key(request: Request) -> tuple[str, str]:
    return request.game.id, request.you.id


def _after(arrived: float, request: Request, share: float) -> float:
    return arrived + share * max(1, min(request.game.timeout, MAX_TIMEOUT_MS)) / 1000
