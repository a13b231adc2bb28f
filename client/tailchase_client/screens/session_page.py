"""A screen that follows a session."""

from rich.text import Text

from tailchase_client.connection import Status
from tailchase_client.screens.page import Page
from tailchase_client.session import Session


class SessionPage(Page[str | None]):
    """Its result is what went wrong, if it closed for a reason other than Esc."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def lost(self) -> bool:
        return self.session.connection.status is Status.LOST

    @property
    def trouble(self) -> Text | None:
        if self.session.connection.status is not Status.RECONNECTING:
            return None
        return Text(" Connection lost. Reconnecting… ", f"bold reverse {self.palette.bad}")

    @property
    def round_trip(self) -> str | None:
        seconds = self.session.connection.round_trip
        return (
            None
            if seconds is None or self.lost or self.trouble
            else f"ping {seconds * 1000:.0f} ms"
        )

    def on_mount(self) -> None:
        self.session.listen(self.hear)

    def on_unmount(self) -> None:
        self.session.listeners.remove(self.hear)

    def go_back(self, problem: str | None) -> None:
        if self.is_first:
            self.tailchase.error = problem
            self.app.exit()
        elif self.is_active:
            self.dismiss(problem)

    def hear(self, news: str | None) -> None:
        if news:
            self.call_later(self.say, news)
        self.redraw()
