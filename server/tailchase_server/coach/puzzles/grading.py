"""How hard a puzzle is for a person, who sees a few moves ahead and otherwise goes by instinct."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from tailchase_server.bots.safety import survivable_moves
from tailchase_server.coach.puzzles.best_play import ROOM_TICKS, BestPlay
from tailchase_server.coach.puzzles.solver import RIVAL
from tailchase_server.coach.puzzles.space import pocket, room
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Grade

_POINTS_FOR_SURPRISE = 2
# Beyond this, a person judges and does not calculate, so further is no harder.
_MAX_FORESIGHT = 7
# The least points of each grade after the first.
_THRESHOLDS = (5, 8, 11)


class Choice(NamedTuple):
    """A point in the solution at which a move into an open cell fails."""

    # The moves made before it.
    depth: int
    # How many moves ahead one must look to see a crash, or a snake sealed in.
    foresight: int
    # Whether the move that looks most natural fails.
    surprising: bool
    # Whether it only carries straight on from a choice on the move before.
    repeated: bool


def choices(play: BestPlay, root: Node) -> list[Choice]:
    found: list[Choice] = []
    for node in (root, *play.line(root, play.ranked_moves(root)[0])):
        if play.is_finished(node):
            break
        options = [move for move, _ in survivable_moves(node.board, PLAYER)]
        best = play.ranked_moves(node)[0]
        if wrong := [move for move in options if not play.works(node, move)]:
            if play.puzzle.goal is Goal.TRAP:
                foresight = _until_plain(play.line(node, best), RIVAL)
            else:
                foresight = max(_until_plain(play.line(node, move), PLAYER) for move in wrong)
            surprising = _instinct(play.puzzle.goal, node, options) in wrong
            follows = bool(found) and found[-1].depth == node.depth - 1
            repeated = follows and best is node.board.snakes[PLAYER].heading
            found.append(Choice(node.depth, foresight, surprising, repeated))
    return found


def points(found: list[Choice]) -> int:
    foresight = max((choice.foresight for choice in found), default=0)
    each = (1 + _POINTS_FOR_SURPRISE * one.surprising for one in found if not one.repeated)
    return min(foresight, _MAX_FORESIGHT) + sum(each)


def grade(found: list[Choice]) -> Grade:
    return list(Grade)[bisect_right(_THRESHOLDS, points(found))]


def _until_plain(line: Iterable[Node], seat: int) -> int:
    moves = 0
    for node in line:
        moves += 1
        if node.is_dead(seat) or pocket(node.board, seat) is not None:
            break
    return moves


def _instinct(goal: Goal, node: Node, options: list[Direction]) -> Direction:
    """A hunter closes in, and a snake in danger heads for the most room."""
    if goal is Goal.TRAP:
        return min(options, key=node.moves[PLAYER].index)

    def most_room(move: Direction) -> int:
        living = (child for child in node.after(move) if not child.is_dead(PLAYER))
        # A rival that crashes leaves room that nobody would count on.
        boards = (child.board for child in living if not child.diff.deaths)
        return max((room(board, PLAYER, ROOM_TICKS) for board in boards), default=0)

    return max(options, key=most_room)
