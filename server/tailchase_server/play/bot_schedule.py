"""How the ladder and people's challenges share one connected bot."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# After a challenge's round, the ladder stays away for long enough that the next can begin.
BETWEEN_ROUNDS_SECONDS = 3.0
# After this long with challenges, new rounds wait for the ladder to have a turn.
CHALLENGES_SECONDS = 300.0
# How long that turn lasts.
LADDER_SECONDS = 20.0


class BotSchedule:
    """A readers-writer lock, with challenges as the readers, in which neither side starves.

    A ladder game has the bot to itself, so nobody can slow the bot down in a game that counts.
    A challenge waits for that one game, and then comes first.
    """

    def __init__(self, on_available: Callable[[], None], *, on_ladder: bool) -> None:
        self._on_available, self._loop = on_available, asyncio.get_running_loop()
        self._on_ladder, self._reserved = on_ladder, False
        self._waiting: list[asyncio.Event] = []
        self._playing: set[asyncio.Event] = set()
        # Since when challenges have kept the ladder away, if they do.
        self._challenged_at: float | None = None
        # It runs between rounds, and during the ladder's turn.
        self._timer: asyncio.TimerHandle | None = None

    @property
    def challenges(self) -> int:
        """How many are playing or waiting."""
        return len(self._playing) + len(self._waiting)

    @property
    def wanted(self) -> bool:
        """Whether the ladder should let go of it as soon as it can."""
        return self.challenges > 0 and not self._is_ladders_turn

    @property
    def available(self) -> bool:
        """Whether the ladder may `reserve` it now."""
        free = not self._reserved and not self._playing
        return free and (self._challenged_at is None or self._is_ladders_turn)

    @contextmanager
    def reserve(self) -> Iterator[None]:
        assert self.available
        self._reserved = True
        try:
            yield
        finally:
            self._reserved = False
            self._pass_on()

    def join(self) -> asyncio.Event:
        """A challenge's place in line, which is set when it may play. It must `leave`."""
        turn = asyncio.Event()
        self._waiting.append(turn)
        self._pass_on()
        return turn

    def leave(self, turn: asyncio.Event) -> None:
        if turn in self._waiting:
            self._waiting.remove(turn)
        elif turn in self._playing:
            self._playing.remove(turn)
            if not self._playing:
                wait = LADDER_SECONDS if self._is_ladders_turn else BETWEEN_ROUNDS_SECONDS
                self._timer = self._loop.call_later(wait, self._start_afresh)
                self._pass_on()

    @property
    def _is_ladders_turn(self) -> bool:
        if not self._on_ladder or self._challenged_at is None:
            return False
        return self._loop.time() - self._challenged_at >= CHALLENGES_SECONDS

    def _start_afresh(self) -> None:
        self._challenged_at = None
        self._pass_on()

    def _pass_on(self) -> None:
        if self._waiting and not self._reserved and not self._is_ladders_turn:
            self._admit()
        elif self.available:
            self._on_available()

    def _admit(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._challenged_at is None:
            self._challenged_at = self._loop.time()
        while self._waiting:
            turn = self._waiting.pop()
            self._playing.add(turn)
            turn.set()
