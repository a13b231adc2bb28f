"""The server behind "Host a game", which runs as a child process of the client."""

import asyncio
from contextlib import suppress

from tailchase_client.net.local_server import STOP_SECONDS, failure_message, start_server
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Child
from tailchase_shared.protocol.local import (
    LAN_SERVER_MODULE,
    CountGuests,
    Failed,
    Guests,
    Host,
    LanAnswer,
    Started,
)
from tailchase_shared.protocol.messages import DEFAULT_PORT

_COUNT_SECONDS = 5


class HostedServer:
    """A server that is open to the local network from `start` until `stop`. It cannot outlive the
    client, and however the client ends, it tells its guests that the host has stopped."""

    def __init__(self) -> None:
        self._child: Child[LanAnswer] | None = None

    async def start(self, host_name: str) -> int:
        """Wait until it listens, and return its port. Raises TailchaseError."""
        self._child = await start_server(LAN_SERVER_MODULE, LanAnswer)
        self._child.send(Host(host_name, DEFAULT_PORT))
        with suppress(EOFError):
            match await self._child.receive():
                case Started(port=port):
                    return port
                case Failed(message=message):
                    raise TailchaseError(message)
        raise TailchaseError(failure_message())

    async def guests(self, host: int | None) -> Guests:
        """`host` is the host's member id, if they are in a room. A server that has died or hung
        has no guests."""
        if self._child is not None:
            self._child.send(CountGuests(host))
            with suppress(EOFError, TimeoutError):
                answer = await asyncio.wait_for(self._child.receive(), _COUNT_SECONDS)
                if isinstance(answer, Guests):
                    return answer
        return Guests(0, 0)

    async def stop(self) -> None:
        if self._child is not None:
            await self._child.stop(STOP_SECONDS)
            self._child = None
