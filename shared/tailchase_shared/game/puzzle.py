"""A position with a goal that can be reached whatever the rivals do."""

import hashlib
import json
from enum import StrEnum

from msgspec import Struct

from tailchase_shared.game.snapshot import Snapshot

# The seat of whoever solves a puzzle.
PLAYER = 0
_ID_DIGITS = 10


class Goal(StrEnum):
    """What the player must do."""

    GET_OUT = "get-out"
    # The only rival must crash, and the player live.
    TRAP = "trap"


class Grade(StrEnum):
    """How hard a puzzle is, easiest first."""

    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    EXPERT = "expert"


class Puzzle(Struct, frozen=True):
    """No food or hazard appears or moves in a puzzle, and rivals see each move before replying.

    A player's own are stored with their progress, so a new field needs a default.
    """

    goal: Goal
    start: Snapshot
    # How many moves the player makes, at most.
    moves: int
    # How far the proof looks. Getting out means being able to live on after the last move.
    ticks: int
    grade: Grade = Grade.EASY
    # Whether being sealed in by the last move fails too, however far off the crash is.
    fails_if_sealed: bool = False


def position_id(goal: Goal, start: Snapshot) -> str:
    """The key under which progress is stored, so it must never change.

    It depends on the position alone, and not on a puzzle's grade, length or place in a set.
    """
    settings = start.settings
    facts = [
        goal.value,
        PLAYER,
        [settings.rules, settings.width, settings.height, settings.wrap, sorted(settings.walls)],
        [[snake.body, snake.health] if snake.death is None else None for snake in start.snakes],
        sorted(cell for cell, _ in start.food),
        sorted(start.hazards),
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:_ID_DIGITS]
