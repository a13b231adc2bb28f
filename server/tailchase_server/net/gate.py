"""Who may connect, and the health and metrics pages."""

import logging
from collections import Counter
from http import HTTPStatus
from typing import TYPE_CHECKING

from prometheus_client import generate_latest
from websockets.http11 import Request, Response

from tailchase_server import metrics
from tailchase_server.net.addresses import Proxies, TokenBuckets
from tailchase_server.net.turnstile import Turnstile
from tailchase_server.play.venue import Venue
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.sites import CHALLENGE_HEADER, PROOF_HEADER

if TYPE_CHECKING:
    from tailchase_server.net.link import Link

log = logging.getLogger(__name__)

# Wrong passwords, or room codes, from one address, which may be a whole class's.
GUESSES_PER_SECOND = 1
GUESS_BURST = 60
# An address may open its whole quota of connections at once, and then again in this time.
_RECONNECT_SECONDS = 4
# Connections beyond a limit that may still say hello: to hear why they are refused, or to resume.
_SPARE = 32


class Tally:
    """Connections, counted in all and by address."""

    def __init__(self) -> None:
        self.addresses: dict[Link, str] = {}
        self.counts: Counter[str] = Counter()

    def add(self, link: "Link", address: str) -> None:
        self.addresses[link] = address
        self.counts[address] += 1

    def remove(self, link: "Link") -> bool:
        address = self.addresses.pop(link, None)
        if address is not None:
            self.counts[address] -= 1
            if not self.counts[address]:
                del self.counts[address]
        return address is not None


class Gate:
    def __init__(self, venue: Venue) -> None:
        self._venue, self._options = venue, venue.options
        self._proxies = Proxies(venue.options.trusted_proxy)
        self._origins = {_origin_key(origin) for origin in venue.options.allow_origin}
        self.handshake_seconds = venue.options.handshake_seconds
        # Before and after the hello.
        self._knocking, self._inside = Tally(), Tally()
        quota = venue.options.max_connections_per_address + _SPARE
        self._arrivals = TokenBuckets(quota / _RECONNECT_SECONDS, quota)
        # An address that takes no notice of refusals stops getting them.
        self._knocks = TokenBuckets(2 * quota / _RECONNECT_SECONDS, 2 * quota)
        self.code_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)
        self.password_guesses = TokenBuckets(GUESSES_PER_SECOND, GUESS_BURST)
        self.turnstile = Turnstile()

    @property
    def links(self) -> list["Link"]:
        return [*self._knocking.addresses, *self.admitted]

    @property
    def admitted(self) -> list["Link"]:
        return list(self._inside.addresses)

    def knock(self, link: "Link") -> bool:
        """Whether a new TCP connection may stay to make its request."""
        peer, limits = _peer(link), self._options
        address = self._proxies.client_address(peer, ())
        crowded = self._knocking.counts[address] >= limits.max_connections_per_address + _SPARE
        if len(self._knocking.addresses) >= limits.max_connections + _SPARE or (
            not self._proxies.trusts(peer) and (crowded or not self._knocks[address].take())
        ):
            metrics.REFUSALS.labels(Reason.FULL).inc()
            return False
        self._knocking.add(link, address)
        return True

    def admit(self, link: "Link", *, resuming: bool) -> None:
        """Raises RefusedError. A player who is coming back gets in although others have filled
        the server, or their own dead connection has."""
        in_all, each = self._options.max_connections, self._options.max_connections_per_address
        spare = _SPARE if resuming else 0
        if len(self._inside.addresses) >= in_all + spare:
            raise RefusedError(Reason.FULL, f"The server is full: it takes {in_all} connections.")
        if self._inside.counts[link.address] >= each + spare:
            raise RefusedError(Reason.FULL, f"Your address has its limit of {each} connections.")
        if self._knocking.remove(link):
            self._inside.add(link, link.address)
            metrics.CONNECTIONS.inc()

    def forget(self, link: "Link") -> None:
        self._knocking.remove(link)
        if self._inside.remove(link):
            metrics.CONNECTIONS.dec()

    def answer(self, link: "Link", request: Request) -> Response | None:
        """The response to an HTTP request, or None to let the websocket open."""
        forwarded = request.headers.get_all("X-Forwarded-For")
        link.address = self._proxies.client_address(_peer(link), forwarded)
        path = request.path.partition("?")[0]
        if path == "/healthz" and self._venue.draining:
            return link.respond(HTTPStatus.SERVICE_UNAVAILABLE, "draining\n")
        if path == "/healthz":
            return link.respond(HTTPStatus.OK, "ok\n")
        if (refusal := self._refusal(link.address, request)) is not None:
            reason, status, text = refusal
            metrics.REFUSALS.labels(reason).inc()
            log.debug("Refused %s: %s", link.address, text)
            return link.respond(status, text + "\n")
        if path == "/metrics":
            return link.respond(HTTPStatus.OK, generate_latest().decode())
        if "Upgrade" not in request.headers:
            hint = "This is a Tailchase server. Join it with: tailchase --server ADDRESS\n"
            return link.respond(HTTPStatus.UPGRADE_REQUIRED, hint)
        return None

    def prove_site(self, link: object, request: Request, response: Response) -> None:
        site, challenges = self._venue.site, request.headers.get_all(CHALLENGE_HEADER)
        opening = response.status_code == HTTPStatus.SWITCHING_PROTOCOLS
        if site is not None and challenges and opening:
            response.headers[PROOF_HEADER] = site.signer.prove(challenges[0])

    def _refusal(self, address: str, request: Request) -> tuple[Reason, HTTPStatus, str] | None:
        if not self._arrivals[address].take():
            return Reason.TOO_FAST, HTTPStatus.TOO_MANY_REQUESTS, "You are connecting too often."
        if not {_origin_key(one) for one in request.headers.get_all("Origin")} <= self._origins:
            return Reason.ORIGIN, HTTPStatus.FORBIDDEN, "This web origin is not allowed here."
        return None


def _peer(link: "Link") -> str:
    return str(link.remote_address[0]) if link.remote_address else ""


def _origin_key(origin: str) -> str:
    return origin.strip().lower().rstrip("/")
