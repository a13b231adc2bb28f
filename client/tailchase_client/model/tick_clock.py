"""Which tick to show at which time. Times are whole milliseconds on the client's own clock."""

from collections import deque

from tailchase_client.model.latency import MAX_JITTER_MS, percentile

_SAMPLES = 32
# The time that a frame takes to reach the screen, and a key to reach the socket.
_KEY_MARGIN_MS = 20
_ARRIVAL_MARGIN_MS = 10
_MAX_LEAD_MS = 750
# When ticks stop coming, a snake is drawn on for this long.
_COAST_MS = 300
# The most that one frame is shortened or lengthened, in thousandths of a tick. Running early costs
# no turn, so the clock is quicker to go that way.
_SLEW_EARLIER = 100
_SLEW_LATER = 50
# A larger error is put right at once.
_JUMP_MS = 100
_STEADY_TICKS = 4


class TickClock:
    """Paces the frames of one stretch of play at one speed, steadily however ticks arrive.

    A player's clock runs a round trip ahead of the arrivals, so that a key pressed during a frame
    reaches the server before the next tick. A spectator's runs just behind them.
    """

    def __init__(self, speed: int, tick: int, due: int, round_trip: int | None) -> None:
        """`tick` arrives at the time `due`. A spectator has no `round_trip`."""
        self.speed = speed
        # For each recent tick, when tick 0 would have arrived had it been delayed as much.
        self._offsets = deque([due - self._duration(tick)], maxlen=_SAMPLES)
        # How many ticks the confirmed board is drawn behind the frame's tick.
        self.behind = 0
        self._origin = self._measure(round_trip)

    def observe(self, tick: int, now: int, round_trip: int | None) -> None:
        """Note that a tick has arrived."""
        self._offsets.append(now - self._duration(tick))
        self._forget_old_pace()
        error = self._measure(round_trip) - self._origin
        # The first tick is obeyed, since the clock's start only roughly marked one.
        if len(self._offsets) > 2 and abs(error) <= _JUMP_MS:
            error = max(-(_SLEW_EARLIER // self.speed), error)
            error = min(max(1, _SLEW_LATER // self.speed), error)
        self._origin += error

    def tick_at(self, now: int) -> int:
        return (now - self._origin) * self.speed // 1000

    def time_of(self, tick: int) -> int:
        return self._origin + self._duration(tick)

    @property
    def reach(self) -> int:
        """The most ticks that a frame may be ahead of the last one confirmed."""
        return self.behind + ticks_in(_COAST_MS, self.speed)

    def _forget_old_pace(self) -> None:
        """Ticks that come much later than before, but evenly, mean that the server lost time.
        Those that the network held up come in a burst."""
        recent = list(self._offsets)[-_STEADY_TICKS:]
        steady = (max(recent) - min(recent)) * self.speed < 1000
        if steady and min(recent) > min(self._offsets) + _JUMP_MS:
            self._offsets = deque(recent, maxlen=_SAMPLES)

    def _measure(self, round_trip: int | None) -> int:
        """Update `behind`, and return the time at which tick 0 should have been shown."""
        earliest = min(self._offsets)
        arrived = min(percentile(self._offsets, 90), earliest + MAX_JITTER_MS) + _ARRIVAL_MARGIN_MS
        if round_trip is None:
            return arrived
        origin = earliest - min(round_trip + _KEY_MARGIN_MS, _MAX_LEAD_MS)
        # Each change makes the rivals skip or wait, so it shrinks only with time to spare.
        least = ticks_in(arrived - origin, self.speed)
        most = ticks_in(arrived - origin + _KEY_MARGIN_MS, self.speed)
        self.behind = max(least, min(self.behind, most))
        return origin

    def _duration(self, ticks: int) -> int:
        return (ticks * 1000 + self.speed - 1) // self.speed


def ticks_in(milliseconds: int, speed: int) -> int:
    """Rounds up."""
    return (milliseconds * speed + 999) // 1000
