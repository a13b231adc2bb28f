"""What the client costs, in a pseudo-terminal at 80x24: `python -m bench.client`.

Targets: the menu within 1 s; at most 5% of a core and 1.5 KB of output a tick; a whole 38x18 fill
watched in under a minute. Near the server, a tick reaches the terminal within 5 ms of its arrival
at p95. Far from it the client keeps its own time, and a frame lasts a tick to within 5 ms at p95.
"""

import asyncio
import os
import re
import statistics
import subprocess
import tempfile
import time
from bisect import bisect
from contextlib import contextmanager
from itertools import cycle, pairwise
from random import Random

import psutil
import typer

from tests.relay import Relay
from tests.terminal import CTRL_C, DOWN, RIGHT, UP, Terminal, script

# Whole games on the default board, which a player who only weaves cannot lose.
DUEL = "--vs", "classic", "--rules", "race", "--wrap", "--rounds", "20", "--start-length", "15"
PERIOD = 1 / 8
# One way: a round trip of 150 ms, give or take 20%.
FAR = {"delay": 0.06, "jitter": 0.03}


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


async def play(port, seconds, **link):
    """Returns the CPU's share, the bytes a tick, and the times at which each tick was handed to
    the client, keys were pressed, and output was read."""
    arrivals, presses, outputs, loop = [], [], [], asyncio.get_running_loop()

    def drawn():
        outputs.append(time.perf_counter())
        terminal.read(0, emulate=False)

    def arriving(data):
        arrivals.extend([time.perf_counter()] * data.count(b"\xa5ticks"))

    async with Relay(port, **link) as relay:
        relay.on_downstream = arriving
        with Terminal("play", "--server", f"127.0.0.1:{relay.port}", *DUEL) as terminal:
            loop.add_reader(terminal, drawn)
            while len(arrivals) < 4:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            client, written = psutil.Process(terminal.process.pid), len(terminal.output)
            del arrivals[:], outputs[:]
            client.cpu_percent()
            rng = Random(0)
            for _, key in zip(range(2 * seconds), cycle([UP, RIGHT, DOWN, RIGHT])):
                presses.append(time.perf_counter())
                terminal.press(key)
                await asyncio.sleep(rng.uniform(0.2, 0.8))
            cpu, output = client.cpu_percent(), (len(terminal.output) - written) / len(arrivals)
            loop.remove_reader(terminal)
            return cpu, output, arrivals[:], presses, outputs


def drawing_delays(arrivals, outputs):
    return [outputs[bisect(outputs, at)] - at for at in arrivals if at < outputs[-1]]


def unevenness(times, presses=()):
    """How far each gap is from a tick. A key has a frame of its own, so gaps near one are left
    out, and so are the breaks between rounds."""
    return [
        abs(end - start - PERIOD)
        for start, end in pairwise(times)
        if PERIOD / 8 < end - start < 8 * PERIOD
        and not any(start - PERIOD / 4 < press < end for press in presses)
    ]


def report(what, seconds):
    median, p95 = (1000 * percentile(seconds, share) for share in (0.5, 0.95))
    print(f"  {what}: median {median:.1f} ms, p95 {p95:.1f} ms, of {len(seconds)}")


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
        for place, link in (("near", {}), ("far", FAR)):
            with server_port() as port:
                cpu, output, arrivals, presses, outputs = asyncio.run(play(port, seconds, **link))
            print(f"{place}, at 8 ticks a second: {cpu:.1f}% of a core, {output:.0f} bytes a tick")
            if link:
                report("a gap between arrivals is off a tick by", unevenness(arrivals))
                report("a gap between frames is off a tick by", unevenness(outputs, presses))
            else:
                report("from a tick's arrival to the terminal", drawing_delays(arrivals, outputs))
        if fill:
            print("38x18 fill at speed 1000: {:.1f} s for {} steps".format(*fill_seconds()))


if __name__ == "__main__":
    typer.run(main)
