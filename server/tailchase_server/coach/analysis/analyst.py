"""The order in which a replay is analysed, and how much work each part gets."""

from collections.abc import Generator, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from tailchase_server.coach.analysis.engine import Engine
from tailchase_server.coach.analysis.graph import graph_of
from tailchase_server.coach.analysis.timeline import Round
from tailchase_server.coach.analysis.ways_out import Diagnosis, Inquiry
from tailchase_server.coach.analysis.wording import Wording, fault_of
from tailchase_server.search.bitboard import to_cells
from tailchase_shared.formats.replay import Replay, ReplayError
from tailchase_shared.formats.replay.reader import RecordedGame
from tailchase_shared.game.diff import Death
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.coach.analysis import (
    Analyse,
    Damage,
    Escape,
    Finding,
    Graph,
    Progress,
    Verdict,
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
# The percentages at which the quick verdicts and the deep verdicts are done.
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

    def verdict(self, position: int, death: Death, depth: Depth) -> Generator[None, None, Verdict]:
        """A quick verdict does without the engine, whose kernels take a while to load."""
        engine = None if depth is QUICK else self._engine
        found = yield from Inquiry(self.round, position, death, depth.work, engine).run()
        return self._verdict(found, is_deep=depth is DEEP)

    def graph(self, depth: Depth) -> Generator[float, None, Graph]:
        return graph_of(self.round, self._engine, self._wording, depth.samples, depth.effort)

    def rest(self) -> None:
        """Give up the engine's memory until it is needed again."""
        self.__dict__.pop("_engine", None)

    def _verdict(self, found: Diagnosis, *, is_deep: bool) -> Verdict:
        seat, way, died_at = found.death.seat, found.way_out, found.position + 1
        what = fault_of(found), self._wording.verdict(found), found.proven, is_deep
        if way is None:
            return Verdict(self.round.number, seat, died_at, died_at, *what)
        escape = Escape(seat, way.board.tick, way.move)
        marks = way.board.snapshot(), tuple(way.route), tuple(to_cells(way.kept))
        return Verdict(self.round.number, seat, way.position, died_at, *what, escape, *marks)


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
    """Quick verdicts on every death, then deep ones with quick graphs, and last the deep graphs."""
    replay, analysts = Replay(request.replay), []
    for game in sorted(replay.games, key=lambda game: abs(game.number - request.first_round)):
        round_, damage = read_round(replay, game)
        yield damage
        if round_ is not None:
            analysts.append(analyst := Analyst(round_, round_.info.own_seat))
            for position, death in analyst.deaths:
                yield (yield from analyst.verdict(position, death, QUICK))
    for index, analyst in enumerate(analysts):
        start, end = _share(_QUICK_DONE, _VERDICTS_DONE, index, len(analysts))
        yield Progress(int(start))
        yield (yield from _reporting(analyst.graph(QUICK), start, start))
        for done, (position, death) in enumerate(analyst.deaths):
            yield (yield from analyst.verdict(position, death, DEEP))
            yield Progress(int(_share(start, end, done, len(analyst.deaths))[1]))
        analyst.rest()
    for index, analyst in enumerate(analysts):
        start, end = _share(_VERDICTS_DONE, 100, index, len(analysts))
        yield (yield from _reporting(analyst.graph(DEEP), start, end))
        analyst.rest()


def _share(start: float, end: float, index: int, count: int) -> tuple[float, float]:
    """One of `count` equal parts of a range."""
    size = (end - start) / count
    return start + index * size, start + (index + 1) * size


def _reporting(
    work: Generator[float, None, Result], start: float, end: float
) -> Generator[Progress | None, None, Result]:
    """Turns the shares that `work` yields into percentages from `start` to `end`."""
    told = int(start)
    while True:
        try:
            percent = int(start + next(work) * (end - start))
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield Progress(percent) if percent > told else None
        told = percent
