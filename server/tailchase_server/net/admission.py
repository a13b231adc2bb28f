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
# Each file is a new connection, a browser opens six at a time, and a class has many browsers.
_FILE_SOCKETS = 6 * 40
# An address may load a page of this many files for each of its connections, and again in this time.
_PAGE_FILES = 50
_RELOAD_SECONDS = 60


class AdmissionRules(Struct, frozen=True):
    password: str
    no_web: bool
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
    files for its other work. The page's files have an allowance of their own, in `check_file`, so
    they neither use up nor add to that for websockets.
    """

    def __init__(self, rules: AdmissionRules, max_sockets: int) -> None:
        self.max_sockets = max_sockets
        self._rules, self.handshake_seconds = rules, rules.handshake_seconds
        self.proxies = Proxies(rules.trusted_proxy)
        # Before and after the hello.
        self._pending, self._admitted = ConnectionCount(), ConnectionCount()
        # Those of the pending that have asked for something other than a file.
        self._requesting = ConnectionCount()
        self._file_sockets = 0 if rules.no_web else _FILE_SOCKETS
        quota = rules.max_connections_per_address + _SPARE
        self._requests = TokenBuckets(quota / _RECONNECT_SECONDS, quota)
        self._files = TokenBuckets(quota * _PAGE_FILES / _RELOAD_SECONDS, quota * _PAGE_FILES)
        # An address that takes no notice of refusals stops getting them.
        self._accepts = TokenBuckets(2 * quota / _RECONNECT_SECONDS, 2 * quota + self._file_sockets)
        self._password_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)
        self.code_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)

    @property
    def connections(self) -> list[ClientConnection]:
        return [*self._pending.addresses, *self._admitted.addresses]

    @property
    def ungreeted(self) -> list[ClientConnection]:
        return list(self._pending.addresses)

    def accept(self, connection: ClientConnection) -> bool:
        """Whether a new TCP connection may stay to make its request."""
        peer, pending = connection.peer, self._pending
        address = self.proxies.client_address(peer, ())
        if (
            len(pending.addresses) + len(self._admitted.addresses) >= self.max_sockets
            or self._is_crowded(pending, peer, _SPARE + self._file_sockets)
            or not (self.proxies.trusts(peer) or self._accepts[address].take())
        ):
            metrics.REFUSALS.labels(Reason.FULL).inc()
            return False
        pending.add(connection, address)
        connection.connection_lost_waiter.add_done_callback(lambda _: self.forget(connection))
        return True

    def check_file(self, connection: ClientConnection) -> None:
        """Raise RefusedError unless this request for a file of the page may be answered."""
        if not self._files[connection.address].take():
            raise RefusedError(Reason.TOO_FAST, "You are loading this page too often.")
        if not self.proxies.trusts(connection.peer):
            self._accepts[connection.address].give_back()

    def check_request(self, connection: ClientConnection) -> None:
        """Raise RefusedError unless any other HTTP request may be answered."""
        crowded = self._is_crowded(self._requesting, connection.peer, _SPARE)
        if crowded or not self._requests[connection.address].take():
            raise RefusedError(Reason.TOO_FAST, "You are connecting too often.")
        if connection in self._pending.addresses:
            self._requesting.add(connection, self._pending.addresses[connection])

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
        self._requesting.remove(connection)
        if self._pending.remove(connection):
            self._admitted.add(connection, connection.address)
            metrics.CONNECTIONS.inc()

    def forget(self, connection: ClientConnection) -> None:
        self._pending.remove(connection)
        self._requesting.remove(connection)
        if self._admitted.remove(connection):
            metrics.CONNECTIONS.dec()

    def _is_crowded(self, count: ConnectionCount, peer: str, spare: int) -> bool:
        if len(count.addresses) >= self._rules.max_connections + spare:
            return True
        held = count.by_address[self.proxies.client_address(peer, ())]
        limit = self._rules.max_connections_per_address + spare
        return held >= limit and not self.proxies.trusts(peer)
