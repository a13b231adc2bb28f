"""The messages of a bot that dials in. The server asks, and the bot answers."""

from enum import StrEnum

from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.base import Message

MAX_VERSION_LENGTH = 40
# A bot plays one ranked game at a time, or up to this many seats in rooms.
MAX_CHALLENGES = 4
# The time to answer `bot_start`. It allows for a Python file's time to load.
READY_SECONDS = 25.0
NAME_TAKEN = (
    "The name {} is someone else's here. Choose another. If it is yours, use the identity and the "
    "server's address that you first used, or ask the host."
)


class EnterBot(Message, frozen=True):
    """Offers the hello's name for games, or changes its version from the next game on."""

    version: str
    # Send the whole board with each question, for a bot that does not follow diffs.
    boards: bool = False


class WithdrawBot(Message, frozen=True):
    """Takes no more games until the next `enter_bot`. Those that have begun go on."""


class BotReady(Message, frozen=True):
    game: int
    # False declines the game, and withdraws the bot.
    ready: bool = True


class BotMove(Message, frozen=True):
    game: int
    tick: int
    # None if the bot failed. Why it did is its author's business alone.
    direction: Direction | None = None


class BotEntered(Message, frozen=True):
    # The host may have given it another name than the hello's.
    name: str
    version: str


class BotStart(Message, frozen=True):
    game: int
    seat: int
    snapshot: Snapshot
    # For the bot's own choices. It has nothing to do with the food.
    seed: int
    version: str
    # The most that any move may take.
    timeout_ms: int
    # By seat. In a ranked game, the rivals' are withheld until the end.
    names: tuple[str, ...]
    ranked: bool


class BotAsk(Message, frozen=True):
    game: int
    tick: int
    # Counted from when this is sent until the answer arrives.
    timeout_ms: int
    # The ticks since the last message about this game.
    diffs: tuple[Diff, ...] = ()
    snapshot: Snapshot | None = None


class BotResult(StrEnum):
    """How a game ended for a bot."""

    WON = "won"
    LOST = "lost"
    DRAWN = "drawn"
    # It played alone, or the game was called off.
    NONE = "none"

    @classmethod
    def _missing_(cls, value: object) -> "BotResult":
        return cls.NONE


class BotEnd(Message, frozen=True):
    game: int
    result: BotResult
    names: tuple[str, ...]
    diffs: tuple[Diff, ...] = ()
    # Those that were late too.
    failed_moves: int = 0


FROM_CLIENT: dict[str, type[Message]] = {
    "enter_bot": EnterBot,
    "withdraw_bot": WithdrawBot,
    "bot_ready": BotReady,
    "bot_move": BotMove,
}
FROM_SERVER: dict[str, type[Message]] = {
    "bot_entered": BotEntered,
    "bot_start": BotStart,
    "bot_ask": BotAsk,
    "bot_end": BotEnd,
}
