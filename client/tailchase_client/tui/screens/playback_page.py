"""A screen that moves through a replay."""

import time
from typing import ClassVar

from textual.binding import Binding

from tailchase_client.drawing.outcomes import OutcomeText
from tailchase_client.drawing.scene import Scene
from tailchase_client.model.playback import Playback
from tailchase_client.model.speeds import next_speed
from tailchase_client.tui.screens.page import Page
from tailchase_shared.formats.replay import Replay

_JUMP_SECONDS = 5


class PlaybackPage(Page[None]):
    """The keys for playing, stepping and seeking. Playback waits while the screen is covered."""

    BINDINGS: ClassVar = [
        Binding("p,P,space", "play"),
        Binding("right,full_stop", "step(1)"),
        Binding("left,comma", "step(-1)"),
        Binding("up,pagedown", "jump(1)"),
        Binding("down,pageup", "jump(-1)"),
        Binding("home", "seek(0)"),
        Binding("end", "seek(10)"),
        *(Binding(str(tenths), f"seek({tenths})") for tenths in range(10)),
        Binding("plus,equals_sign", "speed(1)"),
        Binding("minus,underscore", "speed(-1)"),
    ]

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self._replay, self._playback = replay, Playback(replay, time.monotonic)

    def on_screen_resume(self) -> None:
        self._playback.seek(self._replay.position)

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

    def _seek(self, position: int) -> None:
        self._playback.seek(position)
        self.say("")

    def _advance(self) -> None:
        """Catch up with the clock, and draw again when the next tick is due."""
        if (wait := self._playback.advance()) is not None:
            self.redraw(wait)

    def _wording(self, scene: Scene) -> OutcomeText:
        you = scene.own[0] if scene.own else None
        return OutcomeText(scene.board, [seat.name for seat in scene.seats], you)
