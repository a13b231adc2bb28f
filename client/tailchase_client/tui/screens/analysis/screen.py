"""Looking through an analysis while the coach deepens it."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.worker import Worker

from tailchase_client.drawing.captions import banner, compile_bar, fitting
from tailchase_client.drawing.chances_graph import ChancesGraph
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.findings import Findings, Moment
from tailchase_client.model.projection import Projection
from tailchase_client.net.coach import Coach
from tailchase_client.storage.puzzle_progress import save_blunder
from tailchase_client.tui.screens.playback_page import PlaybackPage
from tailchase_client.tui.widgets.analysis_view import AnalysisView, Caption
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import Replay
from tailchase_shared.game.geometry import Cell
from tailchase_shared.protocol.coach.analysis import Analyse, Fault, Finding, TurningPoint, Verdict
from tailchase_shared.protocol.reasoning import Explanation, Layer, LayerKind

_MAX_GRAPH_WIDTH = 160
# Shading more of the board than this would only hide the route.
_MOST_SHADED = 2 / 3


class AnalysisScreen(PlaybackPage):
    """Opens at the end of one round, and goes to its first verdict unless the player has moved. A
    verdict that is in view stays in view when a deeper one replaces it."""

    BINDINGS: ClassVar = [
        Binding("n,N,tab", "moment(1)"),
        Binding("b,B,shift+tab", "moment(-1)"),
        Binding("right_square_bracket", "round(1)"),
        Binding("left_square_bracket", "round(-1)"),
        Binding("enter", "play_from_here"),
    ]

    def __init__(self, replay: bytes, round_: int) -> None:
        super().__init__(Replay(replay))
        self._request, self._findings = Analyse(replay, round_), Findings()
        self._view, self._coach = AnalysisView(), Coach(self._note_compiling)
        self._playback.playing = False
        self._playback.seek(self._replay.games[round_ - 1].last)
        self._opened_at: int | None = self._replay.position
        # Whose moment to show, where a position has several.
        self._seat = self._replay.game.info.own_seat
        self._compiled: int | None = None
        self._is_working, self._failure = True, ""
        # The rounds whose blunder has been added to the player's puzzles.
        self._saved: set[int] = set()

    def content(self) -> ComposeResult:
        yield self._view

    def hints(self) -> Hints:
        yield from (("N B", "jump"), ("←→", "step"), ("Enter", "play from here"))
        if len(self._replay.games) > 1:
            yield "[ ]", "round"
        yield "P", "pause" if self._playback.playing else "watch"

    def draw(self) -> None:
        self._advance()
        replay, findings, game = self._replay, self._findings, self._replay.game
        scene, moment = self._plain_scene(), self._moment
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
        self._worker: Worker[None] = self.run_worker(self._analyse)

    @on(events.Unmount)
    async def _finish(self) -> None:
        """What has been proven is kept, even if the player did not wait for the deep verdict."""
        for verdict in self._findings.verdicts.values():
            self._save_if_blunder(verdict)
        await self._coach.stop()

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

    async def _analyse(self) -> None:
        try:
            async for finding in self._coach.stream(self._request):
                self._take(finding)
        except TailchaseError as error:
            self._failure = str(error)
            self.say(self._failure)
        self._is_working, self._compiled = False, None
        self.redraw()

    def _take(self, finding: Finding) -> None:
        position, self._compiled = self._replay.position, None
        if isinstance(finding, Verdict):
            old = self._findings.verdicts.get((finding.round, finding.seat))
            in_view = old is not None and old.position == position and self._moment == old
            is_first = position == self._opened_at and finding.round == self._request.first_round
            if (in_view or is_first) and self.is_active and not self._playback.playing:
                self._go_to(finding)
            if finding.is_deep:
                self._save_if_blunder(finding)
        self._findings.add(finding)
        self.redraw()

    def _note_compiling(self, percent: int) -> None:
        self._compiled = percent
        self.redraw()

    def _go_to(self, moment: Moment) -> None:
        self._playback.playing, self._seat, self._opened_at = False, moment.seat, None
        self._seek(moment.position)

    def _save_if_blunder(self, verdict: Verdict) -> None:
        is_own = verdict.seat == self._replay.games[verdict.round - 1].info.own_seat
        proven = verdict.proven
        is_new = verdict.round not in self._saved and verdict.fault is not Fault.BAD_LUCK
        if is_own and proven and is_new and verdict.board is not None:
            self._saved.add(verdict.round)
            save_blunder(verdict.board, verdict.seat, self.say)

    def _caption(self, scene: Scene, moment: Moment | None) -> Caption:
        palette, problem = self.palette, self._playback.problem
        if news := self.news or (self.awaited and Text(self.awaited)):
            return Caption(Text(), news)
        if problem is not None:
            return Caption(banner("Damaged", palette.bad), Text(problem))
        if isinstance(moment, Verdict):
            colour = palette.bad if moment.fault is Fault.BLUNDER else palette.accent
            return Caption(banner(moment.headline, colour), Text(moment.sentence))
        if moment is not None:
            return Caption(banner("Turning point", palette.accent), Text(moment.sentence))
        if self._compiled is not None:
            return Caption(Text(), compile_bar(self._compiled, palette))
        if scene.board.outcome is not None:
            wording = self._wording(scene)
            cause = Text(wording.cause(self._playback.deaths))
            return Caption(banner(wording.headline(), palette.accent), cause)
        if self._replay.position == self._replay.game.last:
            return Caption(Text(), Text("The recording of this round ends here."))
        return Caption(Text(), Text())

    def _status(self, width: int) -> Text:
        replay, game, palette = self._replay, self._replay.game, self.palette
        parts = [Text(f"tick {replay.board.tick:,}")]
        if self._compiled is not None:
            parts.append(Text(f"compiling the AI {self._compiled}%", palette.accent))
        elif self._is_working:
            parts.append(Text(f"analysing {self._findings.percent}%", palette.accent))
        elif self._failure:
            parts.append(Text("analysis stopped", palette.bad))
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
    """Draw a way out and the cells that it keeps, or the move that the AI would have made."""
    if isinstance(moment, TurningPoint):
        route: tuple[Cell, ...] = () if moment.better is None else (moment.better,)
    else:
        route = _until_it_crosses_itself(moment.route)
        if len(moment.kept) <= _MOST_SHADED * scene.board.grid.playable:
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
