"""A process in which bots think. It answers requests in order, and ends when its input does."""

import os
import signal
import sys
import time
import traceback
from collections import deque
from contextlib import suppress
from typing import BinaryIO

import msgspec

from tailchase_server.bots.base import Decision
from tailchase_server.bots.requests import Close, Open, Recall, Reply, Request, Think
from tailchase_server.bots.specs import resolve
from tailchase_server.pipes import framed, frames
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Reasoning

_BACKGROUND_NICENESS = 10


class Thinker:
    """One bot with its own copy of the board."""

    def __init__(self, request: Open) -> None:
        self._board = Board(request.snapshot)
        self._seat = request.seat
        kind = resolve(request.spec, request.timeout_ms)
        self._bot = kind.create(self._board, request.seat, request.seed)
        self._decision: Decision | None = None
        self._seconds = 0.0
        # What is left of the fallback_path that the server holds.
        self._fallback_path: deque[Cell] = deque()
        self._fallback_path_sent = 0

    def think(self, request: Think) -> Reply:
        self._follow(request.diffs)
        self._decision = None
        began = time.perf_counter()
        decision = self._decision = self._bot.decide(self._board, request.limits)
        self._seconds = time.perf_counter() - began
        fallback_path = self._renew_fallback_path(decision, force=request.was_late)
        return Reply(decision.move, self._seconds, fallback_path, decision.fault)

    def recall(self) -> Reply:
        if self._decision is None:
            return Reply()
        insight = self._bot.explain(self._board)
        explanation = self._decision.explained(self._seat, self._board.tick, self._seconds, insight)
        return Reply(reasoning=encode(Reasoning(explanation)))

    def close(self, request: Close) -> None:
        self._bot.finish(self._board if request.final is None else Board(request.final))

    def _follow(self, diffs: list[Diff]) -> None:
        for diff in diffs:
            self._board.apply(diff)
            follow_path(self._fallback_path, self._board.snakes[self._seat].head)

    def _renew_fallback_path(self, decision: Decision, *, force: bool) -> list[Cell] | None:
        board, held = self._board, self._fallback_path
        entered = board.grid.step(board.snakes[self._seat].head, decision.move)
        # It must outlast a late plan, so it is renewed once half is used.
        if not force and 2 * len(held) > self._fallback_path_sent and held[0] == entered:
            return None
        self._fallback_path = deque(self._bot.fallback_path(board, decision))
        self._fallback_path_sent = len(self._fallback_path)
        return list(self._fallback_path)


def follow_path(fallback_path: deque[Cell], head: Cell) -> None:
    """Shorten a fallback_path by the move just played. Any other move voids it."""
    if fallback_path and fallback_path.popleft() != head:
        fallback_path.clear()


def answer(request: Request, thinkers: dict[int, Thinker]) -> Reply:
    try:
        match request:
            case Open():
                thinkers[request.bot] = Thinker(request)
            case Think():
                return thinkers[request.bot].think(request)
            case Recall():
                return thinkers[request.bot].recall()
            case Close() if request.bot in thinkers:
                thinkers.pop(request.bot).close(request)
    except TailchaseError as error:
        return Reply(fault=str(error))
    except Exception:
        return Reply(fault=traceback.format_exc())
    return Reply()


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    decoder = msgspec.msgpack.Decoder(Request)
    thinkers: dict[int, Thinker] = {}
    for request in map(decoder.decode, frames(requests)):
        reply = answer(request, thinkers)
        if not isinstance(request, Close):
            replies.write(framed(reply))
            replies.flush()


def main() -> None:
    # Signals meant for the server reach its whole group, and it may have matches to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "--background" in sys.argv and sys.platform != "win32":
        os.nice(_BACKGROUND_NICENESS)
    with suppress(BrokenPipeError), os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies:
        # A stray print must not land among the replies.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        serve(sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
