"""What every request to the coach has in common."""

from typing import Generic, TypeVar

from msgspec import Struct

Answered = TypeVar("Answered")


class Question(Struct, Generic[Answered], frozen=True, tag=True):
    """A request whose answers have the type `Answered`."""
