"""Looking through an analysis while the coach deepens it."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from tailchase_client.drawing.captions import banner, compile_bar, fitting
from tailchase_client.drawing.chances_graph import ChancesGraph, legend
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.scene import Scene, replay_scene
from tailchase_client.model.findings import Findings, Moment
from tailchase_client.model.projection import Projection
from tailchase_client.storage.puzzle_progress import save_blunder
from tailchase_client.tui.screens.coach_page import CoachPage
from tailchase_client.tui.screens.playback_page import PlaybackPage
from tailchase_client.tui.widgets.analysis_view import AnalysisView, Caption
from tailchase_shared.formats.replay import Replay
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.coach.analysis import (
    Analyse,
    DeathVerdict,
    Fault,
    Finding,
    OwnPuzzle,
)
from tailchase_shared.protocol.reasoning import Explanation, Layer, LayerKind

_MAX_GRAPH_WIDTH = 160
# Shading more of the board than this would only hide the route.
_MOST_SHADED = 2 / 3


class AnalysisScreen(PlaybackPage, CoachPage):
    """Opens at the end of one round, and goes to its first verdict unless the player has moved. A
    verdict that is in view stays in view when a deeper one replaces it. The round in view is
    analysed before the others."""

    BINDINGS: ClassVar = [
        Binding("n,N,tab", "moment(1)"),
        Binding("b,B,shift+tab", "moment(-1)"),
        Binding("right_square_bracket", "round(1)"),
        Binding("left_square_bracket", "round(-1)"),
        Binding("enter", "play_from_here"),
    ]

    def __init__(self, replay: bytes, round_: int) -> None:
        super().__init__(Replay(replay))
        self._view, self._findings = AnalysisView(), Findings()
        self._playback.playing = False
        self._playback.seek(self._replay.games[round_ - 1].last)
        self._opened_at: int | None = self._replay.position
        # Whose moment to show, where a position has several.
        self._seat = self._own_seat(round_)
        # The round that the coach was last asked about.
        self._analysing: int | None = round_
        self._has_failed = False
        # The rounds whose blunder has been added to the player's puzzles.
        self._saved: set[int] = set()

    def content(self) -> ComposeResult:
        yield self._view

    def hints(self) -> Hints:
        if self._findings.moments():
            yield "N B", "jump"
        yield from (("←→", "step"), ("Enter", "play from here"))
        if len(self._replay.games) > 1:
            yield "[ ]", "round"
        yield "P", "pause" if self._playback.playing else "watch"

    def draw(self) -> None:
        self._advance()
        replay, findings, game = self._replay, self._findings, self._replay.game
        self._put_first(game.number)
        scene, moment = replay_scene(self._playback), self._moment
        scene.own = [seat for seat in scene.own if seat == self._own_seat(game.number)]
        if moment is not None and moment.position == replay.position:
            _mark(scene, moment)
        damage = findings.damage.get(game.number)
        graph = ChancesGraph(
            findings.graphs.get(game.number),
            findings.verdicts_in(game.number),
            scene.seats,
            game.first,
            game.last if damage is None else max(game.first, damage.last),
            replay.position,
            min(self.size.width - 2, _MAX_GRAPH_WIDTH),
            self.app.tileset,
        )
        first = None if moment is None else moment.seat
        seats = sorted(range(len(scene.seats)), key=lambda s: (s != first, s not in scene.own))
        self._view.show(scene, graph, seats, self._caption(scene, moment), self._status)

    def on_mount(self) -> None:
        self.consult(self._analyse)

    def coach_failed(self, problem: str) -> None:
        self._has_failed = True
        self.say(problem)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        """A click on the graph seeks, and so does a drag."""
        if event.button and (position := self._view.position_at(event.screen_offset)) is not None:
            self._seek(position)

    on_mouse_move = on_mouse_down

    def action_moment(self, step: int) -> None:
        moment = self._findings.moment_beside(self._replay.position, self._seat, step)
        if moment is not None:
            self._go_to(moment)

    def action_round(self, step: int) -> None:
        games = self._replay.games
        game = games[(self._replay.game.number - 1 + step) % len(games)]
        if verdicts := self._findings.verdicts_in(game.number):
            self._go_to(verdicts[0])
        else:
            self._seek(game.last)
            self._opened_at = self._replay.position

    def action_play_from_here(self) -> None:
        # A room's screens and sockets are slow to import, and the first verdict should not wait.
        from tailchase_client.tui.screens.analysis.play_from_here import play_from_here

        self._playback.playing, self._opened_at = False, None
        game, moment = self._replay.game, self._moment
        if self._replay.board.outcome is not None and self._replay.position > game.first:
            self._seek(self._replay.position - 1)
        seat = moment.seat if game.info.own_seat is None and moment else game.info.own_seat
        self.attempt(partial(play_from_here, self, self._replay.board.snapshot(), game.info, seat))

    @property
    def _moment(self) -> Moment | None:
        return self._findings.moment_at(self._replay.position, self._seat)

    def _own_seat(self, round_: int) -> int | None:
        """A friend's replay has the friend's seat for its own."""
        info = self._replay.games[round_ - 1].info
        name = self.app.preferences.name
        seats = [seat for seat, player in enumerate(info.players) if player.name == name]
        return info.own_seat if info.own_seat in seats else None

    def _put_first(self, round_: int) -> None:
        if round_ not in (self._analysing, *self._findings.finished) and not self._has_failed:
            self._analysing = round_
            self.consult(self._analyse)

    async def _analyse(self) -> None:
        replay, findings = self._replay, self._findings
        while (round_ := self._analysing) is not None:
            findings.percent = 0
            request = Analyse(replay.data, round_, self._own_seat(round_))
            async for finding in self.coach.stream(request):
                if not isinstance(finding, OwnPuzzle):
                    self._take(finding)
                elif await save_blunder(finding.puzzle, self.app.report_unsaved):
                    self._saved.add(round_)
                self.redraw()
            findings.finished.add(round_)
            self._analysing = findings.unfinished_near(replay.game.number, len(replay.games))
            self.redraw()

    def _take(self, finding: Finding) -> None:
        position, shown, self.compiled = self._replay.position, self._moment, None
        self._findings.add(finding)
        if isinstance(finding, DeathVerdict):
            key = finding.round, finding.seat
            same_death = isinstance(shown, DeathVerdict) and (shown.round, shown.seat) == key
            in_view = same_death and shown is not None and shown.position == position
            is_first = position == self._opened_at and finding.round == self._replay.game.number
            if (in_view or is_first) and self.is_active and not self._playback.playing:
                self._go_to(self._findings.verdicts[key])

    def _go_to(self, moment: Moment) -> None:
        self._playback.playing, self._seat, self._opened_at = False, moment.seat, None
        self._seek(moment.position)

    def _caption(self, scene: Scene, moment: Moment | None) -> Caption:
        palette, problem = self.palette, self._playback.problem
        if news := self.news or (self.awaited and Text(self.awaited)):
            return Caption(Text(), news)
        if problem is not None:
            return Caption(banner("Damaged", palette.bad), Text(problem))
        if isinstance(moment, DeathVerdict):
            colour = palette.bad if moment.fault is Fault.BLUNDER else palette.accent
            return Caption(banner(moment.headline, colour), Text(moment.sentence))
        if moment is not None:
            return Caption(banner(moment.headline, palette.accent), Text(moment.sentence))
        if self.compiled is not None:
            return Caption(Text(), compile_bar(self.compiled, palette))
        if scene.board.outcome is not None:
            wording = self._wording(scene)
            cause = Text(wording.cause(self._playback.deaths))
            return Caption(banner(wording.headline(), palette.accent), cause)
        if self._replay.position == self._replay.game.last:
            return Caption(Text(), Text("The recording of this round ends here."))
        return Caption(Text(), legend(palette) if self._findings.moments() else Text())

    def _status(self, width: int) -> Text:
        replay, game, palette = self._replay, self._replay.game, self.palette
        parts = [Text(f"tick {replay.board.tick:,}")]
        if self.compiled is not None:
            parts.append(Text(f"compiling the AI {self.compiled}%", palette.accent))
        elif game.number not in self._findings.finished:
            working = Text(f"analysing {self._findings.percent}%", palette.accent)
            parts.append(Text("analysis stopped", palette.bad) if self._has_failed else working)
        if len(replay.games) > 1:
            parts.append(Text(f"round {game.number}/{len(replay.games)}"))
        if game.number in self._findings.damage or (replay.cut_short and game.last == replay.last):
            parts.append(Text("analysed up to the damage", palette.bad))
        if game.number in self._saved:
            parts.append(Text("added to your puzzles"))
        line = fitting(parts, width)
        line.style = palette.muted
        return line


def _mark(scene: Scene, moment: Moment) -> None:
    """Draw a way out and the cells that it keeps, or a better way."""
    route = _until_it_crosses_itself(moment.route)
    if (
        isinstance(moment, DeathVerdict)
        and len(moment.kept) <= _MOST_SHADED * scene.board.grid.playable
    ):
        scene.marks = [Layer(LayerKind.AREA, "kept", moment.kept, seat=moment.seat)]
    board, snake = scene.board, scene.board.snakes[moment.seat]
    move = board.grid.direction(snake.head, route[0]) if route else None
    if move is not None:
        # Each arrow points at the next cell, so only the head can show the first move.
        scene.projected = {moment.seat: Projection(snake.body, move)}
        scene.explanation = Explanation(moment.seat, board.tick, move, "", route, micros=0)


def _until_it_crosses_itself(route: Sequence[Cell]) -> tuple[Cell, ...]:
    cells: dict[Cell, None] = {}
    for cell in route:
        if cell in cells:
            break
        cells[cell] = None
    return tuple(cells)
