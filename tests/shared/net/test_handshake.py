"""Reaching a server, and what the player is told when something is in the way."""

import asyncio
import socket

import pytest
from websockets.asyncio.server import serve

from tailchase_shared.net.handshake import Login, UnreachableError, connect
from tailchase_shared.protocol.address import Address

PAGE = "<html><body>An error</body></html>"


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, PAGE, "status 401. A proxy asks for an HTTP login"),
        (404, PAGE, "status 404. Check the path"),
        (426, "", "status 426. .* Upgrade and Connection headers"),
        (502, PAGE, "status 502. The proxy cannot reach the server"),
        (503, PAGE, "status 503. The proxy cannot reach the server"),
        (429, "Too many connections.\n", ": Too many connections.$"),
        (200, PAGE, "status 200. It may not be a Tailchase server"),
        (301, PAGE, "redirects to http://127.0.0.1/snake/. Try that"),
    ],
)
async def test_an_http_status_is_named_and_explained(status, body, words):
    def answer(connection, request):
        response = connection.respond(status, body)
        response.headers["Location"] = "http://127.0.0.1/snake/"
        return response

    async with serve(None, "127.0.0.1", 0, process_request=answer) as proxy:
        with pytest.raises(UnreachableError, match=words):
            await connect(Login(Address(*proxy.sockets[0].getsockname()), "ada"))


async def test_an_address_that_never_answers_does_not_hold_up_the_hosts_other_one(net, monkeypatch):
    port, loop = (await net.serve()).port, asyncio.get_running_loop()
    dial = loop.sock_connect

    async def resolve(*_, **__):
        families = {socket.AF_INET6: ("::1", port, 0, 0), socket.AF_INET: ("127.0.0.1", port)}
        return [(family, socket.SOCK_STREAM, 0, "", to) for family, to in families.items()]

    async def dial_only_ipv4(sock, address):
        await (dial(sock, address) if sock.family == socket.AF_INET else asyncio.Future())

    monkeypatch.setattr(loop, "getaddrinfo", resolve)
    monkeypatch.setattr(loop, "sock_connect", dial_only_ipv4)
    handshake = await connect(Login(Address("localhost", port), "ada"))
    await handshake.websocket.close()
    assert handshake.welcome.name == "ada"
