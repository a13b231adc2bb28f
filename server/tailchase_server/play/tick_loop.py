"""Ticking one round: on the clock for people, or at the bots' pace without them."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from tailchase_server import metrics
from tailchase_server.controllers.base import Controller
from tailchase_server.play.broadcaster import Broadcaster
from tailchase_server.play.clock import Clock, SharedClock
from tailchase_server.room import phases
from tailchase_server.room.room import Room
from tailchase_shared.game.diff import Diff

FRAMES_PER_SECOND = 60
_AI_CATCH_UP_SECONDS = 0.25
_RECAP_SECONDS = 5
# A tick this late is put off once more. The process may have been frozen, and its overdue timers
# must first find out whether another node has taken its rooms.
_FROZEN_SECONDS = 1.0
_STARVED = "The server is too busy for its bots, so this match will not count."


class AiBudget:
    """Shares a number of moves a second equally among the rooms in which only bots are playing."""

    def __init__(self, moves_per_second: int) -> None:
        self._moves_per_second = moves_per_second
        self.rooms: set[Room] = set()

    def pace(self, requests: int) -> float:
        """The ticks a second allowed to one of `rooms`, if each takes this many requests."""
        return self._moves_per_second / len(self.rooms) / requests


class TickLoop(ABC):
    """Takes each controller's move, ticks the room, and broadcasts the diff."""

    def __init__(
        self,
        room: Room,
        controllers: list[Controller],
        broadcaster: Broadcaster,
        budget: AiBudget,
        *,
        next_change: Callable[[], Awaitable[None]],
        on_change: Callable[[], None],
    ) -> None:
        """`next_change` waits until a member does something. `on_change` announces a new speed."""
        assert room.match is not None and room.board is not None
        self._room, self._match, self._board = room, room.match, room.board
        self._controllers, self._broadcaster, self._budget = controllers, broadcaster, budget
        self._next_change, self._on_change = next_change, on_change
        self._bots = {index for index, seat in enumerate(room.match.seats) if seat.bot is not None}

    async def prepare(self) -> None:
        await asyncio.gather(*(self._controllers[index].prepare() for index in self._bots))

    @abstractmethod
    async def run(self) -> None:
        """Tick until the round ends."""

    def close(self) -> None:
        self._budget.rooms.discard(self._room)
        for controller in self._controllers:
            controller.close()

    def _tick(self) -> Diff:
        snakes, moves = self._board.snakes, []
        for index, controller in enumerate(self._controllers):
            moves.append(controller.move() if snakes[index].death is None else None)
        diff = phases.tick(self._room, moves)
        self._broadcaster.add(diff)
        for controller in self._controllers:
            controller.observe(diff)
        return diff

    def _explained_seats(self) -> set[int]:
        wanted = {seat for seats in self._room.explaining.values() for seat in seats}
        return wanted and wanted.intersection(self._board.living())

    def _publish(self, index: int, reasoning: bytes) -> None:
        phases.note_explained(self._room)
        self._broadcaster.explain(index, reasoning)

    async def _explain(self) -> None:
        """Send the reasoning behind the moves already chosen, to those who ask for it."""
        for index in self._explained_seats():
            if (reasoning := await self._controllers[index].explain()) is not None:
                self._publish(index, reasoning)

    async def _sit_out_pause(self, clock: Clock | SharedClock, gap: float) -> None:
        """However fast members ask, steps and explanations come `gap` seconds apart."""
        while phases.round_goes_on(self._room) and not phases.may_tick(self._room):
            await self._broadcaster.flush()
            await self._explain()
            await self._next_change()
            await asyncio.sleep(gap)
        clock.restart()


