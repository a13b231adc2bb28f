"""Serving the browser client: its files, its origins and its share of the limits."""

import asyncio
import gzip
import socket
import ssl
from typing import NamedTuple

import pytest
import trustme
from websockets.exceptions import InvalidStatus

from tailchase_server.cli import assembly
from tailchase_server.net import admission
from tailchase_server.net.origins import Origins
from tailchase_shared.protocol import messages as m
from tests.programs import require
from tests.stores import free_port
from tests.wire import until

INDEX = b'<!doctype html><script type="module" src="lib/0.js"></script>' + b" " * 500
SCRIPTS = [f"/lib/{number}.js" for number in range(40)]


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    static = tmp_path / "static"
    (static / "lib").mkdir(parents=True)
    (static / "index.html").write_bytes(INDEX)
    (static / "a b.css").write_text("p{}")
    for path in SCRIPTS:
        (static / path[1:]).write_text(f"// {path}\n" * 500)
    (tmp_path / "private.txt").write_text("private")
    monkeypatch.setattr(assembly, "PAGE_FOLDER", static)


async def fetch(port, path="/", method="GET", tls=None, **headers):
    reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=tls)
    headers = {"Host": f"127.0.0.1:{port}", **headers}
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    writer.write(f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode())
    try:
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    finally:
        writer.close()
    first, *rest = head.decode().split("\r\n")
    return Answer(int(first.split()[1]), dict(line.split(": ", 1) for line in rest), body)


async def socket_status(net, port=None, **dialling):
    try:
        await net.dial(port, **dialling)
    except InvalidStatus as refusal:
        return refusal.response.status_code
    return 101


async def test_files_come_with_their_types_and_a_strict_policy(net):
    port = (await net.serve()).port
    page = await fetch(port, "/?from=chat", Referer="https://chat.example/")
    assert (page.status, page.body) == (200, INDEX)
    policy = dict(one.split(" ", 1) for one in page.headers["Content-Security-Policy"].split("; "))
    assert set(policy.values()) == {"'self'", "'none'"}
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    for path, kind in [("/", "html"), (SCRIPTS[0], "javascript"), ("/a%20b.css", "css")]:
        headers = (await fetch(port, path)).headers
        assert headers["Content-Type"] == f"text/{kind}; charset=utf-8"
        assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    ("accepted", "zipped"),
    [("gzip, deflate", True), ("br, gzip;q=0.5", True), ("gzip;q=0, br", False), ("br", False)],
)
async def test_a_file_is_gzipped_where_that_is_accepted(net, accepted, zipped):
    _, headers, body = await fetch((await net.serve()).port, Accept_Encoding=accepted)
    assert ("Content-Encoding" in headers, int(headers["Content-Length"])) == (zipped, len(body))
    assert (gzip.decompress(body) if zipped else body) == INDEX


async def test_a_file_that_the_browser_has_is_not_sent_again(net):
    port = (await net.serve()).port
    head = await fetch(port, method="HEAD")
    assert (head.status, head.body) == (200, b"")
    again = await fetch(port, If_None_Match=f'"other", {head.headers["ETag"]}')
    assert again == (304, head.headers, b"")
    assert (await fetch(port, SCRIPTS[0], If_None_Match=head.headers["ETag"])).status == 200


async def test_nothing_else_is_served(net):
    port = (await net.serve()).port
    for path in ("/../private.txt", "/%2e%2e/private.txt", "/lib", "/lib/", "/%ff%00", "*"):
        assert (await fetch(port, path)).status == 404
    assert (await fetch(port, method="POST")).status == 405


async def test_websockets_open_on_any_path_and_a_proxy_that_drops_upgrade_still_shows(net):
    port = (await net.serve()).port
    handshake = {"Sec_WebSocket_Key": "A" * 22 + "==", "Sec_WebSocket_Version": 13}
    assert (await fetch(port, **handshake)).status == 426
    for path in ("/", "/index.html", "/any/thing"):
        assert await socket_status(net, f"{port}{path}") == 101


async def test_without_the_page_there_is_no_origin_of_its_own(net):
    port = (await net.serve(no_web=True)).port
    assert (await fetch(port)).status == 426
    assert await socket_status(net, origin=f"http://127.0.0.1:{port}") == 403
    port = (await net.serve()).port
    assert await socket_status(net, origin=f"http://127.0.0.1:{port}") == 101


@pytest.mark.parametrize(
    ("origin", "host", "admitted"),
    [
        ("http://192.168.1.20:8765", "192.168.1.20:8765", True),
        ("http://[::1]:8765", "[::1]:8765", True),
        ("https://laptop", "Laptop", True),
        ("https://laptop", "laptop:443", True),
        ("https://games.example", "127.0.0.1:8765", True),
        ("https://two.example", "one.example", True),
        ("http://two.example", "one.example", False),
        ("http://rebound.example:8765", "rebound.example:8765", False),
        ("http://127.0.0.1.rebound.example", "127.0.0.1.rebound.example", False),
        ("http://192.0.2.1:8765", "192.168.1.20:8765", False),
        ("http://laptop:3000", "laptop:8765", False),
        ("null", "laptop", False),
        ("", "", False),
        ("http://[", "[", False),
        ("http://laptop:99999", "laptop:99999", False),
    ],
)
def test_which_origins_are_admitted(origin, host, admitted):
    origins = Origins(["https://games.example:443/"], ["LAPTOP"], lambda: ["wss://two.example:443"])
    assert origins.admits(origin, host) == admitted


