"""The scoreboard above a board."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, pairwise

from rich.text import Text

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.painter import rival
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tileset
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.names import MAX_NAME_WIDTH


class _Detail(IntEnum):
    # No round wins.
    BARE = 0
    TIGHT = 1
    ROOMY = 2


# Widest first: the width of a name, and how much goes with it.
_LAYOUTS = (
    (MAX_NAME_WIDTH + 3, _Detail.ROOMY),
    *((width, _Detail.TIGHT) for width in (MAX_NAME_WIDTH + 3, 12, 9, 7, 5)),
    *((width, _Detail.BARE) for width in (7, 4, 1)),
)
# The columns in which a snake's entry is readable, and how many more its health takes.
_ENTRY_WIDTH = 20
_HEALTH_WIDTH = 5
_MAX_PIPS = 5
_LOW_HEALTH = 25


def scoreboard(scene: Scene, tileset: Tileset, widths: Sequence[int]) -> list[Text]:
    """Takes as many of the lines with those widths as its snakes need. That number stays the same
    throughout a game. Then names shrink, and at last the round wins go, until it fits."""
    heading = Text(_heading(scene.board), tileset.palette.muted)
    groups = _share_out(scene.board, widths)
    for name_width, detail in _LAYOUTS:
        entries = [
            _entry(scene, seat, tileset, name_width, detail)
            for seat in range(len(scene.board.snakes))
        ]
        parts = [entries[group] for group in groups]
        parts[0][:0] = [heading] if heading else []
        lines = [Text(" " * 2**detail).join(part) for part in parts]
        if all(line.cell_len <= width for line, width in zip(lines, widths, strict=False)):
            break
    return lines


def _share_out(board: Board, widths: Sequence[int]) -> list[slice]:
    """The seats on each line, in proportion to its width."""
    snakes = len(board.snakes)
    entry_width = _ENTRY_WIDTH + _HEALTH_WIDTH * (board.snakes[0].health is not None)
    capacities = accumulate(max(1, width // entry_width) for width in widths)
    lines = 1 + sum(capacity < snakes for capacity in capacities)
    totals = [0, *accumulate(widths[:lines])]
    ends = [round(snakes * total / totals[-1]) for total in totals]
    return [slice(start, end) for start, end in pairwise(ends)]


def _heading(board: Board) -> str:
    """What the number beside each name counts. A snake alone has two, with a word for each."""
    if len(board.snakes) == 1:
        return ""
    return "Length:" if rule_set(board.settings.rules).food_target(board) is None else "Food:"


def _entry(scene: Scene, index: int, tileset: Tileset, name_width: int, detail: _Detail) -> Text:
    palette, seat, snake = tileset.palette, scene.seats[index], scene.board.snakes[index]
    roomy = detail is _Detail.ROOMY
    sample = tileset.snake(seat.colour, rival(scene, index)).body[1 << Direction.RIGHT]
    name = Text(seat.name, palette.snake(seat.colour) if snake.alive else palette.muted)
    name.truncate(name_width, overflow="ellipsis" if name_width > 4 else "crop")
    name.stylize("underline" if index == scene.explained else "bold" if index in scene.own else "")
    swatch = Text(sample.text, sample.style) if snake.alive else Text("><", palette.bad)
    # Or "easy 2" with a length of 3 would read as two numbers.
    gap = ": " if name.plain[-1:].isdigit() else " "
    entry = Text.assemble(swatch, " " * roomy, name, gap, (_points(scene.board, index), "bold"))
    if snake.health is not None and snake.alive:
        low = snake.health <= _LOW_HEALTH
        entry.append(
            f"{' ' * roomy}♥{snake.health:<{3 * roomy}}", palette.bad if low else palette.muted
        )
    if detail > _Detail.BARE and scene.wins_needed > 1:
        entry.append(f" {_pips(seat.wins, scene.wins_needed)}", palette.accent)
    if seat.tally and (roomy or (detail is _Detail.TIGHT and scene.wins_needed == 1)):
        entry.append(f" won {seat.tally}", palette.muted)
    if seat.stand_in:
        entry.append(" (stand-in)" if roomy else "*", palette.bad)
    if seat.faults:
        entry.append(f" moves missed: {seat.faults}" if roomy else "!", palette.bad)
    return entry


def _points(board: Board, seat: int) -> str:
    """What decides the game: food in a race or alone, and otherwise length."""
    snake, target = board.snakes[seat], rule_set(board.settings.rules).food_target(board)
    if len(board.snakes) == 1 and target is not None:
        return f"food {snake.score}/{target}{DOT}tick {board.tick:,}"
    if len(board.snakes) == 1:
        return f"food {snake.score}{DOT}length {snake.length}"
    return str(snake.length) if target is None else f"{snake.score}/{target}"


def _pips(wins: int, needed: int) -> str:
    if needed > _MAX_PIPS or not 0 <= wins <= needed:
        return f"won {wins} of {needed}"
    return "●" * wins + "○" * (needed - wins)
