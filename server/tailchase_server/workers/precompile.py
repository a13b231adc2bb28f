"""Running the compiler's process beside a server."""

import asyncio
import logging
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from tailchase_server.search.cache_folder import cache_folder, check_writable, is_complete
from tailchase_shared.process import Child

log = logging.getLogger(__name__)

COMPILER_MODULE = "tailchase_server.workers.compiler"


@asynccontextmanager
async def precompiling() -> AsyncIterator[None]:
    """Compile whatever the cache lacks, at low priority, until the block ends."""
    task = asyncio.create_task(_precompile())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _precompile() -> None:
    if await asyncio.to_thread(is_complete):
        return
    try:
        await asyncio.to_thread(check_writable)
    except OSError as error:
        log.warning(
            "Cannot write to %s: %s. Matches will wait for bots to compile after every start. "
            "Set NUMBA_CACHE_DIR to a folder that can be written.",
            cache_folder(),
            error.strerror,
        )
        return
    log.info("Compiling the bots in the background.")
    with suppress(OSError):
        if await _run_compiler() == 0:
            log.info("The bots are compiled.")
            return
    log.warning("Compiling in the background failed. Each bot will compile on its first use.")


async def _run_compiler() -> int:
    """Its exit status. Raises OSError."""
    child = await Child[None].start(
        COMPILER_MODULE, None, background=True, stderr=subprocess.DEVNULL
    )
    try:
        return await child.wait()
    finally:
        if not child.has_ended:
            await child.stop()
