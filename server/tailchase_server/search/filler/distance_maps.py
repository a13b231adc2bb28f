"""Maps of the distance to the food, for steering routes towards it.

How far the food is depends on when the head gets there, since the body clears meanwhile. So there
is a map for each of several arrival times.
"""

from typing import NamedTuple

import numpy as np

from tailchase_server.search.filler.compiling import inner, outer
from tailchase_server.search.filler.reach import Flood, steps_to
from tailchase_server.search.filler.streets import Cells, Streets
from tailchase_server.search.filler.trail import Goal, Times, Trail, fill_clear_times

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
    streets: Streets, flood: Flood, trail: Trail, goal: Goal, maps: DistanceMaps
) -> int:
    """Draw the maps for the body in the trail, and return the fewest steps the food can take."""
    fill_clear_times(flood.clears, trail, goal.length)
    # Only a bend can be the goal and yet not be free.
    waiting = flood.clears[goal.cell]
    rested = waiting + goal.rest - goal.length
    earliest: int = rested if waiting else steps_to(streets, flood, trail, goal)
    for index in range(len(DELAYS)):
        distance = maps.distances[index]
        _measure(streets, flood.clears, goal, earliest + DELAYS[index], distance, maps.queue)
    return earliest


@inner
def _measure(
    streets: Streets, clears: Times, goal: Goal, arrival: int, distance: Cells, queue: Cells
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
                if in_time and clears[before] > max(arrival - steps, 0):
                    distance[before] = steps + BLOCKED
                    queue[blocked] = before
                    blocked += 1
                else:
                    distance[before] = steps
                    queue[queued] = before
                    queued += 1
        if in_time:
            done, queued = streets.area, blocked
