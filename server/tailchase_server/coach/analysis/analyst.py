"""The order in which a round is analysed, and how much work each part gets."""

from collections.abc import Generator, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.analysis.graph import graph_of
from tailchase_server.coach.analysis.timeline import Round
from tailchase_server.coach.analysis.ways_out import Diagnosis, Inquiry, move_played
from tailchase_server.coach.analysis.wording import Wording, fault_of
from tailchase_server.coach.puzzles.blunders import puzzle_from
from tailchase_server.search.bitboard import to_cells
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.formats.replay.reader import RecordedGame
from tailchase_shared.game.diff import Death
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.coach.analysis import (
    Analyse,
    Damage,
    DeathVerdict,
    Escape,
    Fault,
    Finding,
    Graph,
    OwnPuzzle,
    PercentDone,
)

Result = TypeVar("Result")


class Depth(NamedTuple):
    """Fixed amounts of work, so that an analysis repeats exactly."""

    # For each death, in the units of `Proof`.
    work: int
    # The boards in a graph, and the engine's effort for each snake on each.
    samples: int
    effort: float


QUICK = Depth(work=4_000, samples=100, effort=0.2)
DEEP = Depth(work=80_000, samples=600, effort=2)
# The percentages at which the quick findings and the deep verdicts are done.
_QUICK_DONE, _VERDICTS_DONE = 5, 50


class Analyst:
    """Analyses one round. Its generators yield as they work, and return what they found."""

    def __init__(self, round_: Round, you: int | None) -> None:
        self.round, self._you = round_, you
        self._wording = Wording(round_.info.distinct_names, you)

    @property
    def deaths(self) -> list[tuple[int, Death]]:
        """The player's own comes first, and then the latest."""
        return sorted(self.round.deaths, key=lambda one: (one[1].seat != self._you, -one[0]))

    @cached_property
    def _engine(self) -> Engine | None:
        board = self.round.opening
        has_rivals = len(board.snakes) > 1 and rule_set(board.settings.rules).solid
        return Engine(board) if has_rivals else None

    def verdict(
        self, position: int, death: Death, depth: Depth
    ) -> Generator[None, None, DeathVerdict]:
        """A quick verdict does without the engine, whose kernels take a while to load."""
        engine = None if depth is QUICK else self._engine
        found = yield from Inquiry(self.round, position, death, depth.work, engine).run()
        return self._verdict(found, is_deep=depth is DEEP)

    def graph(self, depth: Depth) -> Generator[float, None, Graph]:
        return graph_of(self.round, self._engine, self._wording, depth.samples, depth.effort)

    def puzzle(self, verdict: DeathVerdict) -> OwnPuzzle | None:
        """The player's own proven mistake as a puzzle, if there is something to find in it."""
        way, seat = verdict.escape, verdict.seat
        if seat != self._you or way is None or not verdict.proven:
            return None
        if verdict.fault is Fault.BAD_LUCK:
            return None
        tick = next(self.round.back_from(verdict.position))
        puzzle = puzzle_from(tick.before.snapshot(), seat, way.move, move_played(tick, seat))
        return None if puzzle is None else OwnPuzzle(self.round.number, puzzle)

    def _verdict(self, found: Diagnosis, *, is_deep: bool) -> DeathVerdict:
        seat, way, died_at = found.death.seat, found.way_out, found.position + 1
        what = fault_of(found), self._wording.verdict(found), found.proven, is_deep
        if way is None:
            return DeathVerdict(self.round.number, seat, died_at, died_at, *what)
        escape = Escape(seat, way.board.tick, way.move)
        marks = tuple(way.route), tuple(to_cells(way.kept))
        return DeathVerdict(self.round.number, seat, way.position, died_at, *what, escape, *marks)


def read_round(replay: Replay, game: RecordedGame) -> tuple[Round | None, Damage | None]:
    """As much of a round as can be read, and what stopped that."""
    try:
        round_ = Round(replay, game)
    except ReplayError as error:
        return None, Damage(game.number, game.first - 1, str(error))
    return round_, Damage(game.number, round_.last, round_.damage) if round_.damage else None


def finished(work: Generator[object, None, Result]) -> Result:
    """What a generator returns."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result


def analyse(request: Analyse) -> Iterator[Finding | None]:
    """Quick verdicts and a quick graph, then deep verdicts, and last the deep graph."""
    replay = Replay(request.replay)
    round_, damage = read_round(replay, replay.games[request.round - 1])
    yield damage
    if round_ is None:
        return
    analyst, quick = Analyst(round_, request.you), []
    for death in analyst.deaths:
        quick.append((yield from analyst.verdict(*death, QUICK)))
        yield quick[-1]
    # A player who leaves before the deep verdicts still gets their puzzle.
    yield (puzzle := next(filter(None, map(analyst.puzzle, quick)), None))
    yield (yield from _reporting(analyst.graph(QUICK), 0, _QUICK_DONE))
    for done, (death, before) in enumerate(zip(analyst.deaths, quick, strict=True), 1):
        yield (verdict := (yield from analyst.verdict(*death, DEEP)))
        if puzzle is None and (verdict.escape, verdict.proven) != (before.escape, before.proven):
            yield analyst.puzzle(verdict)
        yield PercentDone(_QUICK_DONE + (_VERDICTS_DONE - _QUICK_DONE) * done // len(quick))
    yield (yield from _reporting(analyst.graph(DEEP), _VERDICTS_DONE, 100))


def _reporting(
    work: Generator[float, None, Result], start: int, end: int
) -> Generator[PercentDone | None, None, Result]:
    """Turns the shares that `work` yields into percentages from `start` to `end`."""
    told = start
    while True:
        try:
            percent = int(start + next(work) * (end - start))
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield PercentDone(percent) if percent > told else None
        told = percent
