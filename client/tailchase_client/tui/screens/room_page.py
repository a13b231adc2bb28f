"""What a member does in a room, apart from steering."""

from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual import events
from textual.binding import Binding

from tailchase_client.model import next_match
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.emotes import emote_keys
from tailchase_client.model.speeds import next_speed
from tailchase_client.net.join import quick_match
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.change_match import ChangeMatchScreen
from tailchase_client.tui.screens.invite import InviteScreen
from tailchase_client.tui.screens.owner import OwnerScreen
from tailchase_client.tui.screens.session_page import SessionPage
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import EMOTES, Phase


class RoomPage(SessionPage):
    """The keys for getting ready, the room's pace, seats and the queue, emotes, offers, invitations
    and the owner's screens. It sends nothing that the server has not named among its features."""

    BINDINGS: ClassVar = [
        Binding("enter", "ready"),
        Binding("tab", "take_offer"),
        Binding("p,P,space", "pause"),
        Binding("full_stop", "step"),
        Binding("plus,equals_sign", "speed(1)"),
        Binding("minus,underscore", "speed(-1)"),
        Binding("i,I", "invite"),
        Binding("m,M", "change_match"),
        Binding("n,N", "next_level"),
        Binding("o,O", "manage"),
        Binding("t,T", "sit"),
    ]

    def __init__(self, session: Session, room: ClientRoom) -> None:
        super().__init__(session)
        self._room, self._practice = room, session.connection.welcome.practice

    @property
    def has_emotes(self) -> bool:
        room = self._room
        return m.Feature.EMOTES in room.features and not self._practice and room.ended is None

    def on_mount(self) -> None:
        """A host who opens a room for others needs its link before anything else."""
        room, hosting = self._room, self.session.connection.login.hosted_at is not None
        if hosting and room.is_owner and (room.free_seats or not room.own_seats):
            self.call_after_refresh(self.action_invite)

    def on_key(self, event: events.Key) -> None:
        if not self.has_emotes:
            return
        keys = emote_keys(self.app.preferences.keys)
        if event.key in keys.send:
            self._room.send(m.Emote(list(EMOTES)[keys.send.index(event.key)]))
        elif event.key == keys.mute:
            try:
                self.app.store.save("emotes", not self.app.preferences.emotes)
            except SettingsError as error:
                self.say(f"Not saved. {error}")
            self.redraw()

    def action_ready(self) -> None:
        room, phase = self._room, self._room.state.phase
        if phase in (Phase.WAITING, Phase.FINISHED):
            # For a rematch, an owner who plays asks like anyone else.
            starts = room.is_owner and (phase is Phase.WAITING or not room.own_seats)
            room.send(m.Start() if starts else m.Ready())

    def action_back(self) -> None:
        self.go_back(self._room.ended or None)

    def action_pause(self) -> None:
        if self._room.can_pause or not self._room.options.people:
            self._room.send(m.Pause(not self._room.state.paused))

    def action_step(self) -> None:
        if not self._room.options.people:
            self._room.send(m.Step())

    def action_speed(self, step: int) -> None:
        if not self._room.options.people:
            self._room.set_speed(next_speed(self._room.wanted_speed, step))

    def action_take_offer(self) -> None:
        async def move() -> None:
            try:
                await quick_match(self.session, self.app.terminal)
            except TailchaseError as error:
                if self.session.room is not None:
                    raise
                # The old room was given up on the way to another node.
                self.go_back(str(error))

        if self._room.ended is None and next_match.can_take_offer(self._room):
            self.attempt(move)

    def action_change_match(self) -> None:
        room = self._room
        if room.ended is None and next_match.can_change(room):
            if room.seconds_left is not None:
                # Or the match would start while the form is open.
                room.send(m.Ready(False))
            self.app.push_screen(ChangeMatchScreen(self.session, room, self.app.preferences))

    def action_next_level(self) -> None:
        async def move_up(level: str) -> None:
            await self.session.ask(m.Configure(replace(room.options, bots=(level,))), m.Configured)
            room.send(m.Start())

        room = self._room
        if (level := next_match.next_level(room)) is not None:
            self.attempt(partial(move_up, level))

    def action_invite(self) -> None:
        if self.is_active and not self._practice:
            self.app.push_screen(InviteScreen(self.session, self._room))

    def action_manage(self) -> None:
        if self._room.is_owner and not self._practice:
            self.app.push_screen(OwnerScreen(self._room))

    def action_sit(self) -> None:
        room = self._room
        if room.options.people and not room.own_seats:
            if next_match.has_queue(room):
                room.send(m.Queue(next_match.queue_place(room) is None))
            else:
                room.send(m.Join(room.code))
