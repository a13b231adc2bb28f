"""Whether `hunter` on the largest board delays other rooms: `python -m bench.heavy_ai`.

A real server on loopback runs two-player rooms, alone and then beside a room full of hunters. In
each case, 99% of ticks must be at most 10 ms late. The cases take turns, so that other work on the
machine weighs on all of them alike.
"""

from collections import Counter
from contextlib import closing
from typing import Annotated

import typer

from bench.crowd import Crowd
from bench.load import LATENESS_TARGET, SPEED, open_rooms
from bench.served import quantile, serving
from tailchase_shared.game.settings import MAX_SIDE, MAX_SNAKES, GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import MAX_SPEED, RoomOptions

LARGEST = GameSettings(width=MAX_SIDE, height=MAX_SIDE)
HUNTERS = ("hunter",) * MAX_SNAKES
# The server's histogram covers rooms with people, so the last of these adds its own ticks to it.
NEIGHBOURS = {
    "Nothing": None,
    "Hunters alone, at full speed": RoomOptions(LARGEST, people=0, bots=HUNTERS, speed=MAX_SPEED),
    "Hunters against a person": RoomOptions(LARGEST, bots=HUNTERS[1:], speed=SPEED),
}


def measure(neighbour, rooms, seconds):
    """How many ticks were no later than each bound, and how many moves the hunters made."""
    with serving() as server, closing(Crowd(pinging=True)) as crowd:
        if neighbour is not None:
            (owner,) = crowd.enter(server.port, [m.Create(neighbour, seats=neighbour.people)])
            crowd.run_until(lambda: owner.ticks)
        _, players = open_rooms(crowd, server.port, rooms)
        crowd.run_until(lambda: all(player.ticks for player in players))

        def counters():
            moves = sum(sample.value for sample in server.samples("bot_seconds_count"))
            return Counter(server.lateness()), moves

        late_before, moves_before = counters()
        crowd.run_for(seconds)
        late, moves = counters()
    return late - late_before, moves - moves_before


def main(
    seconds: Annotated[float, typer.Option(min=1, help="How long each turn is measured.")] = 10,
    turns: Annotated[int, typer.Option(min=1, help="How many turns each case gets.")] = 3,
    rooms: Annotated[int, typer.Option(min=1, help="How many two-player rooms run.")] = 30,
):
    lateness, moves = {name: Counter() for name in NEIGHBOURS}, Counter()
    for _ in range(turns):
        for name, neighbour in NEIGHBOURS.items():
            late, made = measure(neighbour, rooms, seconds)
            lateness[name] += late
            moves[name] += made

    print("| Beside the rooms | Hunters' moves/s | Ticks | Late p50 | Late p99 | Latest |")
    print("|---|---|---|---|---|---|")
    for name, late in lateness.items():
        bounds = " | ".join(f"≤ {1000 * quantile(late, share):g} ms" for share in (0.5, 0.99, 1))
        rate = moves[name] / (turns * seconds)
        print(f"| {name} | {rate:,.0f} | {max(late.values()):,.0f} | {bounds} |")

    if any(neighbour and not moves[name] for name, neighbour in NEIGHBOURS.items()):
        raise SystemExit("The hunters made no move, so nothing was measured.")
    if any(quantile(late, 0.99) > LATENESS_TARGET for late in lateness.values()):
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
