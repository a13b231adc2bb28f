"""`tailchase-arena connect`."""

import asyncio
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from tailchase_server.bots.specs import resolve
from tailchase_server.cli import arena_options, server_flags
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.dial_in.local_bot import LocalBot
from tailchase_server.dial_in.replays import DEFAULT_KEEP, RecentReplays, folder_for
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.errors import SettingsError
from tailchase_shared.process import withhold
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.names import clean_name, printable

# It leaves room in a version for the bot's own label.
MAX_LABEL_LENGTH = 20


def connect(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A Python file, a built-in name or a URL.")
    ],
    server: server_flags.Server,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What it plays under.")],
    password: server_flags.Password = None,
    ca_file: server_flags.CaFile = None,
    label: Annotated[
        str, typer.Option(metavar="TEXT", help="Starts each version. A new one is a new version.")
    ] = "",
    keep: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many of the newest replays to keep.")
    ] = DEFAULT_KEEP,
    explain: arena_options.Explain = False,
) -> None:
    """Play a bot on a server's ladder, and let people there challenge it."""
    from tailchase_server.dial_in.session import stay_connected
    from tailchase_shared.net.handshake import Login

    if len(label) > MAX_LABEL_LENGTH or printable(label) != label:
        raise SettingsError(f"--label takes up to {MAX_LABEL_LENGTH} printable characters.")
    kind, login = resolve(bot), Login(parse_address(server), clean_name(name), password, ca_file)
    withhold(password)
    replays = RecentReplays(folder_for(login.name), keep) if keep else None

    async def play() -> None:
        async with BotFactory(WorkerPool()) as factory:
            local = LocalBot(kind, factory, _say, label=label, replays=replays, explain=explain)
            stop = asyncio.Event()
            playing = asyncio.create_task(stay_connected(login, local, stop))
            _on_interrupt(lambda: playing.cancel() if stop.is_set() else stop.set())
            with suppress(asyncio.CancelledError):
                await playing

    try:
        asyncio.run(play())
    except RefusedError as refusal:
        if refusal.code == Reason.PASSWORD and not password:
            raise SettingsError(f"{refusal} Give it with --password.") from None
        raise


def _on_interrupt(action: Callable[[], object]) -> None:
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(action)

    # asyncio's own handlers do not work on Windows.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)


def _say(text: str) -> None:
    """The first line gets the time, and the rest are indented."""
    first, *rest = map(printable, text.expandtabs().split("\n"))
    print(f"{time.strftime('%H:%M:%S')} {first}", *rest, sep="\n  ", flush=True)
