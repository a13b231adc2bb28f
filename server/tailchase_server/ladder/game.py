"""One game between two bots on the ladder."""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.connected import ConnectedController
from tailchase_server.ladder.share import LoopShare
from tailchase_shared.formats.replay import GameInfo, Player, ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Diff, Ending, Outcome
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.ladder import GAME_ENDINGS, REPLAY_SPEED

# A bot that fails this many moves in a row forfeits, and so keeps its rival waiting no longer.
MAX_FAILURES_IN_A_ROW = 10
DROPPED_OUT = "dropped out"
KEPT_FAILING = f"failed {MAX_FAILURES_IN_A_ROW} moves in a row"

# The time to get ready is spread over a typical game, or a short one would make any bot seem slow.
_TYPICAL_TICKS = 200
_DEATHS = {
    Cause.WALL: "hit a wall",
    Cause.SELF: "ran into itself",
    Cause.BODY: "ran into its rival",
    Cause.HEAD_ON: "lost a head-on collision",
    Cause.STARVED: "starved",
    Cause.HAZARD: "died in a hazard",
}


@dataclass(frozen=True)
class Result:
    # A seat, or None for a draw.
    winner: int | None
    # What the loser did, or else what ended the game.
    ending: str
    forfeited: bool
    ticks: int
    replay: bytes
    # The rest are by seat.
    failed_moves: tuple[int, ...]
    # The seconds a move for which each kept the game waiting.
    paces: tuple[float, ...]

    def points(self, seat: int) -> float:
        return 0.5 if self.winner is None else float(self.winner == seat)


class _Seat:
    """A bot's controller, with what the ladder's own rules need to know about it."""

    def __init__(self, bot: BotController) -> None:
        self.bot = bot
        self.connected = bot if isinstance(bot, ConnectedController) else None
        self.forfeit: str | None = None
        self._preparing = self._thinking = 0.0
        self._failures_in_a_row = 0

    @property
    def pace(self) -> float:
        return self._thinking / max(1, self.bot.effort.moves) + self._preparing / _TYPICAL_TICKS

    async def prepare(self) -> None:
        self._preparing = await _timed(self.bot.prepare)

    async def think(self) -> None:
        self._thinking += await _timed(self.bot.think)

    def move(self) -> Direction | None:
        """None if it forfeits."""
        if self.connected is not None and self.connected.dropped:
            self.forfeit = DROPPED_OUT
            return None
        failed_before, move = self.bot.effort.failed_moves, self.bot.move()
        failed = self.bot.effort.failed_moves > failed_before
        self._failures_in_a_row = self._failures_in_a_row + 1 if failed else 0
        if self._failures_in_a_row == MAX_FAILURES_IN_A_ROW:
            self.forfeit = KEPT_FAILING
            return None
        return move


async def play_game(
    game: Game, bots: Sequence[BotController], names: Sequence[str], share: LoopShare
) -> Result | None:
    """None if the game counts for nobody: a bot never got ready, both dropped out at once, or a
    mark failed, which is the server's fault."""
    board, seats = game.board, [_Seat(bot) for bot in bots]
    await asyncio.gather(*(seat.prepare() for seat in seats))
    if any(map(never_started, bots)):
        return None
    file = io.BytesIO()
    replay = ReplayWriter(file)
    # The seed is left out, since the pair's other game has the same one.
    players = tuple(Player(name, colour, bot=True) for colour, name in enumerate(names))
    replay.start_game(GameInfo(players, REPLAY_SPEED, int(time.time())), board)
    while board.outcome is None:
        await asyncio.gather(*(seat.think() for seat in seats))
        await share.turn()
        moves = [seat.move() for seat in seats]
        if _is_void(seats):
            return None
        diff = game.advance(moves, _ruling(board, moves))
        replay.add(diff, board)
        for bot in bots:
            bot.observe(diff)
    replay.finish()
    forfeit = next((seat.forfeit for seat in seats if seat.forfeit), None)
    return Result(
        board.outcome.winner,
        forfeit or _ending(diff, board.outcome),
        forfeit is not None,
        board.tick,
        file.getvalue(),
        tuple(bot.effort.failed_moves for bot in bots),
        tuple(seat.pace for seat in seats),
    )


def never_started(bot: BotController) -> bool:
    return isinstance(bot, ConnectedController) and not bot.started


async def _timed(work: Callable[[], Awaitable[None]]) -> float:
    began = time.perf_counter()
    await work()
    return time.perf_counter() - began


def _is_void(seats: Sequence[_Seat]) -> bool:
    mark_failed = any(seat.connected is None and seat.bot.effort.failed_moves for seat in seats)
    return mark_failed or all(seat.forfeit == DROPPED_OUT for seat in seats)


def _ruling(board: Board, moves: Sequence[Direction | None]) -> Callable[[Diff], Outcome] | None:
    if moves.count(None) == 1:
        # A forfeit loses, even if the rival dies on the same tick.
        return lambda _: Outcome(Ending.LAST_ALIVE, 1 - moves.index(None))
    if board.tick + 1 >= board.settings.max_ticks:
        return partial(_at_the_limit, board)
    return None


def _at_the_limit(board: Board, diff: Diff) -> Outcome:
    """The Battlesnake rules have no limit of their own. As under the others, the longer wins."""
    if diff.outcome is not None:
        return diff.outcome
    first, second = (
        snake.length + (seat in diff.grown) + (seat in diff.stacked)
        for seat, snake in enumerate(board.snakes)
    )
    return Outcome(Ending.TIME, None if first == second else int(second > first))


def _ending(last: Diff, outcome: Outcome) -> str:
    return GAME_ENDINGS.get(outcome.ending) or _DEATHS[last.deaths[0].cause]
