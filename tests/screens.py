"""Driving the Textual client without a terminal."""

from contextlib import asynccontextmanager

from tailchase_client import entrances
from tailchase_client.address import Address
from tailchase_client.app import TailchaseApp
from tailchase_client.fitting import Terminal
from tailchase_client.launcher import Launcher
from tailchase_client.preferences import Preferences
from tailchase_client.screens.lobby import LobbyScreen
from tailchase_client.screens.room import RoomScreen
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import until


def launcher(**preferences):
    return Launcher(Preferences(**{"name": "ada", "motion": False, **preferences}))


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
async def opened(first_screen, size=(80, 24), owner=None, session=None):
    owner = owner or launcher()
    try:
        async with TailchaseApp(owner, first_screen).run_test(size=size) as pilot:
            yield Seat(pilot, session)
    finally:
        await owner.close()


@asynccontextmanager
async def in_lobby(port, **preferences):
    owner = launcher(**preferences)
    async with (
        owner.visit(Address("127.0.0.1", port)) as session,
        opened(lambda: LobbyScreen(session), owner=owner, session=session) as seat,
    ):
        yield seat


@asynccontextmanager
async def in_room(port, *, seats=1, code=None, size=(80, 24), owner=None, explain=False, **options):
    owner = owner or launcher()
    entrance = (
        entrances.join(code, seats) if code else entrances.create(RoomOptions(**options), seats)
    )
    async with owner.visit(Address("127.0.0.1", port)) as session:
        room = await entrance(session, Terminal(*size))

        def first_screen():
            return RoomScreen(session, room, explain=explain)

        async with opened(first_screen, size, owner, session) as seat:
            yield seat
