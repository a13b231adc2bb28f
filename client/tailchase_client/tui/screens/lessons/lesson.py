"""The screen that shows the lessons, step by step."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.timer import Timer

from tailchase_client.drawing import lesson as drawing
from tailchase_client.drawing.captions import compile_bar
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.overlay import Overlay
from tailchase_client.model.tour import Tour
from tailchase_client.storage.lessons import LessonProgress
from tailchase_client.tui.screens.coach_page import CoachPage
from tailchase_client.tui.widgets.board import BoardView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.rows import Blank
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.coach.lessons import HEIGHT, WIDTH

# How long the first frame stays, so that the food can be moved on before anything else moves.
_FIRST_FRAME_SECONDS = 0.6
# A step that comes sooner than this takes the place of the last with nothing in between.
_PATIENCE_SECONDS = 0.25
_FOOD_IS_FIXED = "The food stays put in this step. Enter goes on, and Backspace goes back."


class LessonScreen(CoachPage):
    """Shows the step that the tour is at, as the coach works it out, and saves the learner's
    place. It goes on from each lesson to the next, and closes after the last."""

    BINDINGS: ClassVar = [
        Binding("enter", "onward"),
        Binding("pagedown", "turn(1)"),
        Binding("backspace,pageup", "turn(-1)"),
        Binding("space,p,P", "play"),
        Binding("full_stop,greater_than_sign", "seek(1)"),
        Binding("comma,less_than_sign", "seek(-1)"),
    ]
    BACK = "lessons"

    def __init__(self, tour: Tour, progress: LessonProgress) -> None:
        super().__init__()
        self.tour, self._progress = tour, progress
        self._heading, self._words, self._note = Lines(), Lines(id="words"), Lines(id="note")
        self._board = BoardView()
        self._body = Blank(self._board, self._words, id="body")
        # What takes the place of a step that has not come.
        self._instead: Text | None = None
        self._timer: Timer | None = None

    def content(self) -> ComposeResult:
        yield from (self._heading, self._body, self._note)

    def hints(self) -> Hints:
        return drawing.lesson_hints(self.tour)

    def draw(self) -> None:
        try:
            layout = drawing.choose_layout(self.app.terminal)
        except SettingsError as error:
            self.tour.playing = False
            self._show_only(Text(str(error)), *self.app.terminal)
            return
        self._heading.styles.width = self._note.styles.width = layout.size.columns
        self._heading.show(drawing.heading(self.tour, self.palette, layout.size.columns))
        self.show_note(self._note, "")
        if self.tour.step is not None:
            self._show_step(layout)
        elif self.compiled is not None:
            self._show_only(compile_bar(self.compiled, self.palette), *layout.size)
        elif self._instead is not None:
            self._show_only(self._instead, *layout.size)

    def _show_step(self, layout: drawing.Layout) -> None:
        tour, tileset = self.tour, self.app.tileset
        width = layout.size.columns - drawing.GAP
        if tour.step is not None and tour.frame is not None:
            scene, width = drawing.lesson_scene(tour.step, tour.frame), layout.text_width
            assert scene.explanation is not None
            legend = Overlay(scene, scene.explanation, tileset).legend(layout.scale)
            self._board.show(
                scene, layout.scale, legend, drawing.players(tour.step, scene, tileset)
            )
            self._board.styles.width, self._board.styles.height = layout.board
        self._board.display = tour.frame is not None
        self._body.styles.width, self._body.styles.height = layout.size
        self._words.show(*drawing.words(tour, self.palette, self.app.console, width))

    def _show_only(self, message: Text, columns: int, rows: int) -> None:
        self._board.display = False
        self._body.styles.width, self._body.styles.height = columns, rows
        self._words.show(*message.wrap(self.app.console, max(1, columns - drawing.GAP)))

    def on_mount(self) -> None:
        self._begin_step()

    def coach_failed(self, problem: str) -> None:
        self.tour.step = None
        self._instead = Text(f"{problem} Enter tries again.", self.palette.bad)

    def on_screen_suspend(self) -> None:
        self.tour.playing = False

    def on_key(self, event: events.Key) -> None:
        tour, steering = self.tour, self.steering(event)
        if steering is None or tour.step is None:
            return
        if tour.wants_guess:
            event.stop()
            if tour.guess(steering[1]):
                self.say("")
                self.action_play()
            else:
                self.say("That way is blocked. Try another.", good=True)
        elif tour.can_move_food:
            event.stop()
            if tour.nudge_food(steering[1]):
                self._fetch()
        elif event.key not in self.active_bindings:
            self.say(_FOOD_IS_FIXED, good=True)

    def on_click(self, event: events.Click) -> None:
        inside = self._board.region.shrink((1, 1, 1, 1))
        if not self._board.display or not inside.contains(event.screen_x, event.screen_y):
            return
        x = (event.screen_x - inside.x) * WIDTH // inside.width
        y = (event.screen_y - inside.y) * HEIGHT // inside.height
        if self.tour.put_food(y * WIDTH + x):
            self._fetch()
        else:
            taken = "Food needs a cell that is free when the step begins."
            self.say(taken if self.tour.can_move_food else _FOOD_IS_FIXED, good=True)

    def action_onward(self) -> None:
        """Play the step, skip to its end, or go on to the next, whichever is due."""
        tour = self.tour
        if tour.step is None:
            # The step is on its way, or else it failed and is asked for again.
            if not self.is_consulting:
                self._fetch()
        elif tour.at_end:
            self.action_turn(1)
        elif tour.playing:
            self.action_seek(len(tour.step.frames))
        else:
            self.action_play()

    def action_turn(self, by: int) -> None:
        tour = self.tour
        finished = by > 0 and tour.ends_lesson
        if finished:
            self._progress.record_done(tour.lesson)
        if tour.turn(by):
            self._begin_step()
        elif finished:
            self.close()

    def action_play(self) -> None:
        if self.tour.playing:
            self.tour.playing = False
        else:
            self.tour.play()
        self._schedule_frame()

    def action_seek(self, by: int) -> None:
        self.tour.playing = False
        self.tour.seek(by)
        self.redraw()

    def _schedule_frame(self, at_least: float = 0.0) -> None:
        if self._timer is not None:
            self._timer.stop()
        if self.tour.step is not None and self.tour.playing:
            seconds = max(at_least, 1 / self.tour.step.frames_per_second)
            self._timer = self.set_timer(seconds, self._next_frame)
        self.redraw()

    def _next_frame(self) -> None:
        if self.tour.playing:
            self.tour.seek(1)
            self._schedule_frame()

    def _begin_step(self) -> None:
        self._progress.record_step(self.tour.lesson, self.tour.number)
        self.say("")
        self._fetch()

    def _fetch(self) -> None:
        self._instead = None
        self.consult(self._ask_coach)

    async def _ask_coach(self) -> None:
        waiting = self.set_timer(_PATIENCE_SECONDS, self._note_waiting)
        try:
            self.tour.show(await self.coach.ask(self.tour.request))
        finally:
            waiting.stop()
        self._schedule_frame(_FIRST_FRAME_SECONDS)

    def _note_waiting(self) -> None:
        self._instead = self._instead or Text("Setting up the board…", self.palette.muted)
        self.redraw()