@pytest.mark.parametrize("header", ["Origin", "Referer"])
async def test_a_page_under_another_name_shows_the_option_that_admits_it(net, caplog, header):
    async def script(name, **options):
        port = (await net.serve(**options)).port
        return (await fetch(port, SCRIPTS[0], Host=name, **{header: f"http://{name}"})).body

    assert b"--allow-origin http://games.example:81" in await script("games.example:81")
    assert "--allow-origin http://games.example:81" in caplog.text
    listed = ("http://games.example:81",)
    assert (await script("games.example:81", allow_origin=listed)).startswith(b"// ")
    for name in ("localhost", socket.gethostname()):
        assert (await script(name)).startswith(b"// ")


async def test_with_tls_the_certificates_names_are_the_servers_own(net, tmp_path):
    authority, trust, pem = trustme.CA(), ssl.create_default_context(), str(tmp_path / "both.pem")
    authority.configure_trust(trust)
    issued = authority.issue_cert("127.0.0.1", "games.example")
    issued.private_key_and_cert_chain_pem.write_to_path(pem)
    port = (await net.serve(tls_cert=pem, tls_key=pem)).port
    named = {"Host": "games.example", "Origin": "https://games.example"}
    assert (await fetch(port, SCRIPTS[0], tls=trust, **named)).body.startswith(b"// ")


@pytest.mark.parametrize("passes_host", [False, True])
async def test_under_a_path_of_nginx(net, tmp_path, passes_host):
    nginx, port = require("nginx"), free_port()
    origin = f"http://127.0.0.1:{port}"
    server = await net.serve(allow_origin=() if passes_host else (origin,))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port};
                location /snake/ {{
                    proxy_pass http://127.0.0.1:{server.port}/;
                    proxy_http_version 1.1;
                    proxy_set_header Upgrade $http_upgrade;
                    proxy_set_header Connection upgrade;
                    {"proxy_set_header Host $http_host;" * passes_host}
                }}
            }}
        }}""")
    proxy = await asyncio.create_subprocess_exec(
        nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"
    )
    net.stack.push_async_callback(proxy.wait)
    net.stack.callback(proxy.kill)
    await until((tmp_path / "pid").exists)
    assert (await fetch(port, "/snake/", Connection="close")).body == INDEX
    script = await fetch(port, f"/snake{SCRIPTS[0]}", Connection="close", Origin=origin)
    assert script.body.startswith(b"// ")
    assert await socket_status(net, f"{port}/snake/", origin=origin) == 101
    assert await socket_status(net, f"{port}/snake/", origin="http://127.0.0.1:1") == 403


async def test_a_sites_page_may_reach_the_other_nodes(net, data_dir):
    one = await net.serve(store=True, public_url="wss://one.example/snake/")
    two = await net.serve(store=True, public_url="ws://two.example:8765")
    policy = (await fetch(two.port)).headers["Content-Security-Policy"]
    assert policy.endswith("connect-src 'self' ws://two.example:8765 wss://one.example")
    assert await socket_status(net, two.port, origin="https://one.example") == 101
    assert await socket_status(net, one.port, origin="https://three.example") == 403


async def test_a_class_behind_one_address_loads_the_page_at_once_and_gets_in(net):
    port = (await net.serve()).port
    ada, _ = await net.duel()

    async def browser(number):
        await fetch(port)
        paths, origin = iter(SCRIPTS), f"http://127.0.0.1:{port}"

        async def connection():
            for path in paths:
                assert path.encode() in (await fetch(port, path, Origin=origin)).body

        await asyncio.gather(*(connection() for _ in range(6)))
        client = await net.dial(origin=origin)
        await client.send(m.Hello(1, f"pupil{number}"))
        await client.next(m.Welcome)

    await asyncio.gather(*map(browser, range(30)))
    await ada.ticks(1)


async def test_files_and_websockets_have_separate_allowances(net, monkeypatch):
    for name, value in [("_SPARE", 1), ("_PAGE_FILES", 2), ("_FILE_SOCKETS", 1)]:
        monkeypatch.setattr(admission, name, value)
    monkeypatch.setattr(admission, "_RECONNECT_SECONDS", 1e9)
    monkeypatch.setattr(admission, "_RELOAD_SECONDS", 1e9)
    server = await net.serve(max_connections_per_address=1)

    async def one_by_one(step, count):
        answers = []
        for _ in range(count):
            answers.append(await step())
            for connection in server.admission.connections:
                connection.transport.abort()
            await until(lambda: not server.admission.connections)
        return answers

    assert [one.status for one in await one_by_one(lambda: fetch(server.port), 5)] == [
        *[200] * 4,
        429,
    ]
    assert await one_by_one(lambda: socket_status(net), 3) == [101, 101, 429]


async def test_the_room_for_files_holds_no_more_websockets_that_never_greet(net, monkeypatch):
    monkeypatch.setattr(admission, "_SPARE", 1)
    monkeypatch.setattr(admission, "_RECONNECT_SECONDS", 1e-9)
    port = (await net.serve(max_connections_per_address=1)).port
    assert [await socket_status(net) for _ in range(3)] == [101, 101, 429]
    assert (await fetch(port)).status == 200
