"""Where the ticks went, in a game that one snake plays against the clock."""

from itertools import pairwise

from tailchase_server.coach.analysis.timeline import Round
from tailchase_server.coach.cells import free_cells
from tailchase_server.search.bitboard import bit_grid
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.coach.analysis import TurningPoint
from tailchase_shared.words import counted

_MAX_DETOURS = 6


def detours(round_: Round) -> list[TurningPoint]:
    """The meals that took the most ticks beyond a way that was open from the meal before."""
    opening, found = round_.opening, []
    if len(opening.snakes) > 1 or rule_set(opening.settings.rules).food_target(opening) is None:
        return []
    bits = bit_grid(opening.grid)
    for start, end in pairwise([round_.first, *round_.meals]):
        before, after = round_.board(start), round_.board(end)
        food, taken = after.snakes[0].head, after.tick - before.tick
        rings = bits.rings(1 << before.snakes[0].head, free_cells(before), until=1 << food)
        if food in before.food and rings[-1] >> food & 1 and taken >= len(rings):
            route = tuple(bits.descend(rings, food)[-2::-1])
            sentence = (
                f"Food {after.snakes[0].score} took {counted(taken, 'tick')}. "
                f"This way takes {len(route)}."
            )
            found.append((taken - len(route), TurningPoint(0, start, sentence, route, "Detour")))
    longest = sorted(found, key=lambda one: -one[0])[:_MAX_DETOURS]
    return [point for _, point in longest]
