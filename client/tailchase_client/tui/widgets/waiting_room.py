"""The card that a room shows before its first match."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from tailchase_client.drawing.captions import DOT, rules_title
from tailchase_client.drawing.room_text import start_timer
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.address import Address
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.protocol.rooms import SeatView

_SEAT_COLUMNS = (Column(elastic=True), Column(elastic=True))
_ELSEWHERE = "Other computers need the address that the server printed."


class WaitingRoom(Lines):
    """Shows the room's code, the command that joins it, and who has a seat."""

    def __init__(self, room: ClientRoom) -> None:
        super().__init__()
        self._room = room

    def draw(self, address: Address, news: Text | None) -> None:
        """The note keeps its place at the bottom, however many seats there are."""
        width, height = max(1, self.size.width - 1), self.size.height
        note = news or Text(start_timer(self._room) or "The match starts when every seat is taken.")
        notes = [Text(" ") + line for line in note.wrap(self.app.console, width)]
        lines = [*self._heading(address, width), Text(), *self._people()]
        if address.is_loopback:
            lines += [Text(), Text(f" {_ELSEWHERE}", self.app.tileset.palette.muted)]
        lines += [Text()] * height
        self.show(*lines[: max(0, height - len(notes))], *notes)

    def _heading(self, address: Address, width: int) -> Iterator[Text]:
        room, palette, settings = self._room, self.app.tileset.palette, self._room.options.settings
        yield Text.assemble(" Code ", (room.code, f"bold {palette.accent}"))
        invitation = f"tailchase play --server {address} --room {room.code}"
        for line in textwrap.wrap(invitation, width, break_on_hyphens=False):
            yield Text(f" {line}", palette.muted)
        parts = [f"{rules_title(settings.rules)} {settings.size}", f"speed {room.options.speed}"]
        parts += [*["with a map"] * bool(settings.walls), *["edges wrap"] * settings.wrap]
        parts += [f"first to win {room.options.rounds}", *["locked"] * room.state.locked]
        yield Text(f" {DOT.join(parts)}", palette.muted)

    def _people(self) -> Iterator[Text]:
        room, state, palette = self._room, self._room.state, self.app.tileset.palette
        seats = sorted(state.seats, key=lambda seat: seat.member is None)
        taken = [(seat.name, self._role(seat)) for seat in seats]
        substitute = room.options.substitute
        empty = "(empty)", f"{substitute} if nobody comes" if substitute else ""
        table = Table(_SEAT_COLUMNS, [*taken, empty], self.size.width)
        for seat, cells in zip(seats, taken, strict=True):
            row = table.row(cells)
            row.stylize(f"bold {palette.snake(seat.colour)}", 0, len(seat.name) + 1)
            yield row
        for _ in range(room.free_seats):
            yield table.row(empty, palette.muted)
        if state.watching:
            names = ", ".join(one.name for one in state.watching)
            yield Text(f" Watching ({state.spectators}): {names}", palette.muted)

    def _role(self, seat: SeatView) -> str:
        marks = {
            "bot": seat.member is None,
            "you": seat.member == self._room.member,
            "owner": seat.member == self._room.state.owner,
            "ready": seat.ready,
            "reconnecting": seat.stand_in,
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)
