"""Changing what a room plays next."""

from functools import partial

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.net.session import Session
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.room_form import RoomForm
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import MAX_PLAYERS_PER_CLIENT, RoomOptions


class ChangeMatchScreen(RoomForm[None]):
    """The room's options, for its owner to change. It stays open until the server has accepted
    them, so a refusal loses nothing. In local play the match then starts at once."""

    HEADING = "Change the match"

    def __init__(self, session: Session, room: ClientRoom, preferences: Preferences) -> None:
        welcome, options = session.connection.welcome, room.options
        super().__init__(session, options, preferences)
        self._board.start_from(options.settings, options.snakes)
        self._session, self._room = session, room
        most = MAX_PLAYERS_PER_CLIENT if welcome.practice else MAX_SNAKES
        fewest = max(1, options.people - room.free_seats)
        self._people.values = sorted({*range(fewest, most + 1), options.people})
        self._people.about = (
            "How many people play at this keyboard."
            if welcome.practice
            else "How many people play. Those who have a seat keep it."
        )

    def hints(self) -> list[tuple[str, str]]:
        enter = "play" if self._welcome.practice else "confirm"
        return [("Enter", enter), ("↑↓", "choose"), ("←→", "change")]

    def submit(self, options: RoomOptions) -> None:
        self.attempt(partial(self._change, options))

    async def _change(self, options: RoomOptions) -> None:
        room = self._room
        await self._session.ask(m.Configure(options), m.Configured)
        if self._welcome.practice:
            if room.free_seats:
                room.send(m.Join(room.code, room.free_seats))
            room.send(m.Start())
        self.close()
