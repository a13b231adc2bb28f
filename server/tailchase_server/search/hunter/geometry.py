"""Distances between spots, as if nothing were in the way."""

from tailchase_server.search.hunter.compiling import inner
from tailchase_server.search.hunter.state import MAX_SPOTS, ME, Frame, SearchState


@inner
def offset(state: SearchState, start: int, end: int) -> tuple[int, int]:
    """The steps across and down."""
    across: int = abs(state.x[start] - state.x[end])
    down: int = abs(state.y[start] - state.y[end])
    if state.wraps:
        return min(across, state.width - across), min(down, state.height - down)
    return across, down


@inner
def distance(state: SearchState, start: int, end: int) -> int:
    across, down = offset(state, start, end)
    return across + down


@inner
def to_edges(state: SearchState, spot: int) -> tuple[int, int]:
    """The steps across and down to the nearest edges."""
    x, y = state.x[spot], state.y[spot]
    return min(x, state.width - 1 - x), min(y, state.height - 1 - y)


@inner
def off_centre(state: SearchState, spot: int) -> float:
    """Near 0 in the middle, and 1 in a corner."""
    across, down = to_edges(state, spot)
    return 0.0 if state.wraps else 1 - 2 * (across + down) / (state.width + state.height)


@inner
def share_nearer(state: SearchState, spot: int, other: int) -> float:
    """Roughly the share of the board that is nearer to `spot` than to `other`."""
    across, down = offset(state, spot, other)
    if state.wraps or spot == other:
        return 1 / 2
    by_x = _share_of_line(state.x[spot], state.x[other], state.width)
    by_y = _share_of_line(state.y[spot], state.y[other], state.height)
    # The border runs across whichever way they are further apart.
    return (by_x + by_y) / 2 if across == down else by_x if across > down else by_y


@inner
def _share_of_line(place: int, other: int, length: int) -> float:
    below_middle = (place + other + 1) / (2 * length)
    return below_middle if place < other else 1 - below_middle


@inner
def find_rivals(state: SearchState, frame: Frame) -> None:
    """Fill in `frame.rivals` and `frame.nearest`."""
    frame.rivals, frame.nearest, least = 0, ME, MAX_SPOTS
    for index in range(ME + 1, state.snake_count):
        if frame.snakes[index].length:
            frame.rivals += 1
            steps = distance(state, frame.snakes[ME].at, frame.snakes[index].at)
            if steps < least:
                frame.nearest, least = index, steps
