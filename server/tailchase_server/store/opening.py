"""Giving a server its store."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from tailchase_server.play.venue import Venue
from tailchase_server.store.courier import Courier
from tailchase_server.store.requests import Open, Opened, Setup
from tailchase_server.store.scorekeeper import Scorekeeper
from tailchase_server.store.site import Site
from tailchase_server.store.spool import Spool, spool_beside
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.protocol.sites import node_url

log = logging.getLogger(__name__)

# Apart, so that hosting a server does not publish the host's own games.
SERVER_FILE = "server.db"
PRACTICE_FILE = "scores.db"


@asynccontextmanager
async def open_store(venue: Venue) -> AsyncIterator[None]:
    """A host waits for the database and gets a TailchaseError if it is unusable. Local play starts
    at once, and goes on without it."""
    file = _folder(venue.options.data_dir) / (PRACTICE_FILE if venue.practice else SERVER_FILE)
    courier = Courier(Setup(str(file), venue.options.database))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(courier.close)
        spool = spool_beside(file) if venue.practice else await _connect(venue, courier)
        venue.scores = Scorekeeper(venue, courier, spool)
        stack.push_async_callback(venue.scores.close)
        yield


def _folder(chosen: str) -> Path:
    # Path's own expanduser raises on ~unknown.
    return Path(os.path.expanduser(chosen) or data_folder()).absolute()  # noqa: PTH111


async def _connect(venue: Venue, courier: Courier) -> Spool:
    try:
        url = venue.options.public_url and node_url(venue.options.public_url)
    except TailchaseError as error:
        raise SettingsError(f"--public-url: {error}") from None
    opened = await courier.ask(Open(url), Opened, None)
    spool = Spool(Path(opened.spool))
    try:
        spool.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SettingsError(
            f"--data-dir: cannot create {spool.folder}: {error.strerror}."
        ) from None
    log.info("Results go to %s.", opened.name)
    if opened.node is not None:
        venue.site = Site(courier, opened.node, url, opened.private_key)
    return spool
