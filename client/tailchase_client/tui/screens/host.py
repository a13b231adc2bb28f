"""Hosting a game on the local network, from the first question to the last."""

from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding
from textual.worker import Worker

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.hints import Hints
from tailchase_client.net.connector import Connector
from tailchase_client.net.hosted_server import HostedServer
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.invite import InviteScreen
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_client.tui.screens.page import Page
from tailchase_client.tui.screens.question import QuestionScreen
from tailchase_shared.errors import TailchaseError
from tailchase_shared.links import lan_address
from tailchase_shared.protocol.local import Guests

_NO_NETWORK = "This computer is not on a network. Join a Wi-Fi network or a hotspot, and try again."
_ABOUT_HOSTING = (
    "This starts a server on your computer, at {address}. Anyone who can reach this computer can "
    "join with no password, so host only on a network that you trust.\n\n"
    "Guests cannot see your files or your own scores. The server ends when you stop hosting or "
    "quit. Your firewall may ask whether to allow it."
)


async def host_game(menu: Page[Any], connector: Connector) -> None:
    """Nothing is opened to the network without a yes. Raises TailchaseError."""
    if (address := lan_address()) is None:
        raise TailchaseError(_NO_NETWORK)
    question = QuestionScreen(
        "Open a game to your network?",
        _ABOUT_HOSTING.format(address=address),
        yes="host a game",
        no="go back",
    )
    if await menu.open(question):
        menu.wait_for("Starting the server…")
        async with connector.hosting(address) as (server, session):
            problem = await menu.open(HostLobbyScreen(session, server))
        menu.say(problem or "You have stopped hosting.", good=not problem)


class HostLobbyScreen(LobbyScreen):
    """The lobby of the player's own server, which runs for as long as this screen is open or
    covered. It starts with the form for a room. While there are guests, no key ends the server
    without a warning."""

    BINDINGS: ClassVar = [Binding("i,I", "invite")]
    BACK = "stop hosting"

    def __init__(self, session: Session, server: HostedServer) -> None:
        super().__init__(session)
        self._server = server
        self._asking: Worker[None] | None = None

    @property
    def _is_asking(self) -> bool:
        return self._asking is not None and not self._asking.is_finished

    def hints(self) -> Hints:
        first, *others = super().hints()
        return first, ("I", "invite"), *others

    def on_mount(self) -> None:
        address = self.session.connection.login.hosted_at
        self.query_one(".card").border_title = Text(f"Hosting{DOT}{address}")
        self.app.instead_of_quitting = self._quit
        self.action_create()

    def on_unmount(self) -> None:
        self.app.instead_of_quitting = None

    def action_invite(self) -> None:
        self.app.push_screen(InviteScreen(self.session))

    def action_back(self) -> None:
        self._stop(quitting=False)

    def _quit(self) -> None:
        """At the warning, a second Ctrl+C means yes."""
        if isinstance(self.app.screen, QuestionScreen) and self._is_asking:
            self.app.exit()
        else:
            self._stop(quitting=True)

    def _stop(self, *, quitting: bool) -> None:
        async def ask() -> None:
            agreed = await self._may_stop(quitting=quitting)
            if agreed and quitting:
                self.app.exit()
            elif agreed:
                self.come_to_front()
                self.close()

        if not self._is_asking:
            self._asking = self.run_worker(ask)

    async def _may_stop(self, *, quitting: bool) -> bool:
        room = self.session.room
        guests = await self._server.guests(room.member if room else None)
        if not guests.connected:
            return True
        question = QuestionScreen(
            "Quit, and stop hosting?" if quitting else "Stop hosting?",
            _warning(guests),
            yes="end it for everyone",
            no="keep hosting",
        )
        # Not `open`, which would first close the room that the host is in.
        return bool(await self.app.push_screen(question, wait_for_dismiss=True))


def _warning(guests: Guests) -> str:
    def are(count: int) -> str:
        return "1 guest is" if count == 1 else f"{count} guests are"

    playing, others = guests.playing, guests.connected - guests.playing
    if not playing:
        return f"{are(others)} still connected. If you stop, the server ends for them too."
    also = f", and {others} more connected" if others > 0 else ""
    return f"{are(playing)} still playing{also}. If you stop, every match ends unfinished."
