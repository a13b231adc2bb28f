"""Putting a server together from its options."""

import asyncio
import logging
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from tailchase_server.bots.roster import Roster
from tailchase_server.cli.invitation import public_address
from tailchase_server.cli.ladder_terms import ladder_terms
from tailchase_server.cli.options import Options
from tailchase_server.cluster.site import Site
from tailchase_server.controllers.factory import BotFactory, preload
from tailchase_server.ladder.key import KEY_FILE, server_key
from tailchase_server.ladder.lease import LadderLease
from tailchase_server.ladder.records import Records
from tailchase_server.ladder.service import LadderService
from tailchase_server.net.admission import Admission, AdmissionRules
from tailchase_server.net.listener import listen
from tailchase_server.net.origins import Origins, machine_names
from tailchase_server.net.page import Page
from tailchase_server.net.routes import Routes
from tailchase_server.net.session import SessionPolicy, Sessions
from tailchase_server.net.tls import certificate_names, tls_context
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.play.daily_courses import drawing_ahead
from tailchase_server.play.lobby import SHUTTING_DOWN, Lobby
from tailchase_server.play.quotas import Quotas, RoomLimits
from tailchase_server.play.seat_controllers import SeatControllers
from tailchase_server.play.tick_loop import AiBudget
from tailchase_server.recovery.finder import RoomFinder
from tailchase_server.recovery.guard import LeaseGuard
from tailchase_server.recovery.saver import RoomSaver
from tailchase_server.room.policy import RoomPolicy
from tailchase_server.scores.counting import LOCAL_IDENTITY, CountingRules
from tailchase_server.scores.scorekeeper import LocalScorekeeper, Scorekeeper
from tailchase_server.ssh.messages import SshRules, Start
from tailchase_server.ssh.supervisor import check_ssh_is_available, run_gateway
from tailchase_server.store.client import StoreClient
from tailchase_server.store.messages import Open, Opened, Setup
from tailchase_server.store.monitor import StorageMonitor
from tailchase_server.store.room_messages import Process
from tailchase_server.store.spool import RoomSpool, Spool, spool_beside
from tailchase_server.workers.pool import WorkerPool
from tailchase_server.workers.precompile import precompiling
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.protocol.messages import Feature, Notice
from tailchase_shared.protocol.sites import node_url

log = logging.getLogger(__name__)

# Apart, so that hosting a server does not publish the host's own games.
SERVER_FILE = "server.db"
LOCAL_FILE = "scores.db"
_SAVED = "Matches are saved, and go on when it is back."
PAGE_FOLDER = Path(str(resources.files("tailchase_web"))) / "static"


LadderMaker = Callable[[ConnectedBots, BotFactory], LadderService]


@dataclass(frozen=True)
class Storage:
    """The parts of a server that use its database. A local server has only the first."""

    scores: Scorekeeper
    site: Site | None = None
    make_ladder: LadderMaker | None = None
    saver: RoomSaver | None = None
    # What the health check says is wrong.
    problems: Callable[[], list[str]] = list


@dataclass(frozen=True)
class Server:
    """A server that is running."""

    address: str
    port: int
    ssh_port: int | None
    lobby: Lobby
    admission: Admission
    pool: WorkerPool
    drain_seconds: float
    ladder: LadderService | None

    async def drain(self) -> None:
        """Admit nobody new, and give running matches their time to finish."""
        seconds = self.drain_seconds
        plan = f"Matches have {seconds:g} s to finish, or are saved." if seconds else _SAVED
        log.info("Draining. %s", plan)
        if self.ladder is not None:
            self.ladder.drain()
        for client in self.lobby.clients.values():
            client.send(Notice(f"{SHUTTING_DOWN} {plan}"))
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.lobby.drain()


@asynccontextmanager
async def run_server(
    options: Options,
    roster: Roster,
    storage: Storage,
    room_policy: RoomPolicy,
    session_policy: SessionPolicy,
    *,
    max_sockets: int = sys.maxsize,
) -> AsyncIterator[Server]:
    """Raises TailchaseError if it cannot start."""
    preload(roster)
    scores, site, saver = storage.scores, storage.site, storage.saver
    tls = tls_context(options.tls_cert, options.tls_key)
    admission = Admission(options.part(AdmissionRules), max_sockets)
    # On a player's own computer, no room needs protecting from another.
    shared = not session_policy.practice
    pool = WorkerPool(options.workers, favour_live=shared)
    async with AsyncExitStack() as stack:
        factory = await stack.enter_async_context(BotFactory(pool))
        if shared:
            await stack.enter_async_context(drawing_ahead())
        lobby = _lobby(options, roster, storage, room_policy, pool, factory, shared=shared)
        finder = await _attach(storage, lobby)
        ladder = None if storage.make_ladder is None else storage.make_ladder(lobby.bots, factory)
        features = _features(options, room_policy, lobby.bots, ladder)
        policy = replace(session_policy, bots=roster.describe(), features=features)
        sessions = Sessions(policy, admission, lobby, scores, site, ladder, finder)
        routes = Routes(admission, *_web(options, site), lambda: lobby.draining, storage.problems)
        # It closes after the listener, so that ssh players too see how their matches ended.
        ssh = await stack.enter_async_context(AsyncExitStack())
        relay, ssh_port = _relay_socket(options, ssh), None
        address, port = await stack.enter_async_context(
            listen(options.host, options.port, tls, admission, routes, sessions, site, relay)
        )
        if saver is not None:
            # Servers on several machines may share a database, and all listen on 0.0.0.0.
            saver.listening_at(site.url if site else f"{socket.gethostname()} {address}:{port}")
        if relay is not None:
            shown = public_address(options, address, port)
            order = Start(options.part(SshRules), str(_data_folder(options)), relay, shown)
            ssh_port = await ssh.enter_async_context(run_gateway(order))
        if site is not None:
            await stack.enter_async_context(site)
        if not options.no_precompile:
            await stack.enter_async_context(precompiling())
        # In reverse: rooms close, and their results reach players who are still connected.
        stack.push_async_callback(scores.settle)
        stack.push_async_callback(lobby.close)
        if saver is not None:
            await stack.enter_async_context(saver)
            if site is not None:
                await stack.enter_async_context(LeaseGuard(lobby, saver, site.lease))
        if ladder is not None:
            # Not before listening, or a server that cannot start might take the lease.
            await stack.enter_async_context(ladder)
        yield Server(address, port, ssh_port, lobby, admission, pool, options.drain_seconds, ladder)


