"""What the coach has found in a replay so far."""

from tailchase_shared.protocol.coach.analysis import (
    Damage,
    DeathVerdict,
    Finding,
    Graph,
    PercentDone,
    TurningPoint,
)

# A place in a replay that has something to say.
Moment = DeathVerdict | TurningPoint


class Findings:
    """Keeps the latest of each finding, and finds its way among the moments."""

    def __init__(self) -> None:
        # By round and seat, and by round.
        self.verdicts: dict[tuple[int, int], DeathVerdict] = {}
        self.graphs: dict[int, Graph] = {}
        self.damage: dict[int, Damage] = {}
        # How far the latest round has got, and the rounds that are done.
        self.percent = 0
        self.finished: set[int] = set()

    def add(self, finding: Finding) -> None:
        match finding:
            case DeathVerdict():
                # A round that was left half done starts again with its quick verdicts.
                old = self.verdicts.get(key := (finding.round, finding.seat))
                self.verdicts[key] = old if old and old.is_deep else finding
            case Graph():
                self.graphs[finding.round] = finding
            case Damage():
                self.damage[finding.round] = finding
            case PercentDone():
                self.percent = finding.percent

    def unfinished_near(self, round_: int, rounds: int) -> int | None:
        """The nearest round that is not done. A later one comes before an earlier one."""
        unfinished = (one for one in range(rounds, 0, -1) if one not in self.finished)
        return min(unfinished, key=lambda one: abs(one - round_), default=None)

    def verdicts_in(self, round_: int) -> list[DeathVerdict]:
        return [verdict for verdict in self.verdicts.values() if verdict.round == round_]

    def moments(self) -> list[Moment]:
        """In order. A verdict says more than a turning point on the same board, and replaces it."""
        verdicts = list(self.verdicts.values())
        taken = {verdict.position for verdict in verdicts}
        points = (point for graph in self.graphs.values() for point in graph.turning_points)
        moments: list[Moment] = [*verdicts, *(one for one in points if one.position not in taken)]
        return sorted(moments, key=_place)

    def moment_at(self, position: int, seat: int | None) -> Moment | None:
        """The one that starts there, or else a verdict whose snake is on its way to its death.
        Among several, that of `seat` comes first."""
        moments = self.moments()
        here = [moment for moment in moments if moment.position == position] or [
            moment
            for moment in moments
            if isinstance(moment, DeathVerdict) and moment.position < position <= moment.died_at
        ]
        return min(here, key=lambda moment: moment.seat != seat, default=None)

    def moment_beside(self, position: int, seat: int | None, step: int) -> Moment | None:
        """The next moment, or for a negative `step` the one before. It wraps around."""
        moments, shown = self.moments(), self.moment_at(position, seat)
        place = _place(shown) if shown and shown.position == position else (position, 0)
        if step > 0:
            return next((one for one in moments if _place(one) > place), next(iter(moments), None))
        earlier = [one for one in moments if _place(one) < place] or moments
        return earlier[-1] if earlier else None


def _place(moment: Moment) -> tuple[int, int]:
    return moment.position, moment.seat
