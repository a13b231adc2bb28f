"""Holds `Board.step` and the board's safe moves to the referee's rules."""

import pickle
from collections import Counter
from datetime import date
from random import Random

import pytest
from msgspec.structs import replace

import tailchase
from tailchase_server.bots import safety
from tailchase_shared.game.board import Board
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.diff import Cause, Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import RULE_SETS, rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot

GAMES = 400


def crowded_board(rules, rng):
    """A small board on which almost anything can happen within a few ticks."""
    hungry = isinstance(rules, Battlesnake)
    width, height = rng.randint(4, 6), rng.randint(4, 5)
    settings = GameSettings(
        rules.name,
        width,
        height,
        max_ticks=rng.randint(1, 12),
        wrap=rules.wraps or rng.random() < 0.3,
        walls=tuple(rng.sample(range(width * height), rng.randint(0, 2))),
        hazard_damage=rng.choice([14, 14, 100, 0, -30]),
        shrink_every=2,
    )
    grid = settings.grid
    free, snakes = list(grid.cells()), []
    for _ in range(rng.choice([1, 2, 2, 3, 4])):
        body = [rng.choice(free)]
        for _ in range(rng.randint(0, 3 if snakes else 4)):
            onward = [to for to in grid.neighbours[body[-1]] if to in free and to not in body]
            body += rng.sample(onward, min(1, len(onward)))
        free = [cell for cell in free if cell not in body] or free
        heading = grid.direction(body[1], body[0]) if len(body) > 1 else None
        # A starting body may bend at the neck.
        if heading is None or rng.random() < 0.1:
            heading = rng.choice(DIRECTIONS)
        body += body[-1:] * (rng.choice([0, 0, 1, 2]) if hungry else 0)
        health = rng.choice([1, 2, 15, 16, 90, 100]) if hungry else None
        snakes.append(SnakeState(tuple(body), heading, rng.randint(0, 2), health))
    food = tuple((cell, 0) for cell in free if rng.random() < 0.3)
    hazards = tuple(rng.choices(list(grid.cells()), k=rng.choice([0, 8])))
    return Board(Snapshot(settings, tuple(snakes), food, hazards=hazards))


def some_move(board, seat, rng):
    safe = [move for move, _ in safety.open_moves(board, seat)]
    return rng.choice(safe if safe and rng.random() < 0.85 else DIRECTIONS)


def without_chance(rules, board, moves, rng):
    diff = rules.step(board, moves, rng)
    return replace(diff, food_new=(), hazards=None)


def assert_same_safety(view, board):
    for snake in view.snakes:
        moves = safety.open_moves(board, snake.seat)
        assert list(view.safe_moves(snake).items()) == [
            (move.word, board.grid.xy(cell)) for move, cell in moves
        ]
        contested = frozenset(map(board.grid.xy, safety.contested(board, snake.seat)))
        assert list(view.contested(snake)) == list(contested)
    free = set(board.grid.cells()) - set(safety.obstacles(board, view.seat))
    assert free == {cell for cell in range(board.grid.area) if view.is_free(board.grid.xy(cell))}


@pytest.mark.parametrize("name", RULE_SETS)
def test_steps_and_safe_moves_agree_with_the_referee(name):
    rules, rng, seen = rule_set(name), Random(name), Counter()
    for _ in range(GAMES):
        board = crowded_board(rules, rng)
        view = tailchase.Board(board, 0, 0.5)
        while board.outcome is None and board.tick < 12:
            moves = [some_move(board, seat, rng) for seat in range(len(board.snakes))]
            diff = without_chance(rules, board, moves, rng)
            board.apply(diff)
            view = view.step({seat: move.word for seat, move in enumerate(moves)})
            assert view == tailchase.Board(board, 0, 0.5)
            seen.update(death.cause.name for death in diff.deaths)
        assert_same_safety(view, board)
        assert pickle.loads(pickle.dumps(view)) == view
        seen.update([board.outcome.ending.name] if board.outcome else [])

    expected = [Cause.SELF, Ending.DIED, Ending.LAST_ALIVE, Ending.ALL_DIED]
    expected += [Cause.WALL] + [Cause.BODY, Cause.HEAD_ON] * rules.solid
    expected += [Cause.STARVED, Cause.HAZARD] if isinstance(rules, Battlesnake) else [Ending.TIME]
    expected += [Ending.TARGET] * (name == "race")
    assert [event.name for event in expected if not seen[event.name]] == []


def test_a_daily_run_ends_where_the_referee_ends_it():
    course = course_of(date(2026, 3, 1))
    game = Game(course.opening.settings, 1, 0)
    for move in course.par:
        view = tailchase.Board(game.board, 0, 0.5)
        game.advance([move])
        stepped, played = view.step({0: move.word}), tailchase.Board(game.board, 0, 0.5)
        assert (stepped.me, stepped.over, stepped.winner) == (played.me, played.over, played.winner)
    assert (stepped.over, stepped.winner) == (True, 0)


@pytest.mark.parametrize(("rules", "winner"), [("survival", 0), ("battlesnake", None)])
def test_filling_the_board_wins_except_in_battlesnake(rules, winner):
    board = tailchase.Board.from_text("*Y<<\n>>>^\n^<<<\n>>>^", rules=rules).step({})
    assert (board.me.length, board.over, board.winner) == (16, winner == 0, winner)


@pytest.mark.parametrize("rules", ["survival", "battlesnake", "battlesnake-royale"])
def test_a_step_leaves_nothing_to_chance(rules):
    """Long after old food would have moved, new food appeared and hazards spread."""
    board = first = tailchase.Board.build(
        (5, 5), [[(0, 0)], [(0, 2)]], food=[(1, 0), (4, 4)], rules=rules, wrap=True
    )
    for _ in range(60):
        board = board.step({0: "right", 1: "right"})
    assert (board.tick, board.food, board.hazards) == (60, {(4, 4)}, set())
    assert (first.tick, first.me.body, len(first.food)) == (0, ((0, 0),), 2)


DUEL = tailchase.Board.build((5, 5), [[(1, 1), (1, 2)], [(3, 1), (3, 2)]])


def test_a_move_is_whatever_a_bot_may_return_and_none_is_straight_on():
    left = tailchase.Direction.LEFT
    boards = {DUEL.step({0: move}) for move in (left, "left", "LEFT", tailchase.Decision("left"))}
    assert boards == {DUEL.step({0: left, 1: "up"})}


@pytest.mark.parametrize(
    ("moves", "error", "message"),
    [
        ({2: "up"}, ValueError, "no seat 2"),
        ({"0": "up"}, ValueError, "no seat '0'"),
        ({DUEL.me: "up"}, TypeError, "snake.seat"),
        ({0: "north"}, ValueError, "'north' is not a move"),
        ({0: None}, ValueError, "None is not a move"),
        ({0: [1, 0]}, ValueError, "is not a move"),
        ("up", TypeError, "by seat"),
        (["up", "up"], TypeError, "by seat"),
    ],
)
def test_wrong_moves_are_explained(moves, error, message):
    with pytest.raises(error, match=message):
        DUEL.step(moves)


def test_a_finished_game_has_no_next_board():
    with pytest.raises(ValueError, match="The game is over"):
        DUEL.step({}).step({}).step({})
