"""The page's files, which need no browser to check."""

import asyncio
import posixpath
import re

from tests.web.tools import STATIC
from tools.web_protocol import generated

MAX_BYTES = 100_000
MAX_LADDER_BYTES = 25_000
IMPORT = re.compile(r'^(?:import .*|}) from "(.+)";$', re.MULTILINE)


def linked():
    """Every file that the page loads."""
    return re.findall(r'(?:href|src)="([^"]+)"', (STATIC / "index.html").read_text("utf-8"))


def test_the_generated_files_are_fresh():
    for path, text in generated().items():
        assert path.read_text("utf-8") == text, "Run: python tools/web_protocol.py"


def imported(*names):
    """Those modules, and all that they import before they run."""
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            paths = IMPORT.findall((STATIC / name).read_text("utf-8"))
            waiting += [posixpath.normpath(f"{name}/../{path}") for path in paths]
    return found


def fetched_later():
    return {"ladder.css", *imported("ui/ladder/pages.js")} - set(linked())


def test_the_page_names_every_module_that_it_starts_with_and_no_file_is_unused():
    at_first = imported("main.js", "retry.js", "vendor/msgpack.js")
    assert {name for name in linked() if name.endswith(".js")} == at_first
    scripts = {path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.js")}
    assert scripts - at_first == fetched_later() - {"ladder.css"}


async def load(net, names=None):
    """Fetch the page, or those files, six at a time as a browser does. Returns how many bytes."""
    connections = asyncio.Semaphore(6)

    async def fetch(name):
        async with connections:
            reader, writer = await net.tcp()
            writer.write(f"GET /{name} HTTP/1.1\r\nHost: localhost\r\n".encode())
            writer.write(b"Accept-Encoding: gzip\r\n\r\n")
            response = await reader.read()
            writer.close()
        assert response.startswith(b"HTTP/1.1 200"), name
        return len(response)

    return sum(await asyncio.gather(*map(fetch, names or ["", *linked()])))


async def test_the_whole_page_is_small_over_the_wire(net):
    await net.serve()
    assert await load(net) <= MAX_BYTES
    assert await load(net, fetched_later()) <= MAX_LADDER_BYTES


async def test_thirty_at_one_address_load_the_page_and_connect(net):
    server = await net.serve()

    async def visit(number):
        await load(net)
        await net.client(f"pupil {number}")

    await asyncio.gather(*map(visit, range(30)))
    assert len(server.lobby.clients) == 30
