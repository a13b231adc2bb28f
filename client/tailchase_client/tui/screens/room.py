"""Playing and watching."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual._time import get_time
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message

from tailchase_client.drawing.captions import banner
from tailchase_client.drawing.emote_text import emote_hints, emote_legend, recent_emotes
from tailchase_client.drawing.hints import Hints, room_hints
from tailchase_client.drawing.match_card import MatchCard, match_card
from tailchase_client.drawing.next_match_text import coming_up
from tailchase_client.drawing.room_scene import RoomScene
from tailchase_client.drawing.room_text import RoomText
from tailchase_client.drawing.scene import Scene
from tailchase_client.model import next_match
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.prediction import Frame
from tailchase_client.net.connection import Status
from tailchase_client.net.invitation import invitation
from tailchase_client.net.session import NODE_LOST, ROOM_GONE, Session
from tailchase_client.tui.frame_timing import FrameTiming
from tailchase_client.tui.screens.page import FRAME_SECONDS, card
from tailchase_client.tui.screens.room_recording import RecordingPage
from tailchase_client.tui.screens.text import TextScreen
from tailchase_client.tui.widgets.game_view import Extras, GameView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.match_card import MatchCardView
from tailchase_client.tui.widgets.waiting_room import WaitingRoom
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase

_TIMER_SECONDS = 0.1
_COMMAND_LETTERS = frozenset("eciox")
# For this long after a match, a steering key is a turn that came too late.
_LATE_TURN_SECONDS = 0.6
_PLANS_HIDDEN = "A bot's plans stay hidden while people play against it."


class RoomScreen(RecordingPage):
    """Shows a room from its waiting card to its result, and steers its snakes. It pauses
    for a lone player who cannot see the board.

    A subclass changes what a round shows through `compose_scene`, `wording`, `extras` and
    `closing_card`, which are called for each frame.
    """

    BINDINGS: ClassVar = [
        Binding("e,E", "explain"),
        Binding("c,C", "next_bot"),
        Binding("r,R", "recap"),
        Binding("x,X", "traceback"),
    ]

    @dataclass
    class Lost(Message):
        """The room's node has failed, and there is no screen below this one to go back to."""

        screen: "RoomScreen"
        reason: str

    def __init__(self, session: Session, room: ClientRoom, *, explain: bool = False) -> None:
        """With `explain`, every bot's reasoning is fetched for the recording, shown or not."""
        super().__init__(session, room)
        self._view, self._seats = GameView(), WaitingRoom(room)
        self._waiting, self._emotes = card("", self._seats), Lines(id="emotes", centred=True)
        self._waiting.id, self._figures = "waiting", MatchCardView()
        self._scene = RoomScene(room, practice=self._practice, explaining=explain)
        self._explain_all, self._timing = explain, FrameTiming()
        self._next_frame_at: int | None = None
        # Whether another screen was opened on top before the match began.
        self._covered_early = False

    def content(self) -> ComposeResult:
        yield self._view
        yield self._waiting
        yield self._emotes
        yield self._figures

    def hints(self) -> Hints:
        layout, muted = self.app.preferences.keys, not self.app.preferences.emotes
        # At other times the legend names these keys.
        steering = self.has_emotes and self._room.is_steering
        emotes = emote_hints(layout, muted=muted) if steering else ()
        return room_hints(
            self._room,
            self._scene,
            layout,
            emotes,
            practice=self._practice,
            coach=self.app.has_coach,
        )

    def draw(self) -> None:
        room, board = self._room, self._room.board
        # On a site, the lobby is still there when a room has gone with its node.
        if self.session.connection.login.site and room.ended in (NODE_LOST, ROOM_GONE):
            if self.is_first:
                self.post_message(self.Lost(self, room.ended))
            else:
                self.go_back(room.ended)
            return
        # A result stays in view, and so does the screen that the program started on.
        if room.ended and (board is None or not (self.is_first or board.outcome)):
            self.go_back(room.ended)
            return
        if room.seconds_left is not None or room.state.phase is Phase.PREPARING:
            self.redraw(_TIMER_SECONDS)
        if (seconds := room.emotes.seconds_to_change) is not None:
            self.redraw(seconds)
        changed = next_match.is_changed(room) and not self._practice and room.ended is None
        if room.options.people and (changed or room.state.phase is Phase.WAITING):
            self._figures.display = False
            self.add_class("-waiting")
            self._draw_card()
        elif board is not None:
            self.remove_class("-waiting")
            self._draw_round()

    def _draw_card(self) -> None:
        self._waiting.border_title = self._seats.title
        ways_in = invitation(self.session.connection, self._room.code)
        self._seats.draw(ways_in, self.trouble or self.news)
        if (extras := self.extras()) is not None:
            self._emotes.show(extras.emotes(self.size.width) or extras.legend(self.size.width))

    def extras(self) -> Extras | None:
        """The lines around the board, apart from the scoreboard and the message."""
        if self._practice:
            return None
        room, palette, preferences = self._room, self.palette, self.app.preferences
        muted = not preferences.emotes
        legend = partial(emote_legend, preferences.keys, palette, muted=muted)
        return Extras(
            partial(coming_up, room, palette),
            partial(recent_emotes, room, palette, muted=muted),
            # During a round, the frame is kept quiet.
            legend if self.has_emotes and not (room.is_steering and room.is_running) else _nothing,
        )

    def _draw_round(self) -> None:
        room, text = self._room, self.wording()
        now, frame = get_time(), room.frame()
        self._timing.drawing(frame.tick, now, self.app.last_write)
        scene = self.compose_scene(frame)
        board = frame.board
        self._next_frame_at = frame.next_at
        if frame.next_at is not None:
            self.redraw(room.seconds_until(frame.next_at))
        if scene.crash:
            self.redraw(self._scene.flash_left)
        wanted = () if scene.explained is None else (scene.explained,)
        room.ask_reasoning(self._scene.explainable if self._explain_all else wanted)
        ended = banner("Ended", self.palette.bad, room.ended) if room.ended else None
        reason = Text(scene.explanation.reason) if scene.explanation else None
        said = text.message(frame)
        if room.state.paused and reason and board.outcome is None:
            said = None
        message = self.trouble or self.news or said or text.fault() or reason or Text()
        connection = None if self._practice else self.round_trip
        self._view.show(
            scene,
            message if board.outcome or ended is None else ended,
            lambda width: (
                ended if ended and board.outcome else text.status(board, connection, width)
            ),
            extras=self.extras(),
        )
        figures = self.closing_card() if self._view.fits else None
        self._figures.show(figures, scene, self._view.frame)
        if not (self._view.fits and self.app.app_focus):
            self._pause_for_player()
        self.app.traceback = self._fault() or self.app.traceback

    def wording(self) -> RoomText:
        return RoomText(self._room, self.palette)

    def compose_scene(self, frame: Frame) -> Scene:
        preferences = self.app.preferences
        return self._scene.compose(frame, preferences.keys, motion=preferences.motion)

    def closing_card(self) -> MatchCard | None:
        return match_card(self._room, self.palette)

    def _fault(self) -> tuple[str, ...]:
        return next((seat.fault for seat in self._room.state.seats if len(seat.fault) > 1), ())

    def _pause_for_player(self) -> None:
        """Someone playing alone should not die while they cannot see or steer."""
        room = self._room
        if room.own_snakes and room.can_pause and not room.state.paused:
            room.send(m.Pause(True))

    def on_mount(self) -> None:
        self.watch(self.app, "app_focus", lambda: self.redraw(), init=False)
        if self._explain_all and self._scene.plans_hidden:
            self.say(_PLANS_HIDDEN)

    def on_resize(self) -> None:
        """The card of figures follows the board, which has not moved yet."""
        self.call_after_refresh(self.redraw)

    def on_screen_suspend(self) -> None:
        self._covered_early = not self._room.is_steering
        self._pause_for_player()

    def on_screen_resume(self) -> None:
        self._covered_early = False

    def session_changed(self, news: str | None) -> None:
        """A match that starts while its player reads the help, say, comes to the front."""
        if (room := self.session.room) is not None and room is not self._room:
            # An offer was taken up.
            self._room = self._seats.room = room
            self._scene = RoomScene(room, practice=self._practice, explaining=False)
        if self._covered_early and self._room.is_steering:
            self._covered_early = False
            self.call_later(self.come_to_front)
        super().session_changed(news)

    def on_key(self, event: events.Key) -> None:
        room = self._room
        steering = self.steering(event, len(room.own_snakes))
        # A pause frees the letters that also have another job, such as E in ESDF.
        if steering is None or (room.state.paused and event.key.lower() in _COMMAND_LETTERS):
            return
        if room.is_steering:
            event.stop()
            # The head must not show a turn that cannot be sent.
            if room.ended is not None or self.session.connection.status is not Status.CONNECTED:
                return
            pressed_at = self._timing.counts_as(event.time, self.app.last_write)
            room.steer(*steering, ago=get_time() - pressed_at)
            # A frame of its own would hold up the next one, if that is nearly due.
            due = self._next_frame_at
            if due is None or room.seconds_until(due) > FRAME_SECONDS:
                self.redraw()
        elif room.own_snakes and room.state_age < _LATE_TURN_SECONDS:
            event.stop()

    def action_explain(self) -> None:
        if not self._scene.explainable:
            if not self._room.is_steering and self._scene.plans_hidden:
                self.say(_PLANS_HIDDEN)
        elif self._scene.looking_back:
            self.show_recap(explain=True)
        else:
            self._scene.explaining = not self._scene.explaining
            spoils = self._scene.explaining and bool(self._room.own_seats)
            self.say("A match with the overlay on does not count for scores." * spoils)

    def action_next_bot(self) -> None:
        if self._scene.explaining:
            self._scene.bot_number += 1
            self.redraw()
        else:
            self.action_explain()

    def action_recap(self) -> None:
        self.show_recap(explain=self._scene.explaining)

    def action_traceback(self) -> None:
        for seat in self._room.state.seats:
            if seat.fault:
                self.app.push_screen(TextScreen(seat.name, Text("\n".join(seat.fault))))
                return


def _nothing(width: int) -> Text:
    return Text()
