"""A finished match. Results wait on disk in this form, so it only gains fields with defaults."""

from msgspec import Struct

from tailchase_server.store.room_messages import Checkpoint
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.rooms import RoomOptions


class StoreError(TailchaseError):
    """The database cannot be used just now. The text names it, and never holds a password."""


class LadderRefusedError(TailchaseError):
    """The database works, and turns down an entry or an order. The text is for whoever asked."""


class NameTakenError(TailchaseError):
    """The name belongs to another identity."""


class Entrant(Struct, frozen=True):
    name: str
    # From 1. Equals share a place.
    place: int
    # The hash of a person's secret. A person without one is a guest.
    identity: bytes | None = None
    bot: bool = False
    wins: int = 0
    # The most food eaten in one round.
    score: int = 0
    left: bool = False
    may_gain: bool = True
    may_lose: bool = True
    # Why they are left out of the ratings, if they are.
    unrated: str = ""
    # A host's bot that has a built-in bot's name, but not its fixed rating.
    replaces_built_in: bool = False


class MatchResult(Struct, frozen=True):
    # The same wherever and however often the match ends. It is why no match is stored twice.
    key: str
    ended_at: float
    options: RoomOptions
    entrants: tuple[Entrant, ...]
    counted: bool = True
    # The bots that a lone person faced, if any. With several people, or none, there is no table of
    # high scores and this is None.
    rivals: tuple[str, ...] | None = None
    # Set for a daily run, which goes in its day's ranking and nowhere else.
    run_ticks: int | None = None
    # Its room as the match left it.
    room: Checkpoint | None = None


class Receipt(Struct, frozen=True):
    """What storing a match did for one entrant."""

    guest: bool
    rating: int | None
    rating_change: int | None
    # Their high score in this game before the match, if the match could change it.
    best_before: int | None
    # After a daily run, the place of their best that day.
    rank: int | None = None
