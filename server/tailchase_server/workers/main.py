"""A worker process. It answers requests in order, and ends when its input does."""

import time
from collections import deque
from collections.abc import Callable

from tailchase_server.bots.base import Bot, Decision
from tailchase_server.bots.explaining import reasoning_frame
from tailchase_server.bots.faults import describe
from tailchase_server.search.progress import reported_to
from tailchase_server.workers.messages import Close, Explain, Open, Reply, Request, Think
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.process import Parent


class HostedBot:
    """One bot with its own copy of the board."""

    def __init__(self, bot: Bot, board: Board) -> None:
        self._bot, self._board = bot, board
        self._decision: Decision | None = None
        self._seconds = 0.0
        # What is left of the fallback path that the parent holds.
        self._path: deque[Cell] = deque()
        self._path_sent = 0

    def think(self, request: Think, free_at: float = 0.0) -> Reply:
        """`free_at` is when the worker had its last answer ready."""
        # From then on, waiting for a core counts as much as using it.
        asked = max(request.sent_at, free_at)
        if isinstance(request.news, Snapshot):
            self._board, self._path = Board(request.news), deque()
        else:
            for diff in request.news:
                self._board.apply(diff)
                follow_path(self._path, self._board.snakes[self._bot.seat].head)
        self._decision = None
        began = time.perf_counter()
        decision = self._decision = self._bot.decide(self._board, request.limits)
        self._seconds = time.perf_counter() - began
        # Without a clock it is waited for, and can never be late.
        timed = request.limits.seconds is not None
        path = self._renew_path(decision, force=request.was_late) if timed else None
        by_choice = self._seconds * (1 - self._bot.floor_share)
        return Reply(decision.move, self._seconds, time.perf_counter() - asked - by_choice, path)

    def explain(self) -> Reply:
        if self._decision is None:
            return Reply()
        seat, tick, insight = self._bot.seat, self._board.tick, self._bot.explain(self._board)
        return Reply(reasoning=reasoning_frame(self._decision, seat, tick, self._seconds, insight))

    def _renew_path(self, decision: Decision, *, force: bool) -> list[Cell] | None:
        board, held = self._board, self._path
        entered = board.grid.step(board.snakes[self._bot.seat].head, decision.move)
        # It must outlast a late plan, so it is renewed once half is used.
        if not force and 2 * len(held) > self._path_sent and held[0] == entered:
            return None
        self._path = deque(self._bot.fallback_path(board, decision))
        self._path_sent = len(self._path)
        return list(self._path)


class HostedBots:
    """The bots of one worker. An exception in one fails that request and nothing else."""

    def __init__(self, create: Callable[[Open, Board], Bot]) -> None:
        self._create = create
        self._bots: dict[int, HostedBot] = {}
        self._free_at = 0.0

    def answer(self, request: Request) -> Reply | None:
        try:
            match request:
                case Open():
                    board = Board(request.snapshot)
                    bot = self._create(request, board)
                    self._bots[request.bot] = HostedBot(bot, board)
                    return Reply(stays_loaded=bot.stays_loaded)
                case Think():
                    return self._bots[request.bot].think(request, self._free_at)
                case Explain():
                    return self._bots[request.bot].explain()
                case Close():
                    self._bots.pop(request.bot, None)
                    return None
        except Exception as error:
            return Reply(fault=describe(error))
        finally:
            self._free_at = time.perf_counter()


def follow_path(path: deque[Cell], head: Cell) -> None:
    """Shorten a fallback path by the move just played. Any other move voids it."""
    if path and path.popleft() != head:
        path.clear()


def main() -> None:
    parent = Parent()
    parent.exit_when_orphaned()
    bots = HostedBots(lambda request, board: request.kind.create(board, request.seat, request.seed))
    with reported_to(lambda percent: parent.send(Reply(compiled=percent))):
        for request in parent.messages(Request):
            if (reply := bots.answer(request)) is not None:
                parent.send(reply)


if __name__ == "__main__":
    main()
