"""Playing a daily run."""

import time
from datetime import date
from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual.binding import Binding

from tailchase_client.drawing.daily_run_text import DailyRunText
from tailchase_client.drawing.daily_text import share_line
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.match_card import MatchCard
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.daily.attempt import Attempt
from tailchase_client.model.daily.ghosts import GhostChoice
from tailchase_client.model.daily.run import run_in
from tailchase_client.model.prediction import Frame
from tailchase_client.model.terminal import Scale
from tailchase_client.net.session import Session
from tailchase_client.storage.daily_progress import DailyProgress
from tailchase_client.tui.screens.daily.sharing import copy_line, print_on_exit
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_client.tui.widgets.game_view import Extras
from tailchase_shared.formats.replay import ReplayError
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.protocol.rooms import Phase, SeatView

_GHOST = SeatView("ghost", colour=2)


class DailyRunScreen(RoomScreen):
    """The room screen with a ghost, splits and a key that restarts. It adds each finished run to
    the player's progress, once."""

    BINDINGS: ClassVar = [
        Binding("enter,r,R", "restart"),
        Binding("g,G", "next_ghost"),
        Binding("c,C", "copy"),
        Binding("v,V", "recap"),
    ]

    def __init__(
        self,
        session: Session,
        room: ClientRoom,
        day: date,
        progress: DailyProgress,
        ghosts: GhostChoice,
    ) -> None:
        super().__init__(session, room)
        self._day, self._progress, self._ghosts = day, progress, ghosts
        self._start_attempt()

    @property
    def has_emotes(self) -> bool:
        return False

    def hints(self) -> Hints:
        room, layout = self._room, self.app.preferences.keys
        if room.state.phase is Phase.FINISHED:
            yield from [("Enter", "run again")] * (room.ended is None)
            yield "A", "analyse"
            yield from [("C", "copy line")] * (self._standing.best is not None)
            yield from (("V", "last 5 s"), ("G", "ghost"))
        elif room.ended is None:
            yield f"Arrows or {layout.upper()}", "steer"
            yield "Enter", "restart"
            yield "P", "go on" if room.state.paused else "pause"
            yield from [("G", "ghost")] * ("g" not in layout)

    def session_changed(self, news: str | None) -> None:
        """This hears of the end of a run even if the next begins before a frame is drawn."""
        self._follow_run()
        super().session_changed(news)

    def action_restart(self) -> None:
        self.say("")
        self._room.send(m.Restart())

    def action_next_ghost(self) -> None:
        self._ghosts.take_next(self._try.before)
        self.redraw()

    def action_copy(self) -> None:
        if not self._room.is_running:
            copy_line(self, self._standing)

    def _start_attempt(self) -> None:
        self._standing = self._progress.standing(self._day)
        self._try, self._match = Attempt(self._standing), self._room.state.match

    def _follow_run(self) -> None:
        state, board = self._room.state, self._room.board
        if state.match != self._match:
            self._start_attempt()
        if board is None or self._try.is_over:
            return
        self._try.note(board, time.time())
        self._try.paused |= state.paused and board.tick > 0
        self._try.is_over = state.phase is Phase.FINISHED and board.outcome is not None
        if self._try.is_over and board.snakes[0].alive:
            self._keep_run()

    def _keep_run(self) -> None:
        assert self.session.recorder is not None and self._try.began is not None
        try:
            self._try.run = run_in(self.session.recorder.last_match(), self._day)
        except ReplayError as error:
            self.say(f"This run cannot be kept. {error}")
            return
        written = self._progress.add(self._try.run, self._try.began)
        standing = self._standing = self._progress.standing(self._day)
        print_on_exit(self, standing)
        written.add_done_callback(lambda _: print_on_exit(self, standing))

    def _compose_scene(self, frame: Frame) -> Scene:
        self._follow_run()
        scene = super()._compose_scene(frame)
        # The ghost borrows a seat for its colour. Runs are not matches to be counted as won.
        scene.seats = [replace(scene.seats[0], tally=0), _GHOST]
        marks = scene.marks = []
        if (ghost := self._ghosts.ghost(self._try.before)) is not None:
            body = tuple(ghost.run.body_at(frame.tick))
            marks.append(Layer(LayerKind.GHOST, _GHOST.name, body, seat=1))
        if (board := self._room.board) is not None and board.outcome is None:
            # A snake that is drawn ahead may have eaten a food that is not replaced yet.
            food = course_of(self._day).food[board.snakes[0].score + (not frame.food) :]
            scene.food = food[:1]
            # At half scale, the ring would look like a wall.
            if self._view.frame.width > Scale.HALF.span(board.grid.width, board.grid.height)[0]:
                marks.append(Layer(LayerKind.TRAIL, "next food", food[1:2]))
        return scene

    def _wording(self) -> DailyRunText:
        ghost = self._ghosts.ghost(self._try.before)
        return DailyRunText(self._room, self.palette, self._try, ghost, ranked=not self._practice)

    def _closing_card(self) -> MatchCard | None:
        return self._wording().card(self._standing)

    def _extras(self) -> Extras:
        line = share_line(self._standing) if self._try.run is not None else None
        return Extras(self._wording().splits, lambda width: Text(line or ""), lambda width: Text())
