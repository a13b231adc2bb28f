"""Sending the standings to those who watch them."""

from collections.abc import Callable

from tailchase_server.play.client import Client
from tailchase_server.play.clock import Throttle
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.ladder import Standings

GAP_SECONDS = 1.0


class Viewers:
    """Sends the standings when they change, but not twice within `GAP_SECONDS`. Nothing queues for
    a slow reader, who gets the latest when it reads again."""

    def __init__(self, standings: Callable[[], Standings]) -> None:
        self._standings = standings
        # The last frame that each was sent.
        self._sent: dict[Client, bytes] = {}
        self._throttle = Throttle(self._send, lambda: GAP_SECONDS)

    def add(self, client: Client) -> None:
        frame = self._sent[client] = encode(self._standings())
        client.deliver(frame)

    def discard(self, client: Client) -> None:
        self._sent.pop(client, None)

    def changed(self) -> None:
        if self._sent:
            self._throttle.ask()

    def catch_up(self, client: Client) -> None:
        if client in self._sent:
            self._throttle.ask()

    def dismiss(self) -> list[Client]:
        """Stop, and return those who were watching."""
        self._throttle.cancel()
        clients, self._sent = list(self._sent), {}
        return clients

    def _send(self) -> None:
        if (standings := self._standings()).problem is not None:
            # The last ones are better than none, and a change is announced when there are new ones.
            return
        frame = encode(standings)
        for client, last in list(self._sent.items()):
            if frame != last and client.offer(frame):
                self._sent[client] = frame
