"""What the server asks of the store about the ladder, and the records that come back."""

from msgspec import Struct

from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.ladder import Action, AskHistory

# A lease that has not been renewed for this long may be taken by another node.
LEASE_SECONDS = 7.0
_DEVIATIONS_FOR_95_PERCENT = 1.96


class Skill(Struct, frozen=True):
    rating: float
    deviation: float

    @property
    def margin(self) -> int:
        """Half the width of the rating's 95% interval."""
        return round(_DEVIATIONS_FOR_95_PERCENT * self.deviation)


class Version(Struct, frozen=True):
    """One version of a bot, with how it has done in one season."""

    id: int
    # From 1, in the order in which the entry's versions came.
    number: int
    # What its author calls it, such as a digest of its file.
    label: str
    entered_at: float
    # None until it has played in this season.
    skill: Skill | None = None
    wins: int = 0
    draws: int = 0
    losses: int = 0
    failed_moves: int = 0


class Entry(Struct, frozen=True):
    """A bot on the ladder."""

    id: int
    # The host may have changed it from the name under which the bot connects.
    name: str
    # A built-in bot, whose rating is fixed.
    mark: bool
    # Those that have played in one season, oldest first, and last the current one in any case.
    versions: tuple[Version, ...]


class Meeting(Struct, frozen=True):
    """All the games between two versions, from the side of the first, whose id is the lower."""

    first: int
    second: int
    wins: int
    draws: int
    losses: int


class SeasonRules(Struct, frozen=True):
    """What a season is played under. It is stored, so it only gains fields with defaults."""

    # Their `max_ticks` ends a game under any rules.
    settings: GameSettings
    timeout_ms: int

    def __str__(self) -> str:
        return f"{self.settings.rules} {self.settings.size}, {self.timeout_ms} ms a move"


class Season(Struct, frozen=True):
    number: int
    rules: SeasonRules | None
    # None for the present season.
    ended_at: float | None
    # Whether new names may enter.
    open: bool
    # Those that entered in this season, and have not been removed.
    entries: tuple[Entry, ...]
    # In the present season, those of the current version of each entry that is no mark.
    meetings: tuple[Meeting, ...]


class Side(Struct, frozen=True):
    # A Version's id.
    version: int
    # After the game.
    skill: Skill
    failed_moves: int = 0


class PlayedGame(Struct, frozen=True):
    """Games wait on disk in this form, so it only gains fields with defaults."""

    ended_at: float
    # By seat.
    sides: tuple[Side, Side]
    # A seat, or None for a draw.
    winner: int | None
    # How it ended, in a few words.
    ending: str
    ticks: int
    replay: bytes
    # Whether it ended while its process was sure of the lease. If not, it counts only as long as no
    # other process has taken that: a node that was frozen finds that all its bots have dropped out.
    under_lease: bool = True


class Batch(Struct, frozen=True):
    """Games that are stored together. A run's batches are numbered from 1 and stored in order, so
    the last number that was stored tells which have been."""

    # Random, and chosen when the server starts.
    run: str
    number: int
    games: tuple[PlayedGame, ...]
    # The oldest games are then deleted until the rest fit in this many bytes.
    storage_cap: int


class Lease(Struct, frozen=True):
    """Who runs the ladder."""

    run: str
    # Empty for a server that is no node of a site.
    url: str


class RenewLease(Struct, frozen=True, tag=True):
    """Answered with the Lease that holds afterwards, or None."""

    lease: Lease
    # Whether to take a lease that has lapsed.
    take: bool = True
    # A process that has just started replaces whichever had its address before.
    first: bool = False


class ReleaseLease(Struct, frozen=True, tag=True):
    run: str


class Enter(Struct, frozen=True, tag=True):
    """Answered with an Entry. It may be sent twice."""

    run: str
    name: str
    # None for a mark.
    identity: bytes | None
    label: str


class ProposeRules(Struct, frozen=True, tag=True):
    """Answered with the present season's SeasonRules. Once it has a game, its settings stay."""

    run: str
    rules: SeasonRules


class FileGames(Struct, frozen=True, tag=True):
    """Answered with None. It may be sent twice."""

    batch: Batch


class Obey(Struct, frozen=True, tag=True):
    """An order from the host. Answered with Obeyed."""

    run: str
    action: Action
    name: str = ""
    new_name: str = ""


class Obeyed(Struct, frozen=True):
    # What was done, in words.
    text: str
    # The key of every name that led to the entry which the order named.
    names: frozenset[str] = frozenset()


class ReadSeason(Struct, frozen=True, tag=True):
    """Answered with a Season, or None if there is no such season."""

    # None for the present one.
    number: int | None = None


class ReadHistory(Struct, frozen=True, tag=True):
    """Answered with a History."""

    request: AskHistory


class ReadReplay(Struct, frozen=True, tag=True):
    """Answered with a GameReplay."""

    game: int


LeaseRequest = RenewLease | ReleaseLease
LadderWrite = Enter | ProposeRules | FileGames | Obey
LadderRead = ReadSeason | ReadHistory | ReadReplay
