"""The real rules without chance, which is what every proof of the coach is about."""

from random import Random

from msgspec.structs import replace

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.base import Moves

# The rules need a generator, but whatever they draw from it is thrown away.
_UNUSED_CHANCE = Random(0)


def step_without_chance(board: Board, moves: Moves) -> Diff:
    """One tick on which no food or hazard appears or moves."""
    diff = rule_set(board.settings.rules).step(board, moves, _UNUSED_CHANCE)
    if not diff.food_gone and not diff.food_new and diff.hazards is None:
        return diff
    entered = {
        board.grid.step(board.snakes[seat].head, move)
        for seat in board.living()
        if (move := moves[seat]) is not None
    }
    eaten = tuple(cell for cell in diff.food_gone if cell in entered)
    return replace(diff, food_gone=eaten, food_new=(), hazards=None)
