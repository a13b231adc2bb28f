"""What a server decides for all its rooms, as opposed to what a room's creator chooses."""

from msgspec import Struct

from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.messages import RECONNECT_SECONDS


class RoomPolicy(Struct, frozen=True):
    """Times are in seconds."""

    first_countdown: float = 3.0
    countdown: float = 2.0
    # Before each daily run after a room's first.
    restart_countdown: float = 1.0
    between_rounds: float = 2.0
    between_ai_matches: float = 4.0
    # From the first "ready" until the match starts without the others.
    start_timer: float = 15.0
    seat_held: float = RECONNECT_SECONDS
    # Whether members may see a bot's reasoning while people play against it.
    show_plans: bool = False
    # Whether they may see why a bot failed. A traceback shows the host's paths and code.
    show_faults: bool = False
    # Rounds with its settings and its number of snakes start from this position.
    opening: Snapshot | None = None
