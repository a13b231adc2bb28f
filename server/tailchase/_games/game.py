"""A game that has been played, and reading one from a file."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import overload

from tailchase._api import Board
from tailchase._api.values import whole_number
from tailchase._games.errors import as_value_error
from tailchase._games.players import DEFAULT_SECONDS
from tailchase_shared.files import write_atomically
from tailchase_shared.formats.replay import Replay, open_replay
from tailchase_shared.game import board as engine


class Game:
    """A game's result, and its boards: `game[n]` is the board on tick n, and `game[-1]` the last.

    `play` and `replay` make it. It holds a replay, so a board costs memory only while you keep it.
    """

    def __init__(self, recording: Replay, number: int, seat: int, seconds: float) -> None:
        self._recording, self._game = recording, recording.games[number]
        self._seat, self._seconds = seat, seconds
        self._first_tick, last = self._seek(self._game.first).tick, self._seek(self._game.last)
        self._last_tick, outcome = last.tick, last.outcome
        # By seat, as are the lengths.
        self.names: tuple[str, ...] = tuple(self._game.info.distinct_names)
        self.lengths: tuple[int, ...] = tuple(snake.length for snake in last.snakes)
        self.seed: int | None = self._game.info.seed
        # The winner's seat.
        self.winner: int | None = outcome.winner if outcome else None
        # None if the recording stops before the game does.
        self.ending: str | None = outcome.ending.name.lower() if outcome else None
        # Why each dead snake died, by seat.
        self.deaths: dict[int, str] = {
            snake.death.seat: snake.death.cause.name.lower() for snake in last.snakes if snake.death
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a replay, which `tailchase replay` shows. It replaces a file of that name."""
        write_atomically(Path(path).expanduser(), self._recording.data)

    def __len__(self) -> int:
        return self._game.last - self._game.first + 1

    def __iter__(self) -> Iterator[Board]:
        return map(self._board, range(self._game.first, self._game.last + 1))

    def __reversed__(self) -> Iterator[Board]:
        return map(self._board, range(self._game.last, self._game.first - 1, -1))

    @overload
    def __getitem__(self, tick: int) -> Board: ...

    @overload
    def __getitem__(self, tick: slice) -> list[Board]: ...

    def __getitem__(self, tick: int | slice) -> Board | list[Board]:
        if isinstance(tick, slice):
            ticks = range(self._last_tick + 1)[tick]
            positions = (self._recording.position_of(self._game, one) for one in ticks)
            return [self._board(position) for position in positions if position is not None]
        if (wanted := whole_number("A tick", tick)) < 0:
            wanted += self._last_tick + 1
        if (position := self._recording.position_of(self._game, wanted)) is None:
            span = f"{self._first_tick} to {self._last_tick}"
            raise IndexError(f"Tick {wanted} was not recorded. This game runs from tick {span}.")
        return self._board(position)

    def __repr__(self) -> str:
        won = "no winner" if self.winner is None else f"{self.names[self.winner]} won"
        facts = [
            f"{won if self.ending else 'unfinished'} on tick {self._last_tick}",
            *(f"{self.names[seat]} died: {cause}" for seat, cause in self.deaths.items()),
            *([] if self.seed is None else [f"seed {self.seed}"]),
        ]
        return f"<Game of {', '.join(self.names)}; {'; '.join(facts)}>"

    def __reduce__(self) -> tuple[object, ...]:
        """As its replay, so that a pool of processes can return games."""
        return _unpickle, (self._recording.data, self._game.number - 1, self._seat, self._seconds)

    def _board(self, position: int) -> Board:
        return Board(self._seek(position), self._seat, self._seconds)

    def _seek(self, position: int) -> engine.Board:
        with as_value_error():
            self._recording.seek(position)
        return self._recording.board


def _unpickle(data: bytes, number: int, seat: int, seconds: float) -> Game:
    return Game(Replay(data), number, seat, seconds)


def replay(path: str | os.PathLike[str], *, seat: int | str | None = None, round: int = 1) -> Game:
    """Read a replay or a Battlesnake log. Raises ValueError if the file holds neither.

    Its boards are seen from `seat`, a number or a player's name. By default that is the seat of
    whoever recorded it, or else 0. `round` counts the file's games from 1.
    """
    file = Path(path).expanduser()
    # So that a missing file is Python's usual error.
    file.stat()
    with as_value_error():
        recording = open_replay(file)
        if not 1 <= whole_number("The round", round) <= len(recording.games):
            raise ValueError(f"There is no round {round}: the last is {len(recording.games)}.")
        info = recording.games[round - 1].info
    names = info.distinct_names
    if seat is None:
        seat = info.own_seat or 0
    elif isinstance(seat, str) and seat in names:
        seat = names.index(seat)
    if isinstance(seat, str) or seat not in range(len(names)):
        raise ValueError(f"There is no seat {seat!r}. The seats are {dict(enumerate(names))}.")
    return Game(recording, round - 1, seat, DEFAULT_SECONDS)
