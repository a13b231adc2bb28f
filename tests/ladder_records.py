"""Games for tests of what the ladder stores."""

import time

from tailchase_server.store.ladder_messages import PlayedGame, Side, Skill
from tests.boards import make_board
from tests.recordings import line, recording

REPLAY = recording((make_board(line(5, 1, 3), line(5, 4, 3), size=(8, 8)), "U", "R"))


def played(first, second, winner=0, ratings=(1010, 990), failed=(0, 0), **fields):
    """A game between the current versions of two entries."""
    sides = tuple(
        Side(entry.versions[-1].id, Skill(rating, 50), moves)
        for entry, rating, moves in zip((first, second), ratings, failed, strict=True)
    )
    return PlayedGame(time.time(), sides, winner, "hit a wall", 2, REPLAY, **fields)


def counts(season):
    """The wins, draws and losses of each entry's current version."""
    current = {entry.name: entry.versions[-1] for entry in season.entries}
    return {name: (one.wins, one.draws, one.losses) for name, one in current.items()}
