"""What connections need from the parts beside this one. The command line supplies them."""

from typing import Protocol

from tailchase_server.play.client import Client
from tailchase_server.room.room import Room
from tailchase_shared.protocol.messages import Message


class Scoreboard(Protocol):
    """The stored scores. No call waits: the answers reach the client later."""

    def greet(self, client: Client) -> None:
        """Warn a newcomer if their results will not be kept."""

    def send_scores(self, client: Client) -> None: ...

    def send_best(self, client: Client, room: Room) -> None:
        """Tell a member their high score in the category of the room's match."""

    def send_ranking(self, client: Client, day: str) -> None: ...


class Cluster(Protocol):
    """The site that this server is a node of."""

    def prove(self, challenge: str) -> str:
        """The header that proves it to a client."""

    def greet(self, client: Client) -> None:
        """Tell a client which nodes there are."""

    async def prepare_for(self, request: Message) -> None:
        """Learn what `elsewhere` needs to know, if that can be done quickly."""

    def elsewhere(self, request: Message) -> str | None:
        """The address of the node that should serve this request, unless it is this one."""
