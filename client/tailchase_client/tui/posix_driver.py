"""Textual's driver for Linux and macOS, made to stand any input and a terminal that has gone."""

import os
import select
import signal
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import IO, Any, cast

from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

_POLL_SECONDS = 0.1
_READ_BYTES = 4096


class PosixDriver(LinuxDriver):
    """Ignores input that is neither text nor a key. When the terminal closes it raises SIGHUP,
    which the system sends only to the terminal's own session."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._file = cast(Any, _Output(cast(IO[str], self._file)))

    def run_input_thread(self) -> None:
        decode, parser = getincrementaldecoder("utf-8")("ignore").decode, XTermParser()
        while not self.exit_event.is_set():
            try:
                text = decode(self._read())
            except (EOFError, OSError):
                os.kill(os.getpid(), signal.SIGHUP)
                return
            try:
                # To the parser, empty text means the end of all input.
                for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                    self.process_message(message)
            except (ValueError, OverflowError):
                # An escape sequence with impossible numbers has ended that parser.
                parser = XTermParser()

    def _read(self) -> bytes:
        """What arrives within a moment, which may be nothing. Raises EOFError or OSError."""
        if not select.select([self.fileno], [], [], _POLL_SECONDS)[0]:
            return b""
        if data := os.read(self.fileno, _READ_BYTES):
            return data
        raise EOFError


class _Output:
    """Drops what the terminal refuses. An error would end Textual's writing thread, and the app
    would then wait for ever on that thread's full queue."""

    def __init__(self, terminal: IO[str]) -> None:
        self._terminal, self.fileno = terminal, terminal.fileno

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._terminal.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._terminal.flush()
