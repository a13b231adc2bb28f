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
from tailchase_client.model.daily.ghosts import GhostChoice
from tailchase_client.model.daily.live_run import LiveRun
from tailchase_client.model.prediction import Frame
from tailchase_client.model.terminal import Scale
from tailchase_client.net.session import Session
from tailchase_client.storage.daily_progress import DailyProgress
from tailchase_client.tui.screens.daily.sharing import copy_line, print_on_exit
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_client.tui.widgets.game_view import Extras
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.protocol.rooms import Phase

_TICKS_MISSED = "Some ticks never arrived, so this run counts, but cannot be your best."


class DailyRunScreen(RoomScreen):
    """The room screen with a ghost, splits and a key that restarts. It adds each finished run to
    the player's progress, once."""

    BINDINGS: ClassVar = [
        Binding("enter", "restart"),
        Binding("g,G", "next_ghost"),
        Binding("c,C", "copy"),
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
        self._start_run()
        room.on_tick = self._follow_run

    @property
    def has_emotes(self) -> bool:
        return False

    def hints(self) -> Hints:
        room, layout = self._room, self.app.preferences.keys
        if room.state.phase is Phase.FINISHED:
            yield from [("Enter", "run again")] * (room.ended is None)
            yield "A", "analyse"
            yield from [("C", "copy line")] * (self._standing.best is not None)
            yield from (("R", "last 5 s"), ("G", "ghost"))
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
        self._ghosts.take_next(self._live.before)
        self.redraw()

    def action_copy(self) -> None:
        if not self._room.is_running:
            copy_line(self, self._standing)

    def _start_run(self) -> None:
        self._standing = self._progress.standing(self._day)
        self._live, self._match = LiveRun(self._standing), self._room.state.match

    def _follow_run(self) -> None:
        state, board = self._room.state, self._room.board
        if state.match != self._match:
            self._start_run()
        if board is None or self._live.is_over:
            return
        self._live.note(board, time.time())
        self._live.paused |= state.paused and board.tick > 0
        self._live.is_over = state.phase is Phase.FINISHED and board.outcome is not None
        if self._live.is_over and board.snakes[0].alive:
            self._keep_run(board.tick)

    def _keep_run(self, ticks: int) -> None:
        live, progress = self._live, self._progress
        assert live.began is not None
        live.ticks = ticks
        if (run := live.run(progress.name)) is None:
            progress.count(self._day, ticks, live.began)
            self._standing = progress.standing(self._day)
            self.say(_TICKS_MISSED)
            return
        written = progress.add(run, live.began)
        standing = self._standing = progress.standing(self._day)
        print_on_exit(self, standing)
        written.add_done_callback(lambda _: print_on_exit(self, standing))

    def compose_scene(self, frame: Frame) -> Scene:
        self._follow_run()
        scene = super().compose_scene(frame)
        # Runs are not matches to be counted as won.
        scene.seats = [replace(scene.seats[0], tally=0)]
        if (ghost := self._ghosts.ghost(self._live.before)) is not None:
            scene.ghost = ghost.run.body_at(frame.tick)
        if (board := self._room.board) is not None and board.outcome is None:
            # A snake that is drawn ahead may have eaten a food that is not replaced yet.
            food = course_of(self._day).food[board.snakes[0].score + (not frame.food) :]
            scene.food = food[:1]
            # At half scale, the ring would look like a wall.
            if self._view.frame.width > Scale.HALF.span(board.grid.width, board.grid.height)[0]:
                scene.marks = [Layer(LayerKind.TRAIL, "next food", food[1:2])]
        return scene

    def wording(self) -> DailyRunText:
        ghost = self._ghosts.ghost(self._live.before)
        return DailyRunText(self._room, self.palette, self._live, ghost, ranked=not self._practice)

    def closing_card(self) -> MatchCard | None:
        return self.wording().card(self._standing)

    def extras(self) -> Extras:
        line = share_line(self._standing) if self._live.ticks is not None else None
        return Extras(self.wording().splits, lambda width: Text(line or ""), lambda width: Text())
