"""Maps of the distance to the food, for steering routes towards it.

How far the food is depends on when the head gets there, since the body clears meanwhile. So there
is a map for each of several arrival times.
"""

import math
from typing import NamedTuple

import numpy as np

from tailchase_server.search.filler.compiling import inner, outer
from tailchase_server.search.filler.cost import CostTables, Weights, fill_clear_times, flood
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import Goal, Trail

# Steps later than the earliest possible arrival. The last is so early that no body cell clears.
DELAYS = (0, 4, 12, 32, 80, -100_000)
UNKNOWN = 60_000
# Added to the distance of a cell from which the food cannot be reached in time.
BLOCKED = 20_000


class DistanceMaps(NamedTuple):
    # By delay, then by cell.
    distances: Cells
    queue: Cells


def new_distance_maps(area: int) -> DistanceMaps:
    return DistanceMaps(np.zeros((len(DELAYS), area + 1), np.uint16), np.zeros(2 * area, np.uint16))


@outer
def fill_distance_maps(
    streets: Streets,
    tables: CostTables,
    trail: Trail,
    goal: Goal,
    weights: Weights,
    maps: DistanceMaps,
) -> int:
    """Draw the maps for the body in the trail, and return the fewest steps the food can take."""
    fill_clear_times(tables, trail, goal.length)
    flood(streets, tables, trail, goal.length, weights, math.inf)
    # Only a twin can be food and yet not be free.
    waiting = tables.clears[goal.cell]
    earliest: int = waiting + 1 if waiting else tables.reached[streets.behind[goal.cell]] + 1
    for index in range(len(DELAYS)):
        distance = maps.distances[index]
        _measure(streets, tables, goal, earliest + DELAYS[index], distance, maps.queue)
    return earliest


@inner
def _measure(
    streets: Streets, tables: CostTables, goal: Goal, arrival: int, distance: Cells, queue: Cells
) -> None:
    """Search backwards from the goal, first through cells that clear in time, then the rest."""
    for cell in range(streets.area):
        distance[cell] = UNKNOWN
    distance[goal.cell] = 0
    queue[0] = goal.cell
    # Blocked cells wait in the queue's second half.
    done, queued, blocked = 0, 1, streets.area
    for in_time in (True, False):
        while done < queued:
            cell = queue[done]
            done += 1
            steps = distance[cell] + 1
            for way in range(2):
                before = streets.arriving[streets.behind[cell], way]
                if distance[before] != UNKNOWN:
                    continue
                if in_time and tables.clears[before] > max(arrival - steps, 0):
                    distance[before] = steps + BLOCKED
                    queue[blocked] = before
                    blocked += 1
                else:
                    distance[before] = steps
                    queue[queued] = before
                    queued += 1
        if in_time:
            done, queued = streets.area, blocked
