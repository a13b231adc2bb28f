"""One real server under load, on loopback: `python -m bench.load`.

It must hold 300 two-player rooms at 10 ticks a second and 1,000 spectators with 99% of ticks at
most 10 ms late and no board wrong, in 25 KiB a spectator, and deliver a frame for at most 1.5 times
the CPU of a raw socket write. docs/benchmarks.md defines each figure.
"""

import multiprocessing
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Annotated, NamedTuple

import psutil
import typer
from prometheus_client.parser import text_string_to_metric_families

from bench.crowd import Client, Crowd, Listener
from tailchase_server.cli.open_files import allow_open_files
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions

SPEED = 10
ROOMS, SPECTATORS = 300, 1000
LATENESS_TARGET, KIB_TARGET, RATIO_TARGET = 0.010, 25, 1.5
HEAVIER = (400, 500, 600, 750)
DUEL = RoomOptions(people=2, speed=SPEED)
# As long as a usual tick's frame, with its header.
RAW_FRAME = bytes(17)
# Everyone comes from one address here.
_LIMITS = ("connections", "connections-per-address", "rooms", "rooms-per-address")
_PLENTY = 6000
_HEADINGS = "Rooms|Spectators|Ticks/s|Frames/s|Turns/s|Late p50|Late p99|Server CPU|Clients' CPU"


class Served(NamedTuple):
    port: int
    process: psutil.Process

    def samples(self, metric):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
            connection.request("GET", "/metrics")
            page = connection.getresponse().read().decode()
        return [
            sample
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name == f"tailchase_{metric}"
        ]

    def histogram(self, name):
        """How many of its values so far were no more than each bound."""
        return {float(one.labels["le"]): one.value for one in self.samples(f"{name}_bucket")}

    def lateness(self):
        return self.histogram("tick_lateness_seconds")


