"""Accepts that fail as they do on Windows, under asyncio's own code for that system."""

import asyncio
import errno
import socket
from asyncio.proactor_events import BaseProactorEventLoop
from types import SimpleNamespace

import pytest

from tailchase_server.event_loop import accept_next
from tests.wire import until


class NameDeletedError(OSError):
    winerror = 64


class WindowsLoop(asyncio.SelectorEventLoop):
    """Listens as the proactor loop does. Its first accept raises `failure`."""

    _start_serving = BaseProactorEventLoop._start_serving

    def __init__(self, failure, guarded):
        super().__init__()
        failures = [failure]

        async def accept(listener):
            if failures:
                raise failures.pop()
            return await self.sock_accept(listener)

        def start(listener):
            return self.create_task(accept_next(accept, listener) if guarded else accept(listener))

        self._proactor, self._accept_futures = SimpleNamespace(accept=start), {}


@pytest.mark.parametrize(
    ("failure", "guarded", "survives"),
    [
        (NameDeletedError(), False, False),
        (NameDeletedError(), True, True),
        (ConnectionResetError(), True, True),
        (OSError(errno.EBADF, "The listener is broken"), True, False),
    ],
)
def test_a_client_that_resets_during_an_accept_leaves_the_listener_open(failure, guarded, survives):
    async def serves(listener):
        served = []
        await asyncio.start_server(lambda _, writer: served.append(writer.close()), sock=listener)
        await until(lambda: served or listener.fileno() == -1)
        return bool(served)

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()),
        asyncio.Runner(loop_factory=lambda: WindowsLoop(failure, guarded)) as runner,
    ):
        assert runner.run(serves(listener)) == survives
