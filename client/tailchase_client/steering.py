"""Showing a player's turn before the server has confirmed it."""

import time

from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.turns import MAX_QUEUED_TURNS, TurnQueue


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

    def press(self, board: Board, seat: int, turn: Direction, *, lag: float, speed: int) -> bool:
        """Whether the key is worth sending. A held key is, once a tick."""
        if self._last_key == (board.tick, turn):
            return False
        self._last_key = (board.tick, turn)
        if self._expected.push(board, seat, turn):
            self._expires = time.monotonic() + 2 * lag + (MAX_QUEUED_TURNS + 1) / speed
        return True

    def aim(self, board: Board, seat: int, turn: Direction) -> None:
        """During the countdown, each key replaces the one before."""
        if not board.is_reversal(seat, turn):
            self._expected.clear()
            self._expected.push(board, seat, turn)
            self._expires = 0.0

    def confirm(self, move: Direction | None) -> None:
        if move is not None and move == self._expected.next:
            self._expected.pop(move)
        elif time.monotonic() > self._expires:
            self._expected.clear()
