"""Puzzles for tests, and brute force on the real rules to check the solver against."""

from itertools import product

from tailchase_client.storage.puzzle_library import SHIPPED
from tailchase_shared.formats.puzzle_set import decode_puzzles
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tests.boards import make_board
from tests.careless import step_without_chance

# The rival runs along the top edge, a cell behind the player. Up seals it off. Right would too, but
# a move later.
EDGE = make_board(
    [(4, 1), (3, 1), (2, 1), (1, 1), (0, 1), (0, 2), (0, 3)], [(2, 0), (1, 0), (0, 0)], size=(8, 6)
)
TRAP_IN_2 = Puzzle(Goal.TRAP, EDGE.snapshot(), moves=2, ticks=2)


def at_a_wall(x=0, **settings):
    """A player's own puzzle, in which going right works."""
    board = make_board([(x, 0), (x, 1), (x, 2)], **settings)
    return Puzzle(Goal.GET_OUT, board.snapshot(), moves=1, ticks=1, fails_if_sealed=True)


def shipped():
    return decode_puzzles(SHIPPED.read_bytes())


def moves_of(board, seat):
    if not board.snakes[seat].alive:
        return [DIRECTIONS[0]]
    return [move for move in DIRECTIONS if not board.is_reversal(seat, move)]


def after_replies(board, move):
    snapshot = board.snapshot()
    for replies in product(*(moves_of(board, seat) for seat in range(1, len(board.snakes)))):
        after = Board(snapshot)
        step_without_chance(after, [move, *replies])
        yield after


def holds(board, goal, ticks):
    if not board.snakes[PLAYER].alive:
        return False
    if board.outcome is not None or ticks == 0:
        return goal is Goal.GET_OUT or board.living() == [PLAYER]
    return any(works(board, move, goal, ticks) for move in moves_of(board, PLAYER))


def works(board, move, goal, ticks):
    return all(holds(after, goal, ticks - 1) for after in after_replies(board, move))
