"""Ticking one round: on the clock for people, or at the bots' pace without them."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import partial

from tailchase_server import metrics
from tailchase_server.bots.remote import RemoteBot
from tailchase_server.play.audience import Audience
from tailchase_server.play.clock import Clock
from tailchase_server.play.room import Room
from tailchase_server.play.seats import Seat
from tailchase_server.play.venue import Venue
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.rooms import MAX_SPEED_WITH_PEOPLE

STAND_IN = "classic"
FRAMES_PER_SECOND = 60
# Once every person is out, the bots finish up to this many times faster.
_HURRY = 4
_FOOD_PER_SPEED_UP = 3
_AI_CATCH_UP_SECONDS = 0.25
_FAULT_LINES = 20
_FAULT_WIDTH = 200


class Round(ABC):
    def __init__(
        self,
        venue: Venue,
        room: Room,
        audience: Audience,
        line_up: list[Seat],
        seed: int,
        changed: Callable[[], Awaitable[None]],
    ) -> None:
        """`changed` waits until a member does something to the room."""
        self._venue, self._room, self._audience, self._changed = venue, room, audience, changed
        self._line_up = line_up
        options = room.options
        self._match = Game(
            options.settings, len(line_up), seed, bots_only=not options.people, fits=options.snakes
        )
        self.board = self._match.board
        self._bots = {
            index: self._seat_bot(index, seat.bot)
            for index, seat in enumerate(line_up)
            if seat.bot is not None
        }

    async def prepare(self) -> None:
        await asyncio.gather(*(bot.prepare() for bot in self._bots.values()))

    @abstractmethod
    async def play(self) -> None:
        """Tick until the board has an outcome."""

    def close(self) -> None:
        self._venue.ai_rooms.discard(self._room)
        for bot in self._bots.values():
            bot.close()

    def _seat_bot(self, index: int, name: str) -> RemoteBot:
        options, venue, seed = self._room.options, self._venue, self._match.bot_seed(index)
        speed = options.speed if options.people else None
        ration = venue.stand_in_moves if self._line_up[index].bot is None else None
        offer = venue.roster[name]
        return RemoteBot(venue.pool, offer, self.board, index, seed, speed=speed, ration=ration)

    def _advance(self) -> None:
        diff = self._match.advance([self._move(index) for index in range(len(self._line_up))])
        self._audience.add(diff)
        for index, bot in self._bots.items():
            bot.observe(diff)
            self._report_faults(self._line_up[index], bot)

    def _move(self, index: int) -> Direction | None:
        seat, snake = self._line_up[index], self.board.snakes[index]
        if seat.left or not snake.alive:
            return None
        return self._bots[index].move() if index in self._bots else seat.turns.pop(snake.heading)

    def _report_faults(self, seat: Seat, bot: RemoteBot) -> None:
        if seat.bot is not None and bot.faults != seat.faults:
            seat.faults = bot.faults
            # A traceback shows the host's paths and code.
            lines = bot.fault.splitlines()[-_FAULT_LINES:] if self._venue.practice else []
            seat.fault = tuple(line[:_FAULT_WIDTH] for line in lines)
            self._audience.state.ask()

    def _living_bots(self) -> dict[int, RemoteBot]:
        return {index: bot for index, bot in self._bots.items() if self.board.snakes[index].alive}

    def _explained_bots(self) -> set[int]:
        return self._audience.explained_seats() & self._living_bots().keys()

    def _publish(self, index: int, reasoning: bytes) -> None:
        if self._room.series is not None:
            self._room.series.explained = True
        self._audience.explain(index, reasoning)

    async def _explain(self) -> None:
        """Send the reasoning behind the moves already chosen, to those who ask for it."""
        for index in self._explained_bots():
            if (reasoning := await self._bots[index].explain()) is not None:
                self._publish(index, reasoning)

    async def _sit_out_pause(self, clock: Clock, gap: float) -> None:
        """However fast members ask, steps and explanations come `gap` seconds apart."""
        room = self._room
        while room.paused and not room.steps:
            await self._audience.flush()
            await self._explain()
            await self._changed()
            await asyncio.sleep(gap)
        room.steps = max(0, room.steps - 1)
        clock.restart()


class LiveRound(Round):
    """People are playing, so no bot is waited for."""

    async def play(self) -> None:
        room, clock = self._room, Clock()
        self._think()
        while self.board.outcome is None:
            interval = 1 / room.speed
            metrics.TICK_LATENESS.observe(await clock.wait(interval, catch_up=interval / 2))
            if room.paused:
                await self._sit_out_pause(clock, 1 / FRAMES_PER_SECOND)
                continue
            self._seat_stand_ins(interval)
            self._advance()
            await self._audience.flush()
            self._adjust_speed()
            self._think()

    def _think(self) -> None:
        if self._bots and self.board.outcome is None:
            explained = self._audience.explained_seats() if self._venue.practice else ()
            for index, bot in self._living_bots().items():
                bot.think(partial(self._publish, index) if index in explained else None)

    def _seat_stand_ins(self, interval: float) -> None:
        for index, seat in enumerate(self._line_up):
            if seat.away and self.board.snakes[index].alive:
                seat.stand_in_seconds += interval
                # Turns that were already on their way are still the player's.
                if index not in self._bots and seat.turns.next is None:
                    self._bots[index] = self._seat_bot(index, STAND_IN)
                if index in self._bots:
                    seat.turns.clear()
            elif seat.bot is None and index in self._bots:
                self._bots.pop(index).close()

    def _adjust_speed(self) -> None:
        room, snakes = self._room, self.board.snakes
        speed = room.options.speed
        if room.options.speed_up:
            speed += snakes[0].score // _FOOD_PER_SPEED_UP
        elif self._bots and self.board.outcome is None and not self._anyone_alive():
            self._venue.ai_rooms.add(room)
            speed = max(speed, min(speed * _HURRY, int(self._venue.ai_pace(len(self._bots)))))
        speed = min(speed, MAX_SPEED_WITH_PEOPLE)
        if speed != room.speed:
            room.speed = speed
            for bot in self._bots.values():
                bot.set_speed(speed)
            room.on_change()

    def _anyone_alive(self) -> bool:
        return any(self._line_up[index].bot is None for index in self.board.living())


class BotRound(Round):
    """Every bot is waited for, so the speed is a ceiling and a seed decides the match."""

    async def play(self) -> None:
        room, clock, shown_at = self._room, Clock(), 0.0
        self._venue.ai_rooms.add(room)
        while self.board.outcome is None:
            for job in [bot.think() for bot in self._living_bots().values()]:
                await job
            pace, now = self._pace(), time.monotonic()
            speed = pace if room.paused else min(room.speed, pace)
            # Ticks wait until here so that a board and the reasoning about it arrive together.
            if speed <= FRAMES_PER_SECOND or now - shown_at >= 1 / FRAMES_PER_SECOND:
                shown_at = now
                await self._audience.flush()
                await self._explain()
            await clock.wait(1 / speed, catch_up=_AI_CATCH_UP_SECONDS)
            if room.paused:
                await self._sit_out_pause(clock, 1 / pace)
            self._advance()
        await self._audience.flush()

    def _pace(self) -> float:
        return self._venue.ai_pace(len(self._bots) + len(self._explained_bots()))
