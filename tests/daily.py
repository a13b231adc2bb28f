"""Daily runs that take a moment, and not a minute."""

import time
from datetime import date

from tailchase_server.room import phases
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol import rooms

DAY = date(2026, 3, 14)
NOON = 1_773_489_600.0
HOUR = 3600
assert day_at(NOON) == DAY


def set_clock(monkeypatch, now):
    """Only this process's date changes. It goes on from there."""
    offset = now - time.monotonic()
    monkeypatch.setattr(time, "time", lambda: time.monotonic() + offset)


def hurry(monkeypatch):
    monkeypatch.setattr(rooms, "DAILY_SPEED", 1000)
    monkeypatch.setattr(rooms, "MAX_SPEED_WITH_PEOPLE", 1000)


def slow_moves(day=DAY):
    """Par, after a loop of four ticks that leaves the snake's head where it was."""
    course = course_of(day)
    for way in (Direction.UP, Direction.DOWN):
        moves = (way, Direction.LEFT, way.opposite, Direction.RIGHT, *course.par)
        game = Game(course.opening.settings, 1, 0)
        for move in moves:
            if game.board.outcome is None:
                game.advance([move])
        if game.board.tick == len(moves):
            return moves
    raise AssertionError(f"There is no room for a loop on {day}.")


def steer(monkeypatch, *runs):
    """In this process, a room's first match makes the first run's moves, and so on."""
    tick = phases.tick

    def steered(room, moves):
        return tick(room, [runs[room.match.number - 1][room.board.tick]])

    monkeypatch.setattr(phases, "tick", steered)
