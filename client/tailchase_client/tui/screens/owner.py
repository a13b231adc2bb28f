"""What a room's owner can do to it."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.widgets.choices import Choices
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase


class OwnerScreen(Page[None]):
    """Lists what the owner can do at the moment that it opens, and closes after one choice."""

    HINTS = (("Enter", "confirm"), ("↑↓", "choose"))

    def __init__(self, room: ClientRoom) -> None:
        super().__init__()
        self._room, state = room, room.state
        lock = "Unlock the room" if state.locked else "Lock the room: nobody else can come in"
        self._choices: list[tuple[str, m.Message]] = [(lock, m.Lock(not state.locked))]
        if state.phase in (Phase.WAITING, Phase.FINISHED) and room.options.people:
            self._choices.append(("Start now", m.Start()))
            if state.wait_ms is not None:
                self._choices.append(("Stop the start timer", m.Ready(False)))
        seated = {seat.member: seat.name for seat in reversed(state.seats) if not seat.left}
        people = seated | {one.member: f"{one.name} (watching)" for one in state.watching}
        self._choices += [
            (f"Remove {name}", m.Kick(member))
            for member, name in people.items()
            if member is not None and member != room.member
        ]

    def content(self) -> ComposeResult:
        choices = Choices(*(Text(f" {label}") for label, _ in self._choices))
        yield card(f"Room {self._room.code}", choices)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._room.send(self._choices[event.option_index][1])
        self.action_back()
