"""Driving the Textual client without a terminal."""

from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from tailchase_client.model.terminal import TerminalSize
from tailchase_client.net.connector import Connector
from tailchase_client.net.join import create_room, join_room
from tailchase_client.net.local_server import LocalServer
from tailchase_client.storage.preferences import Preferences, PreferenceStore
from tailchase_client.tui.app import TailchaseApp
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_client.tui.screens.menu import MenuScreen
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_shared.formats.replay import GameInfo, Player
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.rooms import RoomOptions
from tests.games import wander
from tests.wire import until

REPLAYS = Path(__file__).parent / "client" / "replays"


def preferring(**preferences):
    return PreferenceStore(Preferences(**{"name": "ada", "motion": False, **preferences}))


def connector(store=None, **options):
    return Connector(store or preferring(), LocalServer(), **options)


def record_match(recorder, ticks=5):
    recorder.begin_match(playing=True)
    for diff, board in wander(ticks=ticks):
        if diff is None:
            recorder.start_game(GameInfo((Player("[/]", 0), Player("bob", 1)), 8), board)
        else:
            recorder.add(diff, board)
    recorder.end_match()


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


class Seat:
    """Someone in front of the app."""

    def __init__(self, pilot, session=None):
        self.pilot, self.app, self.session = pilot, pilot.app, session

    @property
    def text(self):
        return screen_text(self.app)

    @property
    def room(self):
        return self.session.room

    def type(self, *keys):
        """All at once."""
        for key in keys:
            self.app.simulate_key(key)

    async def press(self, *keys):
        """The pilot's own `press` waits for an idle process, which a running server is not."""
        for key in keys:
            self.type(key)
            await self.pilot.pause(0.005)
            await self.pilot.pause(0)

    async def see(self, words):
        try:
            await until(lambda: words in self.text)
        except TimeoutError:
            raise AssertionError(f"No {words!r} in:\n{self.text}") from None

    async def click(self, words, *, beside=0):
        await self.see(words)
        y, line = next(row for row in enumerate(self.text.splitlines()) if words in row[1])
        await self.pilot.click(offset=(line.index(words) + beside, y))

    async def ticks(self, count):
        await until(lambda: self.room.board)
        goal = self.room.board.tick + count
        await until(lambda: self.room.board and self.room.board.tick >= goal)


@asynccontextmanager
async def opened(first_screen, size=(80, 24), store=None, session=None):
    async with TailchaseApp(store or preferring(), first_screen).run_test(size=size) as pilot:
        yield Seat(pilot, session)


@asynccontextmanager
async def in_menu(size=(80, 24), password=None, **preferences):
    store = preferring(**preferences)
    async with (
        aclosing(connector(store, password=password)) as sessions,
        opened(lambda: MenuScreen(sessions), size, store) as seat,
    ):
        yield seat


@asynccontextmanager
async def in_lobby(port, **preferences):
    store = preferring(**preferences)
    async with (
        connector(store).session(Address("127.0.0.1", port)) as session,
        opened(lambda: LobbyScreen(session), store=store, session=session) as seat,
    ):
        yield seat


@asynccontextmanager
async def in_room(
    port, *, seats=1, code=None, size=(80, 24), store=None, record_to=None, explain=False, **options
):
    store, terminal = store or preferring(), TerminalSize(*size)
    async with connector(store, record_to=record_to).session(Address("127.0.0.1", port)) as session:
        if code:
            room = await join_room(session, terminal, code, seats)
        else:
            room = await create_room(session, terminal, RoomOptions(**options), seats)

        def first_screen():
            return RoomScreen(session, room, explain=explain)

        async with opened(first_screen, size, store, session) as seat:
            yield seat
