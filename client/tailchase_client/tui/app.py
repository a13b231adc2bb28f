"""The application, which opens the screens that the screens cannot import themselves."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from textual.binding import Binding
from textual.screen import Screen

from tailchase_client.storage.preferences import PreferenceStore
from tailchase_client.tui.base_app import AnalysisWanted, BaseApp

if TYPE_CHECKING:
    from tailchase_client.tui.screens.room import RoomScreen


class TailchaseApp(BaseApp):
    """Shows the first screen, the help or an analysis from any screen, and the lobby when a room is
    lost. Those are imported on first use, so that the first appears sooner."""

    CSS_PATH = "app.tcss"
    TITLE = "Tailchase"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, store: PreferenceStore, first_screen: Callable[[], Screen[Any]]) -> None:
        super().__init__(store)
        self._first_screen = first_screen

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())

    def action_help(self) -> None:
        from tailchase_client.tui.screens.help import help_screen

        self.push_screen(help_screen(self.tileset, self.preferences.keys))

    def on_analysis_wanted(self, event: AnalysisWanted) -> None:
        from tailchase_client.tui.screens.analysis.screen import AnalysisScreen

        if self.has_coach and event.screen is self.screen:
            round_ = event.round or len(event.replay.games)
            self.push_screen(AnalysisScreen(event.replay.data, round_))

    def on_room_screen_lost(self, event: "RoomScreen.Lost") -> None:
        from tailchase_client.tui.screens.lobby import LobbyScreen

        if event.screen is self.screen:
            self.switch_screen(lobby := LobbyScreen(event.screen.session))
            lobby.say(event.reason)
