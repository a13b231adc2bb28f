"""The link, the QR code and the command that let others in."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from tailchase_client.drawing.palettes import THEMES
from tailchase_client.drawing.qr_code import qr_code, smallest_size
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.net.connection import Status
from tailchase_client.net.invitation import invitation
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.page import card
from tailchase_client.tui.screens.session_page import SessionPage
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.waiting_room import ELSEWHERE
from tailchase_shared.protocol.rooms import Phase

_GAP = 2
# What the text beside the code needs. With less, the code is shown without it.
_TEXT_COLUMNS = 24
_MAX_TEXT_COLUMNS = 38
_HOSTED = "Guests must be on the same network as you. If they cannot connect, check your firewall."


class InviteScreen(SessionPage):
    """Shows the ways into a room, or into the server if there is no room, and who has come. It
    closes when the room's wait for players is over, and when the room or the connection ends."""

    BINDINGS: ClassVar = [Binding("enter,i,I", "back")]
    OFFERS_HELP = False

    def __init__(self, session: Session, room: ClientRoom | None = None) -> None:
        super().__init__(session)
        self._room, self._lines = room, Lines()
        self._invitation = invitation(session.connection, room.code if room else "")
        self._opened_waiting = self._is_waiting

    def content(self) -> ComposeResult:
        yield card("Invite players", self._lines)

    def hints(self) -> list[tuple[str, str]]:
        return [("Enter", "go to the room" if self._room else "go to the lobby")]

    def draw(self) -> None:
        ended = self._room is not None and self._room.ended is not None
        started = self._opened_waiting and not self._is_waiting
        if ended or started or self.session.connection.status is Status.LOST:
            self.close()
            return
        width, height = self._lines.size
        if not width:
            return
        ways = list(self._ways(width))
        rows = max(0, height - len(ways))
        top = self._code_and_text(width, rows)[:rows]
        # The blank line between the two goes first when rows are short.
        lines = [*top, *[Text()] * (len(top) < rows), *ways]
        self._lines.show(*[Text()] * ((height - len(lines)) // 2), *lines)

    @property
    def _is_waiting(self) -> bool:
        room = self._room
        return room is not None and room.options.people > 0 and room.state.phase is Phase.WAITING

    def _ways(self, width: int) -> Iterator[Text]:
        """Each has lines to itself, so that it can be copied."""
        ways = {"Browser": self._invitation.link, "Terminal": self._invitation.command}
        labelled = {f"{label:<10}": way for label, way in ways.items() if way}
        if all(len(label + way) <= width for label, way in labelled.items()):
            lines = [
                Text.assemble((label, self.palette.muted), (way, "bold"))
                for label, way in labelled.items()
            ]
        else:
            wrapped = (textwrap.wrap(way, width, break_on_hyphens=False) for way in ways.values())
            lines = [Text(line, "bold") for way in wrapped for line in way]
        return _centred(lines, width)

    def _code_and_text(self, width: int, rows: int) -> list[Text]:
        beside = self._code(width - _GAP - _TEXT_COLUMNS, rows)
        if not beside and (alone := self._code(width, rows)):
            return list(_centred(alone, width))
        indent = beside[0].cell_len + _GAP if beside else 0
        columns = min(width - indent, _MAX_TEXT_COLUMNS) if beside else width
        paragraphs = [self._heading(), self._advice(bool(beside), rows), self._company()]
        text = [
            line
            for paragraph in filter(None, paragraphs)
            for line in (Text(), *paragraph.wrap(self.app.console, columns))
        ]
        if not beside:
            return list(_centred(text[1:], width))
        # The text is padded so that the code stays where it is as people come.
        margin = " " * ((width - indent - columns) // 2)
        return [
            Text.assemble(margin, code, " " * _GAP, words)
            for code, words in zip_longest(beside, text[: len(beside)], fillvalue=Text())
        ]

    def _code(self, columns: int, rows: int) -> list[Text]:
        link = self._invitation.link
        if not link or self._invitation.loopback:
            return []
        dark = THEMES[self.app.preferences.theme].dark
        return qr_code(link, self.app.tileset, max(0, columns), rows, dark=dark)

    def _heading(self) -> Text:
        code = self._room.code if self._room else ""
        return Text.assemble("Room " * bool(code), (code, f"bold {self.palette.accent}"))

    def _advice(self, has_code: bool, rows: int) -> Text:
        link, _, loopback = self._invitation
        if loopback:
            return Text(ELSEWHERE)
        if not link:
            return Text("This server has no page for browsers, so players need Tailchase.")
        advice = Text("Scan this with a phone, or open the link. There is nothing to install.")
        if not has_code:
            columns, needed = smallest_size(link, self.app.tileset)
            width = max(self.size.width, columns + self.size.width - self._lines.size.width)
            height = self.size.height + max(0, needed - rows)
            advice = Text(f"Open the link. A QR code of it needs a window of {width}x{height}.")
        if self.session.connection.login.hosted_at is not None:
            advice.append(f"\n\n{_HOSTED}", self.palette.muted)
        return advice

    def _company(self) -> Text:
        if self._room is None:
            return Text()
        state, free = self._room.state, self._room.free_seats
        names = [seat.name for seat in state.seats if seat.member is not None and not seat.left]
        parts = [f"Free seats: {free}"] * bool(self._room.options.people)
        parts += [f"Playing: {', '.join(names)}"] * bool(names)
        parts += [f"Watching: {state.spectators}"] * bool(state.spectators)
        return Text("\n".join(parts))


def _centred(lines: list[Text], width: int) -> Iterator[Text]:
    """The lines as one block in the middle."""
    margin = " " * ((width - max((line.cell_len for line in lines), default=0)) // 2)
    return (Text.assemble(margin, line) for line in lines)
