"""Opening a connection and greeting the server."""

import asyncio
import secrets
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from websockets.asyncio.client import ClientConnection
from websockets.asyncio.client import connect as open_websocket
from websockets.exceptions import InvalidStatus, InvalidURI, WebSocketException
from websockets.http11 import Response
from websockets.proxy import get_proxy
from websockets.uri import parse_uri

from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.rules import known_rules
from tailchase_shared.net.identity import secret_for
from tailchase_shared.protocol.address import Address, parse_address
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import (
    PROTOCOL_VERSION,
    Error,
    Hello,
    Redirect,
    RefusedError,
    Welcome,
)
from tailchase_shared.protocol.names import printable
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.sites import CHALLENGE_HEADER, PROOF_HEADER, check_proof, node_url
from tailchase_shared.protocol.ssh import Relay
from tailchase_shared.sockets import socket_problem

_RULES = known_rules()
_GREETING_SECONDS = 5
# How long a host's first address has before the next is tried alongside. Windows takes two seconds
# to give up on ::1, which it tries first for localhost.
_HEAD_START_SECONDS = 0.05
_MAX_MESSAGE_BYTES = 1 << 20
# An impossible host or redirect is a ValueError, and a SOCKS proxy an ImportError.
_CONNECT_ERRORS = (OSError, WebSocketException, MalformedError, ValueError, ImportError)
_NOT_TAILCHASE = "it is not a Tailchase server, or it needs wss://."
_SERVER_DOWN = "The proxy cannot reach the server behind it, which may be down."
# What an HTTP status in answer to the handshake usually means.
_STATUS_MEANINGS = {
    400: "It may need wss://, or a proxy may be changing the request.",
    401: "A proxy asks for an HTTP login, which Tailchase cannot give.",
    403: "A proxy or a firewall does not let you in.",
    404: "Check the path, and whether it ends in a slash.",
    426: "A proxy may not be passing on the Upgrade and Connection headers.",
    429: "Wait a little and try again.",
    502: _SERVER_DOWN,
    503: _SERVER_DOWN,
    504: _SERVER_DOWN,
}


class UnreachableError(TailchaseError):
    """No server answered. Trying again may help."""


@dataclass(frozen=True)
class Login:
    """Where and as whom to connect. It never moves from an encrypted address to a plain one."""

    address: Address
    name: str
    password: str | None = None
    # Certificates to trust instead of the system's.
    ca_file: Path | None = None
    # The local server needs no secret, and does not come back once it has gone.
    local: bool = False
    # If this client hosts the server, the address by which guests reach it.
    hosted_at: Address | None = None
    # Once set, the server must prove that it is a node of this site.
    site: bytes | None = None
    # In an ssh session, this takes the place of the network and of the player's own key.
    relay: Relay | None = None

    def at(self, url: str) -> Self:
        """This login at an address that a server has named. Raises UnreachableError."""
        try:
            address = parse_address(node_url(url))
        except TailchaseError:
            raise UnreachableError("The server sent you to an impossible address.") from None
        if self.address.secure and not address.secure:
            raise UnreachableError(f"The server sent you to {address}, which is not encrypted.")
        return replace(self, address=address)


class _RoomMovedError(UnreachableError):
    def __init__(self, login: Login) -> None:
        super().__init__("The site keeps sending you from one server to another.")
        self.login = login


class Handshake(NamedTuple):
    websocket: ClientConnection
    welcome: Welcome
    # It holds the address that was reached in the end, and that server's site.
    login: Login


async def connect(login: Login, resume: str | None = None) -> Handshake:
    """Raises UnreachableError, or RefusedError if the server turns the greeting down.

    The room that is resumed may have moved to another node, and the connection is then to that one.
    """
    try:
        return await _greet(login, resume)
    except _RoomMovedError as moved:
        return await _greet(moved.login, resume)


