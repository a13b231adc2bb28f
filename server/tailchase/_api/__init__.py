"""The types that a bot's author sees."""

from tailchase._api.board import Board
from tailchase._api.values import XY, Decision, Direction, Point, Snake, cell_at

__all__ = ["XY", "Board", "Decision", "Direction", "Point", "Snake", "cell_at"]
