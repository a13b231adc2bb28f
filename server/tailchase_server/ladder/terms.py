"""What the host chooses for a ladder."""

from msgspec import Struct

from tailchase_server.bots.catalog import BotKind
from tailchase_server.store.ladder_messages import SeasonRules


class Terms(Struct, frozen=True):
    rules: SeasonRules
    # Built-in bots that have a fixed rating.
    marks: tuple[BotKind, ...]
    # Of the loop's time, from 0 to 1.
    share: float
