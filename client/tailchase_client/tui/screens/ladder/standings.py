"""A ladder's standings."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.worker import Worker

from tailchase_client.drawing.captions import DOT, fitting
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.ladder_text import about_bot, about_season, legend, standing_rows
from tailchase_client.net.ladder import Ladder
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.browsing_page import BrowsingPage
from tailchase_client.tui.screens.ladder.history import HistoryScreen
from tailchase_client.tui.screens.ladder.projector import ProjectorScreen
from tailchase_client.tui.screens.page import card
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.protocol.ladder import Standing, Standings


class StandingsScreen(BrowsingPage):
    """Shows the present season as it changes, or an earlier one. The highlight stays on its bot
    when the order changes. For the screens above it too, it follows the ladder, and waits for a
    server that has gone for as long as that takes."""

    BINDINGS: ClassVar = [
        Binding("c,C", "challenge"),
        Binding("p,P", "project"),
        Binding("left", "season(-1)", priority=True),
        Binding("right", "season(1)", priority=True),
    ]
    WAITS_FOR_SERVER = True

    def __init__(self, session: Session, *, projector: bool = False) -> None:
        super().__init__(session)
        self._ladder, self._starts_projector = Ladder(session), projector
        self._past: Standings | None = None
        self._filled_for: tuple[Standings, int, str] | None = None
        self._season, self._heading = Lines(), Lines()
        self._list, self._note = Choices(), Lines(id="note")

    def content(self) -> ComposeResult:
        title = f"Ladder{DOT}{self.session.connection.login.address}"
        yield card(title, self._season, self._heading, self._list, self._note, wide=True)

    def hints(self) -> Hints:
        if (row := self._chosen) is not None:
            yield "Enter", "history"
            if row.connected and not row.mark and self._past is None:
                yield "C", "challenge"
        yield "P", "projector"
        if self.session.standings is not None and self.session.standings.season > 1:
            yield "←→", "season"

    def on_mount(self) -> None:
        self._follower: Worker[None] = self.run_worker(self._ladder.follow)
        self._reconnecter: Worker[None] = self.run_worker(self.session.connection.keep_open)
        if self._starts_projector:
            self.action_project()

    def draw(self) -> None:
        if self.session.connection.is_refused:
            self.go_back(self.session.connection.problem)
            return
        muted = self.palette.muted
        if (standings := self._shown) is None:
            self._season.show(Text(" Reading the standings…", muted))
        elif self._filled_for != (standings, self._list.row_width, self._list.chosen):
            self._fill(standings)
        if self.news or (self._ladder.problem and not self.trouble):
            self.show_note(self._note, self._ladder.problem or "", bad=True)
        else:
            about = "" if (row := self._chosen) is None else about_bot(row)
            key = "" if standings is None else DOT.join(legend(standings))
            self._note.show(Text(f" {about}", muted), self.trouble or Text(f" {key}", muted))

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    def on_option_list_option_selected(self) -> None:
        async def show() -> None:
            if (standings := self._shown) is not None and (row := self._chosen) is not None:
                self.wait_for("history")
                history = await self._ladder.history(row.name, standings.season)
                await self.open(HistoryScreen(self._ladder, history))

        self.attempt(show)

    def action_challenge(self) -> None:
        if (row := self._chosen) is None or self._past is not None:
            return
        if row.mark:
            self.say(f"{row.name} is built in. To play it, create a room.")
        elif not row.connected:
            self.say(f"{row.name} is not connected.")
        else:
            self.attempt(partial(self.challenge, row.name))

    def action_project(self) -> None:
        async def show() -> None:
            await self.open(ProjectorScreen(self._ladder))

        self.attempt(show)

    def action_season(self, step: int) -> None:
        async def turn() -> None:
            present, shown = self.session.standings, self._shown
            if present is None or shown is None or (season := shown.season + step) < 1:
                return
            self._past = await self._ladder.standings(season) if season < present.season else None

        self.attempt(turn)

    @property
    def _shown(self) -> Standings | None:
        return self._past or self.session.standings

    @property
    def _chosen(self) -> Standing | None:
        rows = () if self._shown is None else self._shown.rows
        return next((row for row in rows if row.name == self._list.chosen), None)

    def _fill(self, standings: Standings) -> None:
        palette, width, chosen = self.palette, self._list.row_width, self._list.chosen
        self._filled_for = standings, width, chosen
        self._season.show(Text(" ") + fitting(map(Text, about_season(standings)), width))
        # A mark's grey cannot be read on the highlight.
        heading, lines = standing_rows(standings, width, palette, {chosen: ""})
        self._heading.show(heading if lines else Text(" No bot has entered.", palette.muted))
        names = [row.name for row in standings.rows]
        self._list.update(dict(zip(names, lines, strict=True)))
