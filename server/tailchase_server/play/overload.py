"""Whether the server's loop has time for another room."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tailchase_server import metrics
from tailchase_server.room.room import Room
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.rooms import Phase

log = logging.getLogger(__name__)

# The shares of the loop's time above which rooms are refused, and below which they no longer are.
REFUSE_ABOVE = 0.9
ADMIT_BELOW = 0.8
# Fewer rooms and members than this are not what keeps a machine busy, so refusing would not help.
LEAST_SIZE = 250
SAMPLE_SECONDS = 0.25
# The share is the mean of this many. A stall, however long, is only one of them.
SAMPLES = 12
# What a new room is expected to cost the loop for each move of each snake.
MOVE_SECONDS = 50e-6
# A room that has not begun to play by then is no longer expected to.
EXPECTED_SECONDS = 10.0
# At its limit a server refuses and admits by turns. Gaps shorter than this are within one episode.
_EPISODE_GAP_SECONDS = 60.0
_SCHEDULER_FIGURES = Path("/proc/thread-self/schedstat")
_REFUSING = "Refusing new rooms: the server is %.0f%% busy, and its newest rooms will add %.0f%%."
TOO_BUSY = "The server is too busy for another room. Join one, or try again later."


def busy_seconds() -> float:
    """For how long this thread has run or, where the system tells, waited for a processor."""
    try:
        waited = int(_SCHEDULER_FIGURES.read_bytes().split()[1]) / 1e9
    except (OSError, IndexError):
        waited = 0.0
    return time.thread_time() + waited


@dataclass(slots=True)
class _NewRoom:
    share: float
    expected_until: float
    # How many of the samples were taken before it played.
    unseen: int = SAMPLES

    @property
    def allowance(self) -> float:
        return self.share * self.unseen / SAMPLES


class Overload:
    """Refuses rooms while the loop is nearly always busy, or will be once the newest rooms play.

    Ticks turn late only when no idle time is left, so this gives warning where lateness would not.
    It takes samples for as long as any room is open.
    """

    def __init__(self, size: Callable[[], int]) -> None:
        """`size` counts the rooms and their members."""
        self._size = size
        self._shares = deque([0.0] * SAMPLES, maxlen=SAMPLES)
        self._new: dict[Room, _NewRoom] = {}
        self._allowance = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._episode_ends = 0.0
        self.refusing = False

    def check(self) -> None:
        if self.refusing:
            metrics.ROOMS_REFUSED.labels("busy").inc()
            raise RefusedError(Reason.FULL, TOO_BUSY)

    def opened(self, room: Room) -> None:
        options = room.options
        # AI-only rooms share one budget of moves, so another adds little.
        if options.people:
            share = options.speed * options.snakes * MOVE_SECONDS
            self._new[room] = _NewRoom(share, time.monotonic() + EXPECTED_SECONDS)
            self._allowance += share
        if self._timer is None:
            self._sample_later(time.monotonic(), busy_seconds())
        self._review()

    def closed(self, room: Room) -> None:
        if (new := self._new.pop(room, None)) is not None:
            self._allowance -= new.allowance
        if self._timer is not None and not self._size():
            self._timer.cancel()
            self._timer = None
            self._shares.extend([0.0] * SAMPLES)
        self._review()

    def _sample_later(self, now: float, busy: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(SAMPLE_SECONDS, self._sample, now, busy)

    def _sample(self, since: float, busy_before: float) -> None:
        now, busy = time.monotonic(), busy_seconds()
        self._sample_later(now, busy)
        # It jumps if the system's figures could be read only one of the two times.
        self._shares.append(max(0.0, min(1.0, (busy - busy_before) / (now - since))))
        for room, new in list(self._new.items()):
            if room.phase is Phase.PLAYING or now >= new.expected_until:
                new.unseen -= 1
                if not new.unseen:
                    del self._new[room]
        self._allowance = sum(new.allowance for new in self._new.values())
        self._review()

    def _review(self) -> None:
        busy = sum(self._shares) / SAMPLES
        limit = ADMIT_BELOW if self.refusing else REFUSE_ABOVE
        self.refusing = busy + self._allowance > limit and self._size() >= LEAST_SIZE
        metrics.LOOP_BUSY.set(busy)
        metrics.OVERLOADED.set(self.refusing)
        if self.refusing:
            now = time.monotonic()
            if now >= self._episode_ends:
                log.warning(_REFUSING, 100 * busy, 100 * self._allowance)
            self._episode_ends = now + _EPISODE_GAP_SECONDS
