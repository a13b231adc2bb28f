"""One real server under load, on loopback: `python -m bench.load`.

With its default limits, it must hold 800 duels at 10 ticks a second and 2,500 spectators, with 99%
of ticks at most 10 ms late and no board wrong. A third of the duels are against a bot.

`--against 6272953` instead gives this server and that commit's the same load in the same seconds.
A frame must then cost this server's process at most 0.7 times the CPU.

docs/benchmarks.md defines each figure.
"""

import time
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from typing import Annotated

import typer

from bench.crowd import Client, Crowd, Onlooker, total
from bench.served import (
    LIMITS,
    PER_ADDRESS,
    PLENTY,
    core_to_itself,
    cpu,
    quantile,
    serving,
    source_of,
)
from tailchase_server.cli.open_files import allow_open_files
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions

SPEED = 10
ROOMS, SPECTATORS = 800, 2500
LATENESS_TARGET = 0.010
FIRST_RELEASE, RATIO_TARGET = "6272953", 0.7
# Two servers, their workers and the clients must all fit on two cores.
COMPARED_ROOMS = 200
DUEL = RoomOptions(people=2, speed=SPEED)
BOT_DUEL = RoomOptions(bots=("normal",), speed=SPEED)
# One spectator in this many keeps a board, as every player does.
_SPECTATORS_PER_BOARD = 10
# Compiling other bots in the background would count as the cost of these.
_FLAGS = ("--no-precompile",)


def open_rooms(crowd, port, count):
    """The codes of that many duels between people, and their players."""
    owners = crowd.enter(port, [m.Create(DUEL)] * count)
    codes = [owner.joined.code for owner in owners]
    return codes, owners + crowd.enter(port, [m.Join(code) for code in codes])


class Load:
    """One server's rooms and spectators."""

    def __init__(self, crowd, server, rooms, *, together=False):
        self.server, port = server, server.port
        # Someone watches the lobby too.
        crowd.add(Client(port, "browser", m.Browse()))
        self.clients = crowd.enter(port, [m.Create(BOT_DUEL)] * round(rooms / 3))
        codes = [owner.joined.code for owner in self.clients]
        more_codes, players = open_rooms(crowd, port, rooms - len(codes))
        self._owners = self.clients + players[: len(more_codes)]
        codes = sorted(codes + more_codes)
        self.spectators = rooms * SPECTATORS // ROOMS
        joins = [m.Join(codes[0 if together else n % rooms], 0) for n in range(self.spectators)]
        boards = len(joins) // _SPECTATORS_PER_BOARD
        self.clients += players + crowd.enter(port, joins[:boards])
        self.clients += crowd.enter(port, joins[boards:], kind=Onlooker)

    def counters(self):
        return Counter(
            seconds=time.monotonic(),
            server=cpu(self.server.process),
            children=self.server.children_cpu(),
            clients=time.process_time(),
            played=total(self._owners, "ticks"),
            **{field: total(self.clients, field) for field in ("frames", "turns")},
        )

    def from_metrics(self):
        late_moves = sum(one.value for one in self.server.samples("bot_faults_total"))
        moves = sum(one.value for one in self.server.samples("bot_seconds_count"))
        return Counter(self.server.lateness() | {"moves": moves, "late moves": late_moves})


def measure(crowd, loads, seconds):
    """For each load, what its counters gained over the same seconds."""
    clients = [client for load in loads for client in load.clients]
    while clients := [client for client in clients if not client.ticks]:
        crowd.run_until(lambda: clients[0].ticks)
    # Reading the metrics holds up the clients, so it comes outside the seconds that count.
    reported = [load.from_metrics() for load in loads]
    crowd.run_for(0.2)
    before = [load.counters() for load in loads]
    crowd.run_for(seconds)
    gains = [load.counters() - then for load, then in zip(loads, before, strict=True)]
    for load, then, gain in zip(loads, reported, gains, strict=True):
        gain.update(load.from_metrics() - then)
        crowd.run_until(partial(total, load.clients, "checked"))
        if total(load.clients, "wrong"):
            raise SystemExit("A client's board differed from the server's.")
    return gains


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_headings(headings):
    print_row(*headings.split("|"))
    print("|" + "---|" * len(headings.split("|")))


