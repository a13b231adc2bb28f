"""Playing many games at once, in processes that can be killed.

A bot stuck in compiled code cannot be interrupted, so each worker shows whose code it is running.
When one hangs or crashes, its game starts again in a new worker, and from that tick on the bot is
not asked. Games repeat, so the result is as if the bot had been stopped in place.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait

from tailchase_server.arena.fixture import Fixture
from tailchase_server.arena.game import FINISHING, PREPARING, Absence, Heartbeat
from tailchase_server.arena.results import GameResult
from tailchase_server.bots.base import PREPARE_SECONDS
from tailchase_shared.errors import TailchaseError

HANG_SECONDS = 30
_POLL_SECONDS = 0.1
# How long a worker that is told to stop has to release its bots.
_GRACE_SECONDS = 2.0
_NOBODY = -1


class _Pulse(ctypes.Structure):
    """Memory that a worker shares with the arena."""

    _fields_ = (
        ("beats", ctypes.c_int64),
        ("seat", ctypes.c_int64),
        ("tick", ctypes.c_int64),
        ("stop", ctypes.c_bool),
    )


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def play_all(
    fixtures: Iterable[Fixture],
    jobs: int,
    hang_seconds: float = HANG_SECONDS,
    stopped: Callable[[], bool] = lambda: False,
) -> Generator[tuple[Fixture, GameResult], None, None]:
    """Each game as it finishes, in any order, until all are played or `stopped()` is true."""
    waiting = iter(fixtures)
    workers: list[_Worker] = []
    try:
        while len(workers) < jobs and (first := next(waiting, None)):
            workers.append(_Worker(first, hang_seconds))
        busy = workers.copy()
        while busy and not stopped():
            ready = wait([worker.pipe for worker in busy], _POLL_SECONDS)
            for worker in busy.copy():
                if worker.pipe not in ready:
                    worker.check_pulse()
                elif (result := worker.collect()) is not None:
                    yield worker.fixture, result
                    if following := next(waiting, None):
                        worker.assign(following)
                    else:
                        busy.remove(worker)
    finally:
        for worker in workers:
            worker.ask_to_stop()
        deadline = time.monotonic() + _GRACE_SECONDS
        for worker in workers:
            worker.end(max(0.0, deadline - time.monotonic()))


class _Worker:
    pipe: Connection
    fixture: Fixture
    # The pulse's count when it last changed, and the polls and time since.
    _beats: int
    _polls: int
    _since: float

    def __init__(self, fixture: Fixture, hang_seconds: float) -> None:
        self._hang_seconds = hang_seconds
        self._launch(fixture)

    def assign(self, fixture: Fixture) -> None:
        self.fixture = fixture
        # If the worker has died, `collect` finds out.
        with suppress(OSError):
            self.pipe.send(fixture)

    def collect(self) -> GameResult | None:
        """The finished game, or None if the worker died and the game has started again."""
        try:
            answer: GameResult | TailchaseError = self.pipe.recv()
        except (EOFError, OSError):
            self._start_again("It crashed the process it ran in")
            return None
        if isinstance(answer, TailchaseError):
            raise answer
        return answer

    def check_pulse(self) -> None:
        pulse = self._pulse
        if pulse.beats != self._beats or pulse.seat == _NOBODY:
            self._beats, self._polls = pulse.beats, 0
            self._since = time.monotonic()
            return
        # Counting polls as well means that a suspended arena does not wake up to find hangs.
        self._polls += 1
        limit = PREPARE_SECONDS if pulse.tick == PREPARING else self._hang_seconds
        if min(time.monotonic() - self._since, self._polls * _POLL_SECONDS) > limit:
            self._start_again(f"It hung for {limit:g} s")

    def ask_to_stop(self) -> None:
        self._pulse.stop = True
        self.pipe.close()

    def end(self, patience: float) -> None:
        self._process.join(patience)
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _launch(self, fixture: Fixture) -> None:
        context = multiprocessing.get_context("spawn")
        self._pulse = context.RawValue(_Pulse, 0, _NOBODY, 0, False)
        self._beats, self._polls, self._since = 0, 0, time.monotonic()
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._pulse))
        # Ctrl+C is the arena's to handle. The child inherits this, so it is deaf from its start.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()
        self.assign(fixture)

    def _start_again(self, what: str) -> None:
        self.end(0)
        seat, tick, fixture = self._pulse.seat, self._pulse.tick, self.fixture
        if seat == _NOBODY:
            raise TailchaseError(f"The process playing seed {fixture.seed} ended unexpectedly.")
        absence = Absence(tick, f"{what}, and was not asked again in that game.")
        self._launch(replace(fixture, absences={**fixture.absences, seat: absence}))


def _work(pipe: Connection, pulse: _Pulse) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The arena's standard output may be JSON or CSV, which a bot's print must not spoil.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_follow_parent, args=(pulse,), daemon=True).start()

    def heartbeat(seat: int | None, tick: int) -> None:
        if pulse.stop and seat is not None and tick != FINISHING:
            raise SystemExit
        pulse.beats += 1
        pulse.tick, pulse.seat = tick, _NOBODY if seat is None else seat

    with suppress(EOFError, OSError):
        while True:
            pipe.send(_play(pipe.recv(), heartbeat))


def _play(fixture: Fixture, heartbeat: Heartbeat) -> GameResult | TailchaseError:
    try:
        return fixture.play(heartbeat)
    except TailchaseError as error:
        return TailchaseError(str(error))
    except OSError as error:
        return TailchaseError(f"Cannot write the game with seed {fixture.seed}: {error.strerror}.")


def _follow_parent(pulse: _Pulse) -> None:
    """Never outlive the arena, however it ends."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    pulse.stop = True
    time.sleep(_GRACE_SECONDS)
    os._exit(1)
