"""What the host chooses for a ladder."""

from msgspec import Struct

from tailchase_server.bots.catalog import BotKind
from tailchase_shared.game.settings import GameSettings


class Terms(Struct, frozen=True):
    # Their `max_ticks` ends a game under any rules.
    settings: GameSettings
    timeout_ms: int
    # Built-in bots that have a fixed rating.
    marks: tuple[BotKind, ...]
    # Of the loop's time, from 0 to 1.
    share: float

    def __str__(self) -> str:
        return f"{self.settings.rules} {self.settings.size}, {self.timeout_ms} ms a move"
