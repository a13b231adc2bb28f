"""Asking a built-in bot for its move."""

from msgspec import Struct

from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.coach.base import Question


class Advice(Struct, frozen=True, tag=True):
    move: Direction
    reason: str


class Advise(Question[Advice], frozen=True):
    bot: str
    snapshot: Snapshot
    seat: int
