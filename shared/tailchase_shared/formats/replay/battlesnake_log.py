"""The official Battlesnake referee's `--output` log: the game, a line a turn, and the result."""

import re
from collections.abc import Iterator

from msgspec import Struct

from tailchase_shared.formats.battlesnake_json import JsonError, Request, decode
from tailchase_shared.formats.replay.battlesnake_game import BattlesnakeGame
from tailchase_shared.formats.replay.format import ReplayError

# DOS editors end a file with Ctrl+Z.
_LINE = re.compile(r"[^\s\x1a][^\r\n]*")


class _Header(Struct):
    """Enough to know a log by. Each turn repeats the game, and a wrong value is reported there."""

    id: str
    ruleset: dict[str, object]


class _Result(Struct, rename="camel"):
    is_draw: bool


def is_log(text: str) -> bool:
    first = _LINE.search(text)
    return first is not None and _holds(first[0], _Header)


def read_log(text: str) -> BattlesnakeGame:
    """Raises ReplayError, naming the line, unless that is the last: a log may be cut short."""
    game, lines = BattlesnakeGame(), _lines(text)
    next(lines)
    for number, line in lines:
        try:
            turn = decode(line, Request)
        except JsonError as error:
            game.complete = _holds(line, _Result)
            if next(lines, None) is None:
                break
            why = "a second game follows" if game.complete else error
            raise ReplayError(f"Line {number} is not a turn of one game: {why}.") from None
        game.turns[f"Line {number}"] = turn
        # A dead snake that is shown as `you` looks the same on every later line.
        if turn.you.body and all(snake.id != turn.you.id for snake in turn.board.snakes):
            game.last_heads[turn.you.id] = turn.you.body[0]
    return game


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. A list of them could fill the memory."""
    number, end = 1, 0
    for line in _LINE.finditer(text):
        gap = text[end : line.start()]
        number += gap.count("\n") + gap.count("\r") - gap.count("\r\n")
        end = line.end()
        yield number, line[0].rstrip("\x1a")


def _holds(line: str, kind: type[Struct]) -> bool:
    try:
        decode(line, kind)
    except JsonError:
        return False
    return True
