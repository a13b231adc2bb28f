"""What a Python bot imports. docs/bots/own-bot.md is the tutorial and the reference.

A bot is a file that defines `move(board, me)` and returns a direction or a `Decision`.
"""

from tailchase._api import Board, Decision, Direction, Point, Snake

__all__ = ["Board", "Decision", "Direction", "Point", "Snake"]
