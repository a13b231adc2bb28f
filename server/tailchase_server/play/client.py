"""A client, for as long as it is connected or its place in a room is held."""

from collections.abc import Collection
from enum import Enum, auto
from itertools import count
from typing import Protocol, Self

from tailchase_server.room.room import Room
from tailchase_server.room.seats import Member
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import FIRST_RULES, Message, RefusedError, Result

new_member_id = count(1).__next__


class Outlet(Protocol):
    def offer(self, frame: bytes) -> bool:
        """As its connection's `offer`, but quicker."""


class Connection(Protocol):
    """The way to a client. Nothing here waits."""

    @property
    def outlet(self) -> Outlet: ...

    @property
    def writable(self) -> bool:
        """False while the client is behind with reading."""

    def deliver(self, frame: bytes) -> None:
        """Send the frame, or end the connection."""

    def offer(self, frame: bytes) -> bool:
        """Send the frame if the connection is writable, and say whether it was."""

    def refuse(self, refusal: RefusedError) -> None:
        """Say why, and hang up."""

    def send_away(self) -> None:
        """Hang up in the way that makes a client reconnect."""


class Interruption(Enum):
    """How the process that last ran a room came to an end."""

    # It saved the room as it stopped.
    STOP = auto()
    # Play went on after its last checkpoint.
    CRASH = auto()


class Client:
    """Ties a member, who is plain data, to a connection. While there is none, sends do nothing."""

    __slots__ = (
        "connection",
        "first_release",
        "id",
        "interruption",
        "member",
        "regained_seats",
        "result",
        "room",
        "token",
        "token_hash",
    )

    def __init__(
        self, member: Member, connection: Connection | None, *, first_release: bool
    ) -> None:
        self.id, self.member, self.connection = member.id, member, connection
        # Such a client ignores newer messages, so what matters in them is sent as a notice.
        self.first_release = first_release
        self.room: Room | None = None
        # Lets a new connection take up its place in that room. A place that was saved has only the
        # hash, until its client is back.
        self.token, self.token_hash = "", b""
        # One that it has yet to be told of.
        self.interruption: Interruption | None = None
        # Those that came back with its saved place, and that it has not asked for yet.
        self.regained_seats = 0
        # Its last one, to send again: a connection can be dead long before anyone knows.
        self.result: Result | None = None

    @classmethod
    def new(
        cls,
        name: str,
        identity: bytes | None,
        address: str,
        rules: Collection[str],
        connection: Connection,
    ) -> Self:
        """`rules` is from its hello."""
        shown = frozenset(rules or FIRST_RULES).intersection(known_rules())
        member = Member(new_member_id(), name, identity, address, shown)
        return cls(member, connection, first_release=not rules)

    def send(self, message: Message) -> None:
        self.deliver(encode(message))

    def deliver(self, frame: bytes) -> None:
        if self.connection is not None:
            self.connection.deliver(frame)

    def offer(self, frame: bytes) -> bool:
        return self.connection is not None and self.connection.offer(frame)

    def report(self, result: Result) -> None:
        self.result = result
        self.send(result)
