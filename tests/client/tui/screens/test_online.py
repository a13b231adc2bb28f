"""The lobby, and a connection that breaks."""

from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace
from rich.cells import cell_len
from websockets.asyncio.server import serve

from tailchase_client.net import connection
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_client, encode
from tailchase_shared.protocol.reasoning import Explanation, Insight, Layer, LayerKind
from tailchase_shared.protocol.rooms import Phase, RoomOptions, SeatView
from tests.boards import make_board
from tests.relay import Relay
from tests.screens import in_lobby, in_room
from tests.wire import until

ENDLESS = GameSettings(rules="race", wrap=True, max_ticks=10**6)
ESCAPE = "\x1b[2J\x07"


async def test_names_in_any_script_line_up_and_markup_is_text(net):
    server = await net.serve()
    for name in ("[/]", "[b]old", "小明の蛇", "Zoë\N{COMBINING ACUTE ACCENT}", "🐍🐍"):
        await (await net.client(name)).create(people=2)
    async with in_lobby(server.port) as ada:
        await until(lambda: ada.text.count("1/2") == 5)
        rows = [line for line in ada.text.splitlines() if "1/2" in line]
        assert len({cell_len(row.partition("1/2")[0]) for row in rows}) == 1
        assert "[b]old" in ada.text
        await ada.pilot.click(
            offset=(10, next(y for y, line in enumerate(ada.text.splitlines()) if "[/]" in line))
        )
        await until(lambda: ada.room and ada.room.board)
        await ada.see("[/] 3")


async def test_create_lock_and_remove_from_the_keyboard(net):
    server = await net.serve()
    async with in_lobby(server.port) as ada:
        await ada.press("C", *["down"] * 7, "right", "enter")
        await ada.see("Other computers need the address")
        bob = await net.client("[/]bob")
        await bob.join(ada.room.code)
        await ada.see("[/]bob")
        await ada.press("o", "enter")
        await bob.phase("waiting", locked=True)
        await ada.press("o", "end", "enter")
        assert (await bob.next(m.Left)).code == "kicked"
        await ada.press("escape")
        await ada.see("No public rooms yet")
        assert not server.lobby.rooms


async def test_a_wrong_code_is_explained_and_a_kick_leads_back_to_the_lobby(net):
    server = await net.serve()
    owner = await net.client("bob")
    code = await owner.create(people=3, private=True)
    async with in_lobby(server.port) as ada:
        await ada.press("j", *"AAAAA", "enter")
        await ada.see("There is no room with the code 'AAAAA'")
        await ada.press("j", *code.lower(), "enter")
        await ada.see("Waiting for players")
        await owner.send(m.Kick(ada.room.member))
        await ada.see("The room's owner removed you.")
        assert isinstance(ada.app.screen, LobbyScreen)


async def test_a_board_too_large_states_its_size_before_taking_a_seat(net):
    server = await net.serve()
    owner = await net.client("bob")
    code = await owner.create(settings=GameSettings(width=100, height=100), people=2)
    async with in_lobby(server.port) as ada:
        await ada.press("j", *code, "enter")
        await ada.see("needs a terminal of at least 102x56")
    assert all(len(one.seats) == 1 for one in owner.heard if isinstance(one, m.RoomState))


async def test_a_match_that_starts_comes_in_front_of_the_help(net):
    server = await net.serve()
    async with in_room(server.port, settings=ENDLESS, people=2) as ada:
        await ada.press("question_mark")
        await ada.see("Watching and replays")
        await (await net.client("bob")).join(ada.room.code)
        await ada.see("steer")
        await ada.press("question_mark")
        await ada.ticks(2)
        assert "Watching and replays" in ada.text


async def test_a_drawn_match_and_a_wish_for_a_rematch_are_announced(net):
    server = await net.serve(timing={"start_timer": 30})
    options = {"settings": GameSettings(max_ticks=1), "people": 2, "speed": 60}
    async with in_room(server.port, **options) as ada:
        bob = await net.client("bob")
        await bob.join(ada.room.code)
        await ada.see("The match is drawn")
        await bob.send(m.Ready())
        await ada.see("bob wants a rematch")
        await bob.send(m.Ready(False))
        await until(lambda: "bob wants" not in ada.text)
        await ada.press("enter")
        await ada.see("waiting for bob")


async def test_a_small_waiting_room_keeps_its_whole_invitation_and_its_note(net):
    server = await net.serve()
    async with in_room(server.port, size=(40, 15), people=8) as ada:
        await ada.see(ada.room.code)
        await ada.see("taken.")
        assert ada.text.count(ada.room.code) == 3


