"""Replays for tests, of positions that are played on with given moves."""

import io
from random import Random

from msgspec.structs import replace

from tailchase_shared.formats.replay import GameInfo, Player, ReplayWriter
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tests.boards import make_board

_MOVES = {way.name[0]: way for way in Direction} | {"-": None}
_NAMES = "ada", "Brutal", "cy", "di"


def recording(*rounds, own_seat=0, food=None):
    """Each round is a board and then a string of U, R, D, L or - (leaves) for each seat, whose last
    move repeats. `food` gives the (x, y) that appears on a tick, and no other food does."""
    file = io.BytesIO()
    writer = ReplayWriter(file)
    for start, *moves in rounds:
        board, rules = start.copy(), rule_set(start.settings.rules)
        players = tuple(Player(name, seat) for seat, name in enumerate(_NAMES[: len(moves)]))
        writer.start_game(GameInfo(players, speed=8, own_seat=own_seat), board)
        while board.outcome is None:
            chosen = [_MOVES[own[min(board.tick - start.tick, len(own) - 1)]] for own in moves]
            new = (food or {}).get(board.tick + 1)
            diff = rules.step(board, chosen, Random(0))
            diff = replace(diff, food_new=(board.grid.cell(*new),) if new else ())
            board.apply(diff)
            writer.add(diff, board)
    writer.finish()
    return file.getvalue()


def into_a_pocket():
    """A round alone. The body lies across the board, and turns into the 16 cells above it."""
    body = [(7, 2), *line(6, 2, 7), *line(0, 3, 6, dx=0, dy=1), *line(1, 8, 7, dx=1)]
    return make_board([*body, *line(7, 9, 8)], size=(8, 12)), "ULLLU"


def line(x, y, length, dx=-1, dy=0):
    """A straight body with its head at (x, y)."""
    return [(x + step * dx, y + step * dy) for step in range(length)]
