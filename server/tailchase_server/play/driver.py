"""The task that gives a room its clock."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress

from tailchase_server.play.broadcaster import Broadcaster
from tailchase_server.play.seat_controllers import SeatControllers
from tailchase_server.play.tick_loop import AiBudget, BotTickLoop, LiveTickLoop
from tailchase_server.room import phases
from tailchase_server.room.room import Room
from tailchase_shared.protocol.rooms import Phase

log = logging.getLogger(__name__)

_IN_A_ROUND = (Phase.PREPARING, Phase.COUNTDOWN, Phase.PLAYING)
_VOID = "A player did not come back, so this match is void. You can play it out."


class RoomDriver:
    """Calls a room's transitions when they are due, and broadcasts what they change.

    It keeps none of the room's state, so it can take up a room in any phase.
    """

    def __init__(
        self,
        room: Room,
        controllers: SeatControllers,
        budget: AiBudget,
        on_change: Callable[[Room], None],
        on_expired: Callable[[Room, list[int]], None],
    ) -> None:
        """`on_expired` is given the members who have left by not coming back."""
        self.room, self._controllers, self._budget = room, controllers, budget
        self._on_change, self._on_expired = on_change, on_expired
        self._expiry: asyncio.TimerHandle | None = None
        self.broadcaster = Broadcaster(room)
        self._change = asyncio.Event()
        self._draining = False
        # The key of the last match whose members were told that it is void.
        self._void_match = ""
        self._watch_held_places()

    async def run(self) -> None:
        """Play match after match. After `drain`, return as soon as none is going on."""
        room = self.room
        while not (self._draining and room.between_matches):
            plays = room.phase in _IN_A_ROUND and not room.on_hold
            await (self._play_round() if plays else self._advance())
        self.broadcaster.state.run_now()

    def drain(self) -> None:
        self._draining = True
        self.wake()

    def close(self) -> None:
        """Stop its timers. Whoever runs it cancels `run`."""
        self.broadcaster.state.cancel()
        if self._expiry is not None:
            self._expiry.cancel()

    def wake(self) -> None:
        self._change.set()

    def changed(self) -> None:
        """Call this after a member's transition."""
        # Not at once: a member can do such things a hundred times a second.
        self.broadcaster.state.ask()
        self._announce_void()
        self._on_change(self.room)
        self._watch_held_places()
        self.wake()

    def _announce_void(self) -> None:
        match = self.room.match
        if match is not None and match.void and not match.over and match.key != self._void_match:
            self._void_match = match.key
            self.broadcaster.notify(_VOID)

    def _watch_held_places(self) -> None:
        if self._expiry is None and self.room.held_until and not self.room.halted:
            wait = min(self.room.held_until.values()) - time.monotonic()
            self._expiry = asyncio.get_running_loop().call_later(wait, self._expire)

    def _expire(self) -> None:
        self._expiry, gone = None, self.room.expire(time.monotonic())
        self.changed()
        self._on_expired(self.room, gone)

    async def _advance(self) -> None:
        if not phases.advance(self.room, time.monotonic()):
            await self._next_change(phases.deadline(self.room))
        elif self.room.phase is not Phase.PREPARING:
            self._announce_phase()

    async def _play_round(self) -> None:
        room, broadcaster = self.room, self.broadcaster
        loop = (LiveTickLoop if room.options.people else BotTickLoop)(
            room,
            self._controllers.for_round(room, broadcaster.state.ask, broadcaster.notify),
            broadcaster,
            self._budget,
            next_change=self._next_change,
            on_change=self.changed,
        )
        with closing(loop):
            broadcaster.show_new_board()
            self._on_change(room)
            await loop.prepare()
            if room.phase is Phase.PREPARING and not room.on_hold:
                phases.bots_ready(room, time.monotonic())
                self._announce_phase()
            while room.phase is Phase.COUNTDOWN:
                await self._advance()
            await loop.run()
        # Otherwise it was interrupted, and goes on with new controllers.
        if room.phase is Phase.PLAYING:
            phases.end_round(room, time.monotonic())
            self._announce_phase()

    def _announce_phase(self) -> None:
        room, match = self.room, self.room.match
        if room.phase is Phase.FINISHED and match is not None:
            winner = "nobody" if match.champion is None else match.seats[match.champion].name
            ending = "is void, as a player did not come back" if match.void else f"won by {winner}"
            log.info("Room %s: match %d %s.", room.code, match.number, ending)
        self.broadcaster.state.run_now()
        self._on_change(room)

    async def _next_change(self, until: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None if until is None else until - time.monotonic()):
                await self._change.wait()
        self._change.clear()
