"""What a server and its workers say to each other."""

import msgspec

from tailchase_server.bots.base import Limits
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.snapshot import Snapshot


class _Request(msgspec.Struct, tag=True, array_like=True):
    bot: int


class Open(_Request):
    spec: str
    timeout_ms: int
    seat: int
    seed: int
    snapshot: Snapshot


class Think(_Request):
    """Apply the diffs, then choose a move."""

    diffs: list[Diff]
    limits: Limits
    # The last reply came too late to be used, and so did its fallback_path.
    was_late: bool


class Recall(_Request):
    """Explain the last move chosen."""


class Close(_Request):
    """The only request without a reply."""

    # For an external bot, which may want to see how the match ended.
    final: Snapshot | None


Request = Open | Think | Recall | Close


class Reply(msgspec.Struct, array_like=True):
    move: Direction | None = None
    seconds: float = 0.0
    # None while the fallback_path sent before still holds.
    fallback_path: list[Cell] | None = None
    fault: str | None = None
    # A whole frame. It can be large, and this way the server only passes it on.
    reasoning: bytes | None = None
