"""One node's part in a site."""

import asyncio
import hmac
import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from tailchase_server.play.client import Client
from tailchase_server.play.codes import node_mark, node_mark_in
from tailchase_server.play.lobby import Lobby
from tailchase_server.room.room import Room
from tailchase_server.room.views import room_summary
from tailchase_server.store.client import StoreClient
from tailchase_server.store.messages import (
    SILENCE_SECONDS,
    Directory,
    Heartbeat,
    Peer,
    Retire,
    Status,
)
from tailchase_server.store.node_lease import NodeLease
from tailchase_server.store.results import StoreError
from tailchase_server.store.room_messages import KEEP_SECONDS, PINNED_SECONDS, Process
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.dial_in import EnterBot
from tailchase_shared.protocol.ladder import LadderRequest
from tailchase_shared.protocol.messages import Create, Join, Message, Nodes, Offer, Quick, Rooms
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import Phase, RoomSummary
from tailchase_shared.protocol.sites import Signer

log = logging.getLogger(__name__)

BEAT_SECONDS = 1.0
# Clients can ask for a beat, but cannot bring two closer than this.
_LEAST_GAP_SECONDS = 0.2
# How long a request, or a node that is stopping, waits for the directory.
_PATIENCE_SECONDS = 1.0
_SENDS_AT_ONCE = 100
# While the ladder's node restarts, bots must keep trying it, and not settle on a node without one.
_LADDER_REMEMBERED_SECONDS = 300.0


