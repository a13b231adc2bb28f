"""What a worker is asked, and what it answers."""

import time

import msgspec

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.snapshot import Snapshot


class _Request(msgspec.Struct, tag=True, array_like=True):
    bot: int


class Open(_Request):
    kind: BotKind
    seat: int
    seed: int
    snapshot: Snapshot
    # A Python file's text. It is sent, so that an edit never lands in mid-game.
    source: bytes = b""
    # For a file: the seconds after which its worker gives up, and says where it is stuck.
    patience: float = 0.0


class Think(_Request):
    """Bring the board up to date, and choose a move."""

    # The diffs since the last request or, if they are not known, the whole board.
    news: list[Diff] | Snapshot
    limits: Limits
    # The last reply came too late to be used, and so did its fallback path.
    was_late: bool
    # By `time.perf_counter`, which all of a machine's processes share.
    sent_at: float = msgspec.field(default_factory=time.perf_counter)
    patience: float = 0.0


class Explain(_Request):
    """Give the reasoning behind the last move chosen."""


class Close(_Request):
    """The only request without a reply."""


Request = Open | Think | Explain | Close


class Reply(msgspec.Struct, array_like=True):
    move: Direction | None = None
    seconds: float = 0.0
    # How long the request held up the worker, less the thinking beyond the bot's floor.
    floor_seconds: float = 0.0
    # None while the path sent before still holds.
    fallback_path: list[Cell] | None = None
    fault: str | None = None
    reasoning: bytes | None = None
    # The worker has hung, and ends itself. `fault` says where.
    last_words: bool = False
    # This is not the answer yet: the bot that is being opened is this many percent compiled.
    compiled: int | None = None
    # The file that was opened asks to stay loaded for its next game.
    stays_loaded: bool = False


def slow_load(seconds: float) -> str:
    """The fault of a file that ran out of time to load, whichever process notices."""
    return f"Loading took over {seconds:g} s."
