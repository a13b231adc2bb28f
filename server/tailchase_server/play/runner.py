"""The one task that takes a room from phase to phase."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress

from tailchase_server.play.audience import Audience
from tailchase_server.play.room import Room
from tailchase_server.play.rounds import BotRound, LiveRound
from tailchase_server.play.series import Series
from tailchase_server.play.venue import Venue
from tailchase_shared.game.settings import MAX_SEED
from tailchase_shared.protocol.rooms import Phase

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, venue: Venue, room: Room, on_change: Callable[[], None]) -> None:
        self._venue, self._timing, self.room = venue, venue.timing, room
        self.audience = Audience(room)
        self._on_change = on_change
        self._change = asyncio.Event()
        self._rounds_played = 0
        room.on_change = self._announce

    async def run(self) -> None:
        """Play match after match. Returns when the server drains."""
        while await self._gather():
            await self._play_match()
        self.audience.state.run_now()
        if self._venue.scores is not None:
            # A result that came after the room had closed would not be shown.
            await self._venue.scores.settle()

    def wake(self) -> None:
        self._change.set()

    def settle(self) -> None:
        """Hand in the match's result, once, if it has one. People who all leave have decided it."""
        room, series = self.room, self.room.series
        if series is None or series.settled or not series.starters or room.board is None:
            return
        if series.over or not series.contenders:
            series.settled = True
            series.note_scores(room.seating.seats, room.board)
            if self._venue.scores is not None:
                self._venue.scores.record(room, series)

    async def _gather(self) -> bool:
        """Wait until a match should start, and say so. False if none may."""
        room = self.room
        while not self._venue.draining:
            self._set_start_timer()
            if self._may_start():
                return True
            await self._changed(until=None if room.paused else room.phase_ends)
        return False

    def _set_start_timer(self) -> None:
        room = self.room
        wanted = any(seat.ready for seat in room.seating.people)
        if room.options.people and wanted != (room.phase_ends is not None):
            room.phase_ends = time.monotonic() + self._timing.start_timer if wanted else None
            # Not at once: a member can do this a hundred times a second.
            self.audience.state.ask()

    def _may_start(self) -> bool:
        room, people = self.room, self.room.seating.people
        timed_out = room.phase_ends is not None and time.monotonic() >= room.phase_ends
        if not room.options.people:
            due = room.phase is Phase.WAITING or (timed_out and not room.paused)
            return due or room.start_ordered
        if room.phase is Phase.WAITING:
            complete = room.seating.free == 0
        else:
            complete = all(seat.ready for seat in people)
        return bool(people) and (complete or timed_out or room.start_ordered)

    async def _play_match(self) -> None:
        room = self.room
        series = room.series = Series(room.seating.line_up_match(), room.options)
        room.matches += 1
        room.champion, room.start_ordered = None, False
        await self._play_round(series)
        while not series.over:
            await self._hold(Phase.ROUND_OVER, self._timing.between_rounds)
            if not series.over:
                await self._play_round(series)
        room.champion = series.champion
        if room.champion is not None:
            room.champion.tally += 1
        winner = "nobody" if room.champion is None else room.champion.name
        log.info("Room %s: match %d won by %s.", room.code, room.matches, winner)
        if room.options.people:
            room.paused = False
        self._enter(
            Phase.FINISHED, None if room.options.people else self._timing.between_ai_matches
        )
        self.settle()

    async def _play_round(self, series: Series) -> None:
        room, line_up, timing = self.room, series.contenders, self._timing
        kind = LiveRound if room.options.people else BotRound
        game = kind(self._venue, room, self.audience, line_up, self._next_seed(), self._changed)
        with closing(game):
            room.seating.line_up_round(line_up)
            room.board, room.round = game.board, series.rounds + 1
            if room.options.people:
                room.speed = room.options.speed
            room.phase, room.phase_ends = Phase.PREPARING, None
            self.audience.show_new_board()
            self._on_change()
            await game.prepare()
            if room.options.people:
                seconds = timing.countdown if series.rounds else timing.first_countdown
                await self._hold(Phase.COUNTDOWN, seconds)
            series.begin()
            self._enter(Phase.PLAYING)
            await game.play()
        series.record(line_up, game.board)

    def _next_seed(self) -> int:
        chosen, played = self.room.options.seed, self._rounds_played
        self._rounds_played += 1
        return secrets.randbelow(MAX_SEED) if chosen is None else chosen + played

    async def _hold(self, phase: Phase, seconds: float) -> None:
        self._enter(phase, seconds)
        await asyncio.sleep(seconds)

    def _enter(self, phase: Phase, seconds: float | None = None) -> None:
        self.room.phase = phase
        self.room.phase_ends = None if seconds is None else time.monotonic() + seconds
        self.audience.state.run_now()
        self._on_change()

    def _announce(self) -> None:
        self.audience.state.ask()
        self._on_change()
        self.wake()

    async def _changed(self, until: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None if until is None else until - time.monotonic()):
                await self._change.wait()
        self._change.clear()
