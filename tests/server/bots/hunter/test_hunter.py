import subprocess
import sys
from itertools import pairwise

import pytest
from msgspec.structs import replace

from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_server.search.hunter import deepening
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.reasoning import LayerKind
from tests.boards import make_board

UP, RIGHT, DOWN, LEFT = Direction
QUICK, DEEP = Limits(nodes=200), Limits(nodes=3000)


def decide(board, limits=DEEP):
    return Hunter(board, 0, 0).decide(board, limits)


def row(y, *xs):
    return [(x, y) for x in xs]


def battlesnake(*bodies, health=100, hazards=(), **settings):
    board = make_board(*bodies, rules="battlesnake", **settings)
    start = board.snapshot()
    healths = (health, *[100] * len(bodies))
    snakes = tuple(replace(s, health=h) for s, h in zip(start.snakes, healths, strict=False))
    return Board(replace(start, snakes=snakes, hazards=tuple(board.grid.cell(*h) for h in hazards)))


def test_it_cuts_off_a_rival_that_runs_along_a_wall():
    decision = decide(make_board(row(1, 6, 5, 4, 3, 2, 1, 0), row(0, 4, 3, 2)))
    assert decision.reason.startswith("I win within")


def test_it_leaves_food_that_a_longer_rival_could_meet_it_on():
    board = make_board(row(5, 3, 2, 1), row(5, 5, 6, 7, 8), food=[(4, 5)])
    assert decide(board).move != RIGHT


def test_it_takes_food_that_a_shorter_rival_could_meet_it_on():
    board = make_board(row(5, 3, 2, 1, 0), row(5, 5, 6, 7), food=[(4, 5)])
    assert decide(board).move == RIGHT


def test_it_takes_the_food_that_wins_on_the_last_tick():
    board = make_board(row(0, 3, 2, 1), row(8, 5, 6, 7), food=[(4, 0)], tick=9, max_ticks=10)
    assert decide(board)[:2] == (RIGHT, "I win within 1 move, whatever the reply: closing in")


def test_it_prefers_a_gamble_to_a_slower_certain_death():
    # Left is a dead end. Right loses only if the longer rival goes there too.
    me = [(2, 5), *row(4, 2, 1, 0), (0, 3), (0, 2), (0, 1), (0, 0)]
    rival = [*row(6, 3, 2, 1, 0), (0, 7), (0, 8), *row(9, 0, 1, 2, 3)]
    decision = decide(make_board(me, rival))
    assert decision.move == RIGHT
    assert decision.reason.startswith("Every move can be beaten")


def test_it_minds_a_second_rival_while_the_nearest_is_trapped():
    me, trapped = row(1, 1, 2, 3), row(0, 0, 1, 2)
    longer = [(0, 3), (0, 4), (0, 5), (0, 6), (0, 7)]
    board = make_board([(0, 1), *me], trapped, longer)
    assert decide(board).reason.startswith("Every move can be beaten")


def test_it_eats_before_it_starves():
    board = battlesnake(row(1, 3, 2, 1), row(8, 5, 6, 7), food=[(3, 0)], health=1)
    assert decide(board).move == UP


def test_it_keeps_out_of_a_hazard_that_would_kill_it():
    hazards = [(4, 1), (3, 2)]
    board = battlesnake(row(1, 3, 2, 1), row(8, 5, 6, 7), health=15, hazards=hazards)
    assert decide(board).move == UP


def test_a_stacked_tail_is_no_way_out():
    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    assert decide(battlesnake(ring, row(8, 5, 6, 7))).move == DOWN
    assert decide(battlesnake([*ring, ring[-1]], row(8, 5, 6, 7))).reason.startswith("Trapped")


def test_in_a_race_it_leaves_a_lost_food_for_the_middle():
    board = make_board(row(9, 19, 18), row(2, 3, 2), food=[(19, 0)], size=(20, 20), rules="race")
    assert "going for it" in decide(board).reason
    board = make_board(row(9, 14, 13), row(0, 14, 13), food=[(19, 0)], size=(20, 20), rules="race")
    assert decide(board).reason.startswith("That food is lost")


