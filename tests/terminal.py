"""The real commands in a pseudo-terminal, with an emulator to read the screen."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import psutil
import pyte

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
ENTER, ESCAPE, CTRL_C = "\r", "\x1b", "\x03"
PATIENCE = 60
# A program whose output is not read stops, so waiting for one reads them all.
_OPEN = set()


def script(name):
    return str(Path(sys.executable).with_name(name))


class Terminal:
    def __init__(self, *arguments, command=None, size=(80, 24), env=None, cwd=None):
        self._master, self._slave = pty.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self._set_size(*size)
        self.modes = termios.tcgetattr(self._slave)
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")
        }
        self.output = bytearray()
        self.process = subprocess.Popen(
            [*(command or [script("tailchase")]), *arguments],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env={**inherited, "TERM": "xterm-256color", "PYTHONUTF8": "1", **(env or {})},
            cwd=cwd,
            start_new_session=True,
        )

    def __enter__(self):
        _OPEN.add(self)
        return self

    def __exit__(self, *exception):
        _OPEN.discard(self)
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    def hang_up(self):
        """Close the window. The program has a session of its own, so no signal comes."""
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), self._master)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def fileno(self):
        return self._master

    def press(self, *keys):
        os.write(self._master, "".join(keys).encode(errors="surrogateescape"))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def stop_output(self):
        termios.tcflow(self._slave, termios.TCOOFF)

    def read(self, seconds=0.02, *, emulate=True):
        """What the program wrote next, waiting for it no longer than `seconds`."""
        if not select.select([self._master], [], [], seconds)[0]:
            return b""
        data = os.read(self._master, 1 << 16)
        self.output += data
        if emulate:
            self.emulate(data)
        return data

    def emulate(self, data):
        self._stream.feed(data)

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not (result := condition()):
            assert time.monotonic() < deadline, self.text
            self.read()
            for other in _OPEN - {self}:
                other.read(0)
        return result

    def expect(self, words, patience=PATIENCE):
        def shown():
            assert words in self.text or not self._ended(), self.text
            return words in self.text

        self.until(shown, patience)

    def wait(self):
        """The exit status."""
        self.until(self._ended)
        return self.process.returncode

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def is_restored(self):
        """Whether the shell gets its own screen back, with a cursor, echo and no mouse reports."""

        def ends_with(last, opposite):
            return self.output.rfind(last) > self.output.rfind(opposite) >= 0

        return (
            ends_with(b"\x1b[?1049l", b"\x1b[?1049h")
            and ends_with(b"\x1b[?25h", b"\x1b[?25l")
            and ends_with(b"\x1b[?1003l", b"\x1b[?1003h")
            and termios.tcgetattr(self._slave) == self.modes
        )

    def _ended(self):
        return self.process.poll() is not None and not self.read(0)

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
