"""Making a puzzle of a position from a player's own game."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from tailchase_server.bots.safety import survivable_moves
from tailchase_server.coach.puzzles.best_play import BestPlay
from tailchase_server.coach.puzzles.grading import choices, grade
from tailchase_server.coach.puzzles.solver import OutOfBudgetError, Solver
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.snapshot import Snapshot

# The moves and ticks of the puzzles that are tried, shortest first, and the positions that may be
# looked at for them. One series follows a fight closely. The other looks far ahead for a dead end.
_SERIES = {
    ((1, 1), (1, 3), (1, 5), (2, 6), (3, 7), (4, 8), (5, 10), (6, 12)): 2000,
    ((1, 16), (1, 24), (1, 40)): 600,
}
# Playing a puzzle out has a budget too, which leaves out those that would be slow to judge.
_PLAYING_BUDGET = 6000
# Each rival triples the replies to every move, so only those nearby stay on the board.
_MAX_RIVALS = 3
_NEARBY = 6


def puzzle_from(
    snapshot: Snapshot, seat: int, works: Direction | None = None, fails: Direction | None = None
) -> Puzzle | None:
    """The shortest puzzle that rules out as many first moves as any that can be proven, and that
    agrees about the move that `works` and the one that `fails`.

    None if there is nothing to find in any: every move into an open cell works, or none does.
    """
    start = _without_bystanders(snapshot, seat)
    open_moves = {move for move, _ in survivable_moves(Board(start), PLAYER)}
    if len(open_moves) < 2:
        return None
    best, fewest = None, len(DIRECTIONS)
    for lengths, budget in _SERIES.items():
        for working, play, root in _proofs(start, lengths, budget):
            agrees = works in (None, *working) and fails not in working
            if agrees and len(working) < fewest and not open_moves.issubset(working):
                play.solver.budget = _PLAYING_BUDGET
                with suppress(OutOfBudgetError):
                    best = replace(play.puzzle, grade=grade(choices(play, root)))
                    fewest = len(working)
            if fewest == 1:
                return best
    return best


def _proofs(
    start: Snapshot, lengths: Iterable[tuple[int, int]], budget: float
) -> Iterator[tuple[list[Direction], BestPlay, Node]]:
    """The first moves that work at each length, until none does or the budget is spent."""
    with suppress(OutOfBudgetError):
        for moves, ticks in lengths:
            root, solver = Node(Board(start)), Solver(Goal.GET_OUT, moves, budget)
            if not (working := solver.working_moves(root, ticks)):
                return
            budget = solver.budget
            puzzle = Puzzle(Goal.GET_OUT, start, moves, ticks, fails_if_sealed=True)
            yield working, BestPlay(puzzle, solver), root


def _without_bystanders(snapshot: Snapshot, seat: int) -> Snapshot:
    """The position with the player in the first seat, the nearest rival, and others close by."""
    grid, player = snapshot.settings.grid, snapshot.snakes[seat]
    distances = {
        index: min(grid.distance(player.body[0], cell) for cell in snake.body)
        for index, snake in enumerate(snapshot.snakes)
        if index != seat and snake.death is None and rule_set(snapshot.settings.rules).solid
    }
    nearest = sorted(distances, key=distances.__getitem__)[:_MAX_RIVALS]
    kept = nearest[:1] + [index for index in nearest[1:] if distances[index] <= _NEARBY]
    return replace(snapshot, snakes=(player, *(snapshot.snakes[index] for index in kept)))
