"""Opening a connection and greeting the server."""

import asyncio
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from tailchase_client.address import Address
from tailchase_shared.codec import decode_from_server, encode
from tailchase_shared.errors import TailchaseError
from tailchase_shared.messages import PROTOCOL_VERSION, Error, Hello, RefusedError, Welcome
from tailchase_shared.names import printable
from tailchase_shared.packing import MalformedError

_GREETING_SECONDS = 5
_MAX_MESSAGE_BYTES = 1 << 20


class UnreachableError(TailchaseError):
    """No server answered. Trying again may help."""


@dataclass(frozen=True)
class Login:
    address: Address
    name: str
    password: str | None = None
    secret: bytes | None = None
    # Certificates to trust instead of the system's.
    ca_file: Path | None = None


async def dial(login: Login, resume: str | None = None) -> tuple[ClientConnection, Welcome]:
    """Raises UnreachableError, or RefusedError if the server turns the greeting down."""
    address, line = login.address, None
    try:
        async with asyncio.timeout(_GREETING_SECONDS):
            line = await connect(
                address.url,
                ssl=_tls_context(login) if address.secure else None,
                # Otherwise even a loopback address goes through the environment's proxy.
                proxy=None if address.is_loopback else True,
                compression=None,
                ping_interval=None,
                close_timeout=1,
                max_size=_MAX_MESSAGE_BYTES,
            )
            hello = Hello(PROTOCOL_VERSION, login.name, login.password, login.secret, resume)
            await line.send(encode(hello))
            return line, _welcome(await line.recv())
    except BaseException as error:
        if line is not None:
            line.transport.abort()
        if isinstance(error, OSError | WebSocketException | MalformedError | UnicodeError):
            raise UnreachableError(f"Cannot join {address}: {_problem(error)}") from None
        raise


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


def _problem(error: Exception) -> str:
    match error:
        case InvalidStatus(response=response) if response.status_code in (429, 503):
            return printable(bytes(response.body[:200]).decode(errors="replace").strip())
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}). See --ca-file."
        case ssl.SSLError():
            return "it does not speak TLS. Try without wss://."
        case socket.gaierror() | UnicodeError():
            return "there is no such host."
        case TimeoutError():
            return "it did not answer in time."
        case OSError() if not isinstance(error, ConnectionResetError):
            return "no server is listening there. Is tailchase-server running?"
    return "it is not a Tailchase server, or it needs wss://."
