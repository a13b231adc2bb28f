"""The rooms that a server is running."""

import asyncio
import logging
from collections.abc import Callable

from tailchase_server import metrics
from tailchase_server.play.driver import RoomDriver
from tailchase_server.play.overload import Overload
from tailchase_server.play.room_index import RoomIndex
from tailchase_server.room.room import Room

log = logging.getLogger(__name__)


class RunningRooms:
    """Gives each room a task for its driver, and counts it from `start` to `stop`."""

    def __init__(self, index: RoomIndex, on_failure: Callable[[Room], None]) -> None:
        """`on_failure` is given a room whose driver has raised, and must stop it."""
        self._index, self._on_failure = index, on_failure
        self.overload = Overload(lambda: index.size)
        # By code.
        self.drivers: dict[str, RoomDriver] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @property
    def tasks(self) -> list[asyncio.Task[None]]:
        return list(self._tasks.values())

    def start(self, driver: RoomDriver) -> None:
        """The room may be in any phase. No limit is checked."""
        room = driver.room
        self._index.add(room)
        self.overload.opened(room)
        self.drivers[room.code] = driver
        self._tasks[room.code] = asyncio.create_task(self._run(driver))
        metrics.ROOMS.inc()

    def stop(self, room: Room) -> None:
        self.drivers.pop(room.code).close()
        self._tasks.pop(room.code).cancel()
        self._index.remove(room)
        self.overload.closed(room)
        metrics.ROOMS.dec()

    async def drain(self) -> None:
        """Start no more matches. Returns when none is going on."""
        for driver in self.drivers.values():
            driver.drain()
        if self._tasks:
            await asyncio.wait(self.tasks)

    async def _run(self, driver: RoomDriver) -> None:
        try:
            await driver.run()
        except Exception:
            log.exception("Room %s failed.", driver.room.code)
            metrics.ROOM_FAILURES.inc()
            self._on_failure(driver.room)
