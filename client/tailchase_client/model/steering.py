"""Showing a player's turn before the server has confirmed it."""

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.turns import TurnQueue


class Steering:
    """A guess at the server's queue for one seat. It only ever changes how the head is drawn:
    every key still goes to the server, which alone knows whether it is a reversal."""

    def __init__(self) -> None:
        self._expected = TurnQueue()
        self._expires = 0.0
        self._last_key: tuple[int, Direction] | None = None

    @property
    def turning(self) -> Direction | None:
        return self._expected.next

    def press(self, board: Board, seat: int, turn: Direction, *, expires: float) -> bool:
        """Return whether to send the key. A key that is held down is sent once a tick. The turn is
        shown until the server plays it, or until the time `expires`."""
        if self._last_key == (board.tick, turn):
            return False
        self._last_key = (board.tick, turn)
        if self._expected.push(board, seat, turn):
            self._expires = expires
        return True

    def aim(self, board: Board, seat: int, turn: Direction) -> None:
        """During the countdown, each key replaces the one before."""
        if not board.is_reversal(seat, turn):
            self._expected.clear()
            self._expected.push(board, seat, turn)
            self._expires = 0.0

    def confirm(self, move: Direction | None, now: float) -> None:
        """Note the move that the server played. Turns that it never plays expire."""
        if move is not None and move == self._expected.next:
            del self._expected.waiting[0]
        elif now > self._expires:
            self._expected.clear()
