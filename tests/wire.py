"""Real servers and bare clients for tests."""

import asyncio
from contextlib import AsyncExitStack, suppress

import psutil
from msgspec.structs import replace
from prometheus_client import REGISTRY
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tailchase_server.bots.roster import Roster
from tailchase_server.cli import local
from tailchase_server.cli.assembly import Storage, open_host_store, open_local_store, run_server
from tailchase_server.cli.options import Options
from tailchase_server.net.session import SessionPolicy
from tailchase_server.room.policy import RoomPolicy
from tailchase_server.workers.worker import BUILT_IN_MODULE, SCRIPT_MODULE
from tailchase_shared.game.board import Board
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.rooms import RoomOptions

# Only ever reached by a failing test, so it can be generous.
PATIENCE = 30
BRISK = {
    "first_countdown": 0.05,
    "countdown": 0.02,
    "restart_countdown": 0.02,
    "resume_countdown": 0.05,
    "takeover_countdown": 0.05,
    "between_rounds": 0.02,
    "between_ai_matches": 0.05,
    "start_timer": 0.2,
}
# Snakes that go straight on never meet anything here.
ENDLESS = GameSettings(rules="race", wrap=True, width=100, height=100, max_ticks=1_000_000)


async def until(condition):
    """Wait until the condition gives something true, and return that."""
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return result


def workers(parent=None):
    """The bot workers of this process, or of the one with that id."""
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] if {BUILT_IN_MODULE, SCRIPT_MODULE} & set(child.cmdline()) else []
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"tailchase_{name}", labels) or 0


class Client:
    """Follows its room as docs/internals/protocol.md says, and keeps all that it was sent."""

    def __init__(self, socket):
        self.socket = socket
        self.heard, self.unread, self.diffs, self.sizes = [], [], [], []
        self.joined = self.state = self.board = None
        self.reader = asyncio.create_task(self._read())

    async def send(self, *messages):
        for message in messages:
            await self.socket.send(encode(message))

    async def next(self, kind):
        """The first message of this kind that no earlier call returned."""
        found = await self.until(lambda: [one for one in self.unread if isinstance(one, kind)])
        self.unread.remove(found[0])
        return found[0]

    async def until(self, condition):
        def check():
            if self.reader.done():
                self.reader.result()
            return condition()

        return await until(check)

    async def phase(self, phase, **fields):
        def reached():
            wanted = {"phase": phase, **fields}
            return self.state and all(getattr(self.state, k) == v for k, v in wanted.items())

        await self.until(reached)

    async def ticks(self, count):
        goal = len(self.diffs) + count
        await self.until(lambda: len(self.diffs) >= goal)

    async def steer(self, match=1):
        """Press the key for straight on, since only someone who steers is rated."""
        await self.until(lambda: self.board and self.state.match == match)
        seat = [seat.member for seat in self.state.seats].index(self.joined.member)
        await self.send(m.Turn(self.board.snakes[seat].heading))
        await self.settle()

    async def create(self, seats=1, **options):
        await self.send(m.Create(RoomOptions(**options), seats))
        return (await self.next(m.Joined)).code

    async def join(self, code, seats=1):
        await self.send(m.Join(code, seats))
        await self.next(m.Joined)

    async def refused(self, message):
        await self.send(message)
        return await self.next(m.Error)

    async def settle(self):
        """Return once the server has handled everything sent so far."""
        await self.send(m.Ping(0))
        await self.next(m.Pong)

    async def thrown_out(self):
        """The fatal error, once the connection has closed."""
        await asyncio.wait_for(self.reader, PATIENCE)
        assert self.heard[-1].fatal
        return self.heard[-1]

    async def sent_away(self):
        """Return once the server has hung up in the way that makes a client reconnect."""
        await asyncio.wait_for(self.reader, PATIENCE)
        assert self.socket.close_code == 1012
        assert not [one for one in self.heard if isinstance(one, m.Error) and one.fatal]

    def cut(self):
        self.socket.transport.abort()

    async def _read(self):
        with suppress(ConnectionClosed):
            async for frame in self.socket:
                self._follow(decode_from_server(frame), len(frame))

    def _follow(self, message, size):
        self.heard.append(message)
        match message:
            case m.Joined():
                self.joined = message
            case m.RoomState():
                self.state = message
            case m.BoardState():
                self.board = Board(message.snapshot)
            case m.Ticks():
                self.sizes.append(size)
                for diff in message.diffs:
                    self.board.apply(diff)
                    self.diffs.append(diff)
                assert self.board.tick == message.tick
                assert message.checksum in (None, self.board.checksum())
                return
        self.unread.append(message)


