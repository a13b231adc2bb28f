"""Opening and closing sessions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from tailchase_client.net.hosted_server import HostedServer
from tailchase_client.net.local_server import LocalServer
from tailchase_client.net.session import Session
from tailchase_client.storage.preferences import PreferenceStore
from tailchase_client.storage.recorder import Recorder
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.messages import Scores


class Connector:
    """Opens sessions under the player's current name. Closing it ends those that are still open
    before it stops its own servers, so no replay or result is lost."""

    def __init__(
        self,
        store: PreferenceStore,
        local_server: LocalServer,
        password: str | None = None,
        ca_file: Path | None = None,
        record_to: Path | None = None,
    ) -> None:
        self._store, self._local_server = store, local_server
        self._password, self._ca_file, self._record_to = password, ca_file, record_to
        self._sessions: set[Session] = set()
        self._hosted_server = HostedServer()

    @asynccontextmanager
    async def session(
        self, address: Address | None, password: str | None = None, *, record: bool = True
    ) -> AsyncIterator[Session]:
        """A session with that server, or with the local one if there is no address. `password`
        takes the place of the one on the command line. Raises TailchaseError."""
        async with self._open(await self._login(address, password), record=record) as session:
            yield session

    @asynccontextmanager
    async def hosting(self, lan_address: str) -> AsyncIterator[tuple[HostedServer, Session]]:
        """A server that is open to the local network until the block ends, and the host's session
        with it. Raises TailchaseError."""
        server, name = self._hosted_server, self._store.current.name
        try:
            port = await server.start(name)
            login = Login(Address("127.0.0.1", port), name, hosted_at=Address(lan_address, port))
            async with self._open(login, record=True) as session:
                yield server, session
        finally:
            await server.stop()

    async def warm_up(self) -> None:
        """Start the local server before it is needed, so that it compiles the bots meanwhile."""
        await self._local_server.start()

    async def scores(self, address: Address | None) -> Scores:
        async with self.session(address, record=False) as session:
            return await session.scores()

    async def aclose(self) -> None:
        for session in list(self._sessions):
            await session.close()
        await self._hosted_server.stop()
        await self._local_server.stop()

    @asynccontextmanager
    async def _open(self, login: Login, *, record: bool) -> AsyncIterator[Session]:
        session = await Session(login).open()
        self._sessions.add(session)
        try:
            if record:
                session.recorder = Recorder(self._store.current.replays, self._record_to)
            yield session
        finally:
            await session.close()
            self._sessions.discard(session)

    async def _login(self, address: Address | None, password: str | None) -> Login:
        name, local = self._store.current.name, self._local_server
        if address is not None:
            return Login(address, name, password or self._password, self._ca_file)
        address = Address("127.0.0.1", (await local.ready()).port)
        return Login(address, name, local.password, local=True)
