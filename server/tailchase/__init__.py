"""What a Python bot imports. docs/bots/library.md is the reference, and own-bot.md the tutorial.

A bot is a file that defines `move(board, me)` and returns a direction or a `Decision`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tailchase._api import Board, Decision, Direction, Point, Snake

__all__ = ["Board", "Decision", "Direction", "Game", "Point", "Snake", "play", "replay"]

if TYPE_CHECKING:
    from tailchase._games.game import Game, replay
    from tailchase._games.playing import play
else:
    # A bot's process starts anew for each game, and these would double the time of this import.
    _LAZY = {"Game": "game", "replay": "game", "play": "playing"}

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'tailchase' has no attribute {name!r}")
        return getattr(import_module(f"tailchase._games.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
