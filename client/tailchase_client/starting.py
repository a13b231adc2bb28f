"""From checked flags to the first screen. The imports are late because start-up time is felt."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tailchase_client.fitting import Terminal, choose_scale, terminal_size
from tailchase_client.flags import Common
from tailchase_client.local_server import LocalServer
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.protocol.rooms import RoomOptions

if TYPE_CHECKING:
    from tailchase_client.launcher import Launcher
    from tailchase_client.room import Room
    from tailchase_client.session import Session


def start_menu(common: Common) -> None:
    address, launcher = common.address(), new_launcher(common)
    from tailchase_client.running import run, show, show_lobby
    from tailchase_client.screens.menu import MenuScreen

    if address is None:
        run(launcher, lambda: show(launcher, MenuScreen))
    else:
        run(launcher, lambda: show_lobby(launcher, address))


def start_new_room(
    common: Common,
    options: RoomOptions,
    seats: int,
    timeout_ms: int | None,
    *,
    explain: bool,
    record: Path | None = None,
    described: bool = False,
) -> None:
    """Without bots or people, it watches what is on, or else the default bot. `described` is
    whether any flag asked for a particular kind of match."""
    address, anything = common.address(shared=options.people > seats), not options.snakes
    (replace(options, bots=("",)) if anything else options).check()
    choose_scale(options.settings, terminal_size())
    if timeout_ms is not None and address is not None:
        raise SettingsError("A server sets its own time for bots, so leave out --timeout-ms.")
    server = LocalServer(options.bots, timeout_ms) if address is None else None
    launcher = new_launcher(common, record, server)

    async def enter(session: "Session", terminal: Terminal) -> "Room":
        from tailchase_client import entrances

        named = options if server is None else replace(options, bots=(await server.ready()).bots)
        entrance = entrances.create(named, seats)
        if anything and server is None:
            entrance = entrances.watch_anything(otherwise=entrance, described=described)
        return await entrance(session, terminal)

    with asyncio.Runner() as runner:
        if server is not None:
            # It starts up while Textual is imported.
            runner.run(server.start())
        from tailchase_client.running import run, show_room

        run(launcher, lambda: show_room(launcher, address, enter, explain=explain), runner.run)


def start_in_room(
    common: Common, code: str, seats: int, *, explain: bool, record: Path | None = None
) -> None:
    address, launcher = common.address(shared=True), new_launcher(common, record)
    from tailchase_client.entrances import join
    from tailchase_client.running import run, show_room

    entrance = join(code, seats)
    run(launcher, lambda: show_room(launcher, address, entrance, explain=explain))


def start_replay(common: Common, file: Path | None, *, explain: bool) -> None:
    replay, launcher = None if file is None else open_replay(file), new_launcher(common)
    if replay is not None:
        choose_scale(replay.board.settings, terminal_size())
    from tailchase_client.running import run, show
    from tailchase_client.screens.replay import ReplayScreen
    from tailchase_client.screens.replays import ReplaysScreen

    def first_screen() -> ReplayScreen | ReplaysScreen:
        if replay is None:
            return ReplaysScreen(explain=explain)
        return ReplayScreen(replay, explain=explain)

    run(launcher, lambda: show(launcher, first_screen))


def new_launcher(
    common: Common, record: Path | None = None, server: LocalServer | None = None
) -> "Launcher":
    from tailchase_client.launcher import Launcher

    return Launcher(
        common.preferences(),
        password=common.password,
        ca_file=common.ca_file,
        record_to=record,
        local_server=server,
    )
