"""Choosing what a new room plays."""

from msgspec.structs import replace

from tailchase_client.net.session import Session
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import offered_difficulty
from tailchase_client.tui.screens.room_form import RoomForm
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.messages import Create
from tailchase_shared.protocol.rooms import RoomOptions


class CreateRoomScreen(RoomForm[Create | None]):
    """Its result is a request whose options are valid and fit the terminal, or None on Esc."""

    HEADING = "Create a room"
    HINTS = (("Enter", "create"), ("↑↓", "choose"), ("←→", "change"))

    def __init__(
        self, session: Session, preferences: Preferences, start: RoomOptions | None = None
    ) -> None:
        level = offered_difficulty(preferences.difficulty, session.connection.welcome)
        usual = RoomOptions(people=2, substitute=level, speed=preferences.speed)
        super().__init__(session, start or usual, preferences)
        self._private = Field(
            "Private", (False, True), False, "A private room is found only by its code."
        )
        self._playing = Field(
            "You play", (True, False), True, "With No, you run the room and only watch."
        )

    def fields(self) -> tuple[Field, ...]:
        return *super().fields(), self._playing, self._private

    def submit(self, options: RoomOptions) -> None:
        seats = int(self._playing.value and options.people > 0)
        self.close(Create(replace(options, private=self._private.value), seats))


class ChallengeForm(CreateRoomScreen):
    """A new room in which the player meets a bot that has dialled in."""

    HEADING = "Challenge a bot"
    HINTS = (("Enter", "play"), *CreateRoomScreen.HINTS[1:])

    def __init__(
        self, session: Session, preferences: Preferences, bot: str, settings: GameSettings | None
    ) -> None:
        start = RoomOptions(settings or GameSettings(), bots=(bot,), speed=preferences.speed)
        super().__init__(session, preferences, start)
        if settings is not None:
            self._board.start_from(settings, start.snakes)

    def fields(self) -> tuple[Field, ...]:
        """The bot comes first. What only several people need is left out."""
        others = [one for one in super().fields() if one is not self._bot]
        shared = (self._fill, self._winner_stays) if self._people.value < 2 else ()
        return self._bot, *(one for one in others if one not in shared)
