"""What a run of the client owns: its settings, its sessions and its private server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from msgspec.structs import replace

from tailchase_client.address import Address
from tailchase_client.dialling import Login
from tailchase_client.local_server import LocalServer
from tailchase_client.preferences import (
    RECENT_SERVERS,
    Preferences,
    load_preferences,
    save_preference,
)
from tailchase_client.recording import Recorder
from tailchase_client.session import Session


class Launcher:
    def __init__(
        self,
        preferences: Preferences,
        *,
        password: str | None = None,
        ca_file: Path | None = None,
        record_to: Path | None = None,
        local_server: LocalServer | None = None,
    ) -> None:
        self.preferences = preferences
        self._password, self._ca_file, self._record_to = password, ca_file, record_to
        self._local_server = local_server or LocalServer()
        self._sessions: set[Session] = set()

    def save(self, key: str, value: object) -> None:
        """Use a setting from now on. Raises SettingsError if it could not also be stored."""
        self.preferences = replace(self.preferences, **{key: value})
        save_preference(key, value)

    def remember(self, address: Address) -> None:
        """Raises SettingsError."""
        # From the file, since another client may have added to it.
        servers = dict.fromkeys((str(address), *load_preferences().servers))
        self.save("servers", tuple(servers)[:RECENT_SERVERS])

    @asynccontextmanager
    async def visit(
        self, address: Address | None, password: str | None = None, *, record: bool = True
    ) -> AsyncIterator[Session]:
        """A session with that server, or with the private one. `password` takes the place of the
        one on the command line. Raises TailchaseError."""
        session = await Session(await self._login(address, password)).open()
        self._sessions.add(session)
        try:
            if record:
                session.recorder = Recorder(self.preferences.replays, self._record_to)
            yield session
        finally:
            await self._end(session)

    async def close(self) -> None:
        for session in list(self._sessions):
            await self._end(session)
        await self._local_server.stop()

    async def _login(self, address: Address | None, password: str | None) -> Login:
        name = self.preferences.name
        if address is not None:
            return Login(address, name, password or self._password, self._ca_file)
        server = self._local_server
        address = Address("127.0.0.1", (await server.ready()).port)
        return Login(address, name, server.password, private=True)

    async def _end(self, session: Session) -> None:
        if session.recorder is not None:
            session.recorder.close()
        await session.close()
        self._sessions.discard(session)
