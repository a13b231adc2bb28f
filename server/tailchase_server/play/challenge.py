"""A connected bot in a room's seat."""

import asyncio
from collections.abc import Callable, Sequence

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.controllers.bot import FaultHandler
from tailchase_server.controllers.bot_link import BotLink
from tailchase_server.controllers.connected import ConnectedController
from tailchase_server.play.connected_bots import ConnectedBot
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.dial_in import MAX_CHALLENGES

# The longest that a round waits for a bot's other game.
WAIT_SECONDS = 120.0
# The longest that a round keeps a bot. A paused room would keep it from the ladder for ever.
ROUND_SECONDS = 600.0
# A shorter wait than this goes unremarked.
_QUIET_SECONDS = 1.0


class ChallengeController(ConnectedController):
    """Waits for its turn with the bot, and plays one round.

    A bot that is away or busy goes straight on, and the room is told why, once.
    """

    def __init__(
        self,
        bot: ConnectedBot | None,
        kind: BotKind,
        board: Board,
        seat: int,
        names: Sequence[str],
        *,
        limits: Callable[[], Limits],
        on_fault: FaultHandler,
        on_busy: Callable[[bool], None],
        notify: Callable[[str], None],
    ) -> None:
        link = BotLink() if bot is None else bot.link
        super().__init__(link, kind, board, seat, names, limits=limits, on_fault=on_fault)
        self._bot, self._on_busy, self._notify = bot, on_busy, notify
        self._turn: asyncio.Event | None = None
        self._time_limit: asyncio.TimerHandle | None = None
        self._excused = False

    async def prepare(self) -> None:
        if self._bot is not None:
            await self._wait_for_turn(self._bot)
        await super().prepare()
        if not self.started:
            self._excuse("is not connected" if self.dropped else "cannot play just now")

    def move(self) -> Direction:
        if self.dropped:
            self._excuse("has lost its connection")
        return super().move()

    def end(self, why: str) -> None:
        super().end(why)
        if self._time_limit is not None:
            self._time_limit.cancel()

    def close(self) -> None:
        super().close()
        self._leave()

    async def _wait_for_turn(self, bot: ConnectedBot) -> None:
        if bot.schedule.challenges >= MAX_CHALLENGES:
            self._excuse("is in too many other games")
            return
        self._turn = turn = bot.schedule.join()
        loop = asyncio.get_running_loop()
        remark = loop.call_later(_QUIET_SECONDS, self._remark_on_wait)
        try:
            await asyncio.wait_for(turn.wait(), WAIT_SECONDS)
        except TimeoutError:
            self._excuse("is still in another game")
        else:
            limit = f"plays a round for {ROUND_SECONDS / 60:g} minutes at most"
            self._time_limit = loop.call_later(ROUND_SECONDS, self._excuse, limit)
        finally:
            remark.cancel()
        self._on_busy(False)

    def _remark_on_wait(self) -> None:
        self._on_busy(True)
        self._notify(f"{self.kind.name} is finishing another game first.")

    def _excuse(self, predicate: str) -> None:
        if not self._excused:
            self._excused = True
            self.end(f"It {predicate}.")
            self._leave()
            self._notify(f"{self.kind.name} {predicate}, so its snake goes straight on.")

    def _leave(self) -> None:
        if self._bot is not None and self._turn is not None:
            self._bot.schedule.leave(self._turn)
