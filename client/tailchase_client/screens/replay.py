"""Watching a replay."""

from collections.abc import Iterator
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from tailchase_client.drawing.captions import DOT
from tailchase_client.drawing.scene import Scene, fallen
from tailchase_client.playback import Playback
from tailchase_client.screens.page import Hint, Page
from tailchase_client.screens.room_text import banner
from tailchase_client.speeds import next_speed
from tailchase_client.verdicts import Verdicts
from tailchase_client.widgets.stage import Stage
from tailchase_shared.replay import Replay, ReplayError
from tailchase_shared.rooms import SeatView

_JUMP_SECONDS = 5
_STATUS_WIDTH = 78
_LABEL_WIDTH = 32
_RECAP_MAX_SPEED = 15


class ReplayScreen(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p,P,space,enter", "play"),
        Binding("right,full_stop", "step(1)"),
        Binding("left,comma", "step(-1)"),
        Binding("up,pagedown", "jump(1)"),
        Binding("down,pageup", "jump(-1)"),
        Binding("home", "seek(0)"),
        Binding("end", "seek(10)"),
        *(Binding(str(tenths), f"seek({tenths})") for tenths in range(10)),
        Binding("plus,equals_sign", "speed(1)"),
        Binding("minus,underscore", "speed(-1)"),
        Binding("n,N", "next_death"),
        Binding("e,E", "explain"),
        Binding("c,C", "next_bot"),
    ]

    def __init__(self, replay: Replay, *, last_seconds: int = 0, explain: bool = False) -> None:
        super().__init__()
        self._replay, self._playback, self._stage = replay, Playback(replay), Stage()
        self._explaining, self._bot_number = explain, 0
        self._bar = range(0)
        if last_seconds:
            self._playback.speed = min(self._playback.speed, _RECAP_MAX_SPEED)
            ticks = last_seconds * self._playback.speed
            self._playback.seek(max(replay.games[-1].first, replay.last - ticks))

    def content(self) -> ComposeResult:
        yield self._stage

    def on_screen_resume(self) -> None:
        self._playback.seek(self._replay.position)
        if self._replay.cut_short:
            self.say("This replay was cut short. It plays up to the cut.")

    def hints(self) -> Iterator[Hint]:
        yield "P", "pause" if self._playback.playing else "play"
        yield "←→", "step"
        if self._replay.game.reasoning:
            yield "E", "hide AI" if self._explaining else "explain"
        yield from (("N", "next death"), ("+ -", "speed"), ("0-9", "seek"))

    def draw(self) -> None:
        if (wait := self._playback.advance()) is not None:
            self.redraw(wait)
        scene = self._scene()
        self._stage.show(scene, self.news or self._message(scene), self._status)

    def _scene(self) -> Scene:
        replay, info = self._replay, self._replay.game.info
        explaining = self._explaining and bool(replay.game.reasoning)
        history = self._playback.history() if explaining else None
        board, seats = replay.board, [SeatView(one.name, one.colour) for one in info.players]
        own = [seat for seat in range(len(seats)) if seat == info.own_seat]
        scene = Scene(
            board, seats, own, fallen=fallen(board, self._playback.deaths, board.tick, ())
        )
        if history is not None:
            try:
                thoughts = {one.seat: one for one in replay.explanations()}
            except ReplayError as error:
                self._playback.problem, thoughts = str(error), {}
            recorded = [seat for seat in range(len(seats)) if seat in thoughts] or [0]
            scene.explained, scene.history = recorded[self._bot_number % len(recorded)], history
            scene.explanation = thoughts.get(scene.explained)
        return scene

    def _message(self, scene: Scene) -> Text:
        replay, palette, deaths = self._replay, self.palette, self._playback.deaths
        you = scene.own[0] if scene.own else None
        verdicts = Verdicts(scene.board, [seat.name for seat in scene.seats], you)
        if self._playback.problem is not None:
            return banner("Stopped", palette.bad, self._playback.problem)
        if scene.board.outcome is not None:
            return banner(verdicts.headline(), palette.accent, verdicts.cause(deaths))
        if replay.position == replay.last:
            cut = "The file was cut short here." if replay.cut_short else "The recording ends here."
            return banner("End", palette.accent, cut)
        if deaths:
            return Text(verdicts.death(deaths[0]))
        return Text(scene.explanation.reason if scene.explanation else "")

    def _status(self, width: int) -> Text:
        replay, palette = self._replay, self.palette
        label, width = f"tick {replay.board.tick:,}", min(width, _STATUS_WIDTH)
        if width <= _LABEL_WIDTH:
            self._bar = range(0)
            return Text(label, palette.muted)
        if len(replay.games) > 1:
            label = f"{replay.game.number}/{len(replay.games)}{DOT}{label}"
        label += f"{DOT}speed {self._playback.speed}"
        length = width - _LABEL_WIDTH
        start = (self.size.width - width) // 2
        self._bar = range(start, start + length)

        def column(position: int) -> int:
            return position * (length - 1) // max(1, replay.last)

        here, deaths = column(replay.position), {column(mark) for mark in replay.marks}
        bar = Text()
        for at in range(length):
            glyph = "●" if at == here else "×" if at in deaths else "━" if at < here else "─"
            bar.append(glyph, palette.accent if at <= here else palette.muted)
        return bar.append(label.rjust(_LABEL_WIDTH), palette.muted)

    def on_click(self, event: events.Click) -> None:
        if event.screen_y == self._stage.region.bottom - 1 and event.screen_x in self._bar:
            share = self._bar.index(event.screen_x) / max(1, len(self._bar) - 1)
            self._seek(round(share * self._replay.last))

    def action_play(self) -> None:
        self._playback.toggle()
        self.redraw()

    def action_step(self, step: int) -> None:
        self._playback.playing = False
        self._seek(self._replay.position + step)

    def action_jump(self, step: int) -> None:
        self._seek(self._replay.position + step * _JUMP_SECONDS * self._playback.speed)

    def action_seek(self, tenths: int) -> None:
        self._seek(self._replay.last * tenths // 10)

    def action_speed(self, step: int) -> None:
        self._playback.speed = next_speed(self._playback.speed, step)
        self._seek(self._replay.position)

    def action_next_death(self) -> None:
        self._playback.next_death()
        self.say("")

    def action_explain(self) -> None:
        self._explaining = not self._explaining
        missing = "This game was recorded without reasoning. Record with --explain."
        self.say("" if self._replay.game.reasoning else missing)

    def action_next_bot(self) -> None:
        self._bot_number += 1
        self.redraw()

    def _seek(self, position: int) -> None:
        self._playback.seek(position)
        self.say("")
