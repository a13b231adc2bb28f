import gzip
import json
from collections import Counter
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tailchase_server.bots.safety import safe_move
from tailchase_shared.cli.flags import GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.battlesnake_json import MOVES, Request, read_snapshot
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Ending, Outcome
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import RULE_SETS, rule_set
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.referee import FOLDER, needs_referee_data

UP, RIGHT, DOWN, LEFT = DIRECTIONS
NAMES = [name for name in RULE_SETS if name.startswith("battlesnake")]


def arena(*bodies, health=(), hazards=(), rules="battlesnake", **more):
    board = make_board(*bodies, rules=rules, **more)
    for seat, snake in enumerate(board.snakes):
        snake.health = health[seat] if health else 50
    board.hazards = tuple(board.grid.cell(*point) for point in hazards)
    return board


def judge(board, *moves, seed=0):
    board.apply(rule_set(board.settings.rules).step(board, moves, Random(seed)))
    return [snake.death and snake.death.cause for snake in board.snakes]


def start(rules="battlesnake", snakes=2, seed=0, size="11x11"):
    return Game(GameFlags(rules, size).settings(), snakes, seed)


def top(*xs):
    return [(x, 0) for x in xs]


WEST, EAST, LONG_EAST = top(3, 2, 1), top(5, 6, 7), top(5, 6, 7, 8)
RING = [(1, 1), (1, 2), (2, 2), (2, 1)]
# Bodies, moves, what else is on the board, and each snake's cause of death.
DEATHS = {
    "wall": ([WEST], [UP], {}, [Cause.WALL]),
    "reversal": ([WEST], [LEFT], {}, [Cause.SELF]),
    "own tail leaves": ([RING], [RIGHT], {}, [None]),
    "own doubled tail stays": ([[*RING, (2, 1)]], [RIGHT], {}, [Cause.SELF]),
    "hunger": ([WEST], [RIGHT], {"health": [1]}, [Cause.STARVED]),
    "hunger before wall": ([WEST], [UP], {"health": [1]}, [Cause.STARVED]),
    "last bite": ([WEST], [RIGHT], {"health": [1], "food": top(4)}, [None]),
    "hazard": ([WEST], [RIGHT], {"health": [15], "hazards": top(4)}, [Cause.HAZARD]),
    "hazard survived": ([WEST], [RIGHT], {"health": [16], "hazards": top(4)}, [None]),
    "hazard twice": ([WEST], [RIGHT], {"health": [29], "hazards": top(4, 4)}, [Cause.HAZARD]),
    "food in hazard": ([WEST], [RIGHT], {"health": [1], "hazards": top(4), "food": top(4)}, [None]),
    "equals meet": ([WEST, EAST], [RIGHT, LEFT], {}, [Cause.HEAD_ON] * 2),
    "longer meets": ([WEST, LONG_EAST], [RIGHT, LEFT], {}, [Cause.HEAD_ON, None]),
    "heads swap": ([top(4, 3, 2), LONG_EAST], [RIGHT, LEFT], {}, [Cause.BODY] * 2),
    "eater's tail leaves": ([WEST, top(6, 5, 4)], [RIGHT] * 2, {"food": top(7)}, [None, None]),
    "doubled tail stays": ([WEST, top(6, 5, 4, 4)], [RIGHT] * 2, {}, [Cause.BODY, None]),
    "walled snake is gone": ([WEST, top(4, 5, 6)], [RIGHT, UP], {}, [None, Cause.WALL]),
    "starved snake is gone": (
        [WEST, LONG_EAST],
        [RIGHT, LEFT],
        {"health": [9, 1]},
        [None, Cause.STARVED],
    ),
    "crashed snake obstructs": ([WEST, top(4, 5, 6)], [RIGHT] * 2, {}, [Cause.BODY, Cause.SELF]),
    "player left": ([WEST, EAST], [RIGHT, None], {}, [None, Cause.LEFT]),
}


@pytest.mark.parametrize("case", DEATHS)
def test_deaths(case):
    bodies, moves, more, expected = DEATHS[case]
    assert judge(arena(*bodies, **more), *moves) == expected


def test_eating_refills_health_and_doubles_the_new_tail():
    board = arena(WEST, food=top(4))
    judge(board, RIGHT)
    snake = board.snakes[0]
    assert (list(snake.body), snake.health, snake.score) == ([4, 3, 2, 2], 100, 1)
    judge(board, RIGHT)
    assert (list(snake.body), snake.health) == ([5, 4, 3, 2], 99)


def test_food_goes_even_if_both_eaters_die_and_that_is_a_draw():
    board = arena(WEST, EAST, food=top(4))
    judge(board, RIGHT, LEFT)
    assert 4 not in board.food
    assert board.outcome == Outcome(Ending.ALL_DIED)


def test_the_longest_rival_gets_the_credit():
    board = arena(WEST, LONG_EAST, [(4, y) for y in range(1, 6)])
    judge(board, RIGHT, LEFT, UP)
    assert [snake.death and snake.death.by for snake in board.snakes] == [2, 2, None]
    assert board.outcome == Outcome(Ending.LAST_ALIVE, 2)


def test_one_snake_plays_until_it_dies_and_time_never_runs_out():
    alone, pair = arena(WEST), arena(WEST, EAST, tick=1499)
    judge(alone, RIGHT)
    judge(pair, DOWN, DOWN)
    assert alone.outcome is pair.outcome is None
    judge(alone, UP)
    assert alone.outcome == Outcome(Ending.DIED)


