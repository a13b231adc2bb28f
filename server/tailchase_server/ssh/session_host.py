"""The gateway's end of the process that runs the terminal client for each session."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from tailchase_shared.files import HOME_VARIABLE
from tailchase_shared.process import Child
from tailchase_shared.protocol.ssh import SESSION_HOST_MODULE, OpenSession, SessionOpened

# Drawing a first screen takes a core for a moment. Many at once would stall those who are playing.
_GAP_SECONDS = 0.15
# What Python needs to start. The rest may hold the server's passwords.
_INHERITED = (
    "HOME",
    "LD_LIBRARY_PATH",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONPYCACHEPREFIX",
    "PYTHONUSERBASE",
)


class SessionHost:
    """Opens sessions one at a time. The process starts again if it has died, and it is a new
    program, so neither it nor a session has ever held the gateway's keys."""

    def __init__(self) -> None:
        self._child: Child[SessionOpened] | None = None
        self._turn = asyncio.Lock()

    async def start(self) -> Child[SessionOpened]:
        if self._child is None or self._child.has_ended:
            env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            # Nothing can be read or written under that folder.
            env |= {HOME_VARIABLE: os.devnull, "PYTHONUTF8": "1"}
            self._child = await Child.start(SESSION_HOST_MODULE, SessionOpened, env=env)
        return self._child

    async def open(self, order: OpenSession, wanted: Callable[[], bool]) -> None:
        """Open the session, if it is still wanted when its turn comes. The terminal must stay open
        until this returns, or its path could come to mean another's."""
        async with self._turn:
            if wanted():
                with suppress(EOFError, OSError):
                    child = await self.start()
                    child.send(order)
                    await child.receive()
                await asyncio.sleep(_GAP_SECONDS)

    async def stop(self) -> None:
        if self._child is not None:
            await self._child.stop()
