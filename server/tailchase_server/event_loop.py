"""The event loop for a process that listens for connections."""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

Accepted = TypeVar("Accepted")

# ERROR_NETNAME_DELETED. Python makes a ConnectionError of the other codes for a lost peer.
_PEER_GONE = 64


def run(main: Coroutine[Any, Any, None]) -> None:
    """Like `asyncio.run`, but no client can close a listener.

    On Windows, asyncio closes a listener when an accept fails, as one does if its client resets the
    connection just then: https://github.com/python/cpython/issues/93821
    """
    with asyncio.Runner(loop_factory=_new_loop) as runner:
        runner.run(main)


async def accept_next(
    accept: Callable[[socket.socket], Awaitable[Accepted]], listener: socket.socket
) -> Accepted:
    """Accept the next client that is still there."""
    while True:
        try:
            return await accept(listener)
        except OSError as error:
            gone = getattr(error, "winerror", None) == _PEER_GONE
            if not (gone or isinstance(error, ConnectionError)):
                raise


if sys.platform == "win32":

    class _Proactor(asyncio.IocpProactor):
        """Its accepts fail only for a fault of the listener's."""

        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(accept_next(super().accept, listener))

    def _new_loop() -> asyncio.AbstractEventLoop:
        return asyncio.ProactorEventLoop(_Proactor())

else:
    _new_loop = asyncio.new_event_loop
