"""Watching a replay."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Region

from tailchase_client.drawing.captions import DOT, banner
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.scene import Scene, replay_scene
from tailchase_client.tui.base_app import AnalysisWanted
from tailchase_client.tui.screens.playback_page import PlaybackPage
from tailchase_client.tui.widgets.game_view import GameView
from tailchase_shared.formats.replay import Replay, ReplayError

_STATUS_WIDTH = 78
_LABEL_WIDTH = 38
_RECAP_MAX_SPEED = 15
_NO_REASONING = "No reasoning was recorded. Press E while a game runs, or use --explain."


class ReplayScreen(PlaybackPage):
    """Plays a replay, with keys and a bar for seeking. `last_seconds` starts it near the end.
    `ending` says why its game ended, where that is known better than the replay knows it."""

    BINDINGS: ClassVar = [
        Binding("enter", "play"),
        Binding("a,A", "analyse"),
        Binding("n,N", "next_death"),
        Binding("e,E", "explain"),
        Binding("c,C", "next_bot"),
    ]

    def __init__(
        self, replay: Replay, *, last_seconds: int = 0, explain: bool = False, ending: str = ""
    ) -> None:
        super().__init__(replay)
        self._view, self._ending = GameView(), ending
        self._explaining, self._bot_number = explain, 0
        self._bar = Region()
        if last_seconds:
            self._playback.speed = min(self._playback.speed, _RECAP_MAX_SPEED)
            ticks = last_seconds * self._playback.speed
            self._playback.seek(max(replay.games[-1].first, replay.last - ticks))

    def content(self) -> ComposeResult:
        yield self._view

    def on_screen_resume(self) -> None:
        if self._replay.cut_short:
            self.say("This replay was cut short. It plays up to the cut.")
        elif self._explaining and not self._replay.game.reasoning:
            self.say(_NO_REASONING)

    def hints(self) -> Hints:
        yield "P", "pause" if self._playback.playing else "play"
        yield "←→", "step"
        if self.app.has_coach:
            yield "A", "analyse"
        if self._replay.game.reasoning:
            yield "E", "hide AI" if self._explaining else "explain AI"
            if self._explaining and sum(one.bot for one in self._replay.game.info.players) > 1:
                yield "C", "next bot"
        yield from (("N", "next death"), ("+ -", "speed"), ("0-9", "seek"))

    def draw(self) -> None:
        self._advance()
        scene, self._bar = self._scene(), Region()
        self._view.show(scene, self.news or self._message(scene), self._status, self._bar_in_frame)

    def _scene(self) -> Scene:
        replay = self._replay
        explaining = self._explaining and bool(replay.game.reasoning)
        history = self._playback.history() if explaining else None
        scene = replay_scene(self._playback)
        if history is not None:
            try:
                thoughts = {one.seat: one for one in replay.explanations()}
            except ReplayError as error:
                self._playback.problem, thoughts = str(error), {}
            recorded = [seat for seat in range(len(scene.seats)) if seat in thoughts] or [0]
            scene.explained, scene.history = recorded[self._bot_number % len(recorded)], history
            scene.explanation = thoughts.get(scene.explained)
        return scene

    def _message(self, scene: Scene) -> Text:
        replay, palette, deaths = self._replay, self.palette, self._playback.deaths
        wording = self._wording(scene)
        if self._playback.problem is not None:
            return banner("Stopped", palette.bad, self._playback.problem)
        if scene.board.outcome is not None:
            return banner(wording.headline(), palette.accent, self._ending or wording.cause(deaths))
        if replay.position == replay.last:
            cut = "The file was cut short here." if replay.cut_short else "The recording ends here."
            return banner("End", palette.accent, cut)
        if deaths:
            return Text(wording.death(deaths[0]))
        return Text(scene.explanation.reason if scene.explanation else "")

    def _status(self, width: int) -> Text:
        replay, palette = self._replay, self.palette
        label, width = f"tick {replay.board.tick:,}", min(width, _STATUS_WIDTH)
        if width <= _LABEL_WIDTH:
            return Text(label, palette.muted)
        if len(replay.games) > 1:
            label = f"round {replay.game.number}/{len(replay.games)}{DOT}{label}"
        label += f"{DOT}speed {self._playback.speed}"
        left, row = (self.size.width - width) // 2, self._view.region.bottom - 1
        bar = self._seek_bar(Region(left, row, width - _LABEL_WIDTH, 1))
        return bar.append(label.rjust(_LABEL_WIDTH), palette.muted)

    def _bar_in_frame(self, width: int) -> Text:
        frame = self._view.frame
        return self._seek_bar(Region(frame.x + 1, frame.y, width, 1))

    def _seek_bar(self, place: Region) -> Text:
        replay, palette, self._bar = self._replay, self.palette, place

        def column(position: int) -> int:
            return position * (place.width - 1) // max(1, replay.last)

        here, deaths = column(replay.position), {column(mark) for mark in replay.marks}
        bar = Text()
        for at in range(place.width):
            glyph = "●" if at == here else "×" if at in deaths else "━" if at < here else "─"
            bar.append(glyph, palette.accent if at <= here else palette.muted)
        return bar

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        """A click seeks, and so does a drag."""
        if event.button and self._bar.contains_point(event.screen_offset):
            share = (event.screen_offset.x - self._bar.x) / max(1, self._bar.width - 1)
            self._seek(round(share * self._replay.last))

    on_mouse_move = on_mouse_down

    def action_analyse(self) -> None:
        self.post_message(AnalysisWanted(self, self._replay, self._replay.game.number))

    def action_next_death(self) -> None:
        self._playback.next_death()
        self.say("")

    def action_explain(self) -> None:
        self._explaining = not self._explaining
        self.say("" if self._replay.game.reasoning else _NO_REASONING)

    def action_next_bot(self) -> None:
        self._bot_number += 1
        self.redraw()
