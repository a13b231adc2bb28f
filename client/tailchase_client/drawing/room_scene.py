"""The scene that shows a live room."""

import math
import time

from tailchase_client.drawing.scene import Scene, fallen
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.prediction import Frame
from tailchase_shared.protocol.rooms import Phase

_CRASH_SECONDS = 0.3
# Faster than this, flashes would be a strobe.
_MAX_FLASH_SPEED = 30


class RoomScene:
    """Builds a room's scene for each frame. It remembers whose reasoning is wanted, and when a
    crash was first shown."""

    def __init__(self, room: ClientRoom, *, practice: bool, explaining: bool) -> None:
        self._room, self.explaining, self.bot_number = room, explaining, 0
        self._always_explaining = explaining
        self.plans_hidden = bool(room.options.people) and not practice
        self._crash: tuple[int, ...] = ()
        self._flash_ends = 0.0

    @property
    def explainable(self) -> tuple[int, ...]:
        """The seats whose reasoning may be asked for."""
        room = self._room
        snakes = 0 if room.board is None or self.plans_hidden else len(room.board.snakes)
        return tuple(seat for seat in range(snakes) if room.state.seats[seat].member is None)

    @property
    def looking_back(self) -> bool:
        """Whether people are looking at a result, so that reasoning is about that match."""
        return bool(self._room.options.people) and self._room.state.phase is Phase.FINISHED

    @property
    def flash_left(self) -> float:
        """The seconds until the flash of a crash ends."""
        return max(0.0, self._flash_ends - time.monotonic())

    def compose(self, frame: Frame, layout: str, *, motion: bool) -> Scene:
        room, state, own, board = self._room, self._room.state, self._room.own_snakes, frame.board
        scene = Scene(board, state.seats, own, state.wins_needed, history=room.history)
        scene.projected, scene.food = frame.snakes, frame.food
        scene.fallen = fallen(board, room.deaths, room.deaths_tick, own)
        if frame.counting_down:
            scene.countdown = None if state.paused else max(1, math.ceil(room.seconds_left or 0))
            scene.pointers = ("ARROWS", layout.upper()) if len(own) > 1 else ("YOU",)
        if motion and state.speed <= _MAX_FLASH_SPEED:
            scene.fed = () if board.outcome else frame.fed
            scene.crash = self._just_crashed(board.tick)
        if self.looking_back:
            # An overlay that stayed on would stop the rematch from counting.
            self.explaining = self._always_explaining
        if self.explaining and (bots := self.explainable):
            living = tuple(seat for seat in bots if board.snakes[seat].alive) or bots
            scene.explained = living[self.bot_number % len(living)]
            scene.explanation = room.reasoning(scene.explained)
        return scene

    def _just_crashed(self, tick: int) -> bool:
        room = self._room
        crash = (room.state.match, room.state.round, room.deaths_tick)
        if room.deaths and room.deaths_tick <= tick and crash != self._crash:
            self._crash, self._flash_ends = crash, time.monotonic() + _CRASH_SECONDS
        return self.flash_left > 0
