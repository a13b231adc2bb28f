"""One player's ssh channel, joined to the terminal client."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import cast

import asyncssh

from tailchase_server.ssh.terminal import Terminal
from tailchase_shared.errors import TailchaseError
from tailchase_shared.token_bucket import TokenBucket

_NO_COMMANDS = "This server runs no commands. Log in without one, and join a room from the lobby."
_NO_TERMINAL = "Tailchase needs a terminal. Try ssh -t."
_CTRL_C = b"\x03"
# For the client to restore the player's screen.
_QUIT_SECONDS = 3
# Far more than fingers and a mouse can send.
_INPUT_BYTES_PER_SECOND = 4096
_INPUT_BURST = 16 << 10
# No other variable of the player's reaches a process on this machine.
_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR")
_PLAIN_VALUE = re.compile(r"[\w.+-]{1,64}", re.ASCII)


class GameChannel(asyncssh.SSHServerSession[bytes]):
    """Grants a shell request that has a terminal, by running the game, and nothing else.

    `play` runs the session. It raises TailchaseError to refuse it, and the player sees why.
    """

    _channel: asyncssh.SSHServerChannel[bytes]

    def __init__(self, play: Callable[["GameChannel"], Awaitable[None]], idle: float) -> None:
        self._play, self._idle_seconds = play, idle
        self._loop = asyncio.get_running_loop()
        self._terminal: Terminal | None = None
        self._input = TokenBucket(_INPUT_BYTES_PER_SECOND, _INPUT_BURST)
        self._typed_at = self._loop.time()
        self._ended = asyncio.Event()
        self._farewell = ""

    @property
    def variables(self) -> dict[str, str]:
        sent = self._channel.get_environment_bytes()
        given = {name: sent.get(name.encode(), b"").decode("latin-1") for name in _VARIABLES}
        given["TERM"] = self._channel.get_terminal_type() or ""
        return {name: text for name, text in given.items() if _PLAIN_VALUE.fullmatch(text)}

    def is_wanted(self) -> bool:
        return not self._ended.is_set() and not self._farewell

    async def relay(self, start: Callable[[str], Awaitable[None]]) -> None:
        """Have `start` put a program on a new terminal, given its path, and relay until either
        side ends. Raises OSError."""
        terminal = self._terminal = Terminal(self._show, self._ended.set)
        try:
            terminal.resize(*self._channel.get_terminal_size()[:2])
            try:
                await start(terminal.path)
            finally:
                terminal.release()
            await self._wait_for_end()
        finally:
            self._terminal = None
            terminal.close()

    def dismiss(self, reason: str) -> None:
        """End the session as its player would, so that their screen is restored, and say why."""
        self._farewell = reason
        if self._terminal is not None:
            self._terminal.type(_CTRL_C)
        self._loop.call_later(_QUIT_SECONDS, self._ended.set)

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        # It is never run. A bare refusal would leave the player with no explanation.
        return True

    def session_started(self) -> None:
        self._running = asyncio.create_task(self._run())

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        if self._terminal is not None and self._input.take(len(data)):
            self._typed_at = self._loop.time()
            self._terminal.type(data)

    def eof_received(self) -> bool:
        """Stay open for writing, so that a refusal still reaches a player with no input."""
        return True

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._terminal is not None:
            self._terminal.resize(width, height)

    def pause_writing(self) -> None:
        if self._terminal is not None:
            self._terminal.pause_reading()

    def resume_writing(self) -> None:
        if self._terminal is not None:
            self._terminal.resume_reading()

    async def _run(self) -> None:
        channel = self._channel
        try:
            if channel.get_command() is not None:
                raise TailchaseError(_NO_COMMANDS)
            if channel.get_terminal_type() is None:
                raise TailchaseError(_NO_TERMINAL)
            await self._play(self)
        except TailchaseError as refusal:
            self._farewell = str(refusal)
        if self._farewell and not channel.is_closing():
            channel.write_stderr(f"{self._farewell}\r\n".encode())
        channel.exit(1 if self._farewell else 0)
        # A client that ignores the end of its channel must not keep its connection.
        connection = cast(asyncssh.SSHServerConnection, channel.get_extra_info("connection"))
        self._loop.call_later(_QUIT_SECONDS, connection.abort)

    async def _wait_for_end(self) -> None:
        while self.is_wanted():
            left = self._typed_at + self._idle_seconds - self._loop.time()
            if left <= 0:
                self.dismiss(f"No key was pressed for {self._idle_seconds:g} s. Goodbye.")
                break
            try:
                await asyncio.wait_for(self._ended.wait(), left)
            except TimeoutError:
                continue
        await self._ended.wait()

    def _show(self, output: bytes) -> None:
        if not self._channel.is_closing():
            self._channel.write(output)
