"""The private server behind local play. It ends when its input closes, so it cannot outlive us."""

import asyncio
import json
import secrets
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from tailchase_client.address import Address
from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS

_MAX_LOG_BYTES = 1 << 20
_STOP_SECONDS = 5


def _log_file() -> Path:
    return data_folder() / "local-server.log"


def _open_log() -> BinaryIO:
    """For appending, since another game may be writing to it. A large one starts afresh."""
    _log_file().parent.mkdir(parents=True, exist_ok=True)
    log = _log_file().open("ab")
    if log.tell() > _MAX_LOG_BYTES:
        log.truncate(0)
    return log


def local_failure() -> TailchaseError:
    return TailchaseError(f"The local server failed. See {_log_file()}.")


class LocalServer:
    def __init__(self, bots: Sequence[str] = (), timeout_ms: int | None = None) -> None:
        """Starts it. `bots` are names, files or URLs; `ready` sets `bot_names` to match."""
        self.password = secrets.token_urlsafe()
        self.bot_names: tuple[str, ...] = ()
        self._answer: asyncio.Task[bytes] | None = None
        with ExitStack() as files:
            log: int = subprocess.DEVNULL
            with suppress(OSError):
                log = files.enter_context(_open_log()).fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tailchase_server.practice"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                # A closing terminal must not kill it before it has stopped its workers.
                start_new_session=True,
            )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._input, self._output = self._process.stdin, self._process.stdout
        timeout_ms = timeout_ms or DEFAULT_TIMEOUT_MS
        order = {"password": self.password, "bots": list(bots), "timeout_ms": timeout_ms}
        self._input.write(json.dumps(order).encode() + b"\n")

    @property
    def has_died(self) -> bool:
        """Whether it ended after giving its answer."""
        return self._answer is not None and self._process.poll() is not None

    async def ready(self) -> Address:
        """Raises TailchaseError if it could not start."""
        if self._answer is None:
            self._answer = asyncio.create_task(asyncio.to_thread(self._output.readline))
        line = await asyncio.shield(self._answer)
        answer = json.loads(line or "{}")
        if "port" not in answer:
            raise TailchaseError(answer["error"]) if "error" in answer else local_failure()
        self.bot_names = tuple(answer["bots"])
        return Address("127.0.0.1", answer["port"])

    def stop(self) -> None:
        self._input.close()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._output.close()