@contextmanager
def serving(*flags, limits=_LIMITS):
    """A real server, with these limits lifted."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from tailchase_server.cli.server import main; main()"]
        command += ["--port=0", f"--data-dir={folder}", "--log-level=warning", "--drain-seconds=0"]
        command += [f"--max-{limit}={_PLENTY}" for limit in limits]
        command += flags
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                server.stdout.readline()
                port = int(server.stdout.readline().rpartition(":")[2])
                yield Served(port, psutil.Process(server.pid))
            finally:
                server.terminate()


def cpu(process):
    times = process.cpu_times()
    return times.user + times.system


def total(clients, field):
    return sum(getattr(client, field) for client in clients)


def quantile(buckets, share):
    return min(bound for bound, count in buckets.items() if count >= share * max(buckets.values()))


def open_rooms(crowd, port, count):
    owners = crowd.enter(port, [m.Create(DUEL)] * count)
    codes = [owner.joined.code for owner in owners]
    return codes, owners + crowd.enter(port, [m.Join(code) for code in codes])


def hold(rooms, spectators, seconds, *, together=False):
    """Print one row of the table, and return whether the server kept time."""
    with serving() as server, closing(Crowd(pinging=True)) as crowd:
        # Someone watches the lobby too.
        crowd.add(Client(server.port, "browser", m.Browse()))
        codes, clients = open_rooms(crowd, server.port, rooms)
        watched = [codes[0 if together else n % rooms] for n in range(spectators)]
        clients += crowd.enter(server.port, [m.Join(code, seats=0) for code in watched])
        crowd.run_until(lambda: all(client.ticks for client in clients))

        def counters():
            sent = total(clients, "frames"), total(clients, "turns")
            return time.monotonic(), *sent, cpu(server.process), time.process_time()

        late_before, before = server.lateness(), counters()
        crowd.run_for(seconds)
        elapsed, *counts = (now - then for now, then in zip(counters(), before, strict=True))
        late = {bound: count - late_before[bound] for bound, count in server.lateness().items()}
        crowd.run_until(lambda: all(client.checked for client in clients))
    frames, turns, server_cpu, own_cpu = (count / elapsed for count in counts)
    p50, p99 = (quantile(late, share) for share in (0.5, 0.99))
    print(
        f"| {rooms} | {spectators:,}{' in one room' * together} "
        f"| {max(late.values()) / elapsed:,.0f} | {frames:,.0f} | {turns:,.0f} "
        f"| ≤ {1000 * p50:g} ms | ≤ {1000 * p99:g} ms | {server_cpu:.0%} | {own_cpu:.0%} "
        f"| {total(clients, 'wrong')} of {total(clients, 'checked'):,} |",
        flush=True,
    )
    if total(clients, "wrong"):
        raise SystemExit("A client's board differed from the server's.")
    return p99 <= LATENESS_TARGET


def breaking_point(seconds):
    for rooms in HEAVIER:
        try:
            if not hold(rooms, rooms * SPECTATORS // ROOMS, seconds):
                return rooms
        except (TimeoutError, ConnectionError) as error:
            print(f"| {rooms} | {error} |")
            return rooms
    return None


def write_raw(pipe):
    """The least that any Python server could do: the same bytes, to as many sockets, as often."""
    with socket.create_server(("127.0.0.1", 0), backlog=SPECTATORS) as listener:
        pipe.send(listener.getsockname()[1])
        sockets = [listener.accept()[0] for _ in range(SPECTATORS)]
    for one in sockets:
        one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while not pipe.poll(-time.monotonic() % (1 / SPEED)):
        for one in sockets:
            one.send(RAW_FRAME)


@contextmanager
def writing_raw():
    ours, theirs = multiprocessing.Pipe()
    writer = multiprocessing.get_context("spawn").Process(target=write_raw, args=(theirs,))
    writer.start()
    try:
        yield ours.recv(), psutil.Process(writer.pid)
    finally:
        writer.kill()
        writer.join()


def costs(seconds):
    """Print what a spectator costs, and return whether that is within the targets."""
    with closing(Crowd(pinging=False)) as crowd, serving() as server, writing_raw() as raw:
        (code,), players = open_rooms(crowd, server.port, 1)
        crowd.run_until(lambda: players[0].ticks)
        memory = server.process.memory_info().rss
        watching = crowd.enter(server.port, [m.Join(code, seats=0)] * SPECTATORS)
        listening = [crowd.add(Listener(raw[0])) for _ in range(SPECTATORS)]
        crowd.run_for(1)

        def counters():
            written = total(listening, "bytes") / len(RAW_FRAME)
            return cpu(server.process), total(watching + players, "frames"), cpu(raw[1]), written

        before = counters()
        crowd.run_for(seconds)
        spent, frames, raw_spent, written = map(lambda a, b: a - b, counters(), before)
        kib = (server.process.memory_info().rss - memory) / 1024 / SPECTATORS
    ours, least = 1e6 * spent / frames, 1e6 * raw_spent / written
    print(f"Memory: {kib:.1f} KiB a spectator.")
    print(f"CPU a frame: {ours:.1f} µs, against {least:.1f} µs raw: {ours / least:.2f} times.")
    return kib <= KIB_TARGET and ours / least <= RATIO_TARGET


def main(
    seconds: Annotated[float, typer.Option(help="How long each row is measured.")] = 10,
    rooms: Annotated[int, typer.Option(help="Measure only this many rooms.")] = 0,
):
    allow_open_files(2 * _PLENTY)
    columns = [*_HEADINGS.split("|"), "Checksums wrong"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    if rooms:
        hold(rooms, rooms * SPECTATORS // ROOMS, seconds)
        return
    met = [
        hold(ROOMS // 10, SPECTATORS // 10, seconds),
        hold(ROOMS, SPECTATORS, seconds),
        hold(ROOMS, SPECTATORS, seconds, together=True),
    ]
    breaking = breaking_point(seconds)
    print(f"\nIt stops keeping time at {breaking or f'over {HEAVIER[-1]}'} rooms.")
    met.append(costs(seconds))
    if not all(met):
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