@asynccontextmanager
async def open_host_store(
    options: Options, roster: Roster, *, saves_rooms: bool = True
) -> AsyncIterator[Storage]:
    """It waits for the database, and raises TailchaseError if results could not be stored."""
    try:
        url = options.public_url and node_url(options.public_url)
    except TailchaseError as error:
        raise SettingsError(f"--public-url: {error}") from None
    terms = ladder_terms(options) if options.ladder else None
    store = StoreClient(Setup(str(_data_folder(options) / SERVER_FILE), options.database))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(store.close)
        opened = await store.ask(Open(url), Opened, None)
        spool = Spool(Path(opened.spool))
        monitor = await stack.enter_async_context(StorageMonitor(store, spool))
        log.info("Results go to %s.", opened.name)
        run, site = secrets.token_hex(8), None
        if opened.node is not None:
            site = Site(store, opened.node, Process(run, url), opened.private_key)
        saver = RoomSaver(store, RoomSpool(spool), run) if saves_rooms else None
        rules = CountingRules(replaced=roster.replaced)
        scores = Scorekeeper(store, spool, rules, saver.room_after if saver else lambda _: None)
        stack.push_async_callback(scores.close)
        make_ladder = None
        if terms is not None:
            shared = None if site is None else site.ladder_secret
            key = server_key(options.ladder_key, options.password, _data_folder(options), shared)
            if not options.ladder_key.strip():
                log.info("The ladder's key is in %s.", _data_folder(options) / KEY_FILE)
            lease = LadderLease(store, url)
            records = Records(store, spool, lease, options.ladder_storage_mb * 1_000_000)
            make_ladder = partial(LadderService, terms, records, lease, key)
        yield Storage(scores, site, make_ladder, saver, lambda: monitor.problems)


@asynccontextmanager
async def open_local_store(
    options: Options, roster: Roster, *, resumed: bool = False
) -> AsyncIterator[Storage]:
    file = _data_folder(options) / LOCAL_FILE
    store = StoreClient(Setup(str(file)))
    own_bots = frozenset(kind.name.lower() for kind in roster if kind.external)
    rules = CountingRules(own_bots, LOCAL_IDENTITY, resumed=resumed)
    scores = LocalScorekeeper(store, spool_beside(file), rules)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(store.close)
        stack.push_async_callback(scores.close)
        yield Storage(scores)


def _lobby(
    options: Options,
    roster: Roster,
    storage: Storage,
    policy: RoomPolicy,
    pool: WorkerPool,
    factory: BotFactory,
    *,
    shared: bool,
) -> Lobby:
    bots = ConnectedBots(options.max_connected_bots if shared else 0, roster)
    quotas = Quotas(options.part(RoomLimits), roster, bots, pool, shared=shared)
    controllers, budget = SeatControllers(roster, bots, factory), AiBudget(options.max_ai_moves)
    code_suffix = storage.site.mark if storage.site else ""
    return Lobby(policy, quotas, controllers, budget, storage.scores, bots, code_suffix)


async def _attach(storage: Storage, lobby: Lobby) -> RoomFinder | None:
    """Have the saver and the site follow the lobby's rooms. Raises StoreError."""
    site, saver, finder = storage.site, storage.saver, None
    if saver is not None:
        await saver.attach(lobby)
        finder = RoomFinder(saver, lobby, site.lease if site else None)
    if site is not None:
        site.attach(lobby, finder.expect_players if finder else lambda: None)
    return finder


def _features(
    options: Options, rooms: RoomPolicy, bots: ConnectedBots, ladder: LadderService | None
) -> tuple[Feature, ...]:
    lacking = {
        Feature.PAGE: options.no_web,
        Feature.CONFIGURE: rooms.opening is not None,
        Feature.DIAL_IN: not bots.limit,
        Feature.LADDER: ladder is None,
    }
    return tuple(feature for feature in Feature if not lacking.get(feature))


def _web(options: Options, site: Site | None) -> tuple[Origins, Page | None]:
    nodes: Callable[[], tuple[str, ...]] = site.node_urls if site else tuple
    sources: Callable[[], tuple[str, ...]] = site.page_sources if site else tuple
    if options.no_web:
        return Origins(options.allow_origin, None, sources), None
    names = (*machine_names(), options.host, *certificate_names(options.tls_cert))
    return Origins(options.allow_origin, names, sources), Page(PAGE_FOLDER, nodes)


def _relay_socket(options: Options, stack: AsyncExitStack) -> str | None:
    """A path that only this user can reach, if the server takes ssh. Raises SettingsError."""
    if options.ssh_port is None:
        return None
    check_ssh_is_available()
    return str(Path(stack.enter_context(TemporaryDirectory(prefix="tailchase-")), "socket"))


def _data_folder(options: Options) -> Path:
    # Path's own expanduser raises on ~unknown.
    return Path(os.path.expanduser(options.data_dir) or data_folder()).absolute()  # noqa: PTH111
