"""The card of figures that closes a match, and where it goes."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from rich.text import Text

from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model import next_match
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.terminal import FRAME, Scale
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.rooms import Phase
from tailchase_shared.words import counted

_MAX_WIDTH = 32
_ALONE_COLUMNS = (Column(), Column(right=True))
_RIVAL_COLUMNS = (
    Column(elastic=True),
    *(Column(title, right=True) for title in ("Won", "Food", "Longest")),
)
# How many cells around a crash stay in view.
_AROUND_CRASH = 2


class MatchCard(NamedTuple):
    title: str
    lines: list[Text]

    @property
    def span(self) -> tuple[int, int]:
        """Its columns and rows, with a frame."""
        widest = max(len(self.title) + 3, *(line.cell_len for line in self.lines))
        return widest + 1 + FRAME, len(self.lines) + FRAME


def match_card(room: ClientRoom, palette: Palette) -> MatchCard | None:
    """The card, if people have just finished a match."""
    board, figures = room.board, room.figures
    if room.state.phase is not Phase.FINISHED or not room.options.people:
        return None
    if board is None or not figures.seconds:
        return None
    time = "{}:{:02}".format(*divmod(round(figures.seconds), 60))
    if len(board.snakes) == 1:
        food = figures.totals(room.state.seats[0]).food if room.state.seats else 0
        return MatchCard("This game", _alone(board, food, figures.ticks, time))
    rounds = counted(figures.rounds, "round")
    # Someone who came late has seen only the last rounds.
    title = f"{'Last ' * (figures.rounds < room.state.round)}{rounds} in {time}"
    lines = list(_rivals(room, board, palette))
    if (level := next_match.next_level(room)) is not None:
        offer = Text.assemble(" ", (" N ", "reverse"), f" Next level: {level}")
        lines += [Text(), Text.assemble(offer, style=f"bold {palette.good}")]
    return MatchCard(title, lines)


def _alone(board: Board, food: int, ticks: int, time: str) -> list[Text]:
    snake = board.snakes[0]
    rows = [
        ("Food", f"{food:,}"),
        ("Board filled", f"{100 * snake.length // board.grid.playable}%"),
        ("Time", time),
    ]
    if food:
        rows.append(("Ticks per food", f"{ticks / food:.1f}"))
    table = Table(_ALONE_COLUMNS, rows, _MAX_WIDTH)
    return [table.row(row) for row in rows]


def _rivals(room: ClientRoom, board: Board, palette: Palette) -> Iterator[Text]:
    players = sorted(room.state.seats[: len(board.snakes)], key=lambda seat: -seat.wins)
    rows = [(seat.name, *map(str, (seat.wins, *room.figures.totals(seat)))) for seat in players]
    table = Table(_RIVAL_COLUMNS, rows, _MAX_WIDTH)
    yield table.heading(palette.muted)
    for seat, row in zip(players, rows, strict=True):
        weight = "bold " if seat.member == room.member else ""
        yield table.row(row, weight + palette.snake(seat.colour))


def place_card(
    span: tuple[int, int], scene: Scene, scale: Scale, margin: int
) -> tuple[int, int] | None:
    """The card's column and row, from the board's first cell. It lies in the `margin` of columns
    beside the frame if at least half of it fits there, at the corner where it hides the least of
    the snakes. None if it does not fit, or would hide the last crash at every corner."""
    board, grid, (width, height) = scene.board, scene.board.grid, span
    columns, rows = (side - FRAME for side in scale.span(grid.width, grid.height))
    if margin >= width and height <= rows + FRAME:
        return columns + 1, -1
    outside = 1 + margin if 2 * margin >= width or width > columns else 0
    if width > columns + outside or height > rows:
        return None

    def hidden(corner: tuple[int, int], cells: Iterable[Cell], near: int = 0) -> int:
        left, top = corner[0] / scale.value, 2 * corner[1] / scale.value
        right, bottom = left + width / scale.value, top + 2 * height / scale.value
        return sum(
            left - near - 1 < x < right + near and top - near - 1 < y < bottom + near
            for x, y in map(grid.xy, cells)
        )

    crashes = [board.snakes[death.seat].head for death in scene.fallen]
    shown = [*board.living(), *(death.seat for death in scene.fallen)]
    bodies = [cell for seat in shown for cell in board.snakes[seat].body]
    corners = product((columns + outside - width, -outside), (rows - height, 0))
    clear = [corner for corner in corners if not hidden(corner, crashes, _AROUND_CRASH)]
    return min(clear, key=lambda corner: hidden(corner, bodies), default=None)
