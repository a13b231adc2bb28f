"""Bots that think on the caller's own thread, with no clock and nothing to catch their faults."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from tailchase._games.bot_file import load, own_neighbours
from tailchase._games.errors import as_value_error
from tailchase._games.function_bot import FunctionBot, Move
from tailchase_server.bots.base import Decision, Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.specs import resolve
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS
from tailchase_shared.game.board import Board
from tailchase_shared.game.game import Game
from tailchase_shared.protocol.names import fit_name

# A `move` function, a built-in bot's name, or the path of a Python file.
Bot = Move | str | os.PathLike[str]

DEFAULT_SECONDS = DEFAULT_TIMEOUT_MS / 1000


class Player(Protocol):
    """One bot in one seat of one game. It plays as it would in the arena on the same seed."""

    name: str

    def decide(self, board: Board) -> Decision: ...


class BuiltInPlayer:
    """It thinks within its own node budget."""

    def __init__(self, kind: BotKind, game: Game, seat: int) -> None:
        kind.check(game.board.settings, len(game.board.snakes))
        self.name, self._bot = kind.name, kind.create(game.board, seat, game.bot_seed(seat))

    def decide(self, board: Board) -> Decision:
        return self._bot.decide(board, Limits())


class PythonPlayer:
    """A function or a file. `random` is its own while it runs, as in a process of its own."""

    def __init__(self, name: str, code: Move | Path, game: Game, seat: int, seconds: float) -> None:
        seed = game.bot_seed(seat)
        self.name, self._limits = name, Limits(seconds=seconds)
        self._random_state = random.Random(seed).getstate()
        if isinstance(code, Path):
            with self._own_random(), own_neighbours(code.parent):
                code = load(code, code.read_bytes(), seed, copy=seat).move
        self._bot = FunctionBot(code, game.board, seat, seed)

    def decide(self, board: Board) -> Decision:
        with as_value_error(), self._own_random():
            return self._bot.decide(board, self._limits)

    @contextmanager
    def _own_random(self) -> Iterator[None]:
        callers = random.getstate()
        random.setstate(self._random_state)
        try:
            yield
        finally:
            self._random_state = random.getstate()
            random.setstate(callers)


def seat_player(bot: Bot, game: Game, seat: int, seconds: float = DEFAULT_SECONDS) -> Player:
    """Raises ValueError if there is no such bot, or it cannot play this game."""
    with as_value_error():
        if callable(bot):
            name = getattr(bot, "__name__", type(bot).__name__)
            return PythonPlayer(fit_name(name), bot, game, seat, seconds)
        if not isinstance(bot, str | os.PathLike):
            raise TypeError(f"{bot!r:.60} is no bot. Give a function, a name or a file's path.")
        kind = resolve(os.fspath(bot))
        if kind.url is not None:
            raise ValueError("A URL cannot play in this process. Use `tailchase-arena run`.")
        if kind.file is None:
            return BuiltInPlayer(kind, game, seat)
        return PythonPlayer(kind.name, Path(os.fsdecode(kind.file)), game, seat, seconds)
