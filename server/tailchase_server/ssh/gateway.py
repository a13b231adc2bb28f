"""The ssh listener, and its limits."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import asyncssh

from tailchase_server.net.addresses import TokenBuckets
from tailchase_server.net.listener import cannot_listen
from tailchase_server.play.lobby import SHUTTING_DOWN
from tailchase_server.ssh.channel import GameChannel
from tailchase_server.ssh.keys import Keys
from tailchase_server.ssh.login import Login, Player
from tailchase_server.ssh.messages import Start
from tailchase_server.ssh.session_host import SessionHost
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.ssh import OpenSession, Relay

log = logging.getLogger(__name__)

# Connections beyond a limit that may still log in, to hear why they are refused.
_SPARE = 16
_LOGINS_PER_SECOND = 1
_KEEPALIVE_SECONDS = 15
_STOP_POLL_SECONDS = 0.05


class Gateway:
    """Gives each ssh login a session, within the limits. Connections count from their first byte,
    and against the player's own address. Raises TailchaseError if its keys cannot be used."""

    def __init__(self, order: Start) -> None:
        self._order, self._rules = order, order.rules
        self._keys = Keys(Path(order.key_folder))
        self._host = SessionHost()
        self._logins: set[Login] = set()
        # Each with its player's address.
        self._sessions: dict[GameChannel, str] = {}
        burst = 2 * (self._rules.max_ssh_sessions_per_address + _SPARE)
        self._connects = TokenBuckets(_LOGINS_PER_SECOND, burst)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[int]:
        """Serve until the block ends, and give it the port. Raises TailchaseError."""
        async with AsyncExitStack() as stack:
            await self._host.start()
            stack.push_async_callback(self._host.stop)
            stack.push_async_callback(self._end_sessions)
            listener = await self._listen()
            stack.callback(listener.close)
            log.info("The ssh host key's fingerprint is %s", self._keys.host.get_fingerprint())
            yield listener.sockets[0].getsockname()[1]

    def accept(self, login: Login) -> bool:
        rules, held = self._rules, sum(other.address == login.address for other in self._logins)
        accepted = (
            len(self._logins) < rules.max_ssh_sessions + _SPARE
            and held < rules.max_ssh_sessions_per_address + _SPARE
            and self._connects[login.address].take()
        )
        if accepted:
            self._logins.add(login)
        return accepted

    def forget(self, login: Login) -> None:
        self._logins.discard(login)

    async def play(self, player: Player, channel: GameChannel) -> None:
        """Run a session to its end. Raises TailchaseError if it is refused."""
        try:
            name = clean_name(player.user)
        except TailchaseError as error:
            raise TailchaseError(f"{error} Your ssh user is your name: ssh NAME@HOST.") from None
        self._check_room(player.address)
        secret = None if player.key is None else self._keys.secret_for(player.key)
        relay = Relay(self._order.socket, player.ip, secret)

        async def start(terminal: str) -> None:
            order = OpenSession(terminal, channel.variables, name, self._order.server, relay)
            await self._host.open(order, channel.is_wanted)

        guest = "" if secret else ", as a guest"
        log.info("%s logged in by ssh from %s%s.", name, player.address, guest)
        self._sessions[channel] = player.address
        try:
            await channel.relay(start)
        except OSError as error:
            log.error("Cannot open a terminal for an ssh session: %s.", error.strerror)
            raise TailchaseError("The server cannot open a session now.") from None
        finally:
            del self._sessions[channel]

    def _check_room(self, address: str) -> None:
        in_all, each = self._rules.max_ssh_sessions, self._rules.max_ssh_sessions_per_address
        if len(self._sessions) >= in_all:
            raise TailchaseError(f"The server is full: it takes {in_all} ssh sessions.")
        if Counter(self._sessions.values())[address] >= each:
            raise TailchaseError(f"Your address has its limit of {each} ssh sessions.")

    async def _listen(self) -> asyncssh.SSHAcceptor:
        host, port = self._rules.host, self._rules.ssh_port
        try:
            return await asyncssh.listen(
                host,
                port,
                server_factory=partial(Login, self, self._rules.ssh_idle_seconds),
                server_host_keys=[self._keys.host],
                # One exchange of these kinds would hold up every session's output.
                kex_algs="-diffie-hellman-*,rsa*,gss-*",
                # Its own limit refuses logins at random from the tenth, and a class comes at once.
                max_startups=None,
                compression_algs=None,
                gss_host=None,
                agent_forwarding=False,
                line_editor=False,
                encoding=None,
                keepalive_interval=_KEEPALIVE_SECONDS,
            )
        except (OSError, UnicodeError) as error:
            raise TailchaseError(cannot_listen(host, port, "--ssh-port", error)) from None

    async def _end_sessions(self) -> None:
        for channel in self._sessions:
            channel.dismiss(f"{SHUTTING_DOWN} Rooms are saved: once it is back, log in again.")
        while self._sessions:  # noqa: ASYNC110
            await asyncio.sleep(_STOP_POLL_SECONDS)
