"""One ssh connection, from its first byte to its one channel."""

import asyncio
from functools import partial
from typing import NamedTuple, Protocol

import asyncssh

from tailchase_server.net.addresses import Proxies
from tailchase_server.ssh.channel import GameChannel

# From connecting until a session starts. A person may have a passphrase to type meanwhile.
LOGIN_SECONDS = 60
# Checking a signature takes the time of the process that relays every session.
_MAX_KEY_CHECKS = 12


class Player(NamedTuple):
    user: str
    ip: str
    # Whose limits they count against.
    address: str
    # One that they have proved to be theirs.
    key: asyncssh.SSHKey | None


class Host(Protocol):
    """What a login needs of the gateway."""

    def accept(self, login: "Login") -> bool: ...

    def forget(self, login: "Login") -> None: ...

    async def play(self, player: Player, channel: GameChannel) -> None: ...


class Login(asyncssh.SSHServer):
    """Lets anyone in: with a key as that key's owner, and otherwise as a guest, with no prompt.

    It grants one session channel. asyncssh refuses every kind of forwarding unless told otherwise.
    """

    def __init__(self, host: Host, idle_seconds: float) -> None:
        self._host, self._idle_seconds = host, idle_seconds
        self._offered: asyncssh.SSHKey | None = None
        self._key_checks = 0
        self._player: Player | None = None
        self._has_channel = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._ip = conn.get_extra_info("peername", ("",))[0]
        self.address = Proxies(()).client_address(self._ip, ())
        self._deadline = asyncio.get_running_loop().call_later(LOGIN_SECONDS, conn.abort)
        if not self._host.accept(self):
            conn.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        self._host.forget(self)

    def public_key_auth_supported(self) -> bool:
        return self._key_checks < _MAX_KEY_CHECKS

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """asyncssh asks this before it has checked any signature, so the key is only a claim."""
        self._offered = key
        self._key_checks += 1
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """A client tries this once it has run out of keys. True admits it without a question."""
        self._offered = None
        return True

    def auth_completed(self) -> None:
        if self._player is None:
            user = self._connection.get_extra_info("username")
            self._player = Player(user, self._ip, self.address, self._offered)

    def session_requested(self) -> GameChannel | bool:
        if self._player is None or self._has_channel:
            return False
        self._has_channel = True
        return GameChannel(partial(self._play, self._player), self._idle_seconds)

    async def _play(self, player: Player, channel: GameChannel) -> None:
        self._deadline.cancel()
        await self._host.play(player, channel)
