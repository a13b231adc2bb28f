"""The graph of a round's chances, and its turning points."""

from collections.abc import Generator, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from tailchase_server.coach.analysis.chances import chances
from tailchase_server.coach.analysis.detours import detours
from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.analysis.timeline import Round
from tailchase_server.coach.analysis.wording import Wording
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.coach.analysis import Graph, TurningPoint

# However long a round is, each of this many ticks before a death is looked at.
_TICKS_BEFORE_A_DEATH = 20
# A turning point is a fall, in points, from one sample to the next, and also between the means of
# as many samples on each side as one of the windows holds.
_SUDDEN_FALL, _LASTING_FALL = 5, 12
_WINDOWS = (4, 20)
_MAX_TURNING_POINTS = 6


class _Sample(NamedTuple):
    position: int
    tick: int
    percents: Sequence[int]
    living: int
    food: frozenset[Cell]
    headings: Sequence[Direction]
    # The engine's move for a seat, and the cell that it enters.
    best: dict[int, tuple[Direction, Cell | None]]


def graph_of(
    round_: Round, engine: Engine | None, wording: Wording, samples: int, effort: float
) -> Generator[float, None, Graph]:
    """Looks at about `samples` boards, and yields the share that is done after each."""
    first, last = round_.first, round_.last
    points = detours(round_)
    chosen = {*range(first, last, (last - first) // samples + 1), last}
    chosen.update(point.position for point in points)
    for position, _ in round_.deaths:
        chosen.update(range(max(first, position - _TICKS_BEFORE_A_DEATH), position + 2))
    taken: list[_Sample] = []
    for position in sorted(chosen):
        taken.append(_sample(round_, position, engine, effort))
        yield len(taken) / len(chosen)
    measure = "chances" if len(round_.opening.snakes) > 1 else "room"
    points += [_turning_point(taken, *fall, measure, wording) for fall in _largest_falls(taken)]
    return Graph(
        round_.number,
        measure,
        tuple(sample.position for sample in taken),
        tuple(sample.tick for sample in taken),
        tuple(zip(*(sample.percents for sample in taken), strict=True)),
        tuple(sorted(points, key=lambda point: point.position)),
    )


def _sample(round_: Round, position: int, engine: Engine | None, effort: float) -> _Sample:
    board = round_.board(position)
    shares, best = chances(board, engine, effort)
    percents = [round(100 * share) for share in shares]
    if board.outcome is None and len(board.living()) > 1:
        # An estimate is never shown as certain.
        for seat in board.living():
            percents[seat] = max(1, min(percents[seat], 99))
    return _Sample(
        position,
        board.tick,
        percents,
        len(board.living()),
        frozenset(board.food),
        [snake.heading for snake in board.snakes],
        {seat: (way, board.grid.step(board.snakes[seat].head, way)) for seat, way in best.items()},
    )


def _falls(samples: Sequence[_Sample]) -> Iterator[tuple[float, int, int]]:
    """The size, the sample and the seat of each fall that is both sudden and lasting."""
    for index, window in product(range(len(samples) - 1), _WINDOWS):
        before = samples[max(0, index + 1 - window) : index + 1]
        # A death has a verdict of its own.
        after = [
            s for s in samples[index + 1 : index + 1 + window] if s.living == before[-1].living
        ]
        for seat in range(len(samples[0].percents) if after else 0):
            if (sudden := before[-1].percents[seat] - after[0].percents[seat]) >= _SUDDEN_FALL:
                was, became = (fmean(s.percents[seat] for s in side) for side in (before, after))
                if was - became >= _LASTING_FALL:
                    yield was - became + sudden, index, seat


def _largest_falls(samples: Sequence[_Sample]) -> list[tuple[int, int]]:
    chosen: list[tuple[int, int]] = []
    for _, index, seat in sorted(_falls(samples), reverse=True):
        if all(abs(index - other) > min(_WINDOWS) for other, _ in chosen):
            chosen.append((index, seat))
    return sorted(chosen[:_MAX_TURNING_POINTS])


def _turning_point(
    samples: Sequence[_Sample], index: int, seat: int, measure: str, wording: Wording
) -> TurningPoint:
    before, after = samples[index], samples[index + 1]
    fall = before.percents[seat], after.percents[seat]
    one_tick = after.tick == before.tick + 1
    food = one_tick and measure == "chances" and bool(after.food - before.food)
    move, cell = before.best.get(seat, (None, None))
    if food or not one_tick or move == after.headings[seat]:
        move, cell = None, None
    sentence = wording.turning_point(seat, measure, fall, food, move)
    return TurningPoint(seat, before.position, sentence, () if cell is None else (cell,))
