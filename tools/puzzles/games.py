"""The games that puzzles are found in."""

from collections import deque
from random import Random

from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_shared.game.game import Game
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import Snapshot

# How many of a game's last positions are looked at.
_ENDING_TICKS = 12
_MAX_TICKS = 250
# The winner is usually the hunter. It searches less than usual, so that games are quick.
_LIMITS = Limits(nodes=300)
_OPPONENTS = ("hunter", "hard", "hard", "normal")


def _survival(width: int, height: int, length: int, map_name: str | None = None) -> GameSettings:
    walls = MAPS[map_name].walls(width, height) if map_name else ()
    return GameSettings("survival", width, height, start_length=length, food=3, walls=walls)


# All fit 80x24. Long snakes and plenty of food make for close quarters.
_BOARDS = (
    _survival(8, 8, 5),
    _survival(9, 9, 6),
    _survival(12, 8, 7),
    _survival(12, 9, 8),
    _survival(14, 9, 9),
    _survival(16, 9, 10),
    replace(_survival(9, 7, 6), wrap=True, food=5),
    _survival(13, 11, 8, "pillars"),
    _survival(13, 13, 8, "island"),
    _survival(15, 13, 8, "cross"),
    GameSettings("battlesnake", 7, 7, food=2),
    GameSettings("battlesnake", 9, 9, food=4),
    GameSettings("battlesnake-constrictor", 9, 9),
)


def ending(seed: int) -> tuple[list[Snapshot], int] | None:
    """A duel's last positions, latest first, and its winner. None unless one snake crashed."""
    rng = Random(seed)
    game = Game(rng.choice(_BOARDS), 2, seed)
    board, last = game.board, deque[Snapshot](maxlen=_ENDING_TICKS)
    names = "hunter", rng.choice(_OPPONENTS)
    bots = [
        built_in(name).create(board, seat, game.bot_seed(seat)) for seat, name in enumerate(names)
    ]
    while board.outcome is None and board.tick < _MAX_TICKS:
        last.appendleft(board.snapshot())
        game.advance([bot.decide(board, _LIMITS).move for bot in bots])
    living = board.living()
    return (list(last), living[0]) if len(living) == 1 else None
