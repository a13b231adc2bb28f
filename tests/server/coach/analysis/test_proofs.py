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
from tailchase_shared.protocol.coach.analysis import Fault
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


def verdicts(snakes, seeds, **settings):
    """The verdict on each death in some games, with the boards of its game."""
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
            yield boards, finished(analyst.verdict(*death, QUICK))


def later_ways_out(boards, verdict):
    """Each move after the verdict's way out that was not played, and is not lost by force."""
    seat, brute = verdict.seat, BruteForce(verdict.seat, budget=math.inf)
    for tick in range(verdict.escape.tick + 1, verdict.died_at):
        board, snake = boards[tick], boards[tick + 1].snakes[seat]
        for way in DIRECTIONS:
            was_played = snake.alive and way == snake.heading
            if not (was_played or board.is_reversal(seat, way)) and brute.survives(
                board, way, FOR_EVER
            ):
                yield tick, way


@pytest.mark.parametrize(
    ("snakes", "games", "ticks", "settings"),
    [
        (1, 30, FOR_EVER, {"width": 5, "height": 4}),
        (2, 2, HORIZON, {"width": 8, "height": 6, "food": 8}),
    ],
)
def test_a_proven_escape_survives_and_no_later_move_does(snakes, games, ticks, settings):
    found = verdicts(snakes, range(games), **settings)
    proven = [(boards, one) for boards, one in found if one.proven and one.escape]
    assert any(one.died_at > one.escape.tick + 1 for _, one in proven)
    for boards, verdict in proven:
        brute, escape = BruteForce(verdict.seat, budget=math.inf), verdict.escape
        assert brute.survives(boards[escape.tick], escape.move, ticks)
        assert not list(later_ways_out(boards, verdict))
        if snakes == 1:
            after = boards[escape.tick + 1].snakes[0]
            played_well = after.alive and brute.survives(boards[escape.tick], after.heading, ticks)
            assert played_well == (verdict.fault is Fault.BAD_LUCK)


def test_a_way_out_is_an_estimate_if_a_later_one_was_passed_over_for_bad_luck():
    ((boards, verdict),) = verdicts(1, [253], width=5, height=4, food=3)
    assert verdict.headline == "Bad luck, estimate"
    assert list(later_ways_out(boards, verdict))
