"""What a spectator costs a server: `python -m bench.delivery`.

With 1,000 in one room, each must take at most 25 KiB, and a frame at most 1.5 times the CPU of a
raw socket write.
"""

import multiprocessing
import socket
import time
from contextlib import closing, contextmanager
from typing import Annotated

import psutil
import typer

from bench.crowd import Crowd, Listener, total
from bench.load import SPEED, open_rooms
from bench.served import PLENTY, cpu, serving
from tailchase_server.cli.open_files import allow_open_files
from tailchase_shared.protocol import messages as m

SPECTATORS = 1000
KIB_TARGET, RATIO_TARGET = 25, 1.5
# As long as a usual tick's frame, with its header.
RAW_FRAME = bytes(17)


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


def main(seconds: Annotated[float, typer.Option(help="How long it is measured.")] = 10):
    allow_open_files(PLENTY)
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
    if kib > KIB_TARGET or ours / least > RATIO_TARGET:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
