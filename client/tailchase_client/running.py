"""Running the interface, so that every way out restores the terminal and stops the server."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual.screen import Screen

from tailchase_client.address import Address
from tailchase_client.app import TailchaseApp
from tailchase_client.entrances import Entrance
from tailchase_client.fitting import terminal_size
from tailchase_client.launcher import Launcher
from tailchase_shared.errors import SettingsError, TailchaseError


def _signals(*names: str) -> list[int]:
    """Those that this system has."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


_STOP_SIGNALS = _signals("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_EXIT_SECONDS = 10


def run(
    launcher: Launcher, activity: Callable[[], Awaitable[None]], runner: Any = asyncio.run
) -> None:
    async def main() -> None:
        try:
            await activity()
        finally:
            await launcher.close()

    gc.freeze()
    gc.enable()
    runner(main())


async def show(launcher: Launcher, first_screen: Callable[[], Screen[Any]]) -> None:
    """Raises TailchaseError if the interface ended because of one."""
    _check_terminal()

    def start() -> Screen[Any]:
        # On SIGCONT, which a closing terminal also sends, Textual would start a second reader of
        # the keyboard. Nothing stops that one, so the process would spin for ever.
        for number in _signals("SIGCONT", "SIGTSTP"):
            signal.signal(number, signal.SIG_DFL)
        return first_screen()

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(app.exit)
        # Textual can wait for ever to write to a terminal that has gone.
        deadline = threading.Timer(_EXIT_SECONDS, os._exit, [1])
        deadline.daemon = True
        deadline.start()

    app, loop = TailchaseApp(launcher, start), asyncio.get_running_loop()
    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    await app.run_async()
    # What is left takes a moment, and a second Ctrl+C must not cost a result or a replay.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for line in app.traceback:
        print(line, file=sys.stderr)
    if app.error is not None:
        raise TailchaseError(app.error)
    if app.return_code:
        sys.exit(app.return_code)


async def show_lobby(launcher: Launcher, address: Address) -> None:
    from tailchase_client.screens.lobby import LobbyScreen

    async with launcher.visit(address) as session:
        with suppress(SettingsError):
            launcher.remember(address)
        await show(launcher, lambda: LobbyScreen(session))


async def show_room(
    launcher: Launcher, address: Address | None, entrance: Entrance, *, explain: bool
) -> None:
    from tailchase_client.screens.room import RoomScreen

    async with launcher.visit(address) as session:
        _check_terminal()
        room = await entrance(session, terminal_size())
        await show(launcher, lambda: RoomScreen(session, room, explain=explain))


def _check_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TailchaseError("Tailchase needs a terminal. For headless matches: tailchase-arena.")
