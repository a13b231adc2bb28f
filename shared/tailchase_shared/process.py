"""Child processes: the one way to start one, and to talk to it.

A child is a module run by this interpreter. Messages are msgpack, each after its length, on the
child's standard input and output. The child ends when its input closes, so it cannot outlive its
parent, however the parent ends. It may run a stranger's bot, or start a process that does, so it
is given none of the server's passwords unless it is said to need them.
"""

import asyncio
import faulthandler
import os
import re
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, Generic, Self, TypeVar

import msgspec

Incoming = TypeVar("Incoming")

_LENGTH = struct.Struct("<I")
_BACKGROUND_NICENESS = 10
_ORPHAN_POLL_SECONDS = 1.0
# The options that can hold a password, then those of PostgreSQL's client and of its container.
_SECRET_NAME = re.compile(
    r"TAILCHASE_(PASSWORD|DATABASE|LADDER.KEY|BOT)|PG(SSL)?PASSWORD|POSTGRES_PASSWORD",
    re.IGNORECASE,
)
_PASSWORD_IN_URL = re.compile(r"://[^:/@]*:([^/@]+)@")
_withheld: set[str] = set()


def withhold(*secrets: str | None) -> None:
    """Keep from children the variables that hold these, as with `--database "$DATABASE_URL"`."""
    _withheld.update(filter(None, secrets))


def without_secrets(variables: Mapping[str, str]) -> dict[str, str]:
    """The environment less the server's passwords, under whatever names it has them.

    Other passwords stay, since a bot may need its author's own.
    """
    secrets = _withheld | {text for name, text in variables.items() if _SECRET_NAME.fullmatch(name)}
    secrets |= {password for text in secrets for password in _PASSWORD_IN_URL.findall(text)}
    return {name: text for name, text in variables.items() if not text or text not in secrets}


def framed(message: object) -> bytes:
    data = msgspec.msgpack.encode(message)
    return _LENGTH.pack(len(data)) + data


def in_background() -> bool:
    """Whether this process's priority is as low as a background child's, for whatever reason."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        low = subprocess.BELOW_NORMAL_PRIORITY_CLASS, subprocess.IDLE_PRIORITY_CLASS
        return ctypes.windll.kernel32.GetPriorityClass(this_process) in low
    return os.getpriority(os.PRIO_PROCESS, 0) >= _BACKGROUND_NICENESS


class Child(Generic[Incoming]):
    """The parent's end. Sending never waits, and a child that has ended shows only in `receive`."""

    def __init__(self, process: asyncio.subprocess.Process, incoming: Any) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._decoder = msgspec.msgpack.Decoder(incoming)

    @classmethod
    async def start(
        cls,
        module: str,
        incoming: Any,
        *,
        background: bool = False,
        stderr: int | None = None,
        env: Mapping[str, str] | None = None,
        needs_secrets: bool = False,
    ) -> Self:
        """Run `module`, whose messages have the type `incoming`. Raises OSError."""
        env = os.environ if env is None else env
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
            flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS if background else 0
        process = await asyncio.create_subprocess_exec(
            # Without -P, a random.py in the current folder would be imported.
            *(sys.executable, "-P", "-m", module),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=env if needs_secrets else without_secrets(env),
            # Ctrl+C and a closing terminal are for the parent to deal with.
            process_group=0,
            creationflags=flags,
        )
        if background and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, _BACKGROUND_NICENESS)
        return cls(process, incoming)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def has_ended(self) -> bool:
        return self._process.returncode is not None

    def send(self, message: object) -> None:
        if not self._input.is_closing():
            self._input.write(framed(message))

    async def receive(self) -> Incoming:
        """Raises EOFError once the child has ended, or if it sends anything but a message."""
        (size,) = _LENGTH.unpack(await self._output.readexactly(_LENGTH.size))
        try:
            message: Incoming = self._decoder.decode(await self._output.readexactly(size))
        except msgspec.DecodeError as error:
            raise EOFError(error) from None
        return message

    async def wait(self) -> int:
        """Its exit status, once it has ended by itself."""
        return await self._process.wait()

    async def stop(self, patience: float = 0) -> int:
        """Let it end by itself for `patience` seconds, then kill it and whatever it forked.
        Returns its exit status."""
        self._input.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), patience)
        finally:
            with suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self.pid, signal.SIGKILL)
        return await self._process.wait()


class Parent:
    """The child's end. It takes over the standard streams, so that no stray `print` or `input`
    can touch a message. Any thread may send."""

    def __init__(self) -> None:
        # A service manager signals every process of a service. The parent may have work to finish.
        # A handler, because programs that this one starts would inherit SIG_IGN.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nowhere, 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._sending = threading.Lock()
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._disown)

    def messages(self, kind: Any) -> Iterator[Any]:
        """The parent's messages, of type `kind`, until it closes the pipe or ends."""
        return map(msgspec.msgpack.Decoder(kind).decode, frames(self._input))

    def send(self, message: object) -> bool:
        """False if the parent has ended."""
        with self._sending, suppress(OSError):
            self._output.write(framed(message))
            self._output.flush()
            return True
        return False

    def exit_after(self, seconds: float | None) -> None:
        """End this process unless this is called again within `seconds`. None calls that off.

        It needs no interpreter lock, so it ends even a hang in compiled code.
        """
        if seconds is None:
            faulthandler.cancel_dump_traceback_later()
        else:
            faulthandler.dump_traceback_later(seconds, exit=True, file=self._nowhere)

    def exit_when_orphaned(self) -> None:
        """For a child that may be too busy to notice that its input has closed."""

        def watch(parent: int) -> None:
            while os.getppid() == parent:
                time.sleep(_ORPHAN_POLL_SECONDS)
            os._exit(1)

        threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()

    def _disown(self) -> None:
        """A fork must not hold the pipes open, and can be terminated like any other process."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(self._nowhere, self._input.fileno())
        os.dup2(self._nowhere, self._output.fileno())


def frames(pipe: IO[bytes]) -> Iterator[bytes]:
    """A sender that is killed may leave half a frame, which is dropped."""
    while len(header := pipe.read(_LENGTH.size)) == _LENGTH.size:
        (size,) = _LENGTH.unpack(header)
        if len(frame := pipe.read(size)) == size:
            yield frame
