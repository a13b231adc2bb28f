"""The messages about a server's ladder. Times are seconds since 1970, in UTC.

Each request has one kind of answer. Where that has a `problem`, it says in words why the rest is
missing.
"""

from enum import StrEnum

from msgspec import Struct

from tailchase_shared.game.diff import Ending
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.base import Message

GAMES_PER_PAGE = 50
# The ticks a second at which a ladder's replays play, unless their viewer chooses.
REPLAY_SPEED = 15
# The endings that are about the game itself. Any other says what the loser did.
GAME_ENDINGS = {
    Ending.ALL_DIED: "both died",
    Ending.TARGET: "food target reached",
    Ending.TIME: "time ran out",
}


class Standing(Struct, frozen=True):
    """One bot's row. The rating is its present version's, and the counts are of the season."""

    # None for a mark, and while the rating is provisional.
    rank: int | None
    name: str
    rating: int
    # Half the width of the rating's 95% interval. 0 for a mark.
    margin: int
    games: int
    wins: int
    draws: int
    losses: int
    failed_moves: int
    # The number of its present version, from 1.
    version: int = 1
    # That version has played too few games for a rank.
    provisional: bool = False
    # A built-in bot, whose rating is fixed.
    mark: bool = False
    connected: bool = False


class VersionRecord(Struct, frozen=True):
    """How one version of a bot has done in a season."""

    number: int
    # What its author calls it, such as a digest of its file.
    label: str
    entered_at: int
    # None if it has not played.
    rating: int | None = None
    margin: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    failed_moves: int = 0


class Contestant(Struct, frozen=True):
    """One side of a game."""

    name: str
    version: int
    # After the game.
    rating: int
    failed_moves: int = 0


class GameRecord(Struct, frozen=True):
    # None for the featured game, which may not be stored yet.
    id: int | None
    ended_at: int
    # By seat.
    players: tuple[Contestant, ...]
    # A seat, or None for a draw.
    winner: int | None
    # One of GAME_ENDINGS, or what the loser did, without its name: "hit a wall", "dropped out".
    ending: str
    ticks: int


class AskStandings(Message, frozen=True):
    # None for the present one.
    season: int | None = None


class WatchStandings(Message, frozen=True):
    """Asks for the present standings now and as they change, or with False for no more of them."""

    watching: bool = True


class AskHistory(Message, frozen=True):
    name: str
    season: int | None = None
    # For the next page of games, the id of the last game on the page before.
    before: int | None = None


class AskReplay(Message, frozen=True):
    # A game's id, or None for the featured game: the best of those that ended lately.
    game: int | None = None


class Action(StrEnum):
    """What the host can do to a ladder."""

    REMOVE = "remove"
    RESTORE = "restore"
    RENAME = "rename"
    RELEASE = "release"
    CLOSE = "close"
    OPEN = "open"
    SEASON = "season"


class Order(Message, frozen=True):
    key: str
    # An Action, though later servers may know more of them.
    action: str
    name: str = ""
    new_name: str = ""


class Standings(Message, frozen=True):
    season: int = 0
    # Best first, and then those that have not played.
    rows: tuple[Standing, ...] = ()
    # Whether new names may enter.
    open: bool = True
    # None for the present season.
    ended_at: int | None = None
    # How many games the season has had.
    games: int = 0
    # What the games are played under, in words: "survival 20x20, 500 ms a move".
    rules: str = ""
    problem: str | None = None
    settings: GameSettings | None = None


class History(Message, frozen=True):
    name: str
    season: int = 0
    # Both newest first. Games are those whose replays are still stored.
    versions: tuple[VersionRecord, ...] = ()
    games: tuple[GameRecord, ...] = ()
    # Whether there is a further page of games.
    more: bool = False
    problem: str | None = None
    # The `name` of the request, which may be one that the bot had before.
    asked: str = ""


class GameReplay(Message, frozen=True):
    # The `game` of the request.
    asked: int | None = None
    game: GameRecord | None = None
    # A replay file with one game.
    replay: bytes = b""
    problem: str | None = None


class OrderResult(Message, frozen=True):
    done: bool
    # What was done, or why nothing was.
    message: str


LadderRequest = AskStandings | WatchStandings | AskHistory | AskReplay | Order

FROM_CLIENT: dict[str, type[Message]] = {
    "ask_standings": AskStandings,
    "watch_standings": WatchStandings,
    "ask_history": AskHistory,
    "ask_replay": AskReplay,
    "order": Order,
}
FROM_SERVER: dict[str, type[Message]] = {
    "standings": Standings,
    "history": History,
    "replay": GameReplay,
    "order_result": OrderResult,
}
