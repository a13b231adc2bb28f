"""What a server decides for all its rooms, as opposed to what a room's creator chooses."""

from msgspec import Struct

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.messages import RECONNECT_SECONDS
from tailchase_shared.protocol.rooms import RoomOptions


class RoomPolicy(Struct, frozen=True):
    """Times are in seconds."""

    first_countdown: float = 3.0
    countdown: float = 2.0
    # Before each daily run after a room's first.
    restart_countdown: float = 1.0
    # Before an interrupted match goes on.
    resume_countdown: float = 3.0
    # Instead, if the room's last node may still be alive. It stops the room once it has heard
    # nothing from a player for 6 s.
    takeover_countdown: float = 7.0
    between_rounds: float = 2.0
    between_ai_matches: float = 4.0
    # From the first "ready" until the match starts without the others.
    start_timer: float = 15.0
    seat_held: float = RECONNECT_SECONDS
    # Whether members may see a bot's reasoning while people play against it.
    show_plans: bool = False
    # Whether they may see why a bot failed. A traceback shows the host's paths and code.
    show_faults: bool = False
    # If set, every round starts from this position, with a person as its first snake.
    opening: Snapshot | None = None

    def check_options(self, options: RoomOptions) -> None:
        """Raise SettingsError if these options do not fit the opening."""
        if (opening := self.opening) is None:
            return
        fits = options.settings == opening.settings and options.snakes == len(opening.snakes)
        if not fits or options.people != 1:
            raise SettingsError("To play on from a replay, the board and the seats must stay.")