def test_extra_food_comes_on_14_turns_in_100_and_never_beside_a_head():
    board, rng = arena(WEST, food=[(9, 9)]), Random(1)
    new = [c for _ in range(8000) for c in RULE_SETS[NAMES[0]].step(board, [RIGHT], rng).food_new]
    assert 1060 < len(new) < 1170
    assert set(range(100)) - set(new) == {2, 3, 4, 5, 14, 99}


def test_wrapped_edges_join():
    game = start("battlesnake-wrapped", snakes=1)
    first = game.board.snakes[0].head
    for _ in range(11):
        game.advance([UP])
    assert (game.board.snakes[0].head, game.board.outcome) == (first, None)


def test_constrictors_grow_from_the_second_turn_and_never_hunger():
    game, seen = start("battlesnake-constrictor"), []
    for _ in range(5):
        snake = game.board.snakes[0]
        seen.append((snake.length, snake.health, len(game.board.food)))
        game.advance([snake.heading for snake in game.board.snakes])
    assert seen == [(length, 100, 0) for length in (3, 3, 4, 5, 6)]


def test_royale_loses_one_side_every_25_turns():
    sides = set()
    for seed in range(30):
        board = arena(RING, rules="battlesnake-royale", tick=23)
        judge(board, RIGHT, seed=seed)
        assert board.hazards == ()
        judge(board, DOWN, seed=seed)
        sides.add(board.hazards)
    edges = [range(10), range(90, 100), range(0, 100, 10), range(9, 100, 10)]
    assert sides == {tuple(edge) for edge in edges}


def test_the_official_opening():
    corners, middles = {(1, 1), (1, 9), (9, 1), (9, 9)}, {(1, 5), (5, 1), (5, 9), (9, 5)}
    groups, food = Counter(), set()
    for seed in range(60):
        board = start(snakes=4, seed=seed).board
        groups[frozenset(board.grid.xy(snake.head) for snake in board.snakes)] += 1
        assert all(list(s.body) == [s.head] * 3 and s.health == 100 for s in board.snakes)
        assert len(board.food) == 5
        food |= {board.grid.xy(cell) for cell in board.food}
    assert set(groups) == {frozenset(corners), frozenset(middles)}
    rim = {point for a in (0, 10) for b in (2, 4, 6, 8) for point in ((a, b), (b, a))}
    assert food == rim | {(5, 5)}
    assert len(start(snakes=5, size="7x7").board.food) == 1


@pytest.mark.parametrize(("size", "snakes"), [("11x11", 8), ("7x7", 4), ("38x18", 8), ("5x5", 2)])
def test_a_person_has_three_ticks_to_press_a_key(size, snakes):
    for seed in range(10):
        game = start(snakes=snakes, seed=seed, size=size)
        for _ in range(3):
            assert game.advance([snake.heading for snake in game.board.snakes]).deaths == ()


def test_a_short_start_is_refused():
    with pytest.raises(SettingsError, match="at least 3"):
        Game(GameSettings("battlesnake", start_length=1), 2, 0)


@settings(max_examples=25)
@given(st.sampled_from(NAMES), st.integers(1, 8), st.integers(0, 2**32))
def test_copies_follow_by_diffs_and_seat_order_never_matters(rules, snakes, seed):
    game = Game(GameSettings(rules, 7, 7, shrink_every=2), snakes, seed)
    board, copy = game.board, Board(game.board.snapshot())
    while board.outcome is None:
        before = board.snapshot()
        moves = [safe_move(board, seat) for seat in range(snakes)]
        copy.apply(game.advance(moves))
        assert copy.snapshot() == board.snapshot()
        assert Board(board.snapshot()).covered == board.covered
        assert not any(board.occupied(cell) for cell in board.food)
        flipped = Board(replace(before, snakes=before.snakes[::-1]))
        judge(flipped, *moves[::-1])
        assert [s.alive for s in flipped.snakes[::-1]] == [s.alive for s in board.snakes]


OFFICIAL_CAUSES = {
    Cause.WALL: "wall-collision",
    Cause.SELF: "snake-self-collision",
    Cause.BODY: "snake-collision",
    Cause.HEAD_ON: "head-collision",
    Cause.STARVED: "out-of-health",
    Cause.HAZARD: "hazard",
}


def official_board(turn, which, ids):
    ruleset = {"name": turn["ruleset"], "settings": turn["settings"]}
    request = {"game": {"id": "", "ruleset": ruleset}, "turn": 0, "board": turn[which]}
    request["you"] = turn["before"]["snakes"][0]
    return Board(read_snapshot(msgspec.convert(request, Request), ids))


@needs_referee_data
def test_every_turn_of_the_official_referee():
    lines = gzip.decompress((FOLDER / "turns.jsonl.gz").read_bytes()).splitlines()
    assert len(lines) > 1000
    for turn in map(json.loads, lines):
        ids = [snake["id"] for snake in turn["before"]["snakes"]]
        board, after = official_board(turn, "before", ids), official_board(turn, "after", ids)
        moves = [MOVES[turn["moves"][snake_id]] for snake_id in ids]
        diff = rule_set(board.settings.rules).step(board, moves, Random(0))
        old_food = set(board.food)
        board.apply(replace(diff, food_new=()))
        assert {ids[d.seat]: OFFICIAL_CAUSES[d.cause] for d in diff.deaths} == turn["deaths"]
        assert board.living() == after.living()
        for ours, theirs in ((board.snakes[s], after.snakes[s]) for s in board.living()):
            assert (ours.body, ours.health) == (theirs.body, theirs.health)
        if turn["ruleset"] != "constrictor":
            assert set(board.food) == old_food & set(after.food)
