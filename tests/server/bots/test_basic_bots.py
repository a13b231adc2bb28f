from itertools import pairwise

import pytest

from bench.late_player import LATE_PLAYER
from tailchase_server.arena.game import play_game
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.easy import NOTICE_TICKS
from tailchase_server.bots.safety import safe_move, survivable_moves
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.reasoning import LayerKind
from tests.boards import make_board

BOTS = ("classic", "greedy", "easy")
# Its head is at the mouth of a pocket, one cell deep, in the top left corner.
BESIDE_A_POCKET = [(0, 1), (1, 1), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)]


def think(name, board, seed=0):
    bot = built_in(name).create(board, 0, seed)
    return bot.decide(board, Limits()), bot.explain(board)


def play_checked(settings, names, seed, ticks):
    """Play with every decision checked against the bot interface's contract."""
    game = Game(settings, len(names), seed)
    board = game.board
    bots = [built_in(n).create(board, seat, game.bot_seed(seat)) for seat, n in enumerate(names)]
    while board.outcome is None and board.tick < ticks:
        moves = [None] * len(bots)
        for seat in board.living():
            move, reason, path = bots[seat].decide(board, Limits())
            head, options = board.snakes[seat].head, dict(survivable_moves(board, seat))
            assert move in options or not options or "too late" in reason
            assert not path or path[0] == board.grid.step(head, move)
            assert all(after in board.grid.neighbours[cell] for cell, after in pairwise(path))
            assert 0 < len(reason) <= 78
            if board.tick % 10 == 0:
                layers = bots[seat].explain(board).layers
                assert all(board.grid.holds(cell) for layer in layers for cell in layer.cells)
            moves[seat] = move
        game.advance(moves)
    return board


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("map_name", [None, *MAPS])
@pytest.mark.parametrize("name", BOTS)
def test_bots_find_food_on_every_map(name, map_name, wrap):
    settings = GameSettings(width=14, height=11, wrap=wrap)
    settings = with_map(settings, map_name) if map_name else settings
    assert play_checked(settings, [name], 1, 120).snakes[0].score >= 3


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("seed", range(3))
def test_bots_play_each_other_under_every_rule_set(rules, seed):
    board = play_checked(GameSettings(rules, 11, 11, food=3), BOTS, seed, 150)
    assert board.tick > 10
    assert max(snake.length for snake in board.snakes) > 4


def test_greedy_enters_the_pocket_that_classic_refuses():
    board = make_board(BESIDE_A_POCKET, food=[(0, 0)])
    assert think("greedy", board)[0].move is Direction.UP
    decision, insight = think("classic", board)
    assert decision.move is Direction.DOWN
    assert decision.reason == (
        "Food is 1 away, but eating it would cut off my tail: following the tail"
    )
    assert dict(insight.facts)["rule"] == "follow tail"


def test_classic_shows_the_field_the_virtual_snake_and_its_way_to_its_tail():
    board = make_board([(3, 0), (2, 0), (1, 0)], food=[(6, 0)])
    decision, insight = think("classic", board)
    field, ghost, way = insight.layers
    assert list(decision.path) == [4, 5, 6]
    assert (field.kind, ghost.kind, way.kind) == (LayerKind.FIELD, LayerKind.GHOST, LayerKind.TRAIL)
    assert field.values[field.cells.index(4)] == 2
    assert ghost.cells == (6, 5, 4, 3)
    assert way.cells == (6, 16, 15, 14, 13, 3)
    assert dict(insight.facts)["rule"] == "eat"


def test_greedy_shows_what_it_explored():
    decision, insight = think("greedy", make_board([(3, 0), (2, 0), (1, 0)], food=[(6, 0), (9, 9)]))
    assert list(decision.path) == [4, 5, 6]
    assert [(layer.kind, layer.cells) for layer in insight.layers] == [(LayerKind.AREA, (4, 5, 6))]


