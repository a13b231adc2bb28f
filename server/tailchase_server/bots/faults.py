"""Faults: what a bot's author or host is told when it gives no move."""

import re
import traceback

from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.names import printable

# How the fault begins when a URL cannot be reached to start a game.
NO_ANSWER = "No Battlesnake answers at"
_REASON_WIDTH = 78


class BotError(TailchaseError):
    """Why a bot gave no move: a sentence, or a traceback. The last line is the gist."""


def describe(error: Exception) -> str:
    if isinstance(error, TailchaseError):
        return str(error)
    return "".join(traceback.format_exception(error))


def one_line(text: str) -> str:
    """Someone else's text, made fit to be a decision's reason."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= _REASON_WIDTH else line[: _REASON_WIDTH - 1] + "…"


def keep_if_new(kept: list[str], fault: str, limit: int) -> bool:
    """Add the fault if it is the first of its kind and there is room, and say whether it was."""
    new = len(kept) < limit and fault not in kept and _kind(fault) not in map(_kind, kept)
    if new:
        kept.append(fault)
    return new


def _kind(fault: str) -> str:
    """The same for faults that pass through the same lines, or differ only in their numbers."""
    frames = [line for line in fault.splitlines() if line.startswith("  File ")]
    return "\n".join(frames) or re.sub(r"0x[0-9a-fA-F]+|\d+", "", fault)
