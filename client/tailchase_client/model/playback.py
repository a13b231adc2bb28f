"""Playing a replay against the clock."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress

from tailchase_client.model.history import LengthHistory
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.game.diff import Death
from tailchase_shared.protocol.rooms import MAX_SPEED

_BETWEEN_GAMES_SECONDS = 1.5
_CHART_SAMPLES = 32


class Playback:
    """Moves through a replay at a chosen speed. It stops at a damaged block and does not raise."""

    def __init__(self, replay: Replay, clock: Callable[[], float]) -> None:
        self.replay, self._clock = replay, clock
        self.speed = max(1, min(replay.game.info.speed, MAX_SPEED))
        self.playing = True
        # Why it cannot go on, if it met a damaged block.
        self.problem: str | None = None
        self._counted_at = self._clock()
        self._histories: dict[int, LengthHistory] = {}

    @property
    def deaths(self) -> tuple[Death, ...]:
        """The deaths on the tick that is shown."""
        diff = self.replay.last_diff
        return () if diff is None else diff.deaths

    def seek(self, position: int) -> None:
        self.problem, self._counted_at = None, self._clock()
        try:
            self.replay.seek(position)
        except ReplayError as error:
            self.problem, self.playing = str(error), False

    def toggle(self) -> None:
        self.playing = not self.playing
        at_end = self.replay.position == self.replay.last
        self.seek(0 if at_end and self.playing else self.replay.position)

    def next_death(self) -> None:
        """Pause at the next death. After the last death it goes back to the first."""
        marks, self.playing = self.replay.marks or [self.replay.last], False
        self.seek(marks[bisect_right(marks, self.replay.position) % len(marks)])

    def advance(self) -> float | None:
        """Catch up with the clock. Returns the seconds until the next tick, or None if paused."""
        replay, now = self.replay, self._clock()
        self.playing = self.playing and replay.position < replay.last
        if not self.playing:
            return None
        between = replay.position == replay.game.last
        interval = _BETWEEN_GAMES_SECONDS if between else 1 / self.speed
        if due := int((now - self._counted_at) / interval):
            counted_at = self._counted_at + due * interval
            self.seek(
                replay.position + 1 if between else min(replay.position + due, replay.game.last)
            )
            self._counted_at = counted_at
        return max(0.0, self._counted_at + interval - now)

    def history(self) -> LengthHistory:
        """Lengths across the whole of the present game."""
        replay, game = self.replay, self.replay.game
        if game.number not in self._histories:
            history, position = LengthHistory(), replay.position
            stride = max(1, (game.last - game.first) // _CHART_SAMPLES)
            with suppress(ReplayError):
                for sampled in range(game.first, game.last + 1, stride):
                    replay.seek(sampled)
                    history.note(replay.board)
            self.seek(position)
            self._histories[game.number] = history
        return self._histories[game.number]
