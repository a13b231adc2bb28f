"""Opening a connection and greeting the server."""

import asyncio
import secrets
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from websockets.asyncio.client import ClientConnection
from websockets.asyncio.client import connect as open_websocket
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.proxy import get_proxy
from websockets.uri import parse_uri

from tailchase_client.model.address import Address, parse_address
from tailchase_client.storage.identity import secret_for
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import PROTOCOL_VERSION, Error, Hello, RefusedError, Welcome
from tailchase_shared.protocol.names import printable
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.sites import CHALLENGE_HEADER, PROOF_HEADER, check_proof, node_url

_GREETING_SECONDS = 5
_MAX_MESSAGE_BYTES = 1 << 20
# An impossible host or redirect is a ValueError, and a SOCKS proxy an ImportError.
_CONNECT_ERRORS = (OSError, WebSocketException, MalformedError, ValueError, ImportError)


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
    # Once set, the server must prove that it is a node of this site.
    site: bytes | None = None

    def at(self, url: str) -> Self:
        """This login at an address that a server has named. Raises UnreachableError."""
        try:
            address = parse_address(node_url(url))
        except TailchaseError:
            raise UnreachableError("The server sent you to an impossible address.") from None
        if self.address.secure and not address.secure:
            raise UnreachableError(f"The server sent you to {address}, which is not encrypted.")
        return replace(self, address=address)


class Handshake(NamedTuple):
    websocket: ClientConnection
    welcome: Welcome
    # It holds the address that was reached in the end, and that server's site.
    login: Login


async def connect(login: Login, resume: str | None = None) -> Handshake:
    """Raises UnreachableError, or RefusedError if the server turns the greeting down."""
    address, websocket, challenge = login.address, None, secrets.token_hex(16)
    proxy = None
    try:
        # Left to itself, websockets would send even a loopback address through the proxy.
        proxy = None if address.is_loopback else get_proxy(parse_uri(address.url))
        async with asyncio.timeout(_GREETING_SECONDS):
            websocket = await open_websocket(
                address.url,
                ssl=_tls_context(login) if address.secure else None,
                proxy=proxy,
                additional_headers={CHALLENGE_HEADER: challenge},
                compression=None,
                ping_interval=None,
                close_timeout=1,
                max_size=_MAX_MESSAGE_BYTES,
            )
            proved = _check_site(login, websocket, challenge)
            if proved.address == address:
                secret = None if login.local else secret_for(address, proved.site)
                hello = Hello(PROTOCOL_VERSION, login.name, login.password, secret, resume)
                await websocket.send(encode(hello))
                return Handshake(websocket, _welcome(await websocket.recv()), proved)
    except BaseException as error:
        if websocket is not None:
            websocket.transport.abort()
        if isinstance(error, _CONNECT_ERRORS):
            problem = _problem(error, address, proxied=proxy is not None and websocket is None)
            raise UnreachableError(f"Cannot join {address}: {problem}") from None
        raise
    # This may be a load balancer, or a hostile relay. Neither may see the player's secret.
    websocket.transport.abort()
    return await connect(proved, resume)


def _check_site(login: Login, websocket: ClientConnection, challenge: str) -> Login:
    """The login with the site that the server proves, at the address that the site vouches for."""
    headers = websocket.response.headers.get_all(PROOF_HEADER) if websocket.response else []
    proved = replace(login, site=None)
    if headers:
        proof = check_proof(headers[0], challenge)
        here = proof.url == node_url(login.address.url)
        proved = replace(login if here else login.at(proof.url), site=proof.site)
    if login.site is not None and proved != login:
        raise UnreachableError(f"Cannot join {login.address}: it is not a node of the same site.")
    return proved


def _welcome(frame: str | bytes) -> Welcome:
    answer = decode_from_server(frame)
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
        case InvalidStatus(response=response) if response.status_code in (429, 503):
            return printable(bytes(response.body[:200]).decode(errors="replace").strip())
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
        case OSError() if not isinstance(error, ConnectionResetError):
            return "no server is listening there. Is tailchase-server running?"
    return "it is not a Tailchase server, or it needs wss://."
