"""A screen that follows a session."""

from rich.text import Text

from tailchase_client.net.connection import Status
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.page import Page


class SessionPage(Page[str | None]):
    """A screen that is redrawn whenever its session changes. Its result is what went wrong, if it
    closed for a reason other than Esc."""

    # Whether a lost connection is being opened again, by `Connection.keep_open`.
    WAITS_FOR_SERVER = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def trouble(self) -> Text | None:
        connection, style = self.session.connection, f"bold reverse {self.palette.bad}"
        if connection.status is Status.RECONNECTING or (
            connection.status is Status.LOST and self.WAITS_FOR_SERVER
        ):
            return Text(" Connection lost. Reconnecting… ", style)
        if connection.status is Status.CONNECTED and connection.silent:
            return Text(" The server has gone silent… ", style)
        return None

    @property
    def round_trip(self) -> str | None:
        seconds = self.session.connection.round_trip
        if seconds is None or self.session.connection.status is not Status.CONNECTED:
            return None
        return f"ping {seconds * 1000:.0f} ms"

    def on_mount(self) -> None:
        self.session.listen(self.session_changed)

    def on_unmount(self) -> None:
        self.session.listeners.remove(self.session_changed)

    def go_back(self, problem: str | None) -> None:
        if self.is_first:
            self.app.error = problem
            self.app.exit()
        else:
            self.close(problem)

    def session_changed(self, news: str | None) -> None:
        if news:
            self.call_later(self.say, news)
        self.redraw()
