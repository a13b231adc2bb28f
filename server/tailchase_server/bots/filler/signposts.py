"""Maps of the distance to the food, for steering routes towards it.

How far the food is depends on when the head gets there, since the body clears meanwhile. So there
is a map for each of several arrival times.
"""

import math
from typing import NamedTuple

import numpy as np

from tailchase_server.bots.filler.compiling import inner, outer
from tailchase_server.bots.filler.outlook import Outlook, Weights, flood, note_clearing
from tailchase_server.bots.filler.streets import Cells, Streets
from tailchase_server.bots.filler.trail import Errand, Trail

# Steps later than the earliest possible arrival. The last is so early that no body cell clears.
DELAYS = (0, 4, 12, 32, 80, -100_000)
UNKNOWN = 60_000
# Added to the distance of a cell from which the food cannot be reached in time.
BLOCKED = 20_000


class Signposts(NamedTuple):
    # By delay, then by cell.
    distances: Cells
    queue: Cells


def new_signposts(area: int) -> Signposts:
    return Signposts(np.zeros((len(DELAYS), area + 1), np.uint16), np.zeros(2 * area, np.uint16))


@outer
def put_up_signposts(
    streets: Streets,
    outlook: Outlook,
    trail: Trail,
    errand: Errand,
    weights: Weights,
    signposts: Signposts,
) -> int:
    """Draw the maps for the body in the trail, and return the fewest steps the food can take."""
    note_clearing(outlook, trail, errand.length)
    flood(streets, outlook, trail, errand.length, weights, math.inf)
    # Only a twin can be food and yet not be free.
    waiting = outlook.clears[errand.goal]
    earliest: int = waiting + 1 if waiting else outlook.reached[streets.behind[errand.goal]] + 1
    for index in range(len(DELAYS)):
        distance = signposts.distances[index]
        _measure(streets, outlook, errand, earliest + DELAYS[index], distance, signposts.queue)
    return earliest


@inner
def _measure(
    streets: Streets, outlook: Outlook, errand: Errand, arrival: int, distance: Cells, queue: Cells
) -> None:
    """Search backwards from the goal, first through cells that clear in time, then the rest."""
    for cell in range(streets.area):
        distance[cell] = UNKNOWN
    distance[errand.goal] = 0
    queue[0] = errand.goal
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
                if in_time and outlook.clears[before] > max(arrival - steps, 0):
                    distance[before] = steps + BLOCKED
                    queue[blocked] = before
                    blocked += 1
                else:
                    distance[before] = steps
                    queue[queued] = before
                    queued += 1
        if in_time:
            done, queued = streets.area, blocked
