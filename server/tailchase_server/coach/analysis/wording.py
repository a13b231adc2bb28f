"""An analysis in plain sentences."""

import math
from collections.abc import Sequence

from tailchase_server.coach.analysis.reach import rivals_of, tail_moves
from tailchase_server.coach.analysis.ways_out import HUNGER, Diagnosis, WayOut
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.coach.analysis import Fault

_CELLS_WORTH_NAMING = 10
_UNAIDED = {
    Cause.WALL: "hit the wall",
    Cause.LEFT: "left the match",
    Cause.STARVED: "starved",
    Cause.HAZARD: "died in a hazard",
}


def fault_of(found: Diagnosis) -> Fault:
    if found.death.cause is Cause.LEFT:
        return Fault.LEFT
    if found.unlucky_at is not None:
        return Fault.BAD_LUCK
    if found.lost_guess:
        return Fault.LOST_GUESS
    return Fault.NO_WAY_OUT if found.way_out is None else Fault.BLUNDER


class Wording:
    """Words the findings about one round, and calls the player in seat `you` "you"."""

    def __init__(self, names: Sequence[str], you: int | None) -> None:
        self._names, self._you = names, you

    def verdict(self, found: Diagnosis) -> str:
        if found.death.cause is Cause.LEFT:
            return f"{self._what_happened(found)}."
        if found.way_out is None:
            none = "There was no way out" if found.proven else "No way out was found"
            return f"{self._what_happened(found)}. {none}, back to tick {found.searched_from:,}."
        return f"{self._what_happened(found)}. {_way_out(found, found.way_out)}."

    def turning_point(
        self, seat: int, measure: str, fall: tuple[int, int], food: bool, better: Direction | None
    ) -> str:
        whose = "Your" if seat == self._you else f"{self._names[seat]}'s"
        sentence = f"{whose} {measure} fell from {fall[0]}% to {fall[1]}%"
        if food:
            return f"{sentence}, as new food appeared."
        return f"{sentence}." if better is None else f"{sentence}. The AI would go {better.word}."

    def _what_happened(self, found: Diagnosis) -> str:
        seat, by, died = found.death.seat, found.death.by, found.board.tick + 1
        who, whom = self._subject(seat), self._object(seat)
        if found.unlucky_at is not None:
            luck = "New food" if found.unlucky_food else "New hazards"
            return f"{luck} trapped {whom} at tick {found.unlucky_at:,}"
        if found.lost_guess and by is not None and by in found.survivors:
            return f"{self._subject(by)} outguessed {whom} at tick {died:,}"
        # A death straight after the way out is plainer than whatever led to it.
        at_once = found.way_out is not None and found.way_out.position == found.position
        if not at_once and (trap := self._trap(found)):
            return trap
        return f"{who} {self._crash(found)} at tick {died:,}"

    def _trap(self, found: Diagnosis) -> str | None:
        seat, by, whom = found.death.seat, found.cut_off_by, self._object(found.death.seat)
        if by is not None and found.pinned_at is not None:
            return f"{self._subject(by)} pinned {whom} to the wall at tick {found.pinned_at:,}"
        if found.sealed_at is not None:
            if found.sealed_by is None:
                itself = "yourself" if seat == self._you else "itself"
                return f"{self._subject(seat)} sealed {itself} in at tick {found.sealed_at:,}"
            return f"{self._subject(found.sealed_by)} sealed {whom} in at tick {found.sealed_at:,}"
        if by is not None:
            return f"{self._subject(by)} cut {whom} off at tick {found.cut_off_at:,}"
        return None

    def _crash(self, found: Diagnosis) -> str:
        death = found.death
        if death.cause in _UNAIDED:
            return _UNAIDED[death.cause]
        if death.cause is Cause.SELF or death.by is None:
            return f"ran into {'yourself' if death.seat == self._you else 'itself'}"
        rival = self._object(death.by)
        return f"ran into {rival}" if death.cause is Cause.BODY else f"met {rival} head-on"

    def _subject(self, seat: int) -> str:
        return "You" if seat == self._you else self._names[seat]

    def _object(self, seat: int) -> str:
        return "you" if seat == self._you else self._names[seat]


def _way_out(found: Diagnosis, way: WayOut) -> str:
    board, seat, cells = way.board, found.death.seat, way.kept.bit_count()
    move = f"Going {way.move.word} at tick {board.tick:,}"
    hungry = found.death.cause in HUNGER
    if hungry and not board.food.keys().isdisjoint(way.route):
        return f"{move} reached food" + ("" if found.proven else ", and probably led out")
    if not hungry and not rivals_of(board, seat) and cells < board.snakes[seat].length:
        gain = "led out" if tail_moves(board) < math.inf else "kept the tail in reach"
    elif hungry or cells < _CELLS_WORTH_NAMING:
        gain = "led out"
    else:
        gain = f"kept {cells:,} cells"
    return f"{move} {gain}" if found.proven else f"{move} probably {gain}"
