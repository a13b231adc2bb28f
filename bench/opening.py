"""Opening rooms on a real server, on loopback: `python -m bench.opening`.

A room must cost as much among 3,000 as among 30, and a server that is given playing rooms until it
refuses must still keep time. docs/benchmarks.md defines each figure.
"""

import socket
import statistics
import time
from collections import Counter
from contextlib import ExitStack, closing, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bench.crowd import Client, Crowd, Onlooker
from bench.load import BOT_DUEL, DUEL, LATENESS_TARGET, print_headings, print_row
from bench.served import CHECKOUT, LIMITS, PLENTY, cpu, serving, source_of
from tailchase_server.cli.open_files import allow_open_files
from tailchase_server.play.overload import TOO_BUSY
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions

FEW, MANY = 30, 3000
RATIO_TARGET = 1.2
_IN_TIME_TARGET = 0.99
_LIMITS = (*LIMITS, "bots")
# They wait for a second person, so the server's time goes to the rooms that are being opened.
_IDLE = RoomOptions(people=2, speed=1)
_IDLE_WITH_BOT = RoomOptions(people=2, speed=1, bots=("easy",))
REQUESTS = {
    "Public": m.Create(_IDLE),
    "Private": m.Create(RoomOptions(people=2, speed=1, private=True)),
    "With a bot": m.Create(_IDLE_WITH_BOT),
    # Without `stay`, a node would first wait for the directory.
    "Quick match": m.Quick(stay=True),
    "The list of rooms": m.Browse(),
}
# Together they stay within the limit on one connection's requests.
_OPENERS, _ROUNDS = 40, 8
_DUELS = [DUEL, DUEL, BOT_DUEL] * 3
_COUNTDOWN_SECONDS = 4
# A name, the seconds between batches of duels, and each duel's spectators.
ARRIVALS = (("Steadily", 0.4, 3), ("In a burst", 0, 3), ("In a burst", 0, 0))


class Part(StrEnum):
    COST = "cost"
    OVERLOAD = "overload"


class Asker(Client):
    """A client whose request for a room may be refused."""

    refusal = listing = None

    def _follow(self, message):
        match message:
            case m.Error(code=m.Reason.FULL):
                self.refusal = message
            case m.Rooms():
                self.listing = message
            case m.Left():
                self.joined = None
            case m.Ticks() | m.Joined() | m.BoardState() | m.RoomState() | m.Error():
                super()._follow(message)


def ask(crowd, port, requests):
    """A client for each request, once all have their answers."""
    askers = [crowd.add(Asker(port, "asker", request)) for request in requests]
    crowd.run_until(lambda: all(one.joined or one.refusal for one in askers))
    return askers


def loop_seconds(server):
    """The processor time of the server's main thread. psutil counts only in steps of 10 ms."""
    figures = Path(f"/proc/{server.process.pid}/schedstat").read_bytes()
    return int(figures.split()[0]) / 1e9


def node(source):
    """The only node of a site, which does all that a plain server does to open a room, and more."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    flags = f"--port={port}", f"--public-url=ws://127.0.0.1:{port}", "--no-precompile"
    return serving(*flags, limits=_LIMITS, source=source, guarded=False)


class Among:
    """A server with that many idle rooms, a tenth of them with a bot, and someone browsing."""

    def __init__(self, crowd, server, rooms):
        self._crowd, self._server = crowd, server
        crowd.add(Client(server.port, "browser", m.Browse()))
        options = [_IDLE if number % 10 else _IDLE_WITH_BOT for number in range(rooms)]
        crowd.enter(server.port, [m.Create(one) for one in options])

    def opener(self):
        (asker,) = ask(self._crowd, self._server.port, [m.Create(_IDLE)])
        self._leave(asker)
        self._crowd.run_for(0.002)
        return asker

    def cost(self, asker, request):
        """The server's seconds for the request, and for closing the room that it opened."""
        before, began = loop_seconds(self._server), time.monotonic()
        asker.listing = None
        asker.send(request)
        self._crowd.run_until(lambda: asker.joined or asker.refusal or asker.listing)
        self._leave(asker)
        # The system adds up a thread's time when it goes to sleep.
        self._crowd.run_for(0.002)
        after, ended = loop_seconds(self._server), time.monotonic()
        # The server pings each silent owner every 3 s, so among 3,000 some fall in any request's
        # time. What it spends in as long a time without a request is therefore taken off.
        self._crowd.run_for(ended - began)
        upkeep = (loop_seconds(self._server) - after) / (time.monotonic() - ended)
        return after - before - upkeep * (ended - began)

    def _leave(self, asker):
        if asker.refusal:
            raise SystemExit(asker.refusal.message)
        if asker.joined:
            asker.send(m.Leave())
        self._crowd.run_until(lambda: not asker.joined)


