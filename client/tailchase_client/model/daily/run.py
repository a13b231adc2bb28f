"""A finished daily run, and its way to and from a replay."""

import io
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from tailchase_shared.formats.replay import GameInfo, Player, Replay, ReplayError, ReplayWriter
from tailchase_shared.formats.replay.reader import RecordedGame
from tailchase_shared.game.daily.course import FOOD, RULES, course_of
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.names import fit_name
from tailchase_shared.protocol.rooms import DAILY_SPEED

# An hour of play. It bounds the time that checking a file takes.
_MAX_TICKS = 3600 * DAILY_SPEED
_AI_NAME = "AI"


class Run(NamedTuple):
    """Moves that the real rules have taken to the last food of a day's course."""

    name: str
    day: date
    moves: tuple[Direction, ...]
    # The tick on which each food was eaten.
    splits: tuple[int, ...]
    # Every cell that the snake was on, from the tail's first to the head's last.
    trail: tuple[Cell, ...]

    @property
    def ticks(self) -> int:
        return len(self.moves)

    def body_at(self, tick: int) -> Sequence[Cell]:
        """Head first. After its last tick, the snake stays where it finished."""
        tick = min(tick, self.ticks)
        eaten = sum(split <= tick for split in self.splits)
        return self.trail[tick - eaten : len(self.trail) - self.ticks + tick][::-1]


def play_run(name: str, day: date, moves: Iterable[Direction]) -> Run | None:
    """None unless the moves eat the last food."""
    game = _new_game(day)
    snake, played, splits = game.board.snakes[0], [], []
    trail = list(reversed(snake.body))
    for move in moves:
        if game.advance([move]).scored:
            splits.append(game.board.tick)
        played.append(snake.heading)
        trail.append(snake.head)
        if game.board.outcome is not None:
            break
    return (
        Run(name, day, tuple(played), tuple(splits), tuple(trail)) if len(splits) == FOOD else None
    )


@lru_cache(maxsize=8)
def par_run(day: date) -> Run:
    run = play_run(_AI_NAME, day, course_of(day).par)
    assert run is not None
    return run


def run_in(replay: Replay, day: date) -> Run:
    """The replay's best run of that day. Nothing in it is taken on trust: its moves are played
    again. Raises ReplayError, saying why there is none."""
    if replay.board.settings.rules != RULES:
        raise ReplayError("It is not a daily run.")
    if replay.last > _MAX_TICKS:
        raise ReplayError("It is over an hour long.")
    runs, problems = [], []
    for game in replay.games:
        try:
            runs.append(_checked_run(replay, game, day))
        except ReplayError as problem:
            problems.append(problem)
    if not runs:
        raise problems[-1]
    return min(runs, key=lambda run: run.ticks)


def replay_of(run: Run, started: int | None = None) -> bytes:
    game, file = _new_game(run.day), io.BytesIO()
    writer, is_ai = ReplayWriter(file), run == par_run(run.day)
    players = (Player(run.name, 0, bot=is_ai),)
    writer.start_game(GameInfo(players, DAILY_SPEED, started), game.board)
    for move in run.moves:
        writer.add(game.advance([move]), game.board)
    writer.finish()
    return file.getvalue()


def _new_game(day: date) -> Game:
    return Game(course_of(day).opening.settings, snakes=1, seed=0, bots_only=False)


def _checked_run(replay: Replay, recorded: RecordedGame, day: date) -> Run:
    replay.seek(recorded.first)
    if (its_day := replay.board.settings.day) != day.isoformat():
        raise ReplayError(f"It is a run of {fit_name(its_day) or 'no day'}, not of {day}.")
    game, moves = _new_game(day), []
    for position in range(recorded.first, recorded.last + 1):
        replay.seek(position)
        if replay.board.tick != position - recorded.first:
            raise ReplayError("Some of its ticks are missing.")
        if not replay.board.snakes[0].alive:
            break
        if replay.board.tick and game.board.outcome is None:
            moves.append(replay.board.snakes[0].heading)
            game.advance(moves[-1:])
        if replay.board.snapshot() != game.board.snapshot():
            raise ReplayError("It does not follow the day's course by the rules.")
    name = fit_name(recorded.info.players[0].name)
    if (run := play_run(name, day, moves)) is None:
        if replay.cut_short and replay.board.outcome is None:
            raise ReplayError("It is cut short.")
        raise ReplayError(f"It ends after {game.board.snakes[0].score} of the {FOOD} food.")
    return run
