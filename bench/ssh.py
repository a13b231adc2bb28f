"""What ssh sessions cost, with OpenSSH on loopback: `python -m bench.ssh`.

Targets: at most 25 MB a session (PSS) with every session in a match, and no frame of a player's
more than one tick late while others log in. It needs Linux, for PSS.
"""

import select
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from bench.crowd import Crowd
from bench.load import SPEED
from bench.served import cpu
from tailchase_server.ssh.messages import GATEWAY_MODULE
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tailchase_shared.protocol.ssh import SESSION_HOST_MODULE
from tests.ssh import SshServer
from tests.terminal import ENTER, PATIENCE

MEGABYTES_TARGET, GAP_TARGET = 25, 2 / SPEED
# A snake that nobody steers plays on for ever here.
ENDLESS = RoomOptions(
    GameSettings(rules="race", wrap=True, max_ticks=1_000_000), people=2, speed=SPEED, rounds=20
)


class Players:
    """Terminals that are all read at once, with the times at which the first was drawn on."""

    def __init__(self, server, crowd, stack):
        self._server, self._crowd, self._stack = server, crowd, stack
        self.terminals, self.drawn = [], []

    def log_in(self, count):
        """All at once. Returns the seconds until the last has its lobby."""
        began, names = time.monotonic(), range(len(self.terminals), len(self.terminals) + count)
        key = self._server.key("players")
        new = [self._stack.enter_context(self._server.login(f"p{n}", key=key)) for n in names]
        self.terminals += new
        self.read_until(lambda: all(b"Quick match" in one.output for one in new))
        return time.monotonic() - began

    def play(self, terminal):
        (rival,) = self._crowd.enter(self._server.port, [m.Create(ENDLESS)])
        terminal.press("j")
        self.read_until(lambda: b"Join a room" in terminal.output)
        terminal.press(rival.joined.code, ENTER)
        return rival

    def read_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise SystemExit("A session did not get as far as it should.")
            for terminal in select.select(self.terminals, [], [], 0.002)[0]:
                terminal.read(0, emulate=False)
                if terminal is self.terminals[0]:
                    self.drawn.append(time.monotonic())
            self._crowd.run_for(0.001)

    def read_for(self, seconds):
        end = time.monotonic() + seconds
        self.read_until(lambda: time.monotonic() > end)

    def worst_gap(self, since):
        times = [since, *(at for at in self.drawn if at > since), time.monotonic()]
        return max(later - earlier for earlier, later in pairwise(times))


def megabytes(process):
    return process.memory_full_info().pss / 1e6


def main(
    sessions: Annotated[int, typer.Option(min=2, max=32, help="How many play in the end.")] = 10,
    seconds: Annotated[float, typer.Option(min=1, max=50, help="How long they all play.")] = 30,
):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(SshServer(folder))
        players = Players(server, stack.enter_context(closing(Crowd(pinging=True))), stack)
        players.log_in(1)
        first = players.play(players.terminals[0])
        players.read_until(lambda: first.ticks > SPEED)

        began = time.monotonic()
        players.read_for(5)
        quiet, began = players.worst_gap(began), time.monotonic()
        waited = players.log_in(sessions - 1)
        busy = players.worst_gap(began)
        (host, *forks), (gateway,) = map(server.processes, (SESSION_HOST_MODULE, GATEWAY_MODULE))
        login_cpu = statistics.median(map(cpu, forks[1:]))

        rivals = [players.play(terminal) for terminal in players.terminals[1:]]
        players.read_until(lambda: all(rival.ticks for rival in rivals))
        before = sum(map(cpu, [gateway, *forks]))
        players.read_for(seconds)
        share = (sum(map(cpu, [gateway, *forks])) - before) / seconds / sessions
        sizes, shared = list(map(megabytes, forks)), megabytes(host) + megabytes(gateway)
    print(f"Memory a session: mean {statistics.mean(sizes):.1f} MB, most {max(sizes):.1f} MB.")
    print(f"The gateway and the session host: {shared:.0f} MB.")
    print(f"CPU: {login_cpu:.2f} s to the lobby, and {share:.1%} of a core while playing.")
    print(f"{sessions - 1} logins at once: the last has its lobby after {waited:.1f} s.")
    print(f"Longest gap between a player's frames, {1000 / SPEED:g} ms apart:")
    print(f"    {1000 * quiet:.0f} ms with no logins, {1000 * busy:.0f} ms during those.")
    if max(sizes) > MEGABYTES_TARGET or busy > GAP_TARGET:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
