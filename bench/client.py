"""What the client costs, in a pseudo-terminal at 80x24: `python -m bench.client`.

Targets: the menu within 1 s; at most 5% of a core and 1.5 KB of output a tick; from a frame's
arrival to the terminal within 5 ms at p95; a whole 38x18 fill watched in under a minute.
"""

import asyncio
import os
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle
from random import Random

import psutil
import typer

from tests.relay import Relay
from tests.terminal import CTRL_C, DOWN, RIGHT, UP, Terminal, script

# Whole games on the default board, which a player who only weaves cannot lose.
DUEL = "--vs", "classic", "--rules", "race", "--wrap", "--rounds", "20", "--start-length", "15"


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def menu_seconds():
    started = time.perf_counter()
    with Terminal() as terminal:
        while b"Play against" not in terminal.output:
            terminal.read(1, emulate=False)
        seconds = time.perf_counter() - started
        terminal.press(CTRL_C)
        terminal.wait()
    return seconds


@contextmanager
def server_port():
    command = [script("tailchase-server"), "--port", "0", "--log-level", "error"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stdout if "--server" in line)
            yield int(line.rpartition(":")[2])
        finally:
            server.terminate()


async def play(port, seconds):
    """A relay notes when each tick is handed to the client, and the terminal when it is drawn."""
    arrivals, delays, loop = [], [], asyncio.get_running_loop()

    def drawn():
        now = time.perf_counter()
        terminal.read(0, emulate=False)
        if len(delays) < len(arrivals):
            delays.extend(now - arrival for arrival in arrivals[len(delays) :])

    def arriving(data):
        arrivals.extend([time.perf_counter()] * data.count(b"\xa5ticks"))

    async with Relay(port) as relay:
        relay.on_downstream = arriving
        with Terminal("play", "--server", f"127.0.0.1:{relay.port}", *DUEL) as terminal:
            loop.add_reader(terminal, drawn)
            while len(arrivals) < 4:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            client, ticks, written = (
                psutil.Process(terminal.process.pid),
                len(delays),
                len(terminal.output),
            )
            client.cpu_percent()
            rng = Random(0)
            for _, key in zip(range(2 * seconds), cycle([UP, RIGHT, DOWN, RIGHT])):
                terminal.press(key)
                await asyncio.sleep(rng.uniform(0.2, 0.8))
            cpu, measured = client.cpu_percent(), delays[ticks:]
            loop.remove_reader(terminal)
            return cpu, (len(terminal.output) - written) / len(measured), measured


def fill_seconds():
    """From the first tick to the full board, with the overlay on."""
    with Terminal("watch", "filler", "--speed", "1000", "--seed", "1", "--explain") as terminal:
        terminal.expect("took", patience=300)
        started = time.perf_counter()
        while b"Board filled" not in terminal.output[-8000:]:
            assert time.perf_counter() - started < 300
            terminal.read(1, emulate=False)
        steps = re.search(
            rb"in ([\d,]+) steps", terminal.output[-8000:].rpartition(b"Board filled")[2]
        )
        return time.perf_counter() - started, steps[1].decode()


def main(starts: int = 10, seconds: int = 30, fill: bool = True):
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAILCHASE_HOME"] = home
        menus = [menu_seconds() for _ in range(starts)]
        print(f"menu: median {statistics.median(menus):.2f} s, worst {max(menus):.2f} s")
        with server_port() as port:
            cpu, output, delays = asyncio.run(play(port, seconds))
        print(f"playing at 8 ticks a second, {len(delays)} ticks: {cpu:.1f}% of a core")
        print(f"output: {output:.0f} bytes a tick")
        median, p95 = (1000 * percentile(delays, share) for share in (0.5, 0.95))
        print(f"frame to terminal: median {median:.1f} ms, p95 {p95:.1f} ms")
        if fill:
            print("38x18 fill at speed 1000: {:.1f} s for {} steps".format(*fill_seconds()))


if __name__ == "__main__":
    typer.run(main)
