"""Choosing among proven moves: the best defence, the clearest solution and each refutation."""

from collections.abc import Iterator, Sequence

from tailchase_server.coach.puzzles.solver import RIVAL, Solver
from tailchase_server.coach.puzzles.space import has_sure_path, room
from tailchase_server.coach.puzzles.tree import Node
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.puzzle import PLAYER, Goal, Puzzle
from tailchase_shared.protocol.coach.puzzles import JudgeMoves, MoveVerdict, MoveVerdicts

# Where the proof leaves a choice, the snakes look this far for room.
ROOM_TICKS = 8

Rank = tuple[int, ...]


class BestPlay:
    """Plays both sides of one puzzle as well as they can be played, the same way every time."""

    def __init__(self, puzzle: Puzzle, solver: Solver) -> None:
        self.puzzle, self.solver = puzzle, solver

    def verdicts(self, node: Node) -> list[MoveVerdict]:
        """Best first."""
        verdicts = []
        for move in self.ranked_moves(node):
            line = list(self.line(node, move))
            diffs, pocket = tuple(one.diff for one in line), self.solver.fatal_pocket(line[-1])
            verdicts.append(MoveVerdict(move, self.works(node, move), diffs, tuple(pocket or ())))
        return verdicts

    def works(self, node: Node, move: Direction) -> bool:
        return self.solver.works(node, move, self._ticks_left(node))

    def is_finished(self, node: Node) -> bool:
        """Whether a solution ends here."""
        return node.is_over or node.depth == self.puzzle.moves

    def line(self, node: Node, move: Direction) -> Iterator[Node]:
        """Each position from that move to the end of a solution, or until its failure is plain."""
        last = self.puzzle.moves if self.works(node, move) else self.puzzle.ticks
        while True:
            yield (node := self.reply(node, move))
            failed = node.is_dead(PLAYER) or self.solver.fatal_pocket(node)
            if failed or node.is_over or node.depth == last:
                return
            move = self.ranked_moves(node)[0]

    def ranked_moves(self, node: Node) -> list[Direction]:
        """The player's moves, best first."""
        return sorted(
            node.moves[PLAYER], key=lambda move: self._rank_move(node, move), reverse=True
        )

    def reply(self, node: Node, move: Direction) -> Node:
        """The position after the rivals' best reply."""
        children = list(node.after(move))
        if self.works(node, move):
            return max(children, key=self._rank_defence)
        refuting = [one for one in children if not self.solver.holds(one, self._ticks_left(one))]
        return max(refuting, key=self._rank_refutation)

    def _ticks_left(self, node: Node) -> int:
        return self.puzzle.ticks - node.depth

    def _ticks_to_crash(self, node: Node) -> int:
        return self.solver.ticks_to_crash(node, self._ticks_left(node))

    def _rank_move(self, node: Node, move: Direction) -> Rank:
        works, children = self.works(node, move), list(node.after(move))
        if self.puzzle.goal is Goal.GET_OUT:
            lasts = 0 if works else min(map(self._ticks_to_crash, children))
            return works, lasts, min(_room(child, PLAYER) for child in children)
        if works:
            return works, -max(map(self._ticks_to_crash, children))
        # It keeps up the chase, but does not throw itself away.
        return works, min(min(_room(child, PLAYER) for child in children), ROOM_TICKS)

    def _rank_defence(self, child: Node) -> Rank:
        """Every reply loses, so the best lasts longest and then leaves the fewest good moves."""
        if child.is_over:
            return (0,)
        lasts = self._ticks_to_crash(child) if self.puzzle.goal is Goal.TRAP else 0
        rivals = child.board.living()[1:]
        # Nobody defends by walking into a dead end.
        at_ease = all(room(child.board, seat, ROOM_TICKS) >= ROOM_TICKS for seat in rivals)
        left = self._ticks_left(child)
        good_moves = len(self.solver.working_moves(child, left)) if left else 0
        return 1, lasts, len(rivals), -good_moves, at_ease

    def _rank_refutation(self, child: Node) -> Rank:
        if self.puzzle.goal is Goal.GET_OUT:
            return -self._ticks_to_crash(child), -len(child.diff.deaths)
        if child.is_over:
            return (1 if child.is_dead(RIVAL) else 3,)
        # A rival that gets clean away shows the mistake better than one that crashes a move late.
        free = has_sure_path(child.board, RIVAL, self._ticks_left(child) + ROOM_TICKS // 2)
        return 2, free, _room(child, RIVAL)


def resume(puzzle: Puzzle, played: Sequence[Diff] = ()) -> tuple[BestPlay, Node]:
    """What plays the puzzle, and the position after these ticks."""
    board = Board(puzzle.start)
    for diff in played:
        board.apply(diff)
    solver = Solver(puzzle.goal, puzzle.moves if puzzle.fails_if_sealed else 0)
    return BestPlay(puzzle, solver), Node(board, depth=len(played))


def judge_moves(request: JudgeMoves) -> Iterator[MoveVerdicts]:
    play, node = resume(request.puzzle, request.played)
    yield MoveVerdicts(tuple(play.verdicts(node)))


def _room(node: Node, seat: int) -> int:
    if node.is_dead(seat):
        return -1
    return node.board.grid.area if node.is_over else room(node.board, seat, ROOM_TICKS)
