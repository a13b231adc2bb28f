"""A screen from which rooms are entered."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.net.join import create_room
from tailchase_client.net.ladder import Ladder
from tailchase_client.tui.screens.create_room import ChallengeForm
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_client.tui.screens.session_page import SessionPage
from tailchase_shared.errors import TailchaseError

# One of the functions in `net.join`.
Join = Callable[..., Awaitable[ClientRoom]]


class BrowsingPage(SessionPage):
    """Follows the server's rooms and connected bots whenever it is in view. Its coroutines are for
    an attempt to await, and end when the player is back on this screen."""

    def on_screen_resume(self) -> None:
        self.session.browse()

    async def show_room(self, join: Join, *arguments: object) -> None:
        try:
            room = await join(self.session, self.app.terminal, *arguments)
            problem = await self.open(RoomScreen(self.session, room))
            self.say(problem or "")
        finally:
            self.session.leave()
            self.session.browse()

    async def challenge(self, bot: str) -> None:
        """The match starts out as the ladder's game, which is what the bot was written for."""
        settings = None
        with suppress(TailchaseError):
            settings = (await Ladder(self.session).standings()).settings
        form = ChallengeForm(self.session, self.app.preferences, bot, settings)
        if (request := await self.open(form)) is not None:
            await self.show_room(create_room, request.options, request.seats)
