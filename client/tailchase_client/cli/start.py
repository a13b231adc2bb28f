"""Putting together what each command needs, and showing its first screen.

Textual and websockets are slow to import, so they are imported only once the flags are checked.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tailchase_client.cli.flags import CommonFlags, terminal_size
from tailchase_client.model.puzzle_choice import Wanted
from tailchase_client.model.terminal import choose_scale
from tailchase_client.net.local_server import LocalServer
from tailchase_client.storage.preferences import PreferenceStore
from tailchase_client.storage.replay_library import is_folder, search_folder
from tailchase_shared.cli.flags import warn
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.daily.days import check_begun, day_at, parse_day
from tailchase_shared.protocol.coach.lessons import Lesson
from tailchase_shared.protocol.messages import Reason, RefusedError, Scores
from tailchase_shared.protocol.rooms import RoomOptions, daily_options

if TYPE_CHECKING:
    from tailchase_client.net.connector import Connector

# The first screen is drawn before it.
_WARM_UP_DELAY_SECONDS = 1.0


async def menu(flags: CommonFlags) -> None:
    """The menu, or the lobby of the server that the flags name."""
    address, store = flags.address(), PreferenceStore(flags.preferences())
    from tailchase_client.tui.runner import run_app

    async with _connector(flags, store) as connector:
        if address is None:
            from tailchase_client.tui.screens.menu import MenuScreen

            async with _warming_up(connector):
                await run_app(store, lambda: MenuScreen(connector))
            return
        from tailchase_client.tui.screens.lobby import LobbyScreen

        async with connector.session(address) as session:
            store.remember(address)
            await run_app(store, lambda: LobbyScreen(session))


async def room(
    flags: CommonFlags,
    wanted: RoomOptions | str,
    seats: int,
    *,
    explain: bool,
    timeout_ms: int | None = None,
    record: Path | None = None,
    described: bool = False,
) -> None:
    """Create a room with the options `wanted`, or join the room with that code.

    Options without bots or people watch a running match, or else the default bot. `described` is
    whether any flag asked for a particular kind of match.
    """
    shared = isinstance(wanted, str) or wanted.people > seats or wanted.winner_stays
    address = flags.address(shared=shared)
    store, local = PreferenceStore(flags.preferences()), None
    if isinstance(wanted, RoomOptions):
        (wanted if wanted.snakes else replace(wanted, bots=("",))).check()
        choose_scale(wanted.settings, terminal_size())
        if address is None:
            if wanted.private:
                warn("--private has no effect without --server: nobody else can see a local game.")
            # It starts up while Textual is imported.
            await (local := LocalServer(wanted.bots, timeout_ms)).start()
        elif timeout_ms is not None:
            raise SettingsError("A server sets its own time for bots, so leave out --timeout-ms.")
    from tailchase_client.net.join import create_room, join_room, watch_running_match
    from tailchase_client.tui.runner import check_terminal, run_app
    from tailchase_client.tui.screens.room import RoomScreen

    async with (
        _connector(flags, store, record, local) as connector,
        connector.session(address) as session,
    ):
        check_terminal()
        size = terminal_size()
        if isinstance(wanted, str):
            entered = await join_room(session, size, wanted, seats)
        elif local is not None:
            named = replace(wanted, bots=(await local.ready()).bots)
            entered = await create_room(session, size, named, seats)
        elif not wanted.snakes and (running := await watch_running_match(session, size)):
            entered = running
            if described:
                session.tell("This match was already running. Name a bot to start your own.")
        else:
            entered = await create_room(session, size, wanted, seats)
        await run_app(store, lambda: RoomScreen(session, entered, explain=explain))


async def daily(flags: CommonFlags, date: str | None, ghost: str) -> None:
    """A day's card. `ghost` is a kind of ghost, or else the path of a replay."""
    from tailchase_client.cli.ghost import chosen_ghost

    day = day_at(time.time()) if date is None else parse_day(date.strip())
    check_begun(day, time.time())
    ghosts = chosen_ghost(ghost, day)
    address, store, local = flags.address(), PreferenceStore(flags.preferences()), LocalServer()
    choose_scale(daily_options(day).settings, terminal_size())
    if address is None:
        # It starts up while Textual is imported.
        await local.start()
    from tailchase_client.net.join import check_daily
    from tailchase_client.tui.runner import run_app
    from tailchase_client.tui.screens.daily.card import DailyScreen

    async with (
        _connector(flags, store, local=local) as connector,
        connector.session(address) as session,
    ):
        check_daily(session)
        await run_app(store, lambda: DailyScreen(session, day, ghosts))


