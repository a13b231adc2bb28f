"""Choosing a connected bot to play against."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.net.connection import Status
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.browsing_page import BrowsingPage
from tailchase_client.tui.screens.page import card
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import ConnectedBotInfo

_COLUMNS = Column("Bot", elastic=True), Column("Version", elastic=True, optional=True)
_ABOUT = "Each bot thinks on its author's machine. A challenge changes nobody's rating."


class ConnectedBotsScreen(BrowsingPage):
    """Lists the bots that have dialled in, as they come and go."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._heading, self._list, self._note = Lines(), Choices(), Lines(id="note")
        self._bots: list[ConnectedBotInfo] = []
        self._filled_for: int | None = None

    def content(self) -> ComposeResult:
        yield card("Challenge a bot", self._heading, self._list, self._note, wide=True)

    def hints(self) -> Hints:
        return [("Enter", "challenge"), ("↑↓", "choose")] if self._bots else []

    def draw(self) -> None:
        connection = self.session.connection
        if connection.status is Status.LOST:
            self.go_back(connection.problem)
            return
        bots = sorted(self.session.connected_bots, key=lambda bot: name_key(bot.name))
        if (bots, self._list.row_width) != (self._bots, self._filled_for):
            self._fill(bots)
        address = connection.login.hosted_at or connection.login.address
        how = f"To enter one: tailchase-arena connect BOT --server {address} --name NAME"
        self.show_note(self._note, _ABOUT if bots else how)
        if self.trouble:
            self._note.show(self.trouble)

    def on_option_list_option_selected(self) -> None:
        self.attempt(partial(self.challenge, self._list.chosen))

    def _fill(self, bots: list[ConnectedBotInfo]) -> None:
        self._bots, self._filled_for = bots, self._list.row_width
        rows = {bot.name: (bot.name, bot.version) for bot in bots}
        table = Table(_COLUMNS, list(rows.values()), self._filled_for)
        heading = table.heading().plain if bots else " No bot is connected just now."
        self._heading.show(Text(heading, self.palette.muted))
        self._list.update({name: table.row(cells) for name, cells in rows.items()})
