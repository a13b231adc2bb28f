"""Playing on from a replay's position, against the AI."""

from contextlib import aclosing
from typing import NamedTuple

from msgspec.structs import replace
from textual.app import ComposeResult

from tailchase_client.net.connector import Connector
from tailchase_client.net.join import create_room
from tailchase_client.net.local_server import LocalServer
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import difficulty_field, speed_field
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import GameInfo
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.rooms import DIFFICULTIES, MAX_SPEED_WITH_PEOPLE, RoomOptions


class Takeover(NamedTuple):
    seat: int
    level: str
    speed: int


class PlayFromHereScreen(Page[Takeover | None]):
    """Asks which snake to take over, and how the others are to play."""

    HINTS = (("Enter", "play"), ("↑↓", "choose"), ("←→", "change"))

    def __init__(self, tick: int, info: GameInfo, living: list[int], suggested: Takeover) -> None:
        super().__init__()
        about = "The snake that you steer. The game does not count for scores."
        self._seat = Field("Snake", living, suggested.seat, about, info.distinct_names.__getitem__)
        self._level = difficulty_field("Opponent", suggested.level)
        self._speed = speed_field(suggested.speed)
        self._form = Form(self._seat, *[self._level] * (len(living) > 1), self._speed)
        self._heading, self._note = f"Play from tick {tick:,}", Lines(id="note")

    def content(self) -> ComposeResult:
        yield card(self._heading, self._form, Lines(), self._note)

    def draw(self) -> None:
        self.show_note(self._note, self._form.current.note)

    def on_form_changed(self) -> None:
        self.redraw()

    on_option_list_option_highlighted = on_form_changed

    def on_form_submitted(self) -> None:
        self.close(Takeover(self._seat.value, self._level.value, self._speed.value))


async def play_from_here(
    page: Page[None], board: Snapshot, info: GameInfo, seat: int | None
) -> None:
    """For an attempt of the page. `seat` is the one to suggest. Raises TailchaseError."""
    app = page.app
    living = [index for index, snake in enumerate(board.snakes) if snake.death is None]
    if board.outcome is not None or len(living) < min(2, len(board.snakes)):
        raise TailchaseError("The game is over here. Step back to play on.")
    suggested = _suggestion(info, seat if seat in living else living[0], app.preferences)
    choice = await page.open(PlayFromHereScreen(board.tick, info, living, suggested))
    if choice is None:
        return
    # A room seats people first.
    living.sort(key=lambda index: index != choice.seat)
    opening = replace(board, snakes=tuple(board.snakes[index] for index in living))
    bots = (choice.level,) * (len(living) - 1)
    options = RoomOptions(board.settings, bots=bots, speed=choice.speed, rounds=1)
    page.wait_for("Starting…")
    async with (
        aclosing(Connector(app.store, LocalServer(opening=opening))) as connector,
        connector.session(None) as session,
    ):
        room = await create_room(session, app.terminal, options, seats=1)
        if problem := await page.open(RoomScreen(session, room)):
            page.say(problem)


def _suggestion(info: GameInfo, seat: int, preferences: Preferences) -> Takeover:
    """The level and the speed of the game itself, where a person could have played those."""
    rivals = (one.name.lower() for index, one in enumerate(info.players) if index != seat)
    level = next((name for name in rivals if name in DIFFICULTIES), preferences.difficulty)
    played = info.own_seat is not None and 1 <= info.speed <= MAX_SPEED_WITH_PEOPLE
    return Takeover(seat, level, info.speed if played else preferences.speed)
