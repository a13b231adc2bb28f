"""Who may connect, and how many."""

import hmac
from collections import Counter

from msgspec import Struct

from tailchase_server import metrics
from tailchase_server.net.addresses import Proxies, TokenBuckets
from tailchase_server.net.connection import ClientConnection
from tailchase_shared.protocol.messages import Reason, RefusedError

# Wrong passwords, or room codes, from one address, which may be a whole class's.
GUESSES_PER_SECOND = 1
GUESS_BURST = 60
# An address may open its whole quota of connections at once, and then again in this time.
_RECONNECT_SECONDS = 4
# Connections beyond a limit that may still say hello: to hear why they are refused, or to resume.
_SPARE = 32


class AdmissionRules(Struct, frozen=True):
    password: str
    allow_origin: tuple[str, ...]
    trusted_proxy: tuple[str, ...]
    max_connections: int
    max_connections_per_address: int
    # The time to connect, and again to greet.
    handshake_seconds: float


class ConnectionCount:
    """Connections, counted in all and by address."""

    def __init__(self) -> None:
        self.addresses: dict[ClientConnection, str] = {}
        self.by_address: Counter[str] = Counter()

    def add(self, connection: ClientConnection, address: str) -> None:
        self.addresses[connection] = address
        self.by_address[address] += 1

    def remove(self, connection: ClientConnection) -> bool:
        address = self.addresses.pop(connection, None)
        if address is not None:
            self.by_address[address] -= 1
            if not self.by_address[address]:
                del self.by_address[address]
        return address is not None


class Admission:
    """Checks a connection at each step in: `accept`, `check_request`, `check_password`, `admit`.

    It counts every connection from its first byte, so that no step can be used to hold more than
    the limits allow. `max_sockets` bounds all steps together, so that the process keeps some open
    files for its other work.
    """

    def __init__(self, rules: AdmissionRules, max_sockets: int) -> None:
        self.max_sockets = max_sockets
        self._rules, self.handshake_seconds = rules, rules.handshake_seconds
        self.proxies = Proxies(rules.trusted_proxy)
        self._origins = {_origin_key(origin) for origin in rules.allow_origin}
        # Before and after the hello.
        self._pending, self._admitted = ConnectionCount(), ConnectionCount()
        quota = rules.max_connections_per_address + _SPARE
        self._requests = TokenBuckets(quota / _RECONNECT_SECONDS, quota)
        # An address that takes no notice of refusals stops getting them.
        self._accepts = TokenBuckets(2 * quota / _RECONNECT_SECONDS, 2 * quota)
        self._password_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)
        self.code_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)

    @property
    def connections(self) -> list[ClientConnection]:
        return [*self._pending.addresses, *self._admitted.addresses]

    def accept(self, connection: ClientConnection) -> bool:
        """Whether a new TCP connection may stay to make its request."""
        peer, rules, pending = connection.peer, self._rules, self._pending
        address = self.proxies.client_address(peer, ())
        crowded = pending.by_address[address] >= rules.max_connections_per_address + _SPARE
        room = min(rules.max_connections + _SPARE, self.max_sockets - len(self._admitted.addresses))
        if len(pending.addresses) >= room or (
            not self.proxies.trusts(peer) and (crowded or not self._accepts[address].take())
        ):
            metrics.REFUSALS.labels(Reason.FULL).inc()
            return False
        pending.add(connection, address)
        connection.connection_lost_waiter.add_done_callback(lambda _: self.forget(connection))
        return True

    def check_request(self, address: str, origins: list[str]) -> None:
        """Raise RefusedError unless this HTTP request may be answered."""
        if not self._requests[address].take():
            raise RefusedError(Reason.TOO_FAST, "You are connecting too often.")
        if not self._origins.issuperset(map(_origin_key, origins)):
            raise RefusedError(Reason.ORIGIN, "This web origin is not allowed here.")

    def check_password(self, address: str, given: str) -> None:
        """Raises RefusedError."""
        wanted = self._rules.password
        if not wanted:
            return
        guesses = self._password_guesses[address]
        if not guesses.has():
            raise RefusedError(Reason.TOO_FAST, "Too many wrong guesses. Wait a moment.")
        if not hmac.compare_digest(given.encode(), wanted.encode()):
            # Giving none is no guess: it is how a client learns that one is needed.
            if given:
                guesses.take()
            problem = "That password is wrong." if given else "This server needs a password."
            raise RefusedError(Reason.PASSWORD, problem)

    def admit(self, connection: ClientConnection, *, resuming: bool) -> None:
        """Raises RefusedError. A player who is coming back gets in although others have filled
        the server, or their own dead connection has."""
        in_all, each = self._rules.max_connections, self._rules.max_connections_per_address
        spare = _SPARE if resuming else 0
        if len(self._admitted.addresses) >= in_all + spare:
            raise RefusedError(Reason.FULL, f"The server is full: it takes {in_all} connections.")
        if self._admitted.by_address[connection.address] >= each + spare:
            raise RefusedError(Reason.FULL, f"Your address has its limit of {each} connections.")
        if self._pending.remove(connection):
            self._admitted.add(connection, connection.address)
            metrics.CONNECTIONS.inc()

    def forget(self, connection: ClientConnection) -> None:
        self._pending.remove(connection)
        if self._admitted.remove(connection):
            metrics.CONNECTIONS.dec()


def _origin_key(origin: str) -> str:
    return origin.strip().lower().rstrip("/")
