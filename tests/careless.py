"""Positions from careless play, and the rules as a search sees them."""

from random import Random

from msgspec.structs import replace

from tailchase_server.bots.safety import open_moves
from tailchase_shared.game.board import Board
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set


def careless_move(board, seat, rng):
    """Mostly a move that lives, so that games last; sometimes any, so that all deaths occur."""
    moves = [move for move, _ in open_moves(board, seat)]
    if not moves or rng.random() < 0.06:
        moves = [move for move in DIRECTIONS if not board.is_reversal(seat, move)]
    return rng.choice(moves)


def boards(settings, snakes, games, ticks_apart=4):
    for seed in range(games):
        game, rng = Game(settings, snakes, seed), Random(seed)
        while game.board.outcome is None and game.board.tick < 40:
            if game.board.tick % ticks_apart == 0:
                yield Board(game.board.snapshot()), rng
            game.advance([careless_move(game.board, seat, rng) for seat in range(snakes)])


def step_without_chance(board, moves):
    """One tick by the real rules, but with no new food or hazards, and no food moving."""
    diff = rule_set(board.settings.rules).step(board, moves, Random(0))
    entered = {board.grid.step(board.snakes[s].head, moves[s]) for s in board.living()}
    eaten = tuple(cell for cell in diff.food_gone if cell in entered)
    board.apply(replace(diff, food_new=(), food_gone=eaten, hazards=None))
    return diff
