"""What all the rooms of a server share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tailchase_server.bots.pool import Pool
from tailchase_server.bots.roster import Roster
from tailchase_server.options import Options
from tailchase_server.play.room import Room
from tailchase_shared.protocol.messages import RECONNECT_SECONDS
from tailchase_shared.token_bucket import TokenBucket

if TYPE_CHECKING:
    from tailchase_server.store.scorekeeper import Scorekeeper
    from tailchase_server.store.site import Site


# Stand-ins take no part of `max_bots`, and anyone can have some by hanging up. Beyond this, they
# move as late bots do.
STAND_IN_MOVES_PER_SECOND = 500


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    first_countdown: float = 3.0
    countdown: float = 2.0
    between_rounds: float = 2.0
    between_ai_matches: float = 4.0
    # From the first "ready" until the match starts without the others.
    start_timer: float = 15.0
    seat_held: float = RECONNECT_SECONDS
    # Silence after which a connection counts as lost. For a player it is short, so that a
    # stand-in takes over.
    player_silence: float = 6.0
    silence: float = 30.0


@dataclass
class Venue:
    options: Options
    timing: Timing = field(default_factory=Timing)
    # A private server for one player.
    practice: bool = False
    draining: bool = False
    # The rooms in a round that only bots are playing.
    ai_rooms: set[Room] = field(default_factory=set)
    # Set by `open_store`. Without them, a server keeps no results and stands alone.
    scores: "Scorekeeper | None" = None
    site: "Site | None" = None

    def __post_init__(self) -> None:
        self.roster = Roster(self.options.bot, self.options.timeout_ms)
        self.pool = Pool(self.options.workers, shared=not self.practice)
        self.stand_in_moves = TokenBucket(STAND_IN_MOVES_PER_SECOND, STAND_IN_MOVES_PER_SECOND)

    def ai_pace(self, requests: int) -> float:
        """The ticks a second allowed to one of `ai_rooms`, if each takes this many requests."""
        return self.options.max_ai_moves / len(self.ai_rooms) / requests
