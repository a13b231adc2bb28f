"""`tailchase-server` itself."""

import asyncio
import json
import os
import shutil
import signal
import sys
import sysconfig
from asyncio.subprocess import PIPE

import psutil
import pytest
from websockets.exceptions import InvalidMessage

from tailchase_shared.protocol import messages as m
from tests.stores import FEAST
from tests.wire import ENDLESS, PATIENCE, until, workers

COMMAND = shutil.which("tailchase-server", path=sysconfig.get_path("scripts"))
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")


@pytest.fixture
async def start():
    started = []

    async def start(*flags, ulimit=None, **variables):
        shell = ("sh", "-c", f'ulimit {ulimit} && exec "$0" "$@"') if ulimit else ()
        environment = {**os.environ, **variables}
        pipes = {"stdout": PIPE, "stderr": PIPE}
        started.append(
            await asyncio.create_subprocess_exec(*shell, COMMAND, *flags, env=environment, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def port_of(process):
    """From the command that it says will join it."""
    await asyncio.wait_for(process.stdout.readline(), PATIENCE)
    command, _, port = (await process.stdout.readline()).decode().strip().rpartition(":")
    assert command == "tailchase --server 127.0.0.1"
    return int(port)


async def ending(process):
    _, errors = await asyncio.wait_for(process.communicate(), PATIENCE)
    return process.returncode, errors.decode()


async def start_with_a_bot(net, process):
    """Its player, and the server's child processes."""
    ada = await net.client(port=await port_of(process))
    await ada.create(settings=ENDLESS, bots=("greedy",))
    await ada.phase("countdown")
    assert workers(process.pid)
    return ada, psutil.Process(process.pid).children(recursive=True)


async def test_what_cannot_start_says_why_in_a_line(net, start, tmp_path):
    port = (await net.serve()).port
    (tmp_path / "host.toml").write_text("prot = 1")
    cases = {
        f"Port {port} is already in use": await start("--port", str(port)),
        "--port: Expected a whole number": await start("--port", "http"),
        "No such option": await start("--prot", "1"),
        "Did you mean port?": await start(TAILCHASE_CONFIG=str(tmp_path / "host.toml")),
    }
    for words, process in cases.items():
        status, errors = await ending(process)
        assert status != 0 and words in errors.splitlines()[-1] and "Traceback" not in errors


@posix
async def test_sigterm_drains_for_a_bounded_time_and_leaves_nothing_behind(net, start):
    process = await start("--port", "0", "--log-json", TAILCHASE_DRAIN_SECONDS="0.3")
    ada, children = await start_with_a_bot(net, process)
    idle = await net.client("bob", ada.socket.remote_address[1])
    process.terminate()
    assert "0.3 s to finish" in (await ada.next(m.Notice)).message
    assert ((await idle.thrown_out()).code, idle.socket.close_code) == ("shutdown", 1001)
    await ada.sent_away()
    status, log = await ending(process)
    entries = [json.loads(line) for line in log.splitlines()]
    assert (status, {entry["level"] for entry in entries}) == (0, {"info"})
    assert [entry["message"] for entry in entries[-2:]] == ["Saved 1 room.", "Stopped."]
    assert not [child for child in children if child.is_running()]


@posix
async def test_a_second_signal_cuts_the_drain_short_even_with_a_hung_worker(net, start):
    process = await start("--port", "0", "--drain-seconds", "3600")
    ada, children = await start_with_a_bot(net, process)
    workers(process.pid)[0].suspend()
    process.terminate()
    await ada.next(m.Notice)
    process.send_signal(signal.SIGINT)
    assert (await ending(process))[0] == 0
    await until(lambda: not any(child.is_running() for child in children))


@posix
async def test_a_disk_that_takes_nothing_is_refused_at_the_start(start, data_dir):
    status, errors = await ending(await start("--port", "0", ulimit="-f 0"))
    assert status == 1 and errors.startswith(f"Error: Cannot write to {data_dir}")


@posix
async def test_with_few_open_files_it_warns_refuses_and_plays_on(net, start, data_dir):
    process = await start("--port", "0", "--log-level", "warning", ulimit="-n 100")
    port = await port_of(process)
    ada = await net.client(port=port)

    async def answer():
        try:
            client = await net.dial(port)
        except (ConnectionError, InvalidMessage):
            return "dropped"
        await client.send(m.Hello(m.PROTOCOL_VERSION, "eve"))
        (first, *_) = await client.until(lambda: client.heard)
        return "welcome" if isinstance(first, m.Welcome) else first.code

    answers = await asyncio.gather(*(answer() for _ in range(150)))
    assert (answers.count("welcome"), set(answers)) == (36, {"welcome", "full", "dropped"})
    await ada.create(settings=FEAST, bots=("greedy",), speed=60)
    assert (await ada.next(m.Result)).saved
    process.send_signal(signal.SIGINT)
    (line,) = (await ending(process))[1].splitlines()
    assert "allows 100 open files, so the server takes 37 connections" in line
