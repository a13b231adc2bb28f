"""Deciding which one of the servers that share a database runs the ladder."""

import asyncio
import logging
import secrets
import time
from contextlib import suppress
from typing import Self

from tailchase_server.store.client import StoreClient
from tailchase_server.store.ladder_messages import LEASE_SECONDS, Lease, ReleaseLease, RenewLease
from tailchase_server.store.results import StoreError

log = logging.getLogger(__name__)

RENEW_SECONDS = 1.0
# An outage lets the lease lapse. Afterwards its holder has this many turns to renew it first.
_TURNS_YIELDED = 3
_RELEASE_SECONDS = 2.0


class LadderLease:
    """Holds the lease inside `async with`, or stands by to take it when its holder stops.

    The database checks the lease in every write, so a holder that is frozen or cut off, and still
    believes that it runs the ladder, can do no harm. A single server gets the lease at once.
    """

    def __init__(self, store: StoreClient, url: str) -> None:
        """`url` is this node's address, or empty if the server is no node of a site."""
        self._store = store
        # Tells this process from every other, in the database.
        self.run = secrets.token_hex(8)
        self._own = Lease(self.run, url)
        self._holder: Lease | None = None
        self._sure_until = 0.0
        self._acquired, self._lost = asyncio.Event(), asyncio.Event()

    async def __aenter__(self) -> Self:
        """Raises StoreError."""
        await self._renew(RenewLease(self._own, first=True), None)
        self._task = asyncio.create_task(self._keep_renewing())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._task.cancel()
        with suppress(StoreError):
            await self._store.ask(ReleaseLease(self.run), type(None), _RELEASE_SECONDS)

    @property
    def is_sure(self) -> bool:
        """Whether it was renewed so lately that no other server can have taken it."""
        return time.monotonic() < self._sure_until

    async def acquired(self) -> None:
        await self._acquired.wait()

    async def lost(self) -> None:
        """Wait until another server is known to have taken it. An outage alone does not lose it."""
        await self._lost.wait()

    def elsewhere(self) -> str | None:
        """The address of the node that runs the ladder, unless that is this one."""
        url = "" if self._holder is None else self._holder.url
        return None if url in ("", self._own.url) else url

    async def _keep_renewing(self) -> None:
        to_yield = 0
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            try:
                await self._renew(RenewLease(self._own, take=to_yield <= 0), LEASE_SECONDS)
            except StoreError:
                # The storage monitor reports outages.
                to_yield = _TURNS_YIELDED
            else:
                to_yield -= 1

    async def _renew(self, request: RenewLease, patience: float | None) -> None:
        # From before the request, so that this process doubts the lease before the database does.
        asked_at = time.monotonic()
        before = self._holder
        self._holder = await self._store.ask(request, Lease | None, patience)  # type: ignore[arg-type]
        if self._holder == self._own:
            self._sure_until = asked_at + LEASE_SECONDS
            self._lost.clear()
            self._acquired.set()
        else:
            self._sure_until = 0.0
            self._acquired.clear()
            self._lost.set()
        if self._holder not in (before, None):
            elsewhere = self.elsewhere() or "Another server with this database"
            log.info("%s runs the ladder.", "This server" if self._acquired.is_set() else elsewhere)
