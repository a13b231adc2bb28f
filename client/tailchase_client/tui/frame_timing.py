"""Which frame a player was looking at when they pressed a key."""

import math


class FrameTiming:
    """Allows for the time between drawing a frame and writing it to the terminal, which on a busy
    machine is a good part of a tick. All times are seconds on Textual's clock."""

    def __init__(self) -> None:
        self._tick: int | None = None
        self._drawn_at = self._written_at = 0.0

    def drawing(self, tick: int, now: float, last_write: float) -> None:
        """`last_write` is when the app last wrote to the terminal."""
        self._note(last_write)
        if tick != self._tick:
            self._tick, self._drawn_at, self._written_at = tick, now, math.inf

    def counts_as(self, pressed_at: float, last_write: float) -> float:
        """A key that came before the newest frame was written counts as before it was drawn."""
        self._note(last_write)
        if pressed_at >= self._written_at:
            return pressed_at
        # The model rounds times to whole milliseconds.
        return min(pressed_at, self._drawn_at - 0.002)

    def _note(self, last_write: float) -> None:
        if last_write >= self._drawn_at:
            self._written_at = min(self._written_at, last_write)
