"""The server's passwords, however they are given, reach no bot that a command runs."""

import asyncio
import subprocess

import aiohttp
import pytest

from tests.handins import GOOD
from tests.server.battlesnake.test_serve import request
from tests.server.cli.test_arena import ARENA, arena
from tests.server.cli.test_process import start  # noqa: F401
from tests.wire import ENDLESS, PATIENCE, until

LOOK = """
import os, sys
with open(f"{__file__}.{os.getpid()}", "w") as seen:
    seen.write(repr((os.environ, sys.orig_argv)))
os.replace(seen.name, __file__ + ".seen")
"""


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """A file that notes what its process was given."""
    monkeypatch.setenv("TAILCHASE_LADDER_KEY", "sesame, the key of the ladder")
    monkeypatch.setenv("PGPASSWORD", "sesame, for the database")
    monkeypatch.setenv("MODEL_PASSWORD", "the author's own")
    (file := tmp_path / "bot.py").write_text(LOOK + GOOD)
    return file


async def check(bot):
    await until((seen := bot.with_suffix(".py.seen")).exists)
    assert "the author's own" in seen.read_text()
    assert "sesame" not in seen.read_text()


async def run_arena(net, *arguments):
    process = await asyncio.create_subprocess_exec(*ARENA, *arguments, stdout=subprocess.PIPE)
    net.stack.push_async_callback(process.wait)
    net.stack.callback(process.kill)
    return process


async def test_a_server(net, start, bot):  # noqa: F811
    server = await start("--port=0", "--password=sesame", f"--bot=mine={bot}", COPY="sesame")
    await server.stdout.readline()
    port = int((await server.stdout.readline()).split(b":")[-1].split()[0])
    ada = await net.client(port=port, password="sesame")
    await ada.create(settings=ENDLESS, bots=("mine",))
    await check(bot)


async def test_a_tournament(bot):
    await asyncio.to_thread(arena, "tournament --size 7x7 --games 1 --jobs 1 greedy", str(bot))
    await check(bot)


async def test_serve(net, bot):
    process = await run_arena(net, "serve", bot, "--port=0")
    line = await asyncio.wait_for(process.stdout.readline(), PATIENCE)
    url = next(word for word in line.decode().split() if "://" in word)
    async with aiohttp.ClientSession() as client:
        await client.post(f"{url}/start", json=request())
    await check(bot)


async def test_connect(net, bot, monkeypatch):
    monkeypatch.setenv("COPY", "sesame")
    address = f"127.0.0.1:{(await net.serve(password='sesame')).port}"
    await run_arena(net, "connect", bot, "--server", address, "--name=ada", "--password=sesame")
    await check(bot)
