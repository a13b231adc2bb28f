"""Choosing what a new room plays."""

from msgspec.structs import replace

from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import offered_difficulty
from tailchase_client.tui.screens.room_form import RoomForm
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.protocol.messages import Create, Welcome
from tailchase_shared.protocol.rooms import RoomOptions


class CreateRoomScreen(RoomForm[Create | None]):
    """Its result is a request whose options are valid and fit the terminal, or None on Esc."""

    HEADING = "Create a room"
    HINTS = (("Enter", "create"), ("↑↓", "choose"), ("←→", "change"))

    def __init__(self, welcome: Welcome, preferences: Preferences) -> None:
        level = offered_difficulty(preferences.difficulty, welcome)
        start = RoomOptions(people=2, substitute=level, speed=preferences.speed)
        super().__init__(welcome, start, preferences)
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
