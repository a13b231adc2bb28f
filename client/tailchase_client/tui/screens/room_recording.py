"""What a member does with the recording of the match that has just finished."""

from typing import ClassVar

from textual.binding import Binding

from tailchase_client.tui.base_app import AnalysisWanted
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.screens.room_page import RoomPage
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.protocol.rooms import Phase

_RECAP_SECONDS = 5


class RecordingPage(RoomPage):
    """Analyses, keeps or shows again the last match. It does nothing until that has finished."""

    BINDINGS: ClassVar = [Binding("a,A", "analyse"), Binding("f,F", "keep")]

    def action_analyse(self) -> None:
        if (replay := self._last_match()) is not None:
            self.post_message(AnalysisWanted(self, replay))

    def action_keep(self) -> None:
        if self._room.state.phase is Phase.FINISHED and self.session.recorder is not None:
            try:
                self.say(f"Kept as {self.session.recorder.keep_last_match()}", good=True)
            except ReplayError as error:
                self.say(str(error))

    def show_recap(self, *, explain: bool) -> None:
        if (replay := self._last_match()) is not None:
            self.app.push_screen(ReplayScreen(replay, last_seconds=_RECAP_SECONDS, explain=explain))

    def _last_match(self) -> Replay | None:
        if self._room.state.phase is Phase.FINISHED and self.session.recorder is not None:
            try:
                return self.session.recorder.last_match()
            except ReplayError as error:
                self.say(str(error))
        return None
