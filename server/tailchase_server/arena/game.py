"""One headless game, played in this process."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import perf_counter
from typing import NamedTuple, Protocol, TypeVar

from tailchase_server.arena.results import Effort, GameResult, game_result
from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.safety import stand_in_move
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.reasoning import Explanation, Insight

Answer = TypeVar("Answer")

OWN_BUDGET = Limits()
# Stand for the tick while a bot is being created, and while it is being released.
PREPARING, FINISHING = -1, 2**62


class Watcher(Protocol):
    def start(self, board: Board) -> None: ...

    def tick(self, board: Board, diff: Diff, explanations: Sequence[Explanation]) -> None:
        """`board` already has the diff applied. The explanations are for the board before it."""


class Absence(NamedTuple):
    """A bot that is no longer asked from `tick` on, and why."""

    tick: int
    fault: str


# Told (seat, tick) before a bot's code runs, and (None, tick) after.
Heartbeat = Callable[[int | None, int], None]


def play_game(
    settings: GameSettings,
    bots: Sequence[BotKind],
    seed: int,
    limits: Limits = OWN_BUDGET,
    *,
    watchers: Sequence[Watcher] = (),
    explain: bool = False,
    absences: Mapping[int, Absence] | None = None,
    heartbeat: Heartbeat = lambda seat, tick: None,
) -> GameResult:
    """Play to the end. A bot's exception costs it that move and is counted in the result."""
    match = Game(settings, len(bots), seed)
    board = match.board
    with ExitStack() as cleanup:
        players = []
        for seat, kind in enumerate(bots):
            player = _Player(kind, seat, limits, (absences or {}).get(seat), heartbeat)
            player.prepare(board, match.bot_seed(seat))
            cleanup.callback(player.finish, board)
            players.append(player)
        threads = cleanup.enter_context(ThreadPoolExecutor(len(bots)))
        for watcher in watchers:
            watcher.start(board)
        living: list[int] = []
        while board.outcome is None:
            living = board.living()
            _ask([players[seat] for seat in living], board, threads)
            reasons = [players[seat].explain(board) for seat in living] if explain else ()
            diff = match.advance([player.decision.move for player in players])
            for watcher in watchers:
                watcher.tick(board, diff, reasons)
    return game_result(board, seed, [player.effort for player in players], living)


def _ask(players: list["_Player"], board: Board, threads: ThreadPoolExecutor) -> None:
    """Bots that think elsewhere are asked together. The rest then have this core in turn."""
    outside = [player for player in players if player.kind.external]
    if len(outside) > 1:
        list(threads.map(lambda player: player.decide(board), outside))
        players = [player for player in players if not player.kind.external]
    for player in players:
        player.decide(board)


class _Player:
    """A bot in its seat, with a stand-in move for whenever it fails."""

    def __init__(
        self,
        kind: BotKind,
        seat: int,
        limits: Limits,
        absence: Absence | None,
        heartbeat: Heartbeat,
    ) -> None:
        self.kind = kind
        self.effort = Effort()
        self.decision: Decision
        self._seat = seat
        # A file or URL has its own timeout, which the time given to searching bots must not cut.
        self._limits = OWN_BUDGET if kind.external else limits
        self._absence = absence
        self._heartbeat = heartbeat
        self._bot: Bot | None = None
        self._seconds = 0.0

    def prepare(self, board: Board, seed: int) -> None:
        self._bot = self._attempt(PREPARING, lambda: self.kind.create(board, self._seat, seed))

    def decide(self, board: Board) -> None:
        bot, effort, started = self._bot, self.effort, perf_counter()
        decision = None
        if bot is not None:
            decision = self._attempt(board.tick, lambda: bot.decide(board, self._limits))
        self._seconds = perf_counter() - started
        effort.moves += 1
        effort.seconds += self._seconds
        effort.slowest = max(effort.slowest, self._seconds)
        if decision is None or decision.fault is not None:
            effort.failed_moves += 1
        if decision is not None and decision.fault is not None:
            effort.note_fault(decision.fault)
        self.decision = decision or self._stand_in(board)

    def explain(self, board: Board) -> Explanation:
        bot, decision, insight = self._bot, self.decision, None
        if bot is not None and decision.fault is None:
            insight = self._attempt(board.tick, lambda: bot.explain(board))
        return decision.explained(self._seat, board.tick, self._seconds, insight or Insight())

    def finish(self, board: Board) -> None:
        if (bot := self._bot) is not None:
            self._attempt(FINISHING, lambda: bot.finish(board))

    def _stand_in(self, board: Board) -> Decision:
        move = stand_in_move(board, self._seat, external=self.kind.external)
        instead = "going straight" if self.kind.external else "a safe move"
        return Decision(move, f"The bot failed: {instead}", fault="failed")

    def _attempt(self, tick: int, action: Callable[[], Answer]) -> Answer | None:
        """Run some of the bot's code. None if it fails, or is known to hang there."""
        if self._absence is not None and tick >= self._absence.tick:
            self.effort.note_fault(self._absence.fault)
            return None
        self._heartbeat(self._seat, tick)
        try:
            return action()
        except TailchaseError as error:
            self.effort.note_fault(str(error))
        except Exception:
            self.effort.note_fault(traceback.format_exc())
        finally:
            self._heartbeat(None, tick)
        return None
