"""A day's card, from which its run is started."""

import os
import time
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.timer import Timer
from textual.widgets import Static
from textual.worker import Worker

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.daily_text import HOW_TO_PLAY, facts, ranking_lines, share_line
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.daily.ghosts import GhostChoice
from tailchase_client.model.daily.run import Run, replay_of
from tailchase_client.model.terminal import Scale
from tailchase_client.net.connection import Status
from tailchase_client.net.connector import Connector
from tailchase_client.net.join import check_daily, create_room
from tailchase_client.net.session import Session
from tailchase_client.storage.daily_progress import DailyProgress, read_run
from tailchase_client.tui.screens.daily.run import DailyRunScreen
from tailchase_client.tui.screens.daily.sharing import copy_line, file_note, print_on_exit
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.prompt import PromptScreen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.screens.session_page import SessionPage
from tailchase_client.tui.widgets.board import BoardView
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.game.board import Board
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import SeatView, daily_options

_REFRESH_SECONDS = 20
# A server limits requests, so a key that is held down must not ask about every day that it passes.
_ASKING_DELAY_SECONDS = 0.5
# The map is left out of a narrower terminal.
_COLUMNS_WITH_MAP = 76


async def open_daily(page: Page[Any], connector: Connector) -> None:
    """From an attempt: today's run, on this computer."""
    page.wait_for("Starting…")
    async with connector.session(None) as session:
        problem = await page.open(DailyScreen(session))
        page.say(problem or "")


class DailyScreen(SessionPage):
    """Shows a day's map, par, the player's best and streak, and a server's ranking."""

    BINDINGS: ClassVar = [
        Binding("enter", "run"),
        Binding("g,G", "next_ghost"),
        Binding("o,O", "friend"),
        Binding("c,C", "copy"),
        Binding("v,V", "watch"),
        Binding("t,T", "today"),
        Binding("left", "move(-1)", priority=True),
        Binding("right", "move(1)", priority=True),
    ]

    def __init__(
        self, session: Session, day: date | None = None, ghosts: GhostChoice | None = None
    ) -> None:
        """Raises TailchaseError if the server has no daily run."""
        check_daily(session)
        super().__init__(session)
        welcome = session.connection.welcome
        self._ghosts, self._ranked = ghosts or GhostChoice(), not welcome.practice
        self._progress = DailyProgress(welcome.name, self.app.report_unsaved)
        self._standing = self._progress.standing(day or day_at(time.time()))
        self._map, self._facts, self._below = BoardView(), Lines(id="facts"), Static()
        self._note, self._scroll = Lines(id="note"), VerticalScroll(self._below)
        self._card = card("", Horizontal(self._map, self._facts), self._scroll, self._note)
        self._asking: Timer | None = None

    @property
    def _day(self) -> date:
        return self._standing.day

    def content(self) -> ComposeResult:
        yield self._card

    def hints(self) -> Hints:
        yield from (("Enter", "run"), ("G", "ghost"), ("O", "open file"), ("V", "watch"))
        yield from [("C", "copy")] * (self._standing.best is not None)
        yield "←→", "day"

    def draw(self) -> None:
        connection, standing, palette = self.session.connection, self._standing, self.palette
        if connection.status is Status.LOST:
            self.go_back(connection.problem)
            return
        where = [str(connection.login.address)] * self._ranked
        self._card.border_title = Text(DOT.join(["Daily run", str(self._day), *where]))
        self._card.set_class(self._ranked, "ranked")
        self._draw_map()
        self._facts.show(*facts(standing, self._ghosts.ghost(standing), time.time(), palette))
        lines = []
        if (line := share_line(standing)) is not None:
            lines += [Text(line, "bold"), Text(file_note(self._day) or "", palette.muted), Text()]
        elif not self._ranked:
            lines.append(Text(HOW_TO_PLAY, palette.muted))
        if self._ranked:
            ranking = self.session.rankings.get(str(self._day))
            lines += ranking_lines(
                ranking, standing.par.ticks, palette, self._scroll.size.width - 1
            )
        self._below.update(Text("\n").join(lines))
        self.show_note(self._note, self.trouble.plain if self.trouble else "", bad=True)

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._catch_up)

    def on_screen_resume(self) -> None:
        self._loading: Worker[None] = self.run_worker(self._catch_up)

    def action_run(self) -> None:
        async def run() -> None:
            try:
                options = daily_options(self._day)
                room = await create_room(self.session, self.app.terminal, options, seats=1)
                screen = DailyRunScreen(self.session, room, self._day, self._progress, self._ghosts)
                if problem := await self.open(screen):
                    self.say(problem)
            finally:
                self.session.leave()

        self.attempt(run)

    def action_next_ghost(self) -> None:
        self._ghosts.take_next(self._standing)
        self.redraw()

    def action_friend(self) -> None:
        async def ask() -> None:
            about = f"Type or drop the path of a friend's replay of {self._day}."
            if run := await self.open(PromptScreen("Race a friend", about, self._read_friend)):
                self._ghosts.race(run)
                self.redraw()

        self.attempt(ask)

    def action_copy(self) -> None:
        copy_line(self, self._standing)

    def action_watch(self) -> None:
        """The ghost's run, or without one the player's best."""
        standing, ghost = self._standing, self._ghosts.ghost(self._standing)
        run: Run = ghost.run if ghost else standing.best or standing.par
        if self.is_active:
            self.app.push_screen(ReplayScreen(Replay(replay_of(run))))

    def action_today(self) -> None:
        self._show(day_at(time.time()))

    def action_move(self, days: int) -> None:
        if 1 <= (wanted := self._day.toordinal() + days) <= day_at(time.time()).toordinal():
            self._show(date.fromordinal(wanted))

    def _draw_map(self) -> None:
        board = Board(course_of(self._day).opening)
        self._map.display = self.app.terminal.columns >= _COLUMNS_WITH_MAP
        span = Scale.HALF.span(board.grid.width, board.grid.height)
        self._map.styles.width, self._map.styles.height = span
        self._map.show(Scene(board, [SeatView("", 0)], own=[0]), Scale.HALF)

    async def _catch_up(self) -> None:
        """With the clock, with other clients' runs, and with the server's ranking."""
        if self.is_active:
            self._show(self._day)
            await self._progress.load()
            self._show(self._day)

    def _show(self, day: date) -> None:
        self._standing = self._progress.standing(day)
        print_on_exit(self, self._standing)
        if self._asking is not None:
            self._asking.stop()
        if self._ranked:
            self._asking = self.set_timer(_ASKING_DELAY_SECONDS, self._ask_ranking)
        self.redraw()

    def _ask_ranking(self) -> None:
        self.session.connection.send(m.AskRanking(str(self._day)))

    def _read_friend(self, text: str) -> Run:
        # A terminal quotes the path of a file that is dropped on it, or escapes its spaces.
        typed = text.strip().strip("'\"").replace("\\ ", " ")
        # Path's own expanduser raises on ~unknown.
        path = Path(os.path.expanduser(typed))  # noqa: PTH111
        try:
            return read_run(path, self._day)
        except ReplayError as error:
            # A long path would leave no room for the reason.
            raise ReplayError(str(error).replace(str(path), path.name, 1)) from None
