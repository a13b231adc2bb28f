"""Clients that go wrong. Beside each, a second match must go on untouched."""

import asyncio
import socket
from contextlib import suppress
from random import Random

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed

from tailchase_server.net import connection, frame_writer
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_client, encode
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import ENDLESS, metric, until

MASK = bytes(4)
REQUESTS = [
    m.Create(RoomOptions(ENDLESS, people=2, seed=5), 1),
    m.Join("BCDFG"),
    m.Turn(Direction.LEFT, 1),
    m.Kick(7),
    m.Speed(500),
    m.Explain((0, 1)),
    m.Hello(1, "eve", "password", bytes(16), "token"),
]


@pytest.fixture(autouse=True)
async def bystanders(net, caplog, monkeypatch):
    monkeypatch.setattr(frame_writer, "_CLOSE_SECONDS", 0.1)
    await net.serve(max_connections_per_address=500)
    players = await net.duel(("cy", "di"))
    seen = [len(player.heard) for player in players]
    headings = tuple(snake.heading for snake in players[0].board.snakes)
    yield players
    for player, start in zip(players, seen, strict=True):
        await player.ticks(2)
        assert all(isinstance(one, m.Ticks) for one in player.heard[start:])
        assert {diff.moves for diff in player.diffs} == {headings}
    assert not caplog.get_records("call")


def server_side(net, client):
    return net.server.lobby.clients[client.joined.member]


def mutated(frame, rng):
    data = bytearray(frame)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 1, 1, 2])] = rng.randbytes(1)
    return bytes(data)


async def test_a_cut_connection_keeps_its_seat(net):
    ada, bob = await net.duel()
    ada.cut()
    await bob.until(lambda: bob.state.seats[0].stand_in)
    await (await net.client(resume=ada.joined.token)).ticks(1)
    await bob.until(lambda: [seat.stand_in for seat in bob.state.seats] == [False, False])


async def test_a_half_open_connection_is_noticed_and_a_quiet_one_is_kept(net):
    await net.serve(timing={"player_silence": 0.6})
    ada, bob = await net.duel()
    ada.socket.transport.pause_reading()
    await bob.until(lambda: bob.state.seats[0].stand_in)
    await bob.ticks(5)
    assert not bob.state.seats[1].stand_in


async def test_a_reader_that_stops_is_skipped_and_then_shown_the_present(net, bystanders):
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    raw.connect(("127.0.0.1", net.server.port))
    slow, (ada, _) = await net.dial(sock=raw), await net.duel()
    await slow.send(m.Hello(1, "slow"))
    await slow.join(ada.joined.code, seats=0)
    await slow.next(m.BoardState)
    slow.socket.transport.pause_reading()
    member = server_side(net, slow)
    # Ticks alone would take minutes to fill the buffers.
    while member.connection.writable:
        member.send(m.Notice("." * 4000))
        await asyncio.sleep(0)
    for _ in range(10):
        member.send(m.Notice("." * 4000))
    held = member.connection.transport.get_write_buffer_size()
    await ada.ticks(10)
    assert member.connection.transport.get_write_buffer_size() <= held
    present = ada.board.tick
    slow.socket.transport.resume_reading()
    assert (await slow.next(m.BoardState)).snapshot.tick >= present
    await slow.ticks(3)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ((b"\x82\x8b" + MASK + encode(m.Ping(1))) * 5000, "too_fast"),
        ((b"\x89\x80" + MASK) * 50_000, "too_fast"),
        (b"\x02\x80" + MASK + (b"\x00\x80" + MASK) * 100, "too_big"),
    ],
    ids=["messages", "pings", "fragments"],
)
async def test_a_flood_ends_its_connection(net, data, reason):
    eve = await net.client("eve")
    eve.socket.transport.write(data)
    assert (await eve.thrown_out()).code == reason


async def test_a_flood_of_large_messages_is_charged_by_size(net):
    eve = await net.client("eve")
    with suppress(ConnectionClosed):
        for _ in range(20):
            await eve.socket.send(msgpack.packb(["ping", {"id": 1, "more": bytes(30_000)}]))
    assert (await eve.thrown_out()).code == "too_fast"


async def test_a_message_may_be_fragmented_but_not_too_big(net):
    eve, before = await net.client("eve"), metric("refusals_total", reason="too_big")
    for _ in range(10):
        await eve.socket.send([bytes([byte]) for byte in encode(m.Ping(1))])
        await eve.next(m.Pong)
    await eve.socket.send(bytes(connection.MAX_MESSAGE_BYTES + 1))
    await eve.reader
    assert eve.socket.close_code == 1009
    await until(lambda: metric("refusals_total", reason="too_big") == before + 1)


