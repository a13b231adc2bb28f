"""A bot that has dialled in, in one seat of one game."""

import asyncio
import secrets
from collections.abc import Callable, Sequence

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError
from tailchase_server.controllers.backend import Backend
from tailchase_server.controllers.bot import BotController, FaultHandler
from tailchase_server.controllers.bot_link import Answer, BotLink
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.placing import points
from tailchase_shared.protocol.dial_in import (
    READY_SECONDS,
    BotAsk,
    BotEnd,
    BotMove,
    BotReady,
    BotResult,
    BotStart,
)
from tailchase_shared.protocol.messages import Reason, RefusedError

NOT_CONNECTED = "It is not connected."
# How long a late answer is awaited before the next question, so that none pile up for a slow bot.
OVERDUE_SECONDS = 1.0
# A JavaScript number holds this many exactly.
_SEED_BITS = 53
_WITHHELD_NAME = "rival"


class ConnectedBackend(Backend):
    """Sends `bot_start`, each `bot_ask` and `bot_end`, which between them hold every diff."""

    def __init__(
        self, kind: BotKind, seat: int, link: BotLink, names: Sequence[str], *, ranked: bool
    ) -> None:
        # Even a hash of the game's seed would give the food away, if that seed can be guessed.
        super().__init__(kind, seat, secrets.randbits(_SEED_BITS))
        self._link, self._names, self._ranked = link, tuple(names), ranked
        self.version, self._game = link.version, link.new_game()
        self.started = False
        # The ticks that the bot has not been sent, or None unless it is in the game.
        self._unsent: list[Diff] | None = None
        self._answer: asyncio.Future[Answer | None] | None = None
        self._over: str | None = None

    async def prepare(self, board: Board) -> None:
        if self._answer is None and self._over is None:
            await self._start(board)
        elif self._answer is not None and not self._answer.done():
            await asyncio.wait([self._answer], timeout=OVERDUE_SECONDS)
        await self._link.pace()
        if self._link.closed or self._over is not None:
            raise BotError(self._over or NOT_CONNECTED)

    async def decide(self, board: Board, limits: Limits) -> Direction:
        assert limits.seconds is not None and self._unsent is not None
        diffs, self._unsent = tuple(self._unsent), []
        timeout_ms = max(1, round(limits.seconds * 1000))
        snapshot = board.snapshot() if self._link.wants_boards else None
        self._answer = self._link.ask(BotAsk(self._game, board.tick, timeout_ms, diffs, snapshot))
        answer = await asyncio.shield(self._answer)
        if not isinstance(answer, BotMove):
            raise BotError(self._over or NOT_CONNECTED)
        if answer.direction is None:
            raise BotError("It failed on its author's machine.")
        return answer.direction

    async def explain(self, board: Board) -> None:
        return None

    def record(self, diff: Diff) -> None:
        """Unlike `observe`, this hears of the tick that ends its game."""
        if self._unsent is not None:
            self._unsent.append(diff)

    def end(self, result: BotResult, failed_moves: int, why: str) -> None:
        """Ask it no more, and tell it so if it is in the game."""
        self._over = self._over or why
        self._link.forget(self._game)
        if self._unsent is not None:
            diffs, self._unsent = tuple(self._unsent), None
            self._link.send(BotEnd(self._game, result, self._names, diffs, failed_moves))

    async def _start(self, board: Board) -> None:
        assert self.kind.timeout_ms is not None
        # A bot that knew its rival could dodge the strong, or let a friend win.
        names = tuple(
            _WITHHELD_NAME if self._ranked and seat != self.seat else name
            for seat, name in enumerate(self._names)
        )
        start = BotStart(
            self._game,
            self.seat,
            board.snapshot(),
            self.seed,
            self.version,
            self.kind.timeout_ms,
            names,
            self._ranked,
        )
        self._unsent, self._answer = [], self._link.ask(start)
        await asyncio.wait([self._answer], timeout=READY_SECONDS)
        if not self._answer.done():
            problem = f"No bot_ready came within {READY_SECONDS:g} s."
            self._link.close(RefusedError(Reason.TOO_SLOW, problem))
        elif isinstance(answer := self._answer.result(), BotReady):
            self.started = answer.ready
            if not answer.ready:
                self.end(BotResult.NONE, 0, "It declined the game.")


class ConnectedController(BotController):
    """Plays a connected bot under the one policy for failures. It must observe every diff.

    A bot whose connection is lost is given up, and a `think` that waits for it returns at once.
    """

    def __init__(
        self,
        link: BotLink,
        kind: BotKind,
        board: Board,
        seat: int,
        names: Sequence[str],
        *,
        ranked: bool = False,
        limits: Callable[[], Limits] = Limits,
        on_fault: FaultHandler = lambda fault, new: None,
    ) -> None:
        """It plays the version that the bot has now. `names` is by seat."""
        self._link, self._connected = link, ConnectedBackend(kind, seat, link, names, ranked=ranked)
        self.version, self._result = self._connected.version, BotResult.NONE
        super().__init__(self._connected, board, limits, on_fault, lambda *_: None, helped=False)

    @property
    def started(self) -> bool:
        """Whether the bot said that it was ready. If not, it has left or been withdrawn."""
        return self._connected.started

    @property
    def dropped(self) -> bool:
        """Whether its connection is lost."""
        return self._link.closed

    def observe(self, diff: Diff | None) -> None:
        assert diff is not None
        self._connected.record(diff)
        super().observe(diff)
        if self._board.outcome is not None or not self._board.snakes[self._seat].alive:
            self._result = _result(self._board, self._seat, diff)
            self.end("Its game is over.")

    def close(self) -> None:
        self.end("Its game was called off.")
        super().close()

    def end(self, why: str) -> None:
        """Let the bot go. Any moves that remain are played for it."""
        self._connected.end(self._result, self.effort.failed_moves, why)


def _result(board: Board, seat: int, last: Diff) -> BotResult:
    """For a snake that `last` has killed, or whose game it has ended."""
    if len(board.snakes) == 1:
        return BotResult.NONE
    if board.outcome is None or not points(board, last)[seat]:
        return BotResult.LOST
    return BotResult.DRAWN if board.outcome.winner is None else BotResult.WON
