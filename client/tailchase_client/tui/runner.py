"""Running the interface, so that every way out restores the terminal."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from textual.screen import Screen

from tailchase_client.storage.preferences import PreferenceStore
from tailchase_client.tui.app import TailchaseApp
from tailchase_shared.errors import TailchaseError


def _signals(*names: str) -> list[int]:
    """Those of the named signals that this system has."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


_STOP_SIGNALS = _signals("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_EXIT_SECONDS = 10


async def run_app(
    store: PreferenceStore, first_screen: Callable[[], Screen[Any]], *, has_coach: bool = True
) -> None:
    """Raises TailchaseError if the interface ended because of one."""
    check_terminal()
    # What has been imported so far lives until the end, so the collector need not visit it.
    gc.freeze()
    gc.enable()

    def start() -> Screen[Any]:
        # On SIGCONT, which a closing terminal also sends, Textual would start a second reader of
        # the keyboard. Nothing stops that one, so the process would spin for ever.
        for number in _signals("SIGCONT", "SIGTSTP"):
            signal.signal(number, signal.SIG_DFL)
        return first_screen()

    app, loop = TailchaseApp(store, start), asyncio.get_running_loop()
    app.has_coach = has_coach

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(app.exit)
        # Textual can wait for ever to write to a terminal that has gone.
        deadline = threading.Timer(_EXIT_SECONDS, os._exit, [1])
        deadline.daemon = True
        deadline.start()

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    await app.run_async()
    # Closing sessions takes a moment, and a second Ctrl+C must not lose a result or a replay.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    await _save_progress()
    if app.parting_words is not None:
        print(app.parting_words)
    for line in app.traceback:
        print(line, file=sys.stderr)
    if app.error is not None:
        raise TailchaseError(app.error)
    if app.return_code:
        # Textual's own report goes nowhere in an ssh session, which logs the cause instead.
        raise SystemExit(app.return_code) from app.crash


async def _save_progress() -> None:
    """It is imported here so that the first screen does not wait for SQLite."""
    from tailchase_client.storage.progress import save_unsaved

    if (problem := await save_unsaved()) is not None:
        print(problem, file=sys.stderr)


def check_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TailchaseError("Tailchase needs a terminal. For headless matches: tailchase-arena.")