def compare_costs(source):
    """Print the cost of each request, and return the highest ratio."""
    with ExitStack() as stack:
        servers = [stack.enter_context(node(source)) for _ in range(2)]
        crowd = stack.enter_context(closing(Crowd(pinging=False)))
        both = [Among(crowd, *pair) for pair in zip(servers, (FEW, MANY), strict=True)]
        print_headings(f"Request|Among {FEW}|Among {MANY:,}|Ratio")
        ratios = []
        for name, request in REQUESTS.items():
            costs = []
            for _ in range(_OPENERS):
                askers = [(among, among.opener()) for among in both]
                # The servers take turns, so that the machine's other work weighs on both alike.
                costs += ([its.cost(one, request) for its, one in askers] for _ in range(_ROUNDS))
            few, many = map(statistics.median, zip(*costs, strict=True))
            ratios.append(many / few)
            print_row(name, f"{1e6 * few:,.0f} µs", f"{1e6 * many:,.0f} µs", f"{many / few:.2f}")
    return max(ratios)


def open_duels(crowd, port, spectators):
    """Ask for a batch of duels, a third of them against a bot. Returns how many opened."""
    owners = ask(crowd, port, [m.Create(options) for options in _DUELS])
    for refusal in (owner.refusal for owner in owners if owner.refusal):
        if refusal.message != TOO_BUSY:
            raise SystemExit(f"Another limit came first: {refusal.message}")
    rooms = [owner.joined for owner in owners if owner.joined]
    crowd.enter(port, [m.Join(room.code) for room in rooms if room.options.people == 2])
    crowd.enter(port, [m.Join(room.code, 0) for room in rooms * spectators], kind=Onlooker)
    return len(rooms)


def until_refused(name, gap, spectators, seconds):
    """Open rooms until one is refused. Say whether the server kept time, until then and after."""
    with (
        serving("--no-precompile", limits=_LIMITS) as server,
        closing(Crowd(pinging=True)) as crowd,
    ):
        rooms = 0
        while (opened := open_duels(crowd, server.port, spectators)) == len(_DUELS):
            rooms += opened
            crowd.run_for(gap)
        rooms += opened
        crowd.run_for(_COUNTDOWN_SECONDS)
        before, used = Counter(server.lateness()), cpu(server.process)
        crowd.run_for(seconds)
        used = cpu(server.process) - used
        (busy,) = server.samples("loop_busy_ratio")
        late = Counter(server.lateness()) - before
    in_time = [ticks[LATENESS_TARGET] / max(ticks.values()) for ticks in (before, late)]
    shares = f"{used / seconds:.0%}", f"{busy.value:.0%}", *(f"{one:.2%}" for one in in_time)
    print_row(name, rooms, f"{rooms * spectators:,}", *shares)
    return min(in_time) >= _IN_TIME_TARGET


def main(
    part: Annotated[Part | None, typer.Argument(help="Measure only this.")] = None,
    commit: Annotated[str, typer.Option(help="Measure the cost on this commit's server.")] = "",
    seconds: Annotated[float, typer.Option(min=1, help="How long a full server is measured.")] = 15,
):
    allow_open_files(2 * PLENTY)
    met = []
    if part is not Part.OVERLOAD:
        with source_of(commit) if commit else nullcontext(CHECKOUT) as source:
            met.append(compare_costs(source) <= RATIO_TARGET)
    if part is not Part.COST:
        print_headings(
            "Rooms come|Rooms taken|Spectators|Server CPU|Busy|In time while filling|When full"
        )
        met += [until_refused(*arrivals, seconds) for arrivals in ARRIVALS]
    if not all(met):
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