async def _greet(login: Login, resume: str | None) -> Handshake:
    address, websocket, challenge = login.address, None, secrets.token_hex(16)
    proxy = None
    try:
        # Left to itself, websockets would send even a loopback address through the proxy.
        proxy = None if address.is_loopback or login.relay else get_proxy(parse_uri(address.url))
        async with asyncio.timeout(_GREETING_SECONDS):
            websocket = await open_websocket(
                **_route(login, challenge),
                proxy=proxy,
                compression=None,
                ping_interval=None,
                close_timeout=1,
                max_size=_MAX_MESSAGE_BYTES,
            )
            proved = _check_site(login, websocket, challenge)
            if proved.address == address:
                secret = _secret(proved)
                hello = Hello(PROTOCOL_VERSION, login.name, login.password, secret, resume, _RULES)
                await websocket.send(encode(hello))
                return Handshake(websocket, _welcome(await websocket.recv(), proved), proved)
    except BaseException as error:
        if websocket is not None:
            websocket.transport.abort()
        if isinstance(error, _CONNECT_ERRORS):
            problem = _problem(error, address, proxied=proxy is not None and websocket is None)
            raise UnreachableError(f"Cannot join {address}: {problem}") from None
        raise
    # This may be a load balancer, or a hostile relay. Neither may see the player's secret.
    websocket.transport.abort()
    return await _greet(proved, resume)


def _route(login: Login, challenge: str) -> dict[str, Any]:
    """Where and how websockets is to connect."""
    if login.relay is not None:
        # With no challenge there is no site, so the client never moves to another server.
        headers = {"X-Forwarded-For": login.relay.player_address}
        path = login.relay.socket
        return {"uri": "ws://localhost", "unix": True, "path": path, "additional_headers": headers}
    return {
        "uri": login.address.url,
        "ssl": _tls_context(login) if login.address.secure else None,
        "happy_eyeballs_delay": _HEAD_START_SECONDS,
        "additional_headers": {CHALLENGE_HEADER: challenge},
    }


def _secret(login: Login) -> bytes | None:
    if login.relay is not None:
        return login.relay.secret
    return None if login.local else secret_for(login.address, login.site)


def _check_site(login: Login, websocket: ClientConnection, challenge: str) -> Login:
    """The login with the site that the server proves, at the address that the site vouches for."""
    headers = websocket.response.headers.get_all(PROOF_HEADER) if websocket.response else []
    proved = replace(login, site=None)
    if headers:
        proof = check_proof(headers[0], challenge)
        here = proof.is_for(login.address.url)
        proved = replace(login if here else login.at(proof.url), site=proof.site)
    if login.site is not None and proved != login:
        raise UnreachableError(f"Cannot join {login.address}: it is not a node of the same site.")
    return proved


def _welcome(frame: str | bytes, login: Login) -> Welcome:
    answer = decode_from_server(frame)
    if isinstance(answer, Redirect) and login.site is not None:
        raise _RoomMovedError(login.at(answer.url))
    if isinstance(answer, Error):
        raise RefusedError(answer.code, answer.message)
    if not isinstance(answer, Welcome):
        raise MalformedError("it is not a welcome")
    return answer


def _tls_context(login: Login) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=login.ca_file)
    except OSError:
        raise TailchaseError(f"Cannot read certificates from {login.ca_file}.") from None


def _problem(error: Exception, address: Address, *, proxied: bool) -> str:
    match error:
        case InvalidStatus(response=response):
            return _http_problem(response)
        case InvalidURI(uri=uri) if uri != address.url:
            return f"it redirects to {printable(uri[:200])}. Try that address."
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}). See --ca-file."
        case _ if proxied:
            return f"your proxy did not reach it. To go direct, set no_proxy={address.host}."
        case ssl.SSLError():
            return "it does not speak TLS. Try without wss://."
        case socket.gaierror() | UnicodeError():
            return "there is no such host."
        case TimeoutError():
            return "it did not answer in time."
        case ConnectionResetError():
            return _NOT_TAILCHASE
        # The error has no number when each of a host's addresses has failed.
        case ConnectionRefusedError() | OSError(errno=None):
            return "no server is listening there. Is tailchase-server running?"
        case OSError():
            return f"{socket_problem(error)}."
    return _NOT_TAILCHASE


def _http_problem(response: Response) -> str:
    status = response.status_code
    text = bytes(response.body[:200]).decode(errors="replace").strip()
    # A busy server says why in plain text, where a proxy sends a whole page.
    if status in (429, 503) and text and not text.startswith("<"):
        return printable(text)
    meaning = _STATUS_MEANINGS.get(status, "It may not be a Tailchase server.")
    return f"it answered with HTTP status {status}. {meaning}"
