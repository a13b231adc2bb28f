"""Keeping a node from running a room that another may have taken up."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Self

from tailchase_server.play.lobby import Lobby
from tailchase_server.recovery.saver import RoomSaver
from tailchase_server.room import interruptions
from tailchase_server.room.room import Room
from tailchase_server.store.node_lease import LEASE_SECONDS, NodeLease
from tailchase_server.store.results import StoreError

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.25
# A gap this long between two checks means that the process was frozen.
_FROZEN_SECONDS = 2.0


class LeaseGuard:
    """Inside `async with`, it halts rooms from the lapse of the node's lease until the database
    has said which are still its own.

    A node cannot tell an outage of the database from being cut off, and matches go on through an
    outage. But only a room's player can have it taken up elsewhere, so it is safe for as long as
    they are all here. A node that was frozen does not know who is here, and halts every room.
    """

    def __init__(self, lobby: Lobby, saver: RoomSaver, lease: NodeLease) -> None:
        self._lobby, self._saver, self._lease = lobby, saver, lease
        self._was_frozen = False
        # The last check at which the node was in no doubt.
        self._sure_at = time.monotonic()
        # It runs for as long as the node is in doubt.
        self._confirming: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        self._check(time.monotonic())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._timer.cancel()
        if self._confirming is not None:
            self._confirming.cancel()

    def _check(self, last_check: float) -> None:
        """A timer and not a task, so that after a freeze it runs before any room's task does."""
        now = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(CHECK_SECONDS, self._check, now)
        if not self._lease.held_since(last_check):
            self._was_frozen |= now - last_check > _FROZEN_SECONDS
            self._confirming = self._confirming or asyncio.create_task(self._confirm())
        if self._confirming is None:
            self._sure_at = now
            return
        for room in self._lobby.rooms:
            self._set_halted(room, self._was_frozen or self._saver.could_be_taken(room))

    async def _confirm(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            asked_at = time.monotonic()
            with suppress(StoreError):
                if self._lease.held_since(asked_at):
                    await self._saver.confirm()
                    # The next check must find no lapse either.
                    if self._lease.held_since(asked_at - CHECK_SECONDS):
                        break
        self._confirming, self._was_frozen = None, False
        for room in self._lobby.rooms:
            self._set_halted(room, False)

    def _set_halted(self, room: Room, halted: bool) -> None:
        if halted == room.halted:
            return
        if halted:
            log.info("Room %s is halted until this node is back in its site.", room.code)
            interruptions.halt(room, since=self._sure_at - LEASE_SECONDS)
        else:
            interruptions.end_halt(room, time.monotonic())
        self._lobby.driver(room).changed()
