"""A `move` function as a bot."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from tailchase import _api as api
from tailchase_server.bots.base import Bot, Decision, Limits
from tailchase_server.bots.faults import BotError, one_line
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Cell, Direction

Move = Callable[[api.Board, api.Snake], api.Decision | api.Direction | str]

_WORDS = {direction.word: direction for direction in DIRECTIONS}


class FunctionBot(Bot):
    """Calls `move`, and lets its exceptions through. An answer that is no move is a BotError."""

    def __init__(self, move: Move, board: Board, seat: int, seed: int) -> None:
        super().__init__(board, seat, seed)
        self._move = move

    def decide(self, board: Board, limits: Limits) -> Decision:
        view = api.Board(board, self.seat, limits.seconds or 0.0)
        choice = self._move(view, view.snakes[board.living().index(self.seat)])
        decision = choice if isinstance(choice, api.Decision) else api.Decision(choice)
        move = _direction(decision.move)
        path = tuple(_walked(board, board.snakes[self.seat].head, move, decision.path))
        return Decision(move, one_line(str(decision.reason)) or f"It chose {move.word}", path)

    def fallback_path(self, board: Board, decision: Decision) -> Sequence[Cell]:
        """A late move continues straight, whatever was planned."""
        return ()


def _direction(move: object) -> Direction:
    if isinstance(move, Direction):
        return move
    if isinstance(move, str) and move.lower() in _WORDS:
        return _WORDS[move.lower()]
    if isinstance(move, api.Point):
        raise BotError("move() gave a point. Return board.direction(me.head, point) instead.")
    raise BotError(
        f'move() gave {move!r:.40}, not "up", "down", "left", "right" or a Decision with one.'
    )


def _walked(board: Board, head: Cell, move: Direction, points: Iterable[object]) -> Iterator[Cell]:
    """The path for as long as it could be walked, beginning with the move. It may list the head."""
    grid = board.grid
    cells = [api.cell_at(grid, point) for point in points][: grid.area]
    if cells[:1] == [head]:
        del cells[0]
    if (last := grid.step(head, move)) is None:
        return
    yield last
    for cell in cells[1:] if cells[:1] == [last] else ():
        if cell is None or grid.direction(last, cell) is None:
            return
        yield (last := cell)
