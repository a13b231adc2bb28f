"""Whole games for tests, played by snakes that wander."""

from random import Random

from tailchase_server.bots.safety import open_moves
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings


def wander(snakes=2, seed=1, ticks=10_000, **settings):
    """Yield (None, board) for the opening, then (diff, board) for each tick."""
    game = Game(GameSettings(**settings), snakes, seed, bots_only=False)
    board, rng = game.board, Random(seed)
    yield None, board
    while board.outcome is None and board.tick < ticks:
        moves = []
        for seat, snake in enumerate(board.snakes):
            options = open_moves(board, seat) if snake.alive else []
            moves.append(rng.choice(options)[0] if options else snake.heading)
        yield game.advance(moves), board