class Site:
    """Keeps this node in the site's directory inside `async with`, and routes requests.

    It decides from the directory as it last read it, so no request needs the database.
    """

    _lobby: Lobby

    def __init__(self, store: StoreClient, node: int, process: Process, private_key: bytes) -> None:
        url = process.address
        self._store, self._node, self.url, self._run = store, node, url, process.run
        self.mark = node_mark(node)
        self._signer = Signer(private_key, url)
        # The same on every node, so that the host's key works whichever runs the ladder.
        self.ladder_secret = hmac.digest(private_key, b"tailchase ladder key", "sha256")
        # They outlast the database, so that codes still lead to their nodes while it is down.
        self._peers: tuple[Peer, ...] = ()
        self._ladder_url, self._ladder_seen_at = "", 0.0
        self._nodes = encode(Nodes((url,)))
        self._changed: set[str] = set()
        # Whether the directory has had every change so far.
        self._in_step = False
        self._beat_at = time.monotonic()
        self.lease = NodeLease()
        # When each of the nodes that have left the directory did so.
        self._departures: dict[str, float] = {}
        self._hurry = asyncio.Event()
        self._next_reading = asyncio.Event()

    def attach(self, lobby: Lobby, on_departure: Callable[[], None]) -> None:
        """`on_departure` is called when another node has gone."""
        self._lobby, self._on_departure = lobby, on_departure
        lobby.watchers.append(self._room_changed)

    async def __aenter__(self) -> Self:
        """Raises StoreError."""
        await self._beat(first=True)
        self._task = asyncio.create_task(self._keep_beating())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._task.cancel()
        with suppress(StoreError):
            await self._store.ask(Retire(self._node, self._run), type(None), _PATIENCE_SECONDS)

    def prove(self, challenge: str) -> str:
        return self._signer.prove(challenge)

    def node_urls(self) -> tuple[str, ...]:
        """This node's address, and then those of the others as last seen."""
        return (self.url, *(peer.url for peer in self._peers))

    def page_sources(self) -> tuple[str, ...]:
        """The nodes whose pages may connect. A page outlives its node, and comes for its room."""
        return (*self.node_urls(), *self._gone_within(KEEP_SECONDS))

    def _gone_within(self, seconds: float) -> list[str]:
        since, listed = time.monotonic() - seconds, self.node_urls()
        return [url for url, at in self._departures.items() if at > since and url not in listed]

    @property
    def knows_ladder(self) -> bool:
        """Whether another node runs a ladder, or did lately."""
        return self._ladder_url not in ("", self.url)

    def greet(self, client: Client) -> None:
        # A client of the first release can resume only at its own node, and goes on trying that
        # one for as long as the others list it.
        if client.first_release and (gone := self._gone_within(PINNED_SECONDS)):
            client.send(Nodes((*self.node_urls(), *gone)))
        else:
            client.deliver(self._nodes)

    async def prepare_for(self, request: Message) -> None:
        """Read the directory again if it may be too old to place this request."""
        unknown = (
            isinstance(request, Join) and self._is_foreign(request) and not self._host(request)
        )
        if (unknown or (isinstance(request, Quick) and not request.stay)) and self._in_step:
            self._hurry.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._next_reading.wait()

    def elsewhere(self, request: Message) -> str | None:
        """The address of the node that should serve this request, unless it is this one."""
        if isinstance(request, EnterBot | LadderRequest):
            return self._ladder_url if self.knows_ladder else None
        peer = None
        if isinstance(request, Join):
            peer = self._host(request) if self._is_foreign(request) else None
        elif isinstance(request, Create) and (challenged := self._with_bot_of(request)):
            peer = challenged
        elif isinstance(request, Quick) and not request.stay and not self._status().quick:
            peer = self._with_quick_match() or self._least_loaded()
        elif isinstance(request, Create) and not request.stay:
            peer = self._least_loaded()
        return None if peer is None else peer.url

    @property
    def _silent(self) -> bool:
        return time.monotonic() - self._beat_at > SILENCE_SECONDS

    def _room_changed(self, room: Room) -> None:
        if room.options.private:
            return
        self._changed.add(room.code)
        # People who enter through different nodes should find each other without delay.
        if room.phase is Phase.WAITING and room.free_seats:
            self._hurry.set()

    def _is_foreign(self, request: Join) -> bool:
        """A room that was taken up here still has its first node's mark."""
        named = node_mark_in(request.code) not in ("", self.mark)
        return named and self._lobby.find(request.code) is None

    def _host(self, request: Join) -> Peer | None:
        mark = node_mark_in(request.code)
        return next((peer for peer in self._peers if node_mark(peer.node) == mark), None)

    def _with_bot_of(self, request: Create) -> Peer | None:
        """A bot that has dialled in plays only on the node that it is connected to."""
        wanted = {name_key(name) for name in request.options.bots}
        hosts = (p for p in self._peers if any(name_key(b.name) in wanted for b in p.status.bots))
        return next(hosts, None)

    def _with_quick_match(self) -> Peer | None:
        return None if self._silent else next((p for p in self._peers if p.status.quick), None)

    def _least_loaded(self) -> Peer | None:
        willing = [peer for peer in self._peers if peer.status.takes_rooms and not self._silent]
        # Ties fall by chance, or every node would send its rooms to the same one.
        peer = min(willing, key=lambda peer: (peer.status.load, random.random()), default=None)
        own = self._status()
        if peer is None or (own.takes_rooms and own.load <= peer.status.load):
            return None
        # A room and its creator, until the next heartbeat knows better.
        peer.status.load += 2
        return peer

    def _status(self) -> Status:
        rooms = self._lobby.index
        if self._lobby.draining:
            return Status()
        return Status(
            load=rooms.size,
            public_rooms=rooms.public,
            takes_rooms=self._lobby.takes_rooms,
            quick=bool(rooms.quick),
            seeking=bool(rooms.seekers),
            online=self._lobby.online,
            bots=self._lobby.bots.describe(),
        )

    async def _keep_beating(self) -> None:
        failing = False
        while True:
            await asyncio.sleep(_LEAST_GAP_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS - _LEAST_GAP_SECONDS):
                    await self._hurry.wait()
            self._hurry.clear()
            read, self._next_reading = self._next_reading, asyncio.Event()
            try:
                await self._beat(first=False)
            except StoreError as error:
                if not failing:
                    log.warning("This node cannot report to its site. %s", error)
                failing = True
                if self._silent:
                    self._show(Directory())
            else:
                if failing:
                    log.info("This node reports to its site again.")
                failing = False
            read.set()

    async def _beat(self, *, first: bool) -> None:
        whole, asked_at = not self._in_step, time.monotonic()
        changed, closed = self._news(whole)
        news = Heartbeat(self._node, self._run, self._status(), changed, closed, whole, first)
        try:
            directory = await self._store.ask(news, Directory, SILENCE_SECONDS)
        except StoreError:
            self._in_step = False
            raise
        self._in_step = not self._silent
        for url in {peer.url for peer in self._peers} - {peer.url for peer in directory.peers}:
            self._departures[url] = time.monotonic()
            self._on_departure()
        self._beat_at, self._peers = asked_at, directory.peers
        self.lease.renew(asked_at)
        if directory.ladder or self._beat_at - self._ladder_seen_at > _LADDER_REMEMBERED_SECONDS:
            self._ladder_url, self._ladder_seen_at = directory.ladder, self._beat_at
        self._show(directory)
        await self._announce_nodes()

    def _show(self, directory: Directory) -> None:
        others = [peer.status for peer in directory.peers]
        total, online = sum(one.public_rooms for one in others), sum(one.online for one in others)
        bots = tuple(bot for one in others for bot in one.bots)
        self._lobby.listing.show_remote(Rooms(directory.rooms, total, online, bots))
        waiting = any(one.quick for one in others)
        seeking = waiting or any(one.seeking for one in others)
        self._lobby.offers.show_remote(Offer(seeking, waiting=waiting))

    def _news(self, whole: bool) -> tuple[tuple[RoomSummary, ...], tuple[str, ...]]:
        """The public rooms that changed, and the codes of those that closed."""
        codes, self._changed = self._changed, set()
        if whole:
            return tuple(self._lobby.index.summaries()), ()
        rooms = {code: self._lobby.find(code) for code in codes}
        changed = tuple(room_summary(room) for room in rooms.values() if room is not None)
        return changed, tuple(code for code, room in rooms.items() if room is None)

    async def _announce_nodes(self) -> None:
        frame = encode(Nodes(self.node_urls()))
        if frame != self._nodes:
            self._nodes = frame
            for sent, client in enumerate(list(self._lobby.clients.values()), 1):
                client.deliver(frame)
                if sent % _SENDS_AT_ONCE == 0:
                    await asyncio.sleep(0)