async def ladder(flags: CommonFlags, *, projector: bool) -> None:
    address, store = flags.address(shared=True), PreferenceStore(flags.preferences())
    from tailchase_client.net.ladder import check_ladder
    from tailchase_client.tui.runner import run_app
    from tailchase_client.tui.screens.ladder.standings import StandingsScreen

    async with _connector(flags, store) as connector, connector.session(address) as session:
        check_ladder(session)
        await run_app(store, lambda: StandingsScreen(session, projector=projector))


async def replay(flags: CommonFlags, file: Path | None, *, explain: bool) -> None:
    """The replay in that file, a list of those in that folder, or the list of the player's own."""
    folder = search_folder(file) if file and is_folder(file) else None
    opened = open_replay(file) if file and not folder else None
    store = PreferenceStore(flags.preferences())
    if opened is not None:
        choose_scale(opened.board.settings, terminal_size())
    from tailchase_client.tui.runner import run_app
    from tailchase_client.tui.screens.replay import ReplayScreen
    from tailchase_client.tui.screens.replay_list import ReplayListScreen

    if opened is None:
        await run_app(store, lambda: ReplayListScreen(folder, explain=explain))
    else:
        await run_app(store, lambda: ReplayScreen(opened, explain=explain))


async def learn(flags: CommonFlags, lesson: Lesson | None) -> None:
    """That lesson, or the list of lessons. The later ones' bots are compiled meanwhile."""
    store = PreferenceStore(flags.preferences())
    from tailchase_client.tui.runner import run_app
    from tailchase_client.tui.screens.lessons.contents import LessonsScreen

    async with _connector(flags, store) as connector, _warming_up(connector):
        await run_app(store, lambda: LessonsScreen(lesson))


async def puzzles(flags: CommonFlags, wanted: Wanted, first_id: str | None) -> None:
    from tailchase_client.storage.puzzle_library import shipped_puzzle

    store = PreferenceStore(flags.preferences())
    first = None if first_id is None else shipped_puzzle(first_id)
    from tailchase_client.tui.runner import run_app
    from tailchase_client.tui.screens.puzzles.solving import PuzzleScreen

    await run_app(store, lambda: PuzzleScreen(wanted, first))


async def fetch_scores(flags: CommonFlags) -> Scores:
    address = flags.address()
    async with _connector(flags, PreferenceStore(flags.preferences())) as connector:
        return await connector.scores(address)


@asynccontextmanager
async def _warming_up(connector: "Connector") -> AsyncIterator[None]:
    task = asyncio.create_task(_warm_up(connector))
    try:
        yield
    finally:
        task.cancel()


async def _warm_up(connector: "Connector") -> None:
    await asyncio.sleep(_WARM_UP_DELAY_SECONDS)
    # A server that cannot start is reported when a match needs it.
    with suppress(OSError):
        await connector.warm_up()


@asynccontextmanager
async def _connector(
    flags: CommonFlags,
    store: PreferenceStore,
    record: Path | None = None,
    local: LocalServer | None = None,
) -> AsyncIterator["Connector"]:
    from tailchase_client.net.connector import Connector

    local = local or LocalServer()
    try:
        async with aclosing(
            Connector(store, local, flags.password, flags.ca_file, record)
        ) as opened:
            yield opened
    except RefusedError as refusal:
        if refusal.code == Reason.PASSWORD and not flags.password:
            raise SettingsError(f"{refusal} Give it with --password.") from None
        raise