class LiveTickLoop(TickLoop):
    """People are playing, so no bot is waited for. Where plans may be shown, the reasoning of a
    match's last seconds is held back until it is over, so that the match still counts."""

    async def run(self) -> None:
        room = self._room
        clock = self._clock = SharedClock()
        self._held: deque[bytes] = deque(maxlen=_RECAP_SECONDS * room.speed * len(self._bots))
        self._diff: Diff | None = None
        self._hurrying = phases.only_bots_live(room)
        self._think_ahead()
        while phases.round_goes_on(room):
            self._speed, self._starved = room.speed, self._match.starved
            await clock.run(room.speed, self._play, self._send, self._think_if_routine)
            if self._diff is not None:
                await self._follow_up()
            elif room.paused:
                await self._sit_out_pause(clock, 1 / FRAMES_PER_SECOND)
        if self._match.over and not self._match.explained:
            for reasoning in self._held:
                self._broadcaster.reveal(reasoning)

    # The stages of a tick. Where one returns False, `_follow_up` does the rest in the room's task.

    def _play(self) -> bool:
        self._diff = None
        if self._clock.lateness > _FROZEN_SECONDS:
            self._note_lateness()
        elif not self._room.paused and phases.round_goes_on(self._room):
            self._diff = self._tick()
        return self._diff is not None

    def _send(self) -> bool:
        self._sent = self._broadcaster.flush_at_once()
        if self._sent:
            self._note_lateness()
        return self._sent

    def _think_if_routine(self) -> bool:
        room, diff = self._room, self._diff
        if diff is None or diff.deaths or diff.outcome is not None or self._hurrying:
            return False
        if room.speed != self._speed or self._match.starved != self._starved:
            return False
        self._think_ahead()
        return True

    async def _follow_up(self) -> None:
        if not self._sent:
            await self._broadcaster.flush()
            self._note_lateness()
        if self._match.starved and not self._starved:
            metrics.STARVED_MATCHES.inc()
            self._broadcaster.notify(_STARVED)
        thinking = self._think_ahead()
        if thinking and phases.only_bots_live(self._room):
            await self._hurry(thinking)
        if self._room.speed != self._speed:
            self._on_change()

    def _note_lateness(self) -> None:
        """The ticks that a stall costs count as late too, or a long one would hardly show."""
        lateness = self._clock.lateness
        metrics.TICK_LATENESS.observe(lateness, times=1 + self._clock.ticks_lost(lateness))

    def _think_ahead(self) -> list[asyncio.Future[Any]]:
        room, board, thinking = self._room, self._board, []
        explained = self._explained_seats() if room.explaining else ()
        hold = self._held.append if room.policy.show_plans else None
        for index, snake in enumerate(board.snakes) if board.outcome is None else ():
            publish = partial(self._publish, index) if index in explained else hold
            if snake.death is None and (job := self._controllers[index].think_ahead(publish)):
                thinking.append(job)
        return thinking

    async def _hurry(self, thinking: list[asyncio.Future[Any]]) -> None:
        """It goes only as fast as the bots answer, so that it takes no other room's time."""
        self._hurrying = True
        self._budget.rooms.add(self._room)
        phases.hurry(self._room, int(self._budget.pace(len(self._bots))))
        await asyncio.wait(thinking, timeout=1 / self._room.options.speed)


class BotTickLoop(TickLoop):
    """Every bot is waited for, so the speed is a ceiling and a seed decides the round."""

    async def run(self) -> None:
        room, clock, shown_at = self._room, Clock(), 0.0
        self._budget.rooms.add(room)
        while phases.round_goes_on(room):
            await asyncio.gather(*(bot.think() for bot in self._controllers))
            pace = self._budget.pace(len(self._bots) + len(self._explained_seats()))
            speed, now = pace if room.paused else min(room.speed, pace), time.monotonic()
            # Ticks wait until here so that a board and the reasoning about it arrive together.
            if speed <= FRAMES_PER_SECOND or now - shown_at >= 1 / FRAMES_PER_SECOND:
                shown_at = now
                await self._broadcaster.flush()
                await self._explain()
            while await clock.wait(1 / speed, catch_up=_AI_CATCH_UP_SECONDS) > _FROZEN_SECONDS:
                pass
            if room.paused:
                await self._sit_out_pause(clock, 1 / pace)
            if phases.round_goes_on(room):
                self._tick()
        await self._broadcaster.flush()
