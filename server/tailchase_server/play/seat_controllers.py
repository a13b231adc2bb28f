"""The controllers of a room's seats."""

import logging
from collections.abc import Callable
from functools import partial

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.roster import Roster
from tailchase_server.controllers.base import Controller
from tailchase_server.controllers.bot import LATE, BotController, FaultHandler
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.controllers.lineup import Lineup
from tailchase_server.play.challenge import ChallengeController
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.room import phases
from tailchase_server.room.room import Room
from tailchase_server.room.seats import Seat
from tailchase_server.search.progress import ProgressHandler
from tailchase_server.workers.capacity import THINKING_SHARE
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.token_bucket import TokenBucket

log = logging.getLogger(__name__)

STAND_IN = "classic"
# Stand-ins take no part of `max_bots`, and anyone can have some by hanging up. Beyond this, they
# move as late bots do.
STAND_IN_MOVES_PER_SECOND = 500


class PersonController(Controller):
    """Plays a person's queued turns. While they are away, a bot stands in."""

    def __init__(
        self,
        seat: Seat,
        board: Board,
        index: int,
        new_stand_in: Callable[[], Controller],
        moves: TokenBucket,
    ) -> None:
        """Each time that the stand-in thinks takes one from `moves`."""
        self._seat, self._board, self._index = seat, board, index
        self._new_stand_in, self._moves = new_stand_in, moves
        self._stand_in: Controller | None = None

    def think_ahead(self, on_explained: Callable[[bytes], None] | None = None) -> None:
        if self._stand_in is not None and self._moves.take():
            self._stand_in.think_ahead(on_explained)

    def move(self) -> Direction:
        seat = self._seat
        # Turns that were already on their way are still the player's.
        if seat.away and not seat.left and seat.turns.next is None:
            self._stand_in = self._stand_in or self._new_stand_in()
            return self._stand_in.move()
        if self._stand_in is not None:
            self.close()
        return seat.turns.pop(self._board, self._index)

    def observe(self, diff: Diff) -> None:
        if self._stand_in is not None:
            self._stand_in.observe(diff)

    def close(self) -> None:
        if self._stand_in is not None:
            self._stand_in.close()
            self._stand_in = None


class SeatControllers:
    """Makes a controller for each seat of a round, from the bots that the server offers."""

    def __init__(self, roster: Roster, connected: ConnectedBots, bots: BotFactory) -> None:
        self._roster, self._connected, self._bots = roster, connected, bots
        self._stand_in_moves = TokenBucket(STAND_IN_MOVES_PER_SECOND, STAND_IN_MOVES_PER_SECOND)

    def for_round(
        self, room: Room, on_news: Callable[[], None], notify: Callable[[str], None]
    ) -> list[Controller]:
        """`on_news` is called once a bot's fault, or its progress in compiling, is in the room.
        `notify` shows the room's members a sentence."""
        assert room.match is not None and room.board is not None
        controllers: list[Controller] = []
        lineup = Lineup([seat.name for seat in room.match.seats])
        bot = partial(self._bot, room, lineup, partial(_report_progress, room, on_news))
        for index, seat in enumerate(room.match.seats):
            if seat.bot is None:
                stand_in = partial(bot, STAND_IN, index, lambda fault, new: None)
                moves = self._stand_in_moves
                controllers.append(PersonController(seat, room.board, index, stand_in, moves))
                continue
            kind = self._roster.seated(seat.bot)
            report = partial(_report_fault, room, index, kind, on_news)
            if kind.connected:
                busy = partial(_report_busy, seat, on_news)
                controllers.append(self._challenge(room, lineup, kind, index, report, busy, notify))
            else:
                controllers.append(bot(seat.bot, index, report))
        return controllers

    def _challenge(
        self,
        room: Room,
        lineup: Lineup,
        kind: BotKind,
        index: int,
        on_fault: FaultHandler,
        on_busy: Callable[[bool], None],
        notify: Callable[[str], None],
    ) -> ChallengeController:
        assert room.board is not None
        phases.note_challenge(room)
        return ChallengeController(
            self._connected.find(kind.name),
            kind,
            room.board,
            index,
            lineup.names,
            limits=partial(_limits, room),
            on_fault=on_fault,
            on_busy=on_busy,
            notify=notify,
        )

    def _bot(
        self,
        room: Room,
        lineup: Lineup,
        on_compiling: ProgressHandler,
        name: str,
        index: int,
        on_fault: FaultHandler,
    ) -> BotController:
        game, live = room.game, room.options.people > 0
        assert game is not None
        kind, seed = self._roster[name], game.bot_seed(index)
        speed = room.options.speed if live else None
        return self._bots.create(
            kind,
            game.board,
            index,
            seed,
            partial(_limits, room),
            lineup=lineup,
            speed=speed,
            on_fault=on_fault,
            on_compiling=on_compiling,
        )


def _limits(room: Room) -> Limits:
    # Without people a bot is waited for, and its fixed budget lets a seed decide the game.
    return Limits(seconds=THINKING_SHARE / room.speed if room.options.people else None)


def _report_progress(room: Room, then: Callable[[], None], percent: int) -> None:
    phases.note_compiled(room, percent)
    then()


def _report_busy(seat: Seat, then: Callable[[], None], busy: bool) -> None:
    phases.note_busy(seat, busy)
    then()


def _report_fault(
    room: Room, index: int, kind: BotKind, then: Callable[[], None], fault: str, new: bool
) -> None:
    if new and fault != LATE and not kind.connected:
        log.warning("%s failed: %s", kind.name, " | ".join(fault.splitlines()))
    phases.note_fault(room, index, fault, late=fault == LATE, built_in=not kind.external)
    then()
