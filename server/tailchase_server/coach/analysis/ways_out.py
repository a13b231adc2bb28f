"""Working back from a death to the last tick with a way out."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import islice, starmap, takewhile
from typing import NamedTuple

from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.analysis.proof import Proof, next_board, own_moves
from tailchase_server.coach.analysis.reach import rivals_of, territory
from tailchase_server.coach.analysis.routes import most_moves
from tailchase_server.coach.analysis.timeline import Round, Tick
from tailchase_server.coach.cells import free_cells
from tailchase_server.search.bitboard import Bits, bit_grid, to_bits
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction

# A way out is safe for at least this many ticks, and until this many after the snake really died.
HORIZON = 8
MARGIN = 3
MAX_TICKS_BACK = 500
HUNGER = Cause.STARVED, Cause.HAZARD
# One move gets at most this share of the work that is left, but never less than the least.
_SHARE_FOR_A_MOVE = 1 / 6
_LEAST_WORK = 60
# The work that takes about as long as one of the engine's units of effort.
_WORK_PER_EFFORT = 30
# A snake that is held against a wall for fewer ticks than this is only cut off.
_SHORTEST_PIN = 3


class Judgement(IntEnum):
    """What a move leads to, best first. The first and the last are proven."""

    SAFE = auto()
    LIKELY_SAFE = auto()
    LIKELY_LOST = auto()
    LOST = auto()


class WayOut(NamedTuple):
    position: int
    board: Board
    move: Direction
    route: Sequence[Cell]
    kept: Bits
    # Whether it is certain that the move gets out.
    is_sure: bool


@dataclass
class Diagnosis:
    """Why a snake died. `board` is the last on which it was alive, at `position`."""

    death: Death
    position: int
    board: Board
    # The seats that outlived it.
    survivors: Sequence[int]
    way_out: WayOut | None = None
    # Whether the way out is sure, and every later move but those played loses by force. Without a
    # way out, whether every such move of the round does.
    proven: bool = False
    # The tick from which it was sealed in, and the rival whose body did the most of that.
    sealed_at: int | None = None
    sealed_by: int | None = None
    # The tick from which it could have got out only if this rival had let it.
    cut_off_at: int | None = None
    cut_off_by: int | None = None
    # The tick from which that rival held it against a wall.
    pinned_at: int | None = None
    # The tick on which new food or hazards took its last way out, and whether it was food.
    unlucky_at: int | None = None
    unlucky_food: bool = False
    # Whether its last move could be beaten like all the others, but another would have got away.
    lost_guess: bool = False
    # The earliest tick that was looked at.
    searched_from: int = 0


class Inquiry:
    """Finds out why one snake died, with a bounded amount of work. It can be run once."""

    def __init__(
        self, round_: Round, position: int, death: Death, work: int, engine: Engine | None
    ) -> None:
        self._round, self._seat, self._work, self._engine = round_, death.seat, work, engine
        board, after = round_.board(position), round_.board(position + 1)
        self._found = Diagnosis(death, position, board, after.living())
        # Whether every move that has been ruled out is proven to lose.
        self._certain = True
        # The food and hazards that were to spoil the snake's way out.
        self._bad_luck: Board | None = None

    def run(self) -> Generator[None, None, Diagnosis]:
        """Yields between ticks, so that it can be interrupted."""
        found, seat = self._found, self._seat
        if found.death.cause is Cause.LEFT:
            return found
        last: Tick | None = None
        # The boards without a way out, the latest first.
        lost: list[Board] = []
        for tick in islice(self._round.back_from(found.position), MAX_TICKS_BACK):
            if not tick.before.snakes[seat].alive or tick.before.outcome is not None:
                break
            last, found.searched_from = last or tick, tick.before.tick
            if tick is not last and self._bad_luck is None:
                self._note_luck(tick)
            found.way_out = self._way_out(tick)
            if found.way_out is not None:
                break
            self._note_seal(tick.before)
            lost.append(tick.before)
            yield
        if found.way_out is None:
            found.proven = self._certain and found.searched_from == self._round.opening.tick
        else:
            found.proven = self._certain and found.way_out.is_sure
        if lost and found.death.cause not in HUNGER:
            self._note_cut_off(lost)
        if last is not None and (found.way_out is None or found.way_out.board is not last.before):
            found.lost_guess = self._lost_guess(last)
        return found

    def _way_out(self, tick: Tick) -> WayOut | None:
        board, seat, best = tick.before, self._seat, None
        played = move_played(tick, seat)
        options = [(move, territory(board, seat, cell)) for move, cell in own_moves(board, seat)]
        doubts = False
        for move, kept in sorted(options, key=lambda option: -option[1].bit_count()):
            if move == played:
                continue
            judgement, route = self._judge(board, move)
            doubts = doubts or judgement is not Judgement.LOST
            if judgement <= Judgement.LIKELY_SAFE and self._bad_luck is not None:
                judgement = max(judgement, self._judge(_foreseen(board, self._bad_luck), move)[0])
            if judgement is Judgement.SAFE:
                return WayOut(tick.position, board, move, route, kept, is_sure=True)
            if judgement is Judgement.LIKELY_SAFE:
                best = best or WayOut(tick.position, board, move, route, kept, is_sure=False)
        self._certain = self._certain and not doubts
        return best

    def _judge(self, board: Board, move: Direction) -> tuple[Judgement, Sequence[Cell]]:
        seat, work = self._seat, max(_LEAST_WORK, int(self._work * _SHARE_FOR_A_MOVE))
        ticks = max(HORIZON, self._found.board.tick + 1 + MARGIN - board.tick)
        proof = Proof(board, seat, move, ticks)
        # Most moves are settled at once. The engine sees further, but can only refute.
        result = proof.search(_LEAST_WORK)
        if result is not False and self._engine is not None and rivals_of(board, seat):
            self._work -= work // 2
            if self._engine.refutes(board, seat, move, work / _WORK_PER_EFFORT):
                return Judgement.LOST, ()
        result = proof.search(work) if result is None else result
        route = None
        if result is None and rivals_of(board, seat):
            route = proof.unopposed_route(work // 4)
        self._work -= proof.work
        if result is None:
            return (Judgement.LIKELY_SAFE, route) if route else (Judgement.LIKELY_LOST, ())
        return (Judgement.SAFE, proof.route()) if result else (Judgement.LOST, ())

    def _safe_moves(self, board: Board) -> list[Direction]:
        moves = (move for move, _ in own_moves(board, self._seat))
        return [move for move in moves if self._judge(board, move)[0] is Judgement.SAFE]

    def _note_luck(self, tick: Tick) -> None:
        """It was unlucky if a move was safe on the next board but for what had just appeared."""
        before, after = tick.before, tick.after
        new_food = after.food.keys() - before.food.keys()
        if not new_food and after.hazards == before.hazards:
            return
        unspoiled = after.copy()
        unspoiled.hazards = before.hazards
        heads = {snake.head for snake in after.snakes if snake.alive}
        unspoiled.food = {cell: since for cell, since in before.food.items() if cell not in heads}
        for move in self._safe_moves(unspoiled):
            if self._judge(after, move)[0] is Judgement.LOST:
                self._bad_luck, self._found.unlucky_at = after, after.tick
                self._found.unlucky_food = after.hazards == before.hazards
                return

    def _note_seal(self, board: Board) -> None:
        found, seat = self._found, self._seat
        unbroken = board.tick + 1 == (found.sealed_at or found.board.tick + 1)
        if not unbroken or found.death.cause in HUNGER:
            return
        bits, rivals = bit_grid(board.grid), rivals_of(board, seat)
        bodies = {one: to_bits(board.covered[one]) for one in rivals}
        free = free_cells(board, seat)
        room = bits.flood(1 << board.snakes[seat].head, free)
        edge = bits.beside(room) & ~room
        # A rival's head at the edge shares the room, unless there is none.
        shared = any(bits.around(board.snakes[rival].head) & room & free for rival in rivals)
        if shared or most_moves(board, seat) is None:
            return
        walls = {rival: (bodies[rival] & edge).bit_count() for rival in rivals}
        found.sealed_at = board.tick
        found.sealed_by = max(filter(walls.get, rivals), key=walls.__getitem__, default=None)

    def _note_cut_off(self, lost: Sequence[Board]) -> None:
        """Rivals are blamed only if it would have got out had they kept out of the way."""
        found, seat, first = self._found, self._seat, lost[-1]
        rivals = [rival for rival in rivals_of(first, seat) if rival in found.survivors]
        proofs = (Proof(first, seat, move, HORIZON) for move, _ in own_moves(first, seat))
        if not rivals or not any(proof.unopposed_route(_LEAST_WORK) for proof in proofs):
            return

        def distance(rival: int) -> int:
            heads = ((board.snakes[seat].head, board.snakes[rival].head) for board in lost)
            return sum(starmap(first.grid.distance, heads))

        def at_wall(board: Board) -> bool:
            return len(board.grid.neighbours[board.snakes[seat].head]) < len(DIRECTIONS)

        found.cut_off_at, found.cut_off_by = first.tick, min(rivals, key=distance)
        unsealed = (one for one in lost if found.sealed_at is None or one.tick < found.sealed_at)
        if len(pin := list(takewhile(at_wall, unsealed))) >= _SHORTEST_PIN:
            found.pinned_at = pin[-1].tick

    def _lost_guess(self, tick: Tick) -> bool:
        board, seat = tick.before, self._seat
        if self._found.death.cause is not Cause.HEAD_ON:
            return False
        played = [move_played(tick, one) for one in range(len(board.snakes))]
        for move, _ in own_moves(board, seat):
            after = next_board(board, [*played[:seat], move, *played[seat + 1 :]])
            if after.snakes[seat].alive and (after.outcome or self._safe_moves(after)):
                return True
        return False


def _foreseen(board: Board, later: Board) -> Board:
    """The board with the food and the hazards that were to come, to see if they spoil a move."""
    foreseen = board.copy()
    foreseen.food |= later.food
    foreseen.hazards = later.hazards
    return foreseen


def move_played(tick: Tick, seat: int) -> Direction | None:
    """None if the snake was dead, left, or hit a wall."""
    before, after = tick.before.snakes[seat], tick.after.snakes[seat]
    if after.death is None:
        return after.heading
    if not before.alive or after.death.cell is None:
        return None
    return tick.before.grid.direction(before.head, after.death.cell)
