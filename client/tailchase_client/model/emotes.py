"""The emotes that are on show in a room, and the keys that send them."""

from collections.abc import Callable
from typing import NamedTuple

from tailchase_shared.protocol.messages import Emoted
from tailchase_shared.protocol.rooms import EMOTES

SHOWN_SECONDS = 4.0
_MOST_SHOWN = 8


class EmoteKeys(NamedTuple):
    # One for each of EMOTES, in order.
    send: tuple[str, ...]
    mute: str


_DIGITS = EmoteKeys(tuple(str(number + 1) for number in range(len(EMOTES))), "0")
_FUNCTION_KEYS = EmoteKeys(tuple(f"f{key}" for key in _DIGITS.send), f"f{len(EMOTES) + 1}")


def emote_keys(layout: str) -> EmoteKeys:
    """The digits, unless the layout steers with one of them. No layout has a function key."""
    return _FUNCTION_KEYS if set(layout) & {*_DIGITS.send, _DIGITS.mute} else _DIGITS


class RecentEmotes:
    """Keeps each member's last emote for a few seconds. It ignores one that it has no words for."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        # Each with the time at which it goes, newest first.
        self._emotes: list[tuple[Emoted, float]] = []
        self._refused_until = 0.0

    @property
    def shown(self) -> list[Emoted]:
        return [emoted for emoted, until in self._emotes if self._clock() < until]

    @property
    def refused(self) -> bool:
        """Whether the server has just turned down one of this client's, for coming too fast."""
        return self._clock() < self._refused_until

    @property
    def seconds_to_change(self) -> float | None:
        ends = self._refused_until, *(until for _, until in self._emotes)
        now = self._clock()
        return min((end - now for end in ends if end > now), default=None)

    def add(self, emoted: Emoted) -> None:
        if emoted.emote in EMOTES:
            others = [entry for entry in self._emotes if entry[0].member != emoted.member]
            self._emotes = [(emoted, self._clock() + SHOWN_SECONDS), *others][:_MOST_SHOWN]

    def refuse(self) -> None:
        self._refused_until = self._clock() + SHOWN_SECONDS / 2
