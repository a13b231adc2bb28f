"""Introducing people who play a bot while they wait for a quick match."""

from collections.abc import Callable, Iterable

from tailchase_server.play.client import Client
from tailchase_server.play.clock import Throttle
from tailchase_shared.protocol.messages import Offer
from tailchase_shared.protocol.rooms import Phase

_GAP_SECONDS = 0.1
NO_OFFER = Offer(open=False)


class Offers:
    """Tells each of them when there is someone else to play, and when there no longer is.

    Taking up an offer is just asking for a quick match again. That pairs the player with someone
    who is waiting, or else leaves them waiting in their turn, which the other then hears of.
    """

    def __init__(self, seekers: Callable[[], Iterable[Client]]) -> None:
        """`seekers` gives the connected clients who are alone in a quick match."""
        self._seekers = seekers
        self._update = Throttle(self._send_changes, lambda: _GAP_SECONDS)
        # What each was last told, and in which room.
        self._told: dict[Client, tuple[str, Offer]] = {}
        self._remote = NO_OFFER

    def show_remote(self, offer: Offer) -> None:
        """What the site's other nodes have to offer."""
        if offer != self._remote:
            self._remote = offer
            self.changed()

    def changed(self) -> None:
        self._update.ask()

    def _send_changes(self) -> None:
        seekers = sorted(self._seekers(), key=_is_waiting, reverse=True)
        before, self._told = self._told, {}
        for client in seekers:
            assert client.room is not None
            other = next((one for one in seekers[:2] if one is not client), None)
            here = Offer(True, other.member.name, _is_waiting(other)) if other else NO_OFFER
            offer = max(here, self._remote, key=lambda one: (one.waiting, one.open))
            code = client.room.code
            last_code, last = before.pop(client, (code, NO_OFFER))
            if offer != (last if last_code == code else NO_OFFER):
                client.send(offer)
            self._told[client] = code, offer
        for client, (code, last) in before.items():
            if last.open and client.room is not None and client.room.code == code:
                client.send(NO_OFFER)


def _is_waiting(client: Client) -> bool:
    return client.room is not None and client.room.phase is Phase.WAITING
