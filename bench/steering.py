"""Whether turns land where they are aimed: `python -m bench.steering`.

The real client runs in a pseudo-terminal, behind a relay that delays each direction by half the
round trip, give or take 20%. A key is pressed while the head shows on a cell, and the match's
replay, which holds only what the server played, says where the snake turned.

Targets: at least 98% of turns on the aimed cell, and 100% in local play.
"""

import asyncio
import multiprocessing
import os
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import cycle
from random import Random

import typer

from bench.client import server_port
from tailchase_client.storage import replay_library
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.geometry import Direction, Grid
from tests.relay import Relay
from tests.terminal import CTRL_C, DOWN, LEFT, RIGHT, UP, Terminal

WIDTH, HEIGHT = 38, 18
GRID = Grid(WIDTH, HEIGHT, wrap=True)
HEADS = dict(zip("▲►▼◄", Direction, strict=True))
KEYS = dict(zip(Direction, (UP, RIGHT, DOWN, LEFT), strict=True))
JITTER = 0.2
# A key comes up to this far through the time for which the head shows on its cell.
LATEST_PRESS = 0.7
POLL_SECONDS = 0.001
# If this program itself was held up for longer, it does not know when the head appeared.
MAX_OWN_LATENESS = 0.005


def carry(port, round_trip, pipe):
    async def serve():
        one_way = round_trip / 2
        async with Relay(port, one_way * (1 - JITTER), one_way * 2 * JITTER) as relay:
            pipe.send(relay.port)
            await asyncio.to_thread(pipe.recv)

    asyncio.run(serve())


@contextmanager
def relay_port(port, round_trip):
    """The relay has a process of its own, so that reading the screen cannot delay it."""
    ours, theirs = multiprocessing.Pipe()
    relay = multiprocessing.Process(target=carry, args=(port, round_trip, theirs), daemon=True)
    relay.start()
    try:
        yield ours.recv()
    finally:
        ours.send(None)
        relay.join()


class Player:
    """Watches the head on screen, and presses keys while it shows on a cell."""

    def __init__(self, terminal, speed):
        self._terminal, self._period, self._rng = terminal, 1 / speed, Random(0)
        terminal.expect("╯")
        lines = terminal.screen.display
        top = next(y for y, line in enumerate(lines) if "╭" in line)
        self._left, self._top = lines[top].index("╭") + 1, top + 1
        self._rows = [None] * HEIGHT
        self.cell = self.heading = None
        # The cells that were passed up because this program was late.
        self.passed_up = 0
        self._looked_at = time.perf_counter()
        self._look(0)

    def next_cell(self):
        """Wait for the head to move. Returns when it did, or None if that was missed."""
        cell, deadline = self.cell, time.perf_counter() + 10
        while self.cell == cell:
            before = self._looked_at
            assert before < deadline, self._terminal.text
            self._look(POLL_SECONDS)
        return self._looked_at if self._looked_at - before <= MAX_OWN_LATENESS else None

    def wait_for_move(self, direction):
        """A key that came before the last turn was made would only queue behind it."""
        for _ in range(WIDTH):
            ahead = GRID.step(self.cell, direction)
            self.next_cell()
            if self.cell == ahead:
                return

    def turn(self, direction):
        """Returns the aimed cell. A cell is passed up before the key, so every key counts."""
        share = self._rng.uniform(0, LATEST_PRESS)
        while True:
            appeared, cell = self.next_cell(), self.cell
            if appeared is not None:
                due = appeared + share * self._period
                while self.cell == cell and self._looked_at < due:
                    self._look(POLL_SECONDS)
                while self._look(0):
                    pass
                if self.cell == cell and time.perf_counter() - due <= MAX_OWN_LATENESS:
                    self._terminal.press(KEYS[direction])
                    return cell
            self.passed_up += 1

    def _look(self, seconds):
        data = self._terminal.read(seconds, emulate=False)
        self._looked_at = time.perf_counter()
        self._terminal.emulate(data)
        screen = self._terminal.screen
        for y in screen.dirty.intersection(range(self._top, self._top + HEIGHT)):
            line, row = screen.buffer[y], y - self._top
            glyphs = ((x, line[self._left + 2 * x].data) for x in range(WIDTH))
            heads = ((row * WIDTH + x, HEADS[glyph]) for x, glyph in glyphs if glyph in HEADS)
            self._rows[row] = next(heads, None)
        screen.dirty.clear()
        # Half a frame can show two heads, or none.
        if len(found := [head for head in self._rows if head]) == 1:
            self.cell, self.heading = found[0]
        return bool(data)


def played_turns():
    """Each turn in the only replay, with the cell on which the snake made it."""
    (path,) = replay_library.all_replays()
    replay, turns = open_replay(path), []
    for position in range(1, replay.last + 1):
        head, heading = replay.board.snakes[0].head, replay.board.snakes[0].heading
        replay.seek(position)
        if (move := replay.board.snakes[0].heading) != heading:
            turns.append((head, move))
    return turns


def weave(terminal, speed, turns):
    """A snake that keeps going one way across a board without edges cannot crash."""
    player, aimed = Player(terminal, speed), []
    player.next_cell()
    ways = [Direction((player.heading + turn) % 4) for turn in (1, 0, 3, 0)]
    for _, direction in zip(range(turns), cycle(ways)):
        aimed.append((player.turn(direction), direction))
        player.wait_for_move(direction)
    # The last turn has a second to be played.
    for _ in range(speed):
        player.next_cell()
    return aimed, player.passed_up


def measure(speed, round_trip, turns):
    """Returns how many turns landed, and how many cells were passed up. 0 ms is local play."""
    with ExitStack() as stack:
        os.environ["TAILCHASE_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        flags = ["--speed", str(speed), "--size", f"{WIDTH}x{HEIGHT}", "--wrap", "--seed", "1"]
        if round_trip:
            server = stack.enter_context(server_port())
            port = stack.enter_context(relay_port(server, round_trip / 1000))
            flags += ["--server", f"127.0.0.1:{port}"]
        with Terminal("play", *flags) as terminal:
            aimed, passed_up = weave(terminal, speed, turns)
            terminal.press(CTRL_C)
            terminal.wait()
        # A turn that was lost puts all later ones out of step, and they count as misses too.
        landed = sum(aim == turn for aim, turn in zip(aimed, played_turns(), strict=False))
        return landed, passed_up


def main(speed: list[int] = (8, 20), round_trip: list[int] = (0, 50, 150, 300), turns: int = 200):
    print("speed  round trip  on the aimed cell  cells passed up  load")
    met = True
    for ticks_a_second in speed:
        for delay in round_trip:
            landed, passed_up = measure(ticks_a_second, delay, turns)
            met &= landed >= turns * (0.98 if delay else 1)
            link, share = f"{delay} ms" if delay else "local", f"{landed / turns:.1%}"
            print(
                f"{ticks_a_second:5}  {link:>10}  {f'{landed}/{turns} {share}':>17}"
                f"  {passed_up:15}  {os.getloadavg()[0]:4.1f}",
                flush=True,
            )
    raise typer.Exit(not met)


if __name__ == "__main__":
    typer.run(main)
