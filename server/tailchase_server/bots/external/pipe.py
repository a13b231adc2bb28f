"""The lines of JSON that pass between a Python bot's process and the one that started it."""

from msgspec import Struct

from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.snapshot import Snapshot

# Imports may be heavy.
LOAD_SECONDS = 20.0
# How long after its time a move counts as hung rather than late.
GRACE_SECONDS = 1.0


class Load(Struct):
    """Sent first. The source comes with it, so that an edit never lands in mid-match."""

    path: bytes
    source: bytes
    seat: int
    seed: int


class Ask(Struct):
    snapshot: Snapshot
    seconds: float
    # When the move counts as hung.
    patience: float


class Answer(Struct):
    """One for each line sent. That to `Load` holds only its fault, if any."""

    move: Direction = Direction.UP
    reason: str = ""
    path: tuple[Cell, ...] = ()
    fault: str | None = None
