"""The card that a room shows before its first match, and before one that has been changed."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from tailchase_client.drawing.captions import DOT, fitting
from tailchase_client.drawing.next_match_text import option_parts, queue_parts, waiting_note
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.terminal import choose_scale
from tailchase_client.net.invitation import Invitation
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.rooms import Phase, SeatView

_SEAT_COLUMNS = (Column(elastic=True), Column(elastic=True))
ELSEWHERE = "Other computers need the address that the server printed."


class WaitingRoom(Lines):
    """Shows the room's code, the ways to join it, what it plays, and who has a seat."""

    def __init__(self, room: ClientRoom) -> None:
        super().__init__()
        self.room = room

    @property
    def title(self) -> str:
        if self.room.state.phase is Phase.FINISHED:
            return "Next match"
        return "Quick match" if self.room.state.warm_up else "Waiting for players"

    def draw(self, invitation: Invitation, news: Text | None) -> None:
        """The note keeps its place at the bottom, however many seats there are."""
        width, height = max(1, self.size.width - 1), self.size.height
        note = news or self._misfit() or Text(waiting_note(self.room))
        notes = [Text(" ") + line for line in note.wrap(self.app.console, width)]
        lines = [*self._heading(invitation, width), Text(), *self._people()]
        if invitation.loopback:
            lines += [Text(), Text(f" {ELSEWHERE}", self.app.tileset.palette.muted)]
        lines += [Text()] * height
        self.show(*lines[: max(0, height - len(notes))], *notes)

    def _misfit(self) -> Text | None:
        """The owner may have chosen a board that is too large for this terminal."""
        try:
            choose_scale(self.room.options.settings, self.app.terminal)
        except SettingsError as error:
            return Text(str(error), f"bold {self.app.tileset.palette.bad}")
        return None

    def _heading(self, invitation: Invitation, width: int) -> Iterator[Text]:
        room, palette = self.room, self.app.tileset.palette
        yield Text.assemble(" Code ", (room.code, f"bold {palette.accent}"))
        for way in (invitation.link, invitation.command):
            for line in textwrap.wrap(way, width, break_on_hyphens=False):
                yield Text(f" {line}", palette.muted)
        parts = [*option_parts(room.options), *["locked"] * room.state.locked]
        style = "bold" if room.state.phase is Phase.FINISHED else palette.muted
        while parts:
            counts = range(len(parts), 0, -1)
            count = next((n for n in counts if len(DOT.join(parts[:n])) <= width), 1)
            yield Text(f" {DOT.join(parts[:count])}", style)
            del parts[:count]

    def _people(self) -> Iterator[Text]:
        room, state, palette = self.room, self.room.state, self.app.tileset.palette
        # After a match, the seats still hold that match's bots.
        seats = [seat for seat in state.seats if seat.member is not None and not seat.left]
        taken = [(seat.name, self._role(seat)) for seat in seats]
        bots = [(bot, "bot") for bot in room.options.bots]
        substitute = room.options.substitute
        empty = "(empty)", f"{substitute} if nobody comes" if substitute else ""
        table = Table(_SEAT_COLUMNS, [*taken, *bots, empty], self.size.width)
        for seat, cells in zip(seats, taken, strict=True):
            row = table.row(cells)
            row.stylize(f"bold {palette.snake(seat.colour)}", 0, len(seat.name) + 1)
            yield row
        for _ in range(room.free_seats):
            yield table.row(empty, palette.muted)
        yield from map(table.row, bots)
        if state.queue:
            yield Text(" ") + fitting(queue_parts(room, palette), self.size.width - 1)
        queued = {one.member for one in state.queue}
        if names := ", ".join(one.name for one in state.watching if one.member not in queued):
            yield Text(f" Watching ({state.spectators - len(queued)}): {names}", palette.muted)

    def _role(self, seat: SeatView) -> str:
        marks = {
            "you": seat.member == self.room.member,
            "owner": seat.member == self.room.state.owner,
            "ready": seat.ready,
            "reconnecting": seat.stand_in,
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)
