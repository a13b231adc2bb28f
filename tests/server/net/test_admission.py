"""Who gets in, and what the others are told."""

import asyncio
import ssl
from contextlib import suppress

import msgpack
import pytest
import trustme
from websockets.exceptions import InvalidMessage, InvalidStatus

from tailchase_server.net import admission
from tailchase_server.net.addresses import Proxies, TokenBuckets
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol import messages as m
from tests.wire import ENDLESS, metric, until


async def answer(net, hello=None, **dialling):
    """`welcome`, or the reason why not."""
    client = await net.dial(**dialling)
    await client.send(hello or m.Hello(1, "eve"))
    (first, *_) = await client.until(lambda: client.heard)
    return "welcome" if isinstance(first, m.Welcome) else (await client.thrown_out()).code


async def status(net, **dialling):
    with pytest.raises(InvalidStatus) as refusal:
        await net.dial(**dialling)
    return refusal.value.response.status_code, refusal.value.response.body.decode()


async def is_dropped(reader):
    with suppress(ConnectionResetError):
        return await reader.read() == b""
    return True


def forwarded(hops):
    return {"additional_headers": {"X-Forwarded-For": hops}}


@pytest.fixture
def tls(tmp_path):
    """A server's options, and how a client that trusts it dials."""
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    files = {"tls_cert": str(tmp_path / "cert.pem"), "tls_key": str(tmp_path / "key.pem")}
    return files, {"scheme": "wss", "ssl": trust}


@pytest.mark.parametrize(("version", "advice"), [(0, "your client"), (2, "the server")])
async def test_another_version_is_told_which_side_to_upgrade(net, version, advice):
    client = await net.dial()
    await client.socket.send(msgpack.packb(["hello", {"version": version, "name": ["new"]}]))
    error = await client.thrown_out()
    assert (error.code, client.socket.close_code) == ("version", 1008)
    assert error.message.endswith(f"upgrade {advice}.")


@pytest.mark.parametrize(
    ("hello", "reason"),
    [
        (m.Hello(1, "x" * 17), "name"),
        (m.Hello(1, "\x1b[2J"), "name"),
        (m.Hello(1, "ada", secret=b"short"), "malformed"),
        (m.Browse(), "malformed"),
    ],
)
async def test_a_bad_greeting_is_refused(net, hello, reason):
    assert await answer(net, hello) == reason


async def test_a_password_is_needed_and_cannot_be_guessed_quickly(net, monkeypatch):
    monkeypatch.setattr(admission, "GUESS_BURST", 2)
    monkeypatch.setattr(admission, "GUESSES_PER_SECOND", 0)
    await net.serve(password="sésame")
    ada = await net.client(password="sésame")
    await ada.create(people=2)
    tries = [None, None, None, "sesame", "sésame", "x", "sésame"]
    answers = [
        await answer(net, m.Hello(1, "eve", password, resume="forged")) for password in tries
    ]
    assert answers == ["password"] * 4 + ["welcome", "password", "too_fast"]
    # The guesser shares her address, and still cannot cost her the seat.
    assert await answer(net, m.Hello(1, "ada", "sésame", resume=ada.joined.token)) == "welcome"


async def test_browsers_are_refused_unless_their_origin_is_listed(net):
    await net.serve()
    assert await status(net, origin="https://games.example") == (
        403,
        "This web origin is not allowed here. "
        "The server's host can admit it with --allow-origin https://games.example\n",
    )
    await net.serve(allow_origin=("https://Games.example/",))
    assert await answer(net, origin="https://games.example") == "welcome"
    for origin in ("http://games.example", "https://games.example.net", "null"):
        assert (await status(net, origin=origin))[0] == 403


@pytest.mark.parametrize(
    ("limit", "words"),
    [("max_connections", "takes 2 connections"), ("max_connections_per_address", "Your address")],
)
async def test_a_full_server_says_so_but_lets_a_player_back(net, limit, words):
    await net.serve(**{limit: 2})
    ada, bob = await net.duel()
    late = await net.dial()
    await late.send(m.Hello(1, "cy"))
    error = await late.thrown_out()
    assert (error.code, words in error.message) == ("full", True)
    await (await net.client(resume=ada.joined.token)).ticks(1)
    await ada.thrown_out()
    await bob.socket.close()
    await net.client("cy")


async def test_an_address_that_keeps_connecting_is_told_and_then_ignored(net, monkeypatch):
    monkeypatch.setattr(admission, "_SPARE", 1)
    monkeypatch.setattr(admission, "_RECONNECT_SECONDS", 1e9)
    await net.serve(max_connections_per_address=1, no_web=True)
    for _ in range(2):
        await (await net.dial()).socket.close()
    for _ in range(2):
        assert await status(net) == (429, "You are connecting too often.\n")
    assert await is_dropped((await net.tcp())[0])


@pytest.mark.parametrize("secure", [False, True])
async def test_connections_that_say_nothing_are_counted_and_timed_out(
    net, tls, secure, monkeypatch
):
    monkeypatch.setattr(admission, "_SPARE", 1)
    monkeypatch.setattr(admission, "_FILE_SOCKETS", 1)
    await net.serve(max_connections=1, handshake_seconds=0.3, **tls[0] if secure else {})
    before = metric("refusals_total", reason="full")
    silent = await asyncio.gather(*(net.tcp() for _ in range(5)))
    assert all([await is_dropped(reader) for reader, _ in silent])
    assert metric("refusals_total", reason="full") == before + 2
    await until(lambda: not net.server.admission.connections)


async def test_a_client_that_never_greets_is_told(net):
    await net.serve(handshake_seconds=0.3)
    assert (await (await net.dial()).thrown_out()).code == "too_slow"