class NoScores:
    """For the many tests that have no use for the store's process."""

    async def claim_name(self, name, identity):
        pass

    def greet(self, client):
        pass

    def send_scores(self, client):
        client.send(m.Scores(problem="This server keeps no scores."))

    def send_best(self, client, room):
        client.send(m.Best(room.code, room.match.number))

    def send_ranking(self, client, day):
        client.send(m.Ranking(day, problem="This server keeps no scores."))

    def record(self, match, clients):
        pass

    async def settle(self):
        pass


class Network:
    """Opens servers and clients, and closes them all after the test."""

    def __init__(self):
        self.stack = AsyncExitStack()
        self.server = None
        self._stacks = {}

    async def serve(self, *, timing=None, practice=False, store=False, **options):
        stack = await self.stack.enter_async_context(AsyncExitStack())
        options = Options(**{"port": 0, "no_precompile": True, **options})
        enter = stack.enter_async_context
        timing = BRISK | (timing or {})
        silences = {name: timing.pop(name) for name in list(timing) if "silence" in name}
        rooms = replace(local.ROOM_POLICY if practice else RoomPolicy(), **timing)
        sessions = SessionPolicy(practice=practice, **silences)
        roster, storage = Roster(options.bot, options.timeout_ms), Storage(NoScores())
        if store and practice:
            storage = await enter(open_local_store(options, roster))
        elif store or options.ladder:
            storage = await enter(open_host_store(options, roster))
        self.server = await enter(run_server(options, roster, storage, rooms, sessions))
        self._stacks[self.server.port] = stack
        return self.server

    async def stop(self, server):
        await self._stacks[server.port].aclose()

    async def dial(self, port=None, scheme="ws", **extra):
        """A connection that has not said hello."""
        port = port or (self.server or await self.serve()).port
        socket = await connect(f"{scheme}://127.0.0.1:{port}", proxy=None, **extra)
        client = Client(socket)
        self.stack.callback(client.cut)
        return client

    async def client(self, name="ada", port=None, **hello):
        client = await self.dial(port)
        await client.send(m.Hello(m.PROTOCOL_VERSION, name, **hello))
        await client.next(m.Welcome)
        return client

    async def come_back(self, former, port=None, **hello):
        """Greet with a client's token until there is an answer, as a real client does."""
        hello = m.Hello(m.PROTOCOL_VERSION, "back", resume=former.joined.token, **hello)
        async with asyncio.timeout(PATIENCE):
            while True:
                client = await self.dial(port)
                await client.send(hello)
                await until(lambda client=client: client.heard or client.reader.done())
                if client.heard:
                    return client
                await asyncio.sleep(0.2)

    async def tcp(self):
        """A connection that has sent nothing at all: its reader and its writer."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
        self.stack.callback(writer.transport.abort)
        return reader, writer

    async def get(self, path):
        """The status and the text of a page."""
        reader, writer = await self.tcp()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: test\r\n\r\n".encode())
        head, _, text = (await reader.read()).decode().partition("\r\n\r\n")
        return int(head.split()[1]), text

    async def duel(self, names=("ada", "bob"), **options):
        """Two people in a match that goes on until one of them does something."""
        first, second = [await self.client(name) for name in names]
        code = await first.create(**{"settings": ENDLESS, "people": 2, "speed": 60, **options})
        await second.join(code)
        await first.phase("playing")
        await second.phase("playing")
        return first, second
