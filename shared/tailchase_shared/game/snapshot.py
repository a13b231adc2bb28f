"""A whole board as plain data: where a stream of diffs starts."""

from msgspec import Struct

from tailchase_shared.errors import BoardError, SettingsError
from tailchase_shared.game.diff import Death, Outcome
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.settings import MAX_SNAKES, GameSettings

MAX_HEALTH = 100


class SnakeState(Struct, frozen=True, omit_defaults=True):
    body: tuple[Cell, ...]
    heading: Direction
    score: int = 0
    health: int | None = None
    death: Death | None = None


class Snapshot(Struct, frozen=True, omit_defaults=True):
    """All that is needed to build a board. It is not known to be possible before `check`."""

    settings: GameSettings
    snakes: tuple[SnakeState, ...]
    # Each food's cell, and the tick it appeared on.
    food: tuple[tuple[Cell, int], ...] = ()
    tick: int = 0
    hazards: tuple[Cell, ...] = ()
    outcome: Outcome | None = None

    def check(self) -> None:
        """Raise BoardError unless a board can be built from this. It may come from anyone."""
        try:
            self.settings.check()
        except SettingsError as error:
            raise BoardError(str(error)) from None
        grid, seats = self.settings.grid, len(self.snakes)
        if not 1 <= seats <= MAX_SNAKES or self.tick < 0:
            raise BoardError("The board has an impossible tick or number of snakes.")
        for snake in self.snakes:
            if not snake.body or snake.score < 0 or not 0 <= (snake.health or 0) <= MAX_HEALTH:
                raise BoardError("A snake has an impossible length, score or health.")
            check_cells(grid, snake.body)
            if snake.death is not None:
                check_death(grid, seats, snake.death)
        check_cells(grid, (*(cell for cell, _ in self.food), *self.hazards))
        if self.outcome is not None:
            check_seats(seats, self.outcome.winner)


def check_cells(grid: Grid, cells: tuple[Cell, ...]) -> None:
    if cells and (min(cells) < 0 or max(cells) >= grid.area or not grid.walls.isdisjoint(cells)):
        raise BoardError("A cell lies outside the board.")


def check_seats(count: int, *seats: int | None) -> None:
    if not all(seat is None or 0 <= seat < count for seat in seats):
        raise BoardError("There is no such seat.")


def check_death(grid: Grid, seats: int, death: Death) -> None:
    check_seats(seats, death.seat, death.by)
    if death.cell is not None:
        check_cells(grid, (death.cell,))