async def test_too_many_lobby_requests_are_declined_and_the_connection_goes_on(net):
    eve = await net.client("eve")
    await eve.send(*[m.Create(RoomOptions(people=2))] * 30)
    error = await eve.next(m.Error)
    assert (error.code, error.fatal) == ("too_fast", False)
    await eve.settle()
    assert len(net.server.lobby.rooms) == 2


async def test_a_malformed_message_is_explained(net):
    for frame, words in [
        ("hello", "a text frame"),
        (b"\xc1", "not valid msgpack"),
        (b"\xdd\xff\xff\xff\xff" * 1000, "not valid msgpack"),
        (b"\x91" * 5000 + b"\x00", "not valid msgpack"),
        (msgpack.packb(["ping", {"id": 1, "x": [[[[[[[1]]]]]]]}]), "nested more than 8"),
        (msgpack.packb({"ping": 1}), "not an array"),
        (msgpack.packb(["\x1b[2J", {}]), r"no message called '\x1b[2J'"),
        (msgpack.packb(["turn", {"direction": 4}]), "$.direction"),
        (encode(m.Pong(1)), "no message called 'pong'"),
        (encode(m.Hello(1, "eve")), "already sent"),
    ]:
        eve = await net.client("eve")
        await eve.socket.send(frame)
        error = await eve.thrown_out()
        assert (error.code, words in error.message) == ("malformed", True), error


async def test_truncated_and_mutated_messages_are_handled_or_refused(net):
    rng, fates = Random(1), set()
    for number in range(70):
        frame = encode(REQUESTS[number % len(REQUESTS)])
        frame = mutated(frame, rng) if number % 5 else frame[: rng.randrange(len(frame))]
        eve = await net.client("eve")
        with suppress(ConnectionClosed):
            await eve.socket.send(frame)
            await (await eve.socket.ping())
            await eve.send(m.Ping(0))
        await until(lambda eve=eve: eve.reader.done() or isinstance(eve.heard[-1], m.Pong))
        await eve.socket.close()
        fates.add(eve.socket.close_code)
    assert fates == {1000, 1008}


def test_decoding_mutated_messages_raises_only_plain_errors():
    rng, refused = Random(2), 0
    for frame in [encode(request) for request in REQUESTS] * 1000:
        try:
            decode_from_client(mutated(frame, rng))
        except TailchaseError as error:
            refused += 1
            assert str(error).isprintable()
    assert 0 < refused < 7000


async def test_broken_framing_and_broken_http_cost_only_their_connection(net):
    rng, whole = Random(3), b"\x82\x8b" + MASK + encode(m.Ping(1))
    for number in range(20):
        eve = await net.client("eve")
        eve.socket.transport.write(mutated(whole, rng) if number % 2 else whole[: number // 2 + 1])
        eve.socket.transport.write_eof()
        await eve.reader
    for request in (rng.randbytes(500) + b"\r\n\r\n", b"GET /" + b"x" * 20_000, b"GET / HTT"):
        reader, writer = await net.tcp()
        writer.write(request)
        writer.write_eof()
        with suppress(ConnectionResetError):
            assert b" 101 " not in await reader.read()
    await until(lambda: len(net.server.admission.connections) == 2)


async def test_a_spectator_can_neither_steer_nor_give_orders(net):
    ada, _ = await net.duel()
    eve = await net.client("eve")
    await eve.join(ada.joined.code, seats=0)
    for request in (m.Turn(Direction.UP), m.Pause(True), m.Lock(True), m.Kick(ada.joined.member)):
        assert (await eve.refused(request)).code == "not_allowed"
    await ada.ticks(3)
    assert len({diff.moves for diff in ada.diffs}) == 1


async def test_anothers_seat_cannot_be_claimed(net, bystanders):
    ada, _ = await net.duel()
    for player in (1, -1):
        assert (await ada.refused(m.Turn(Direction.UP, player))).code == "not_allowed"
    victim = bystanders[0].joined
    for token in (victim.token[:-1], victim.code, str(victim.member)):
        eve = await net.client("cy", resume=token)
        assert (await eve.next(m.Left)).code == "seat_gone"
    assert (await eve.refused(m.Join(victim.code))).code == "full"
    assert (await eve.refused(m.Join(victim.code, seats=-1))).code == "not_allowed"
