"""Proofs against brute force, which knows nothing but the real rules."""

import io
import math
from collections import Counter
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

from tailchase_server.coach.analysis.analyst import QUICK, Analyst, finished, read_round
from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.analysis.proof import Proof, own_moves
from tailchase_server.coach.analysis.reach import rivals_of
from tailchase_server.coach.analysis.ways_out import HORIZON
from tailchase_shared.formats.replay import GameInfo, Player, Replay, ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tests.games import wander

TICKS = 3
# More ticks than any of these snakes can be made to last before a forced death.
FOR_EVER = 40
GAMES = {
    "alone": (1, {"width": 4, "height": 5, "food": 3}),
    "alone, wrapped": (1, {"width": 5, "height": 4, "wrap": True, "food": 6}),
    "duel": (2, {"width": 8, "height": 6, "food": 8}),
    "time limit": (2, {"width": 8, "height": 6, "food": 8, "max_ticks": 40}),
    "race": (2, {"rules": "race", "width": 8, "height": 6, "food": 8}),
    "battlesnake": (2, {"rules": "battlesnake", "width": 7, "height": 7, "food": 6}),
    "crowd": (3, {"rules": "battlesnake", "width": 7, "height": 7, "food": 6}),
    "wrapped": (2, {"rules": "battlesnake-wrapped", "width": 7, "height": 7, "food": 20}),
    "royale": (2, {"rules": "battlesnake-royale", "width": 7, "height": 7, "shrink_every": 2}),
    "constrictor": (2, {"rules": "battlesnake-constrictor", "width": 7, "height": 7}),
}


class TooHardError(Exception):
    pass


class BruteForce:
    def __init__(self, seat, budget):
        self.seat, self.budget = seat, budget

    def survives(self, board, move, ticks):
        rivals = rivals_of(board, self.seat)
        options = [DIRECTIONS if seat in rivals else [move] for seat in range(len(board.snakes))]
        outcomes = [self.after(board, moves) for moves in product(*options)]
        if not all(after.snakes[self.seat].alive for after in outcomes):
            return False
        return ticks == 1 or all(
            any(self.survives(after, way, ticks - 1) for way in DIRECTIONS)
            for after in outcomes
            if after.outcome is None
        )

    def after(self, board, moves):
        self.budget -= 1
        if self.budget < 0:
            raise TooHardError
        diff = rule_set(board.settings.rules).step(board, moves, Random(0))
        after = board.copy()
        after.apply(replace(diff, food_new=(), hazards=None))
        # Food moves once it is old.
        after.food = dict.fromkeys(after.food, after.tick)
        return after


def last_boards(snakes, settings, seeds):
    """The boards before each death in some games, and who died."""
    for seed in seeds:
        boards = []
        for diff, board in wander(snakes, seed, ticks=200, **settings):
            boards.append(board.copy())
            boards[-1].food = dict.fromkeys(board.food, board.tick)
            for death in diff.deaths if diff else ():
                yield from ((before, death.seat) for before in boards[-5:-1])


def alone_if_racing(board, seat):
    """A rival that stands still cannot end the race, and it is in nobody's way."""
    if board.settings.rules != "race":
        return board, seat
    snapshot = board.snapshot()
    settings = replace(snapshot.settings, rules="survival")
    return Board(replace(snapshot, settings=settings, snakes=(snapshot.snakes[seat],))), 0


def compare(snakes, settings, seeds, budget):
    checked, engine = Counter(), None
    for board, seat in last_boards(snakes, settings, seeds):
        plain, plain_seat = alone_if_racing(board, seat)
        for move, _ in own_moves(board, seat):
            result = Proof(board, seat, move, TICKS).search(150)
            if result is not False and rivals_of(board, seat):
                engine = engine or Engine(board)
                result = False if engine.refutes(board, seat, move, effort=0.5) else result
            if result is None:
                continue
            endless = snakes == 1 and board.snakes[0].health is None
            ticks = TICKS if result and not endless else FOR_EVER
            try:
                survives = BruteForce(plain_seat, budget).survives(plain, move, ticks)
            except TooHardError:
                continue
            assert survives == result, (board.snapshot(), seat, move)
            checked[result] += 1
    return checked


@pytest.mark.parametrize("name", GAMES)
def test_whatever_is_proven_holds_under_the_real_rules(name):
    snakes, settings = GAMES[name]
    checked = compare(snakes, settings, range(4 if snakes < 3 else 2), budget=600)
    assert checked[True] and checked[False]


def proven_escapes(snakes, seeds, **settings):
    """The boards of each game that has a proven way out, with that and the tick of its death."""
    for seed in seeds:
        file, boards = io.BytesIO(), []
        writer = ReplayWriter(file)
        for diff, board in wander(snakes, seed, **settings):
            boards.append(board.copy())
            boards[-1].food = dict.fromkeys(board.food, board.tick)
            if diff is None:
                writer.start_game(GameInfo((Player("ada", 0),) * snakes, speed=8), board)
            else:
                writer.add(diff, board)
        writer.finish()
        replay = Replay(file.getvalue())
        analyst = Analyst(read_round(replay, replay.game)[0], you=None)
        for death in analyst.deaths:
            verdict = finished(analyst.verdict(*death, QUICK))
            if verdict.proven and verdict.escape:
                yield boards, verdict.escape, verdict.died_at


@pytest.mark.parametrize(
    ("snakes", "games", "ticks", "settings"),
    [
        (1, 30, FOR_EVER, {"width": 5, "height": 4}),
        (2, 2, HORIZON, {"width": 8, "height": 6, "food": 8}),
    ],
)
def test_a_proven_escape_survives_and_no_later_move_does(snakes, games, ticks, settings):
    later_ticks = 0
    for boards, escape, died_at in proven_escapes(snakes, range(games), **settings):
        brute = BruteForce(escape.seat, budget=math.inf)
        assert brute.survives(boards[escape.tick], escape.move, ticks)
        for tick in range(escape.tick + 1, died_at):
            later_ticks += 1
            snake = boards[tick + 1].snakes[escape.seat]
            others = [way for way in DIRECTIONS if not snake.alive or way != snake.heading]
            ways = (way for way in others if not boards[tick].is_reversal(escape.seat, way))
            assert not any(brute.survives(boards[tick], way, FOR_EVER) for way in ways)
    assert later_ticks