def hold(rooms, seconds, *, together=False):
    """Print one row of the table, and return whether the server kept time."""
    limits = PER_ADDRESS if rooms <= ROOMS else (*LIMITS, "bots")
    with serving(*_FLAGS, limits=limits) as server, closing(Crowd(pinging=True)) as crowd:
        load = Load(crowd, server, rooms, together=together)
        with core_to_itself(server):
            (gain,) = measure(crowd, [load], seconds)
    late = {bound: count for bound, count in gain.items() if isinstance(bound, float)}
    print_row(
        rooms,
        f"{load.spectators:,}{' in one room' * together}",
        *(f"{gain[what] / gain['seconds']:,.0f}" for what in ("played", "frames")),
        *(f"≤ {1000 * quantile(late, share):g} ms" for share in (0.5, 0.99)),
        f"{late.get(LATENESS_TARGET, 0) / max(late.values()):.2%}",
        *(f"{gain[whose] / gain['seconds']:.0%}" for whose in ("server", "children", "clients")),
        f"{gain['late moves']:.0f} of {gain['moves']:,.0f}",
        sum(bool(client.refusals) for client in load.clients),
    )
    return quantile(late, 0.99) <= LATENESS_TARGET


def compare(commit, rooms, seconds):
    """Print what a frame costs each server, and return the ratio for their own processes."""
    with ExitStack() as stack:
        source = stack.enter_context(source_of(commit))
        flags = () if commit.startswith(FIRST_RELEASE) else _FLAGS
        unlimited = partial(serving, limits=(*LIMITS, "bots"), guarded=False)
        servers = [
            stack.enter_context(unlimited(*flags, source=source)),
            stack.enter_context(unlimited(*_FLAGS)),
        ]
        crowd = stack.enter_context(closing(Crowd(pinging=True)))
        gains = measure(crowd, [Load(crowd, server, rooms) for server in servers], seconds)
    print_headings("Server|Frames/s|Turns/s|Bots' moves/s|CPU a frame|With its children")
    costs = []
    for name, gain in zip((commit, "This one"), gains, strict=True):
        own, children = (1e6 * gain[whose] / gain["frames"] for whose in ("server", "children"))
        costs.append((own, own + children))
        rates = (f"{gain[what] / gain['seconds']:,.0f}" for what in ("frames", "turns", "moves"))
        print_row(name, *rates, *(f"{cost:.1f} µs" for cost in costs[-1]))
    ratios = [ours / theirs for theirs, ours in zip(*costs, strict=True)]
    print_row("Ratio", "", "", "", *(f"{ratio:.2f}" for ratio in ratios))
    return ratios[0]


def main(
    seconds: Annotated[float, typer.Option(min=1, help="How long each row is measured.")] = 30,
    rooms: Annotated[int, typer.Option(min=0, help="Measure only this many rooms.")] = 0,
    against: Annotated[str, typer.Option(metavar="COMMIT", help="Compare with its server.")] = "",
):
    allow_open_files(2 * PLENTY)
    if against:
        ratio = compare(against, rooms or COMPARED_ROOMS, seconds)
        met = ratio <= RATIO_TARGET or not against.startswith(FIRST_RELEASE)
    else:
        print_headings(
            "Rooms|Spectators|Ticks/s|Frames/s|Late p50|Late p99|Within 10 ms|Server CPU"
            "|Children's CPU|Clients' CPU|Bots' late moves|Rooms that had to wait"
        )
        if rooms:
            met = hold(rooms, seconds)
        else:
            kept = [hold(count, seconds) for count in (ROOMS // 10, ROOMS // 2, ROOMS)]
            met = all(kept)
            hold(ROOMS // 2, seconds, together=True)
    if not met:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
