"""A Python file as a bot. It runs in a process of its own, where it can harm only its own moves."""

import math
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic

from msgspec import json

from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.external.outsider import BotError, Outsider, one_line, stand_in, too_late
from tailchase_server.bots.external.pipe import GRACE_SECONDS, LOAD_SECONDS, Answer, Ask, Load
from tailchase_shared.game.board import Board

# After this many hangs or exits in one match it is not started again.
MAX_CRASHES = 3
# How long a hung process has to say where it is stuck, once its input is closed.
LAST_WORDS_SECONDS = 0.2
_RUNNER = "tailchase_server.bots.external.runner"


class _Process:
    """Owes one answer for each line it was sent, and is sent nothing while it owes one."""

    def __init__(self, load: Load) -> None:
        self._process = subprocess.Popen(
            # -P keeps files in the working folder from shadowing our imports.
            [sys.executable, "-P", "-m", _RUNNER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Sets of strings then iterate alike in every run, so that a seed repeats a match.
            env={"PYTHONHASHSEED": "0", **os.environ},
            # Out of reach of Ctrl+C, and of the terminal.
            start_new_session=True,
        )
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        self.loaded = False
        self.send(load, LOAD_SECONDS)

    def send(self, message: Load | Ask, patience: float) -> None:
        assert self._process.stdin is not None
        self.owes, self._hung_at = True, monotonic() + patience
        # If it has ended, `receive` finds out.
        with suppress(OSError):
            self._process.stdin.write(json.encode(message) + b"\n")
            self._process.stdin.flush()

    def receive(self, deadline: float) -> Answer | None:
        """None if the deadline comes first. Raises BotError if it has hung or ended."""
        line = b""
        with suppress(Empty):
            line = self._lines.get(timeout=max(0.0, min(deadline, self._hung_at) - monotonic()))
            with suppress(ValueError):
                answer = json.decode(line, type=Answer)
                self.owes = False
                return answer
            if monotonic() < self._hung_at:
                raise BotError(f"Its process ended with status {self.end(GRACE_SECONDS)}.")
        if deadline < self._hung_at:
            return None
        gist = "It hung." if self.loaded else f"Loading took over {LOAD_SECONDS:g} s."
        raise BotError(self._last_words() + gist)

    def end(self, patience: float = 0.0) -> int:
        assert self._process.stdin is not None
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()

    def _last_words(self) -> str:
        """Where it is stuck, unless that is in compiled code or it has already ended itself."""
        assert self._process.stdin is not None
        with suppress(OSError, Empty, ValueError):
            self._process.stdin.close()
            return json.decode(self._lines.get(timeout=LAST_WORDS_SECONDS), type=Answer).fault or ""
        return ""

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")


class PythonBot(Outsider):
    """Whatever goes wrong, even with loading, shows as the fault of a move that goes straight."""

    def __init__(self, board: Board, seat: int, seed: int, path: Path, timeout_ms: int) -> None:
        super().__init__(board, seat, seed, timeout_ms)
        self._process: _Process | None = None
        self._crashes = 0
        # Why it makes no more moves in this match.
        self._broken: BotError | None = None
        try:
            self._load = Load(os.fsencode(path), path.read_bytes(), seat, seed)
        except OSError as error:
            self._broken = BotError(f"Cannot read {path.name}: {error.strerror}.")
        with suppress(BotError):
            self._idle_process(math.inf)

    def decide(self, board: Board, limits: Limits) -> Decision:
        try:
            answer = self._ask(board, limits)
        except BotError as error:
            return stand_in(board.snakes[self.seat].heading, error)
        reason = one_line(answer.reason) or f"It chose {answer.move.word}"
        return Decision(answer.move, reason, answer.path)

    def finish(self, board: Board) -> None:
        if self._process is not None:
            self._process.end()
            self._process = None

    def _ask(self, board: Board, limits: Limits) -> Answer:
        # With no clock running, waiting out an earlier move costs this one none of its time.
        deadline = math.inf if limits.seconds is None else monotonic() + limits.seconds
        allowance = self._allowance(limits)
        process = self._idle_process(deadline)
        seconds = min(allowance, deadline - monotonic())
        if process is None or seconds <= 0:
            raise too_late(allowance)
        patience = seconds + GRACE_SECONDS
        process.send(Ask(board.snapshot(), seconds, patience), patience)
        answer = self._receive(process, monotonic() + seconds)
        if answer is None:
            raise too_late(allowance)
        if answer.fault is not None:
            raise BotError(answer.fault)
        return answer

    def _idle_process(self, deadline: float) -> _Process | None:
        """A process that is loaded and owes nothing, or None if the deadline comes first."""
        while self._broken is None:
            process = self._process = self._process or self._start()
            if not process.owes:
                return process
            with suppress(BotError):
                # An answer to an earlier board is of no use.
                answer = self._receive(process, deadline)
                if answer is None:
                    return None
                if not process.loaded and answer.fault is not None:
                    self._broken = BotError(answer.fault)
                process.loaded = True
        raise self._broken.with_traceback(None)

    def _start(self) -> _Process:
        try:
            return _Process(self._load)
        except OSError as error:
            raise BotError(f"Cannot start its process: {error.strerror}.") from None

    def _receive(self, process: _Process, deadline: float) -> Answer | None:
        try:
            return process.receive(deadline)
        except BotError as error:
            process.end()
            self._process = None
            self._crashes += 1
            if not process.loaded:
                self._broken = error
            elif self._crashes == MAX_CRASHES:
                verdict = f"It hung or exited {MAX_CRASHES} times, and was given up."
                self._broken = BotError(f"{error}\n{verdict}")
            raise