@pytest.mark.parametrize(
    ("rules", "rival_length", "takes_it"),
    [("survival", 2, True), ("survival", 3, False), ("race", 3, True)],
)
def test_classic_yields_a_cell_only_to_a_head_that_could_kill_it(rules, rival_length, takes_it):
    rival = [(5 + n, 5) for n in range(rival_length)]
    board = make_board([(3, 5), (2, 5), (1, 5)], rival, food=[(4, 5)], rules=rules)
    assert (think("classic", board)[0].move is Direction.RIGHT) == takes_it


@pytest.mark.parametrize("name", ["classic", "greedy"])
def test_the_short_way_may_cross_a_wrapped_edge(name):
    board = make_board([(0, 5), (0, 6), (0, 7)], food=[(8, 5)], wrap=True)
    assert list(think(name, board)[0].path) == [59, 58]


@pytest.mark.parametrize("name", ["classic", "greedy"])
def test_a_doubled_tail_is_not_entered_but_a_single_one_is(name):
    loop = [(0, 0), (1, 0), (1, 1), (0, 1)]
    assert think(name, make_board(loop, food=[(5, 5)]))[0].move is Direction.DOWN
    doubled = make_board([*loop, loop[-1]], food=[(5, 5)], rules="battlesnake")
    assert think(name, doubled)[0].reason.startswith("Trapped")


@pytest.mark.parametrize(("health", "layers"), [(15, 1), (29, 2)])
@pytest.mark.parametrize("name", ["classic", "normal", "greedy", "easy"])
def test_no_bot_enters_a_hazard_that_kills_at_once(name, health, layers):
    board = make_board([(3, 5), (2, 5), (1, 5)], food=[(5, 5)], rules="battlesnake-royale")
    board.tick, board.snakes[0].health = 10, health
    board.hazards = tuple(board.grid.cell(4, y) for y in range(10)) * layers
    assert Direction.RIGHT not in (think(name, board)[0].move, safe_move(board, 0))
    board.snakes[0].health += 1
    assert think(name, board)[0].move is safe_move(board, 0) is Direction.RIGHT


@pytest.mark.parametrize(("health", "eats"), [(1, True), (2, True), (3, False)])
def test_classic_takes_a_risky_meal_rather_than_starve(health, eats):
    board = make_board(BESIDE_A_POCKET, food=[(0, 0)], rules="battlesnake")
    board.snakes[0].health = health
    assert (think("classic", board)[0].move is Direction.UP) == eats


@pytest.mark.parametrize("name", BOTS)
def test_a_trapped_bot_still_moves(name):
    board = make_board([(0, 0), *BESIDE_A_POCKET], food=[(5, 5)])
    decision, _ = think(name, board)
    assert (decision.move, decision.reason) == (Direction.UP, "Trapped: every move is fatal")


@pytest.mark.parametrize("name", BOTS)
def test_explaining_changes_no_move(name):
    game = GameSettings(width=9, height=9, max_ticks=80), [built_in(name)] * 2, 5
    quiet, watched = play_game(*game), play_game(*game, explain=True)
    assert quiet.ticks == watched.ticks
    assert [seat.length for seat in quiet.seats] == [seat.length for seat in watched.seats]


def test_easy_notices_food_late():
    def noticed(age):
        board = make_board([(3, 5), (2, 5), (1, 5)], food=[(8, 5)])
        board.tick = age
        return {think("easy", board, seed)[0].reason.startswith("Food") for seed in range(20)}

    assert noticed(NOTICE_TICKS[0] - 1) == {False}
    assert noticed(NOTICE_TICKS[1]) == {True}


@pytest.mark.parametrize("rules", ["survival", "race"])
def test_a_player_who_reacts_late_beats_easy(rules):
    settings, bots = GameSettings(rules, 16, 12), [LATE_PLAYER, built_in("easy")]
    assert sum(play_game(settings, bots, seed).seats[0].points for seed in range(10)) >= 6


def test_classic_nearly_fills_a_small_board_and_a_game_it_circles_in_ends():
    settings = GameSettings(width=6, height=6, start_length=1)
    games = [play_game(settings, [built_in("classic")], seed) for seed in range(20)]
    assert sum(game.seats[0].length for game in games) / len(games) > 32
    assert {Ending.FILLED, Ending.STALLED} <= {game.ending for game in games}
