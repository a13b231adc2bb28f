"""One of a server's games, as it is played on the author's machine."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import cast

from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.dial_in.local_bot import LocalBot
from tailchase_server.dial_in.versions import Version
from tailchase_server.workers.capacity import THINKING_SHARE
from tailchase_shared.errors import BoardError, TailchaseError
from tailchase_shared.formats import replay
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.base import Message
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.dial_in import BotAsk, BotEnd, BotMove, BotReady, BotResult, BotStart
from tailchase_shared.protocol.messages import Reasoning
from tailchase_shared.protocol.reasoning import Explanation
from tailchase_shared.protocol.rooms import watching_speed
from tailchase_shared.words import counted

# With this long for a move, a built-in bot keeps to its own budget, as it does in the arena.
_AMPLE_SECONDS = 0.25
_LEAST_SECONDS = 0.001
_VERBS = {
    BotResult.WON: "Won",
    BotResult.LOST: "Lost",
    BotResult.DRAWN: "Drew",
    BotResult.NONE: "No result",
}


class RemoteGame:
    """Follows the server's board, and answers each question from the local bot.

    Faults are shown to the author. The server hears only that a move failed.
    """

    def __init__(
        self, start: BotStart, local: LocalBot, send: Callable[[Message], Awaitable[None]]
    ) -> None:
        """Raises BoardError if there can be no such game."""
        self.start, self._local, self._send = start, local, send
        self._board = Board(start.snapshot)
        if start.seat not in self._board.living() or len(start.names) != len(self._board.snakes):
            raise BoardError("The server started a game with impossible seats.")
        # Each message, and when the answer to it must leave.
        self._inbox: asyncio.Queue[tuple[BotAsk | BotEnd, float]] = asyncio.Queue()
        self._deadline = 0.0
        self._diffs: list[Diff] = []
        self._explanations: list[Explanation] = []
        self._began_at = int(time.time())
        # Whether the server has ended it, and what the server has said since.
        self.ended = False
        self.notices: list[str] = []

    def receive(self, message: BotAsk | BotEnd, round_trip: float) -> None:
        self.ended = isinstance(message, BotEnd)
        seconds = message.timeout_ms / 1000 - round_trip if isinstance(message, BotAsk) else 0
        self._inbox.put_nowait((message, time.monotonic() + seconds))

    async def play(self) -> bool:
        """Play to the end, or return False at once if the game should be declined."""
        local, start, board = self._local, self.start, self._board
        if (version := await self._version()) is None:
            return False
        try:
            rule_set(board.settings.rules)
            version.kind.check(board.settings, len(board.snakes))
        except TailchaseError as error:
            # Every other game of the ladder would be the same.
            if start.ranked:
                raise
            local.say(f"Declined a game. {error}")
            return False
        kind = version.kind
        if kind.external:
            kind = replace(kind, timeout_ms=start.timeout_ms)
        bot = local.factory.create(
            kind,
            board,
            start.seat,
            start.seed,
            lambda: self._limits(external=kind.external),
            lineup=Lineup(start.names),
            on_fault=lambda fault, new: local.show_fault(version, fault, board.tick),
        )
        with closing(bot):
            await bot.prepare()
            if bot.given_up is not None:
                local.say(f"Declined a game, which costs nothing:\n{bot.given_up}")
                local.suspend(version)
                return False
            await self._send(BotReady(start.game))
            end = await self._answer_questions(bot)
        self._report(end, bot, version)
        return True

    async def _version(self) -> Version | None:
        """A ranked game is played only by the version that it counts for, and only the newest."""
        if not self.start.ranked:
            return self._local.version
        changed, version = await self._local.has_changed(), self._local.version
        return None if changed or not version or version.label != self.start.version else version

    async def _answer_questions(self, bot: BotController) -> BotEnd:
        while True:
            message, self._deadline = await self._inbox.get()
            for diff in message.diffs:
                self._board.apply(diff)
                self._diffs.append(diff)
                bot.observe(diff)
            if isinstance(message, BotEnd):
                return message
            # Otherwise the server has given up on this question.
            if self._inbox.empty():
                await self._answer(bot, message)

    async def _answer(self, bot: BotController, question: BotAsk) -> None:
        await bot.think()
        failed_before, direction = bot.effort.failed_moves, bot.move()
        failed = bot.kind.external and bot.effort.failed_moves > failed_before
        await self._send(BotMove(question.game, question.tick, None if failed else direction))
        if self._local.explain and (frame := await bot.explain()) is not None:
            self._explanations.append(cast(Reasoning, decode_from_server(frame)).explanation)

    def _limits(self, *, external: bool) -> Limits:
        seconds = max(self._deadline - time.monotonic(), _LEAST_SECONDS)
        if external:
            return Limits(seconds=seconds)
        return Limits() if seconds >= _AMPLE_SECONDS else Limits(seconds=seconds * THINKING_SHARE)

    def _report(self, end: BotEnd, bot: BotController, version: Version) -> None:
        names = end.names if len(end.names) == len(self.start.names) else self.start.names
        rivals = ", ".join(name for seat, name in enumerate(names) if seat != self.start.seat)
        words = f"{_VERBS[end.result]} {f'against {rivals}' if rivals else 'alone'}"
        line = f"{words} in {counted(self._board.tick, 'tick')}"
        if not self.start.ranked:
            line += ", in a challenge"
        if end.failed_moves:
            line += f", with {counted(end.failed_moves, 'failed move')}"
        line += "."
        if end.failed_moves > bot.effort.failed_moves:
            line += " Moves reached the server too late."
        self._local.say(line + self._local.caveat(version) + self._save(words, names))

    def _save(self, words: str, names: tuple[str, ...]) -> str:
        """A line that says where the replay is, or why there is none."""
        if (replays := self._local.replays) is None or not self._diffs:
            return ""
        players = tuple(
            replay.Player(name, seat, bot=self.start.ranked or seat == self.start.seat)
            for seat, name in enumerate(names)
        )
        info = replay.GameInfo(players, watching_speed(len(names)), self._began_at)
        try:
            path = replays.save(words, info, self.start.snapshot, self._diffs, self._explanations)
        except replay.ReplayError as error:
            return f"\n{error}"
        return f"\n{path}"
