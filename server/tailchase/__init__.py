"""What a Python bot imports. docs/bots/library.md is the reference, and own-bot.md the tutorial.

A bot is a file that defines `move(board, me)` and returns a direction or a `Decision`.
"""

from tailchase._api import Board, Decision, Direction, Point, Snake
from tailchase._games.game import Game, replay
from tailchase._games.playing import play

__all__ = ["Board", "Decision", "Direction", "Game", "Point", "Snake", "play", "replay"]
