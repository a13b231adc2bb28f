"""A pseudo-terminal, from the side that plays the keyboard and the screen."""

import asyncio
import os
import termios
from collections.abc import Callable
from contextlib import suppress

from tailchase_shared.protocol.ssh import LARGEST_WINDOW

_READ_BYTES = 16 << 10
_USUAL_SIZE = 80, 24


class Terminal:
    """Passes on what a program writes, and says when the program has gone. It never waits, and
    buffers nothing. Closing it hangs the program up. Raises OSError if none is to be had."""

    def __init__(self, on_output: Callable[[bytes], None], on_end: Callable[[], None]) -> None:
        self._on_output, self._on_end = on_output, on_end
        self._loop = asyncio.get_running_loop()
        self._master, self._slave = os.openpty()
        self.path = os.ttyname(self._slave)
        os.set_blocking(self._master, False)
        self.resume_reading()

    def release(self) -> None:
        """Call this once, when the program has opened `path`. Until then no end can be seen."""
        os.close(self._slave)

    def close(self) -> None:
        self.pause_reading()
        os.close(self._master)

    def pause_reading(self) -> None:
        self._loop.remove_reader(self._master)

    def resume_reading(self) -> None:
        self._loop.add_reader(self._master, self._read)

    def type(self, keys: bytes) -> None:
        """What the program has no room for is dropped."""
        with suppress(OSError):
            os.write(self._master, keys)

    def resize(self, columns: int, rows: int) -> None:
        """A size of zero means that it is unknown."""
        columns, rows = (
            map(min, (columns, rows), LARGEST_WINDOW) if columns and rows else _USUAL_SIZE
        )
        with suppress(termios.error):
            termios.tcsetwinsize(self._master, (rows, columns))

    def _read(self) -> None:
        try:
            output = os.read(self._master, _READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            # Linux reports the end in this way.
            output = b""
        if output:
            self._on_output(output)
        else:
            self.pause_reading()
            self._on_end()
