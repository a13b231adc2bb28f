"""Turning the end of a game into puzzles that are proven, fair and quick to judge."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from tailchase_server.coach.puzzles.best_play import BestPlay
from tailchase_server.coach.puzzles.grading import Choice, choices, grade
from tailchase_server.coach.puzzles.solver import OutOfBudgetError, Solver
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.formats.puzzle_set import SolvedPuzzle
from tailchase_shared.game.board import Board
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Constrictor
from tailchase_shared.game.snapshot import Snapshot

_TRAP_MOVES = range(2, 8)
_ESCAPE_MOVES = 6
# Brute force can still check a proof of this many ticks.
_ESCAPE_TICKS = 9
# A proof of getting out goes at least this far past the last move.
_MARGIN = 2
# Whoever is told that they got out can live for this many more ticks.
_SAFE_TICKS = 8
# A first move is not called wrong if it traps the rival only this much later.
_NEAR_MISS = 2
# The most moves at the end of a trap that need no thought.
_IDLE_MOVES = 2
# Positions to look at for each one from the game. This also keeps judging a move quick.
_BUDGET = 4000


def traps(positions: Sequence[Snapshot], winner: int) -> Iterator[SolvedPuzzle]:
    """One from each position in which the winner had a forced win, going back from the crash."""
    for position in positions:
        start = _seen_by(position, winner)
        root, solver = Node(Board(start)), Solver(Goal.TRAP, budget=_BUDGET)
        with suppress(OutOfBudgetError):
            moves = solver.ticks_to_crash(root, _TRAP_MOVES[-1])
            if moves > _TRAP_MOVES[-1]:
                return
            if moves not in _TRAP_MOVES or _hides_a_tail(start):
                continue
            play = BestPlay(Puzzle(Goal.TRAP, start, moves, moves), solver)
            found = choices(play, root)
            if (
                _starts_with_a_choice(play, root, found)
                and found[-1].depth + 1 + _IDLE_MOVES >= moves
                and len(solver.working_moves(root, moves + _NEAR_MISS)) == 1
            ):
                yield _solved(play, root, found)


def escapes(positions: Sequence[Snapshot], loser: int) -> Iterator[SolvedPuzzle]:
    """At most one, from the last position in which the loser had a way out."""
    with suppress(OutOfBudgetError):
        for position in positions:
            start = _seen_by(position, loser)
            root, solver = Node(Board(start)), Solver(Goal.GET_OUT, budget=_BUDGET)
            if solver.holds(root, _ESCAPE_TICKS):
                if not _hides_a_tail(start):
                    yield from _escape(start, root, solver)
                return


def _escape(start: Snapshot, root: Node, solver: Solver) -> Iterator[SolvedPuzzle]:
    """The puzzle ends with its last choice, and its proof is no longer than it must be."""
    if len(solver.working_moves(root, _ESCAPE_TICKS)) != 1:
        return
    longest = Puzzle(Goal.GET_OUT, start, _ESCAPE_MOVES, _ESCAPE_TICKS)
    for choice in reversed(choices(BestPlay(longest, solver), root)):
        moves = choice.depth + 1
        for ticks in range(moves + _MARGIN, _ESCAPE_TICKS + 1):
            play = BestPlay(Puzzle(Goal.GET_OUT, start, moves, ticks), solver)
            found = choices(play, root)
            if (
                _starts_with_a_choice(play, root, found)
                and found[-1].depth == choice.depth
                and _ends_safely(play, root)
            ):
                yield _solved(play, root, found)
                return


def _seen_by(position: Snapshot, seat: int) -> Snapshot:
    snakes = position.snakes[seat], position.snakes[1 - seat]
    return replace(position, snakes=snakes, tick=0)


def _hides_a_tail(start: Snapshot) -> bool:
    """Whether a tail will stay put because of a meal that the player has not seen."""
    stacked = any(snake.body[-1] == snake.body[-2] for snake in start.snakes)
    return stacked and not isinstance(rule_set(start.settings.rules), Constrictor)


def _starts_with_a_choice(play: BestPlay, root: Node, found: list[Choice]) -> bool:
    """Whether one first move works, and another looks as if it might."""
    working = [move for move in root.moves[PLAYER] if play.works(root, move)]
    return len(working) == 1 and bool(found) and found[0].depth == 0


def _ends_safely(play: BestPlay, node: Node) -> bool:
    """Whether every solution takes all its moves, and leaves the player well out of danger."""
    if play.is_finished(node):
        return not node.is_over and play.solver.holds(node, _SAFE_TICKS)
    working = (move for move in node.moves[PLAYER] if play.works(node, move))
    return all(_ends_safely(play, play.reply(node, move)) for move in working)


def _solved(play: BestPlay, root: Node, found: list[Choice]) -> SolvedPuzzle:
    moves = (diff.moves[PLAYER] for diff in play.verdicts(root)[0].line)
    solution = tuple(move for move in moves if move is not None)
    return SolvedPuzzle(replace(play.puzzle, grade=grade(found)), solution)