@pytest.mark.parametrize("fault", ["cut", "go_silent"])
async def test_the_client_says_it_is_reconnecting_and_gets_its_seat_back(net, monkeypatch, fault):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.2)
    server, bob = await net.serve(), await net.client("bob")
    async with (
        Relay(server.port) as relay,
        in_room(relay.port, settings=ENDLESS, people=2, speed=20) as ada,
    ):
        await bob.join(ada.room.code)
        await ada.ticks(2)
        relay.accepting = False
        getattr(relay, fault)()
        await ada.see("Reconnecting")
        assert "ping" not in ada.text
        relay.accepting = True
        await ada.ticks(5)
        assert ada.room.own_snakes == [0]
        assert [seat.name for seat in bob.state.seats] == ["ada", "bob"]
        await until(lambda: ada.room.board.checksum() == bob.board.checksum())
        await until(lambda: "Reconnecting" not in ada.text)


async def test_others_see_a_stand_in_and_a_spectator_gets_back_by_code(net):
    server = await net.serve()
    bob, _ = await net.duel(("bob", "cy"), settings=ENDLESS, speed=20)
    async with (
        Relay(server.port) as relay,
        in_room(relay.port, seats=0, code=bob.joined.code) as ada,
    ):
        await ada.ticks(1)
        relay.cut()
        bob.cut()
        await ada.see("(stand-in)")
        await ada.ticks(5)


async def test_a_server_that_vanishes_ends_the_match_with_a_reason(net, monkeypatch):
    monkeypatch.setattr(connection, "RECONNECT_SECONDS", 0.5)
    server = await net.serve()
    other, _ = await net.duel()
    async with Relay(server.port) as relay, in_room(relay.port, settings=ENDLESS) as ada:
        await ada.ticks(1)
        relay.accepting = False
        relay.cut()
        await ada.see("was lost")
        await ada.press("escape")
        assert "was lost. If the server comes back, join" in ada.app.error
    await other.ticks(5)


@asynccontextmanager
async def scripted_server(*frames, on_resync=()):
    """It seats whoever comes as a spectator, and then sends the frames."""
    heard = []

    async def converse(socket):
        async for frame in socket:
            heard.append(message := decode_from_client(frame))
            if isinstance(message, m.Hello):
                await socket.send(encode(m.Welcome(1, "ada", ())))
            joined = m.Joined("CODE", 1, "token", RoomOptions(people=0))
            replies = {m.Create: (joined, *frames), m.Resync: on_resync}.get(type(message), ())
            for reply in replies:
                await socket.send(reply if isinstance(reply, bytes | str) else encode(reply))

    async with serve(converse, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], heard


BOARD = m.BoardState(make_board([(3, 3), (2, 3)], food=[(7, 7)]).snapshot())
STATE = m.RoomState(Phase.PLAYING, (SeatView("bot", 0),), owner=2, speed=8, match=1, round=1)


@pytest.mark.parametrize(
    "ticks",
    [
        m.Ticks(1, (Diff((Direction.RIGHT,)),), checksum=7),
        m.Ticks(5, (Diff((Direction.RIGHT,)),)),
        m.Ticks(1, (Diff((Direction.RIGHT, Direction.UP)),)),
    ],
    ids=["checksum", "gap", "impossible"],
)
async def test_a_client_that_disagrees_gets_a_new_snapshot(ticks):
    truth = m.BoardState(make_board([(8, 1), (7, 1)], tick=9).snapshot())
    async with (
        scripted_server(STATE, BOARD, ticks, on_resync=(STATE, truth)) as (port, _),
        in_room(port, seats=0) as ada,
    ):
        await ada.see("tick 9")
        assert ada.room.board.checksum() == Board(truth.snapshot).checksum()


async def test_a_servers_text_and_numbers_cannot_harm_the_screen():
    seat = SeatView(f"[/]{ESCAPE}", colour=-99, wins=10**9, faults=1, fault=(ESCAPE,))
    wild = (-5, 10**9, 4, 4)
    layers = tuple(Layer(kind, ESCAPE, wild, (-1, 10**9), seat=77) for kind in LayerKind)
    insight = Insight(layers, ((ESCAPE, "[/]"),), ((Direction.UP, ESCAPE),))
    thought = m.Reasoning(Explanation(0, 0, Direction.UP, ESCAPE, wild, -1, insight))
    frames = replace(STATE, seats=(seat,)), BOARD, thought, b"\x92\xa6future\x80", m.Notice(ESCAPE)
    async with scripted_server(*frames) as (port, _), in_room(port, seats=0, explain=True) as ada:
        await ada.see("[/]\ufffd[2J\ufffd")
        await ada.see("Length over time")
        assert ada.text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "frame",
    [
        "text",
        b"\xc1",
        replace(STATE, seats=()),
        replace(STATE, speed=0),
        m.BoardState(replace(BOARD.snapshot, settings=GameSettings(width=10**6))),
    ],
    ids=["text", "not msgpack", "no seats", "no speed", "huge board"],
)
async def test_nonsense_from_a_server_ends_the_visit_with_a_reason(frame):
    async with (
        scripted_server(STATE, BOARD, on_resync=(frame,)) as (port, _),
        in_room(port, seats=0) as ada,
    ):
        await ada.see("tick 0")
        ada.room.send(m.Resync())
        await ada.see("The server sent a malformed message")
