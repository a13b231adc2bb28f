"""What the search found, in words and as layers for the overlay."""

from collections.abc import Callable
from typing import NamedTuple

from tailchase_server.bots.hunter.race import RacePlanner
from tailchase_server.search.hunter.deepening import SearchResult
from tailchase_server.search.hunter.evaluation import DRAW, PROVEN, SAFE, WIN
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.state import ME
from tailchase_server.search.hunter.territory import flood
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.reasoning import Layer, LayerKind


class Forecast(NamedTuple):
    """The line that the search expects."""

    # The cells each head enters, by seat.
    lines: dict[int, list[Cell]]
    reason: str


def forecast(position: Position, board: Board, found: SearchResult) -> Forecast:
    plies = position.play_line(found.best)
    lines = {seat: position.heads(index, plies) for index, seat in enumerate(position.seats)}
    return Forecast(lines, _reason(position, board, found, plies))


def _reason(position: Position, board: Board, found: SearchResult, plies: int) -> str:
    if not found.scores:
        return "No time to look ahead: taking an open cell"
    if found.score > PROVEN:
        return f"I win within {_moves(WIN - found.score)}, whatever the reply: closing in"
    if found.score < -PROVEN:
        return "Every move can be beaten: taking the one with the best odds"
    if len(position.seats) == 1:
        return "The short way would box me in: making room first"
    others = [score for move, score in found.scores.items() if move != found.best]
    if not others and found.depth > 1:
        return "Only one way is open: taking it"
    if others and max(others) < -PROVEN:
        return "Every other move can be beaten: taking the one that holds"
    lengths = position.lengths(plies)
    if not lengths[ME]:
        return "Nothing beats a draw here: risking one"
    if not all(lengths):
        return f"A rival should be out within {_moves(plies)}: pressing on"
    return _aim(position, board, plies)


def _aim(position: Position, board: Board, plies: int) -> str:
    """What the hunter has gained by the end of the line."""
    flood(position.state, plies)
    mine, theirs = position.record["mine"], position.record["theirs"]
    if theirs["trapped_at"] and not mine["trapped_at"]:
        return f"Cutting a rival off: in {_moves(plies)} it has room for only {theirs['room']} more"
    share = f"{mine['room'] / max(mine['room'] + theirs['room'], 1):.0%} of the board"
    meals = (away for away, cell in enumerate(position.heads(ME, plies), 1) if cell in board.food)
    if away := next(meals, None):
        return f"Food is {away} away and I get there first, keeping {share}"
    lengths = position.lengths(0)
    if lengths[ME] > lengths[ME + 1]:
        return f"I am longer, so I press: in {_moves(plies)} I should hold {share}"
    return f"Taking ground: in {_moves(plies)} I should hold {share}"


def _moves(count: int) -> str:
    return "1 move" if count == 1 else f"{count} moves"


def move_scores(
    found: SearchResult, chance: Callable[[int], float] | None
) -> tuple[tuple[Direction, str], ...]:
    """`chance` turns an estimate into the chance of winning. A snake alone has none."""

    def text(move: Direction, score: int) -> str:
        if score < -PROVEN:
            return f"{'loses' if chance else 'dies'} in {WIN + score}"
        if chance is None:
            return "safe" if score == SAFE else "trapped"
        if move == found.best:
            if score > PROVEN:
                return f"wins in {WIN - score}"
            return "draws" if score == DRAW else f"{_percent(chance(score))} to win"
        # These scores are only ceilings. One above the best is left over from a shallower search.
        if score > min(found.score, PROVEN):
            return "not sure"
        return "draw at best" if score == DRAW else f"{_percent(chance(score))} at best"

    return tuple((move, text(move, score)) for move, score in sorted(found.scores.items()))


def _percent(chance: float) -> str:
    """An estimate is never shown as certain."""
    return f"{min(max(chance, 0.01), 0.99):.0%}"


def territories(position: Position, board: Board) -> list[Layer]:
    """The cells that each snake reaches first, found as the hunter finds them when it decides."""
    return [
        Layer(LayerKind.AREA, "territory", _territory(position, board, seat), seat=seat)
        for seat in board.living()
    ]


def _territory(position: Position, board: Board, seat: int) -> tuple[Cell, ...]:
    if not position.rules.solid:
        return RacePlanner(board, seat).territory()
    position.load(board, position.seats_from(board, seat))
    flood(position.state, 0)
    record = position.record
    return position.layout.cells(record["mine"]["cells"] & record["frames"]["open"][0])
