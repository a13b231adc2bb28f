from random import Random

import pytest

from tailchase_server.bots.safety import open_moves
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import GameSettings


@pytest.mark.parametrize("name", ["survival", "race"])
def test_the_shortcut_for_an_uneventful_tick_agrees_with_the_full_rules(name):
    rules, rng, shortcuts = rule_set(name), Random(1), 0
    for seed in range(60):
        settings = GameSettings(
            name, 9, 9, wrap=seed % 2 == 0, start_length=1 + seed % 3, max_ticks=50
        )
        game = Game(settings, rng.randint(1, 3), seed)
        board = game.board
        while board.outcome is None and board.tick < 80:
            moves = []
            for seat in range(len(board.snakes)):
                safe = [move for move, _ in open_moves(board, seat)]
                moves.append(rng.choice(safe if safe and rng.random() < 0.97 else DIRECTIONS))
            if (quick := rules._uneventful_step(board, moves)) is not None:
                shortcuts += 1
                chance = Random(0)
                assert quick == rules._full_step(board, moves, chance)
                assert chance.random() == Random(0).random()
            game.advance(moves)
    assert shortcuts > 1000
