"""The server's end of its ssh gateway, which is a process of its own so that no key exchange or
terminal output can delay a tick."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec

from msgspec.structs import replace

from tailchase_server.ssh.messages import GATEWAY_MODULE, Answer, Failed, Start
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.process import Child

log = logging.getLogger(__name__)

_STOP_SECONDS = 8
_RESTART_SECONDS = 1


def check_ssh_is_available() -> None:
    """Raises SettingsError."""
    if sys.platform == "win32":
        raise SettingsError("--ssh-port is not available on Windows. Use WSL or Docker for it.")
    if find_spec("asyncssh") is None:
        raise SettingsError('--ssh-port needs the ssh extra. Install it with: pip install ".[ssh]"')


@asynccontextmanager
async def run_gateway(order: Start) -> AsyncIterator[int]:
    """Keep a gateway running until the block ends, and give it the port. Raises TailchaseError."""
    gateway, port = await _start(order)
    again = replace(order, rules=replace(order.rules, ssh_port=port))

    async def restart_when_lost() -> None:
        nonlocal gateway
        while True:
            with suppress(EOFError):
                await gateway.receive()
            await asyncio.sleep(_RESTART_SECONDS)
            log.error("The ssh gateway has ended, and is being started again.")
            try:
                gateway, _ = await _start(again)
            except TailchaseError as error:
                log.error("Nobody can join by ssh until the server is restarted. %s", error)
                return

    watching = asyncio.create_task(restart_when_lost())
    try:
        yield port
    finally:
        watching.cancel()
        await gateway.stop(_STOP_SECONDS)


async def _start(order: Start) -> tuple[Child[Answer], int]:
    gateway: Child[Answer] = await Child.start(GATEWAY_MODULE, Answer)
    gateway.send(order)
    answer: Answer = Failed("The ssh gateway could not start.")
    with suppress(EOFError):
        answer = await gateway.receive()
    if isinstance(answer, Failed):
        await gateway.stop()
        raise TailchaseError(answer.message)
    return gateway, answer.port
