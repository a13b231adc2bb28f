"""What connections need from the parts beside this one. The command line supplies them."""

from typing import Protocol

from tailchase_server.play.client import Client
from tailchase_server.play.moving import Moved
from tailchase_server.room.room import Room
from tailchase_shared.protocol.ladder import LadderRequest
from tailchase_shared.protocol.messages import Message


class Scoreboard(Protocol):
    """The stored scores. What is sent to a client reaches it later, so those calls do not wait."""

    async def claim_name(self, name: str, identity: bytes) -> None:
        """Make the name this identity's. Raises NameTakenError or StoreError."""

    def greet(self, client: Client) -> None:
        """Warn a newcomer if their results will not be kept."""

    def send_scores(self, client: Client) -> None: ...

    def send_best(self, client: Client, room: Room) -> None:
        """Tell a member their high score in the category of the room's match."""

    def send_ranking(self, client: Client, day: str) -> None: ...


class SavedRooms(Protocol):
    """The rooms of servers that have stopped. A search takes one up if it can, and then gives None,
    as it does if there is no such room. It raises MovingError if it is too soon to say."""

    async def by_token(self, token: str, identity: bytes | None) -> Moved | None: ...

    async def by_code(self, code: str, identity: bytes | None) -> Moved | None:
        """Raises SearchError too."""

    def greet(self, client: Client) -> None:
        """Tell a newcomer if one has a seat for them."""


class Ladder(Protocol):
    """The server's ladder."""

    def elsewhere(self) -> str | None:
        """The address of the node that runs it, unless that is this one."""

    async def enter(self, name: str, identity: bytes, version: str) -> str:
        """Claim the name and take this version. Returns the name that the bot plays under.

        Raises RefusedError, for the reason FAILED if it is worth trying again.
        """

    async def handle(self, client: Client, request: LadderRequest) -> None:
        """The client's next message is read when this returns. Raises RefusedError."""

    def catch_up(self, client: Client) -> None:
        """The client is reading again after falling behind."""

    def forget(self, client: Client) -> None:
        """The client's connection has ended."""


class Cluster(Protocol):
    """The site that this server is a node of."""

    @property
    def knows_ladder(self) -> bool:
        """Whether another node runs a ladder."""

    def prove(self, challenge: str) -> str:
        """The header that proves it to a client."""

    def greet(self, client: Client) -> None:
        """Tell a client which nodes there are."""

    async def prepare_for(self, request: Message) -> None:
        """Learn what `elsewhere` needs to know, if that can be done quickly."""

    def elsewhere(self, request: Message) -> str | None:
        """The address of the node that should serve this request, unless it is this one."""