async def test_a_forwarded_address_counts_only_from_a_listed_proxy(net):
    await net.serve(max_connections_per_address=1)
    assert [await answer(net, **forwarded(f"192.0.2.{n}")) for n in (1, 2)] == ["welcome", "full"]
    await net.serve(max_connections_per_address=1, trusted_proxy=("127.0.0.1",))
    hops = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1"]
    assert [await answer(net, **forwarded(one)) for one in hops] == ["welcome", "welcome", "full"]


@pytest.mark.parametrize(
    ("peer", "lines", "address"),
    [
        ("192.0.2.1", ["198.51.100.1"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["198.51.100.1", "192.0.2.1, 10.0.0.2"], "192.0.2.1"),
        ("10.0.0.1", ["192.0.2.1, \x1b[2J"], "10.0.0.1"),
        ("::ffff:10.0.0.1", ["::ffff:192.0.2.1"], "192.0.2.1"),
        ("10.0.0.1", ["192.0.2.44:51234"], "192.0.2.44"),
        ("10.0.0.1", ["192.0.2.44:51234, 10.0.0.2:443"], "192.0.2.44"),
        ("10.0.0.1", ["[2001:db8::1]:51234"], "2001:db8::/64"),
        ("10.0.0.1", ["[::ffff:192.0.2.44]"], "192.0.2.44"),
        ("10.0.0.1", ["2001:db8::1:443"], "2001:db8::/64"),
        ("10.0.0.1", ["192.0.2.44:http"], "10.0.0.1"),
        ("2001:db8::1:2:3:4", [], "2001:db8::/64"),
    ],
)
def test_whose_address_counts(peer, lines, address):
    assert Proxies(["10.0.0.0/8"]).client_address(peer, lines) == address


def test_only_so_many_addresses_are_remembered():
    allowances = TokenBuckets(0, 1)
    assert [allowances["old"].take(), allowances["old"].take()] == [True, False]
    for number in range(10_000):
        allowances[str(number)]
    assert allowances["old"].take()


async def test_a_match_is_played_over_tls_and_nothing_else_gets_in(net, tls, caplog):
    files, dialling = tls
    await net.serve(**files)
    ada = await net.dial(**dialling)
    await ada.send(m.Hello(1, "ada"))
    await ada.create(settings=ENDLESS, speed=60)
    with pytest.raises((InvalidMessage, ConnectionError)):
        await net.dial()
    with pytest.raises(ssl.SSLCertVerificationError):
        await net.dial(scheme="wss")
    assert await answer(net, m.Hello(9, "eve"), **dialling) == "version"
    await ada.ticks(3)
    await ada.socket.close()
    await until(lambda: not net.server.admission.connections)
    assert not caplog.records


async def test_a_request_that_comes_with_the_end_of_the_tls_handshake_is_answered(net, tls):
    await net.serve(**tls[0])
    reader, writer = await net.tcp()
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    session = tls[1]["ssl"].wrap_bio(incoming, outgoing, server_hostname="127.0.0.1")
    while session.version() is None:
        try:
            session.do_handshake()
        except ssl.SSLWantReadError:
            writer.write(outgoing.read())
            incoming.write(await reader.read(1 << 16))
    session.write(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")
    writer.write(outgoing.read())
    response = b""
    while not response and (data := await reader.read(1 << 16)):
        incoming.write(data)
        with suppress(ssl.SSLWantReadError):
            response = session.read()
    assert response.startswith(b"HTTP/1.1 200")


async def test_wrong_tls_files_and_proxies_name_their_option(net, tls):
    cert, key = tls[0].values()
    for options, words in [
        ({"tls_cert": cert}, "--tls-cert and --tls-key go together"),
        ({"tls_cert": key, "tls_key": cert}, "not a PEM certificate and its key"),
        ({"tls_cert": cert, "tls_key": key + "x"}, "--tls-key .*No such file"),
        ({"trusted_proxy": ("proxy.example",)}, "--trusted-proxy: 'proxy.example'"),
    ]:
        with pytest.raises(SettingsError, match=words):
            await net.serve(**options)


async def test_health_metrics_and_a_hint_for_browsers(net):
    await net.serve(no_web=True)
    before = metric("connections"), metric("rooms"), metric("tick_lateness_seconds_count")
    ada, _ = await net.duel()
    await ada.refused(m.Join("\x1b"))
    await ada.ticks(2)
    assert await net.get("/healthz?probe") == (200, "ok\n")
    assert (await net.get("/"))[0] == 426
    code, page = await net.get("/metrics")
    assert code == 200
    assert f"\ntailchase_connections {before[0] + 2:.1f}\n" in page
    assert f"\ntailchase_rooms {before[1] + 1:.1f}\n" in page
    assert '\ntailchase_refusals_total{reason="no_room"} ' in page
    assert metric("tick_lateness_seconds_count") >= before[2] + 2


async def test_draining_admits_nobody_new_and_lets_a_match_finish(net):
    server = await net.serve()
    ada, bob = await net.duel()
    idle, waiting = await net.client("cy"), await net.client("di")
    await waiting.create(people=2)
    draining = asyncio.create_task(server.drain())
    assert "30 s to finish" in (await idle.next(m.Notice)).message
    await waiting.send(m.Start())
    assert await net.get("/healthz") == (503, "draining\n")
    assert await answer(net) == "shutdown"
    assert (await idle.refused(m.Quick())).code == "shutdown"
    ada.cut()
    await (await net.client(resume=ada.joined.token)).ticks(3)
    assert not draining.done()
    await bob.send(m.Leave())
    await draining
    assert [room.phase for room in server.lobby.rooms] == ["finished", "waiting"]
