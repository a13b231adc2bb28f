"""Creating a bot that may need compiling, while other processes may be compiling it too.

Each kernel is cached as soon as it is compiled, so one process can carry on where another stopped.
They take turns by two locks. A process at normal priority holds the urgent one. A process in the
background holds the other, and gives way between kernels whenever the urgent one is held, because
its own priority cannot be raised again.
"""

import pkgutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

from tailchase_server.search import kernels
from tailchase_server.search.cache_folder import cache_folder, stored_names
from tailchase_server.search.progress import report
from tailchase_shared.process import in_background

if TYPE_CHECKING:
    from filelock import BaseFileLock

_POLL_SECONDS = 0.1
# A process that finishes no kernel for this long may be suspended, and is waited for no longer.
STALL_SECONDS = 20.0


def create(family: str, target: str, *arguments: object) -> Any:
    """Import "module:Class" and call it. `family` names the kernels that this may compile."""
    with ExitStack() as locks, kernels.observed_by(_Compilation(family, locks)):
        # The share that is done means something only once every kernel is known.
        with kernels.postponed():
            constructor: Callable[..., Any] = pkgutil.resolve_name(target)
        return constructor(*arguments)


class _Compilation:
    """Waits for this process's turn to compile, and reports how much any process has done.

    While every kernel is found in the cache, it takes no lock and reports nothing.
    """

    def __init__(self, family: str, locks: ExitStack) -> None:
        self._family, self._locks = family, locks
        self._background = in_background()
        self._has_turn = self._is_alone = False
        self._percent, self._advanced_at = -1, 0.0

    def before_compiling(self) -> None:
        self._report()
        if self._is_alone:
            return
        try:
            if not self._has_turn:
                own = self._wait_for("background" if self._background else "urgent")
                self._locks.callback(own.release)
                self._has_turn = True
            if self._background:
                self._wait_for("urgent").release()
        except (OSError, NotImplementedError):
            # The folder is unwritable or has no locks, or the other process has stalled.
            self._is_alone = True

    def after_compiling(self) -> None:
        self._report()

    def _wait_for(self, name: str) -> "BaseFileLock":
        """The lock, acquired. Raises OSError."""
        # It is slow to import, and a warm cache never needs it.
        from filelock import FileLock, Timeout

        lock = FileLock(cache_folder() / f"{self._family}.{name}.lock")
        self._advanced_at = time.monotonic()
        while time.monotonic() < self._advanced_at + STALL_SECONDS:
            with suppress(Timeout):
                lock.acquire(_POLL_SECONDS)
                return lock
            self._report()
        raise TimeoutError

    def _report(self) -> None:
        if (percent := int(100 * kernels.share_compiled(stored_names()))) > self._percent:
            self._percent, self._advanced_at = percent, time.monotonic()
            report(percent)
