"""Maps drawn in plain text: `#` is a wall, and `.` or a space is floor."""

import os
import re
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from msgspec.structs import replace

from tailchase_shared.errors import SettingsError
from tailchase_shared.files import decode_text
from tailchase_shared.game.geometry import Grid
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.reach import walled_off
from tailchase_shared.game.settings import MAX_SIDE, MIN_SIDE, GameSettings

WALL, DOT = "#", "."
# Word processors and web pages write no-break spaces.
_SPACES = " \u00a0"
# Far above the largest map in the widest encoding.
_MAX_BYTES = 1 << 20


class _Row(NamedTuple):
    """A row of the drawing, with its place in the file for error messages."""

    line: int
    # The file's column for the first of `cells`.
    column: int
    cells: str

    def error(self, x: int, problem: str) -> SettingsError:
        return SettingsError(f"line {self.line}, column {self.column + x}: {problem}")


def with_map(settings: GameSettings, name_or_file: str) -> GameSettings:
    """The settings with a map's walls. A built-in map fits their size; a file brings its own.

    It opens files, so a server never passes it a client's text. Raises SettingsError.
    """
    if design := MAPS.get(name_or_file.strip().lower()):
        return replace(settings, walls=design.walls(settings.width, settings.height))
    path = Path(os.path.expanduser(name_or_file))  # noqa: PTH111 (Path's raises on ~unknown)
    if not name_or_file or not os.path.lexists(path):
        raise SettingsError(f"There is no map or file {name_or_file!r}. Try {', '.join(MAPS)}.")
    grid = read_map(path, settings.wrap)
    return replace(settings, width=grid.width, height=grid.height, walls=tuple(sorted(grid.walls)))


def read_map(path: Path, wrap: bool) -> Grid:
    """Raises SettingsError, with the line and column where there is one."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read the map {str(path)!r}: {error.strerror}.") from None
    try:
        if len(data) > _MAX_BYTES:
            raise SettingsError("the file is far too large to be a map.")
        # A byte that is no text is then refused like any stray character, with its place.
        return _parse(decode_text(data, "replace"), wrap)
    except SettingsError as error:
        raise SettingsError(f"In the map {str(path)!r}, {error}") from None


def _parse(text: str, wrap: bool) -> Grid:
    rows = _rows(text)
    width, height = max(len(row.cells) for row in rows), len(rows)
    for row in rows:
        if len(row.cells) > MAX_SIDE:
            raise row.error(MAX_SIDE, f"a map is at most {MAX_SIDE} cells wide.")
    if height > MAX_SIDE:
        raise rows[MAX_SIDE].error(0, f"a map is at most {MAX_SIDE} cells high.")
    if min(width, height) < MIN_SIDE:
        raise SettingsError(
            f"the drawing is {width}x{height}, and a map is at least {MIN_SIDE}x{MIN_SIDE}."
        )
    walls = frozenset(
        y * width + x
        for y, row in enumerate(rows)
        for x, mark in enumerate(row.cells)
        if mark == WALL
    )
    grid = Grid(width, height, wrap, walls)
    if not grid.playable:
        raise SettingsError("every cell is a wall.")
    if (cell := walled_off(grid)) is not None:
        x, y = grid.xy(cell)
        raise rows[y].error(x, "walls shut this cell in. Open a way to it, or fill it with #.")
    return grid


def _rows(text: str) -> list[_Row]:
    lines = re.split(r"\r*\n|\r", text)
    rows = [_Row(number, 1, line.rstrip()) for number, line in enumerate(lines, start=1)]
    for row in rows:
        if stray := re.search(f"[^{WALL}{DOT}{_SPACES}]", row.cells):
            what = "a tab" if stray[0] == "\t" else repr(stray[0])
            raise row.error(stray.start(), f"{what} is neither a wall (#) nor floor (. or space).")
    drawn = [row for row in rows if row.cells]
    if not drawn:
        raise SettingsError("nothing is drawn. Use # for walls and . for floor.")
    bare = [_without_indent(row) for row in drawn]
    if DOT in text and not any(space in row.cells for row in bare for space in _SPACES):
        # Every cell is drawn, so blank space means nothing and a short row is a mistake.
        _check_even(bare)
        return bare
    # Spaces are floor, and editors drop those at the ends of lines.
    return rows[drawn[0].line - 1 : drawn[-1].line]


def _without_indent(row: _Row) -> _Row:
    cells = row.cells.lstrip()
    return _Row(row.line, 1 + len(row.cells) - len(cells), cells)


def _check_even(rows: list[_Row]) -> None:
    width = mode(len(row.cells) for row in rows)
    for row in rows:
        if len(row.cells) != width:
            problem = f"this row has {len(row.cells)} cells, and others have {width}."
            raise row.error(min(width, len(row.cells)), problem)
