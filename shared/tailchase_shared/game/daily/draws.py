"""Choices that a date decides."""

import hashlib
from collections.abc import Sequence
from datetime import date
from itertools import count
from typing import TypeVar

Option = TypeVar("Option")


class Draws:
    """A day's stream of choices. It rests on SHA-256 alone, because Python does not promise that
    the methods of `random` will stay as they are."""

    def __init__(self, day: date) -> None:
        self._texts = (f"tailchase daily {day} {number}" for number in count())

    def choice(self, options: Sequence[Option]) -> Option:
        digest = hashlib.sha256(next(self._texts).encode()).digest()
        return options[int.from_bytes(digest, "big") % len(options)]
