"""What the seats of one game have in common, beyond its board."""

from collections.abc import Sequence
from uuid import uuid4

from msgspec import Struct, field


class Lineup(Struct):
    """One is shared by all the bots of a game, so that every URL is told the same."""

    # By seat.
    names: Sequence[str] = ()
    game_id: str = field(default_factory=lambda: str(uuid4()))
    # How long each seat's last reply over HTTP took.
    latencies_ms: dict[int, int] = field(default_factory=dict)