@pytest.mark.parametrize(
    ("settings", "snakes"),
    [
        (GameSettings("survival", 11, 11), 2),
        (GameSettings("survival", 16, 16, food=5, wrap=True), 8),
        (GameSettings("survival", 6, 6, start_length=1), 1),
        (with_map(GameSettings("survival"), "rooms"), 3),
        (with_map(GameSettings("race", food=3), "portals"), 4),
        (GameSettings("race", 8, 8), 2),
        (GameSettings("battlesnake", 7, 7), 1),
        (GameSettings("battlesnake-wrapped", 11, 11), 4),
        (GameSettings("battlesnake-constrictor", 11, 11), 3),
        (GameSettings("battlesnake-royale", 7, 7, shrink_every=5), 2),
    ],
)
def test_every_decision_is_explained_and_explaining_changes_none(settings, snakes):
    game = Game(settings, snakes, 1)
    board = game.board
    bots = [Hunter(board, seat, 0) for seat in range(snakes)]
    unwatched = Hunter(board, 0, 0)
    while board.outcome is None and board.snakes[0].alive and board.tick < 60:
        decisions = {seat: bots[seat].decide(board, QUICK) for seat in board.living()}
        decision, insight = decisions[0], bots[0].explain(board)
        assert decision == unwatched.decide(board, QUICK)
        assert len(decision.reason) <= 78
        assert bots[0].nodes <= QUICK.nodes
        if not decision.reason.startswith("Trapped"):
            route = [board.snakes[0].head, *decision.path]
            ways = [board.grid.direction(*pair) for pair in pairwise(route)]
            assert ways[0] == decision.move
            assert None not in ways
            assert decision.move in dict(insight.scores)
        areas = [layer for layer in insight.layers if layer.kind is LayerKind.AREA]
        assert [area.seat for area in areas] == (board.living() if snakes > 1 else [])
        assert [name for name, _ in insight.facts] == ["depth", "nodes"]
        game.advance([decisions[s].move if s in decisions else None for s in range(snakes)])
    assert board.tick >= 10


def test_it_shows_the_reply_it_expects():
    board = make_board(row(2, 3, 2, 1), row(7, 6, 7, 8))
    hunter = Hunter(board, 0, 0)
    path = hunter.decide(board, Limits()).path
    (reply,) = (layer for layer in hunter.explain(board).layers if layer.kind is LayerKind.TRAIL)
    assert reply.seat == 1
    assert reply.cells[0] in board.grid.neighbours[board.snakes[1].head]
    assert len(reply.cells) == len(path) >= 4


@pytest.mark.parametrize("seconds", [0.002, 0.02])
@pytest.mark.parametrize("seconds_a_node", [5e-7, 1e-4])
def test_it_returns_within_its_time(monkeypatch, seconds, seconds_a_node):
    board = make_board(row(2, 3, 2, 1), row(7, 6, 7, 8))
    hunter = Hunter(board, 0, 0)
    record = hunter.position.record
    record["nodes"] = 0

    def clock():
        return int(record["nodes"]) * seconds_a_node

    monkeypatch.setattr(deepening, "perf_counter", clock)
    monkeypatch.setattr("tailchase_server.bots.hunter.bot.perf_counter", clock)
    hunter.decide(board, Limits(seconds=seconds))
    assert seconds / 4 < clock() < seconds


@pytest.mark.parametrize("limits", [Limits(nodes=1), Limits(seconds=0.0)])
def test_with_no_time_at_all_it_still_avoids_the_wall(limits):
    assert decide(make_board(row(0, 9, 8, 7), row(7, 6, 7, 8)), limits).move == DOWN


def test_it_plays_the_largest_board_with_the_longest_snakes():
    board = Game(GameSettings("survival", 100, 100, start_length=600, wrap=True), 8, 0).board
    assert not board.occupied(decide(board, Limits()).path[0])


@pytest.mark.parametrize("rival", ["greedy", "classic", "hard"])
def test_it_beats_the_other_bots(rival):
    bots = [built_in("hunter"), built_in(rival)]
    games = [play_game(GameSettings("survival", 8, 8), bots, seed, QUICK) for seed in range(20)]
    assert sum(game.seats[0].points for game in games) >= 14
    assert not any(seat.effort.failed_moves for game in games for seat in game.seats)


def test_alone_it_grows_long():
    game = play_game(GameSettings("survival", 6, 6), [built_in("hunter")], 0, QUICK)
    assert game.seats[0].length >= 27


def test_in_battlesnake_solo_it_outlasts_its_first_health_many_times():
    game = play_game(GameSettings("battlesnake", 7, 7), [built_in("hunter")], 0, QUICK)
    assert game.ending is Ending.DIED
    assert game.ticks > 400


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_weaker_levels_ignore_generous_limits(level):
    bots, settings = [built_in(level), built_in("greedy")], GameSettings(max_ticks=80)
    games = [play_game(settings, bots, 0, limits) for limits in (Limits(), Limits(seconds=5))]
    assert len({(game.ticks, *(seat.length for seat in game.seats)) for game in games}) == 1


def test_it_keeps_eating_when_far_ahead():
    # Guarding the food would win too, and makes a dull game.
    me = [*row(9, 20, 19, 18, 17, 16, 15), *row(10, *range(15, 30))]
    board = make_board(me, row(0, 2, 1, 0), food=[(23, 9)], size=(38, 18))
    assert decide(board).reason.startswith("Food is 3 away")


def test_normal_needs_no_compiler():
    module = built_in("normal").target.partition(":")[0]
    check = f"import sys, {module}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
