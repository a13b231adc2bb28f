"""The server behind local play, which runs as a child process of the client."""

import asyncio
import secrets
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.process import Child
from tailchase_shared.protocol.local import SERVER_MODULE, Answer, Failed, Start, Started

_MAX_LOG_BYTES = 1 << 20
STOP_SECONDS = 5


class LocalServer:
    """A server for this client alone. It starts when it is first needed, starts again if it has
    died, and cannot outlive the client."""

    def __init__(
        self,
        bots: Sequence[str] = (),
        timeout_ms: int | None = None,
        opening: Snapshot | None = None,
    ) -> None:
        """`bots` are names, files or URLs. Games start from `opening`, if there is one."""
        self.password = secrets.token_urlsafe()
        self._request = Start(self.password, tuple(bots), timeout_ms or DEFAULT_TIMEOUT_MS, opening)
        self._child: Child[Answer] | None = None
        self._starting = asyncio.Lock()

    async def start(self) -> None:
        """Start the process unless it is running, without waiting for it to listen."""
        async with self._starting:
            if self._child is None or self._child.has_ended:
                self._child = await start_server(SERVER_MODULE, Answer)
                self._child.send(self._request)
                self._answer = asyncio.create_task(_read_answer(self._child))

    async def ready(self) -> Started:
        """Wait until the server listens. Raises TailchaseError if it could not start."""
        await self.start()
        # A caller that gives up must leave the answer for the next one.
        answer = await asyncio.shield(self._answer)
        if isinstance(answer, Failed):
            raise TailchaseError(answer.message)
        return answer

    async def stop(self) -> None:
        """The server gets a few seconds to store its result and stop its workers."""
        if self._child is not None:
            await self._child.stop(STOP_SECONDS)


async def start_server(module: str, answers: Any) -> Child[Any]:
    """Start a server whose errors go to the log, where they cannot spoil the screen."""
    with ExitStack() as files:
        log: int = subprocess.DEVNULL
        with suppress(OSError):
            log = files.enter_context(_open_log()).fileno()
        return await Child.start(module, answers, stderr=log)


def failure_message() -> str:
    return f"The local server failed. See {log_file()}."


async def _read_answer(child: Child[Answer]) -> Answer:
    try:
        return await child.receive()
    except EOFError:
        return Failed(failure_message())


def log_file() -> Path:
    return data_folder() / "local-server.log"


def _open_log() -> BinaryIO:
    """Open it for appending, since another client may be using it. A large log is emptied."""
    log_file().parent.mkdir(parents=True, exist_ok=True)
    log = log_file().open("ab")
    if log.tell() > _MAX_LOG_BYTES:
        log.truncate(0)
    return log
