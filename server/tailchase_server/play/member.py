"""A client, for as long as it is connected or its seat is held."""

from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Protocol

from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Message, RefusedError, Result

if TYPE_CHECKING:
    from tailchase_server.play.room import Room

_ids = count(1)


class Line(Protocol):
    """The way to a client. Nothing here waits."""

    @property
    def writable(self) -> bool:
        """False while the client is behind with reading."""

    def deliver(self, frame: bytes) -> None:
        """Send the frame, or end the connection."""

    def offer(self, frame: bytes) -> bool:
        """Send the frame if the line is writable, and say whether it was."""

    def refuse(self, refusal: RefusedError) -> None:
        """Say why, and hang up."""


@dataclass(eq=False, slots=True)
class Member:
    name: str
    # The hash of its secret, if it gave one.
    identity: bytes | None
    address: str
    # None while it is away.
    line: Line | None
    id: int = field(default_factory=_ids.__next__)
    room: "Room | None" = None
    token: str = ""
    # The seats whose reasoning it wants.
    explaining: tuple[int, ...] = ()
    # Its last one, to send again: a connection can be dead long before anyone knows.
    result: Result | None = None

    def send(self, message: Message) -> None:
        if self.line is not None:
            self.line.deliver(encode(message))

    def report(self, result: Result) -> None:
        self.result = result
        self.send(result)
