"""The Battlesnake rule sets: health, hazards, and growth by doubling the tail."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Diff
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.rules.base import Moves, RuleSet, outcome_by_survival
from tailchase_shared.game.rules.battlesnake_starts import opening
from tailchase_shared.game.rules.food import place_food
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import MAX_HEALTH, Snapshot


class Moved(Struct, frozen=True):
    """A snake that has moved and fed, and is still on the board, before collisions are known."""

    seat: int
    move: Direction
    head: Cell
    health: int
    fed: bool
    length: int
    # The cell its tail leaves, or None if the tail was doubled.
    vacated: Cell | None


class Battlesnake(RuleSet):
    """The official standard rules. A reversal is played as given, and hits the neck. There is no
    tick limit."""

    name = "battlesnake"
    summary = "Last alive wins. Health drains every move, and food refills it."
    default_size = (11, 11)
    ignores = frozenset({"max_ticks", "hazard_damage", "shrink_every"})
    # What the official referee calls these rules.
    official_name = "standard"

    def start(self, settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
        return opening(replace(settings, wrap=settings.wrap or self.wraps), snakes, rng)

    def step(self, board: Board, moves: Moves, rng: Random) -> Diff:
        results = [_move(board, seat, moves[seat]) for seat in board.living()]
        moved = [result for result in results if isinstance(result, Moved)]
        results = [_collide(board, r, moved) if isinstance(r, Moved) else r for r in results]
        survivors = [result for result in results if isinstance(result, Moved)]

        played: list[Direction | None] = [None] * len(board.snakes)
        health = [0] * len(board.snakes)
        for snake in survivors:
            played[snake.seat], health[snake.seat] = snake.move, snake.health
        fed = tuple(snake.seat for snake in survivors if snake.fed)
        # Food is gone even if whoever ate it then dies.
        eaten = tuple(sorted({snake.head for snake in moved if snake.fed}))
        diff = Diff(
            tuple(played),
            scored=fed,
            food_gone=eaten,
            deaths=tuple(result for result in results if isinstance(result, Death)),
            outcome=outcome_by_survival(board, [snake.seat for snake in survivors]),
            health=tuple(health),
            stacked=fed,
        )
        return self._finish_turn(board, diff, survivors, rng)

    def _finish_turn(self, board: Board, diff: Diff, survivors: list[Moved], rng: Random) -> Diff:
        """Add what happens once deaths are known."""
        return replace(diff, food_new=_new_food(board, len(diff.food_gone), survivors, rng))


class Wrapped(Battlesnake):
    """Battlesnake with the edges always joined."""

    name = "battlesnake-wrapped"
    summary = "Battlesnake without walls: leave by one edge, enter by the other."
    official_name = "wrapped"
    wraps = True


class Constrictor(Battlesnake):
    """Battlesnake in which tails stay put and health stays full."""

    name = "battlesnake-constrictor"
    summary = "No food. Every snake grows on every move, until space runs out."
    official_name = "constrictor"
    ignores = Battlesnake.ignores | {"food", "food_chance"}

    def start(self, settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
        return replace(super().start(settings, snakes, rng), food=())

    def _finish_turn(self, board: Board, diff: Diff, survivors: list[Moved], rng: Random) -> Diff:
        # The official referee goes on placing food that it clears before anyone can reach it.
        # That would only mislead, so none is placed here.
        def doubles(snake: Moved) -> bool:
            body = board.snakes[snake.seat].body
            return snake.fed or len(body) < 3 or body[-2] != body[-3]

        return replace(
            diff,
            food_gone=tuple(board.food),
            health=tuple(0 if move is None else MAX_HEALTH for move in diff.moves),
            stacked=tuple(snake.seat for snake in survivors if doubles(snake)),
        )


class Royale(Battlesnake):
    """Battlesnake in which hazards take one more row or column every `shrink_every` ticks."""

    name = "battlesnake-royale"
    summary = "Battlesnake, with hazards that close in and drain health."
    official_name = "royale"
    ignores = frozenset({"max_ticks"})

    def _finish_turn(self, board: Board, diff: Diff, survivors: list[Moved], rng: Random) -> Diff:
        diff = super()._finish_turn(board, diff, survivors, rng)
        if (board.tick + 1) % board.settings.shrink_every:
            return diff
        return replace(diff, hazards=_shrunk(board, rng))


def health_after(board: Board, seat: int, cell: Cell | None, layers: int) -> int:
    """A snake's health on entering a cell that lies under this many hazards. 0 or less kills."""
    if cell in board.food:
        return MAX_HEALTH
    hungrier = (board.snakes[seat].health or 0) - 1
    return min(hungrier - layers * board.settings.hazard_damage, MAX_HEALTH)


def _move(board: Board, seat: int, move: Direction | None) -> Moved | Death:
    """Move, hunger, hazards and food: everything that needs no other snake."""
    if move is None:
        return Death(seat, Cause.LEFT)
    snake = board.snakes[seat]
    head = board.grid.step(snake.head, move)
    fed, layers = head in board.food, board.hazards.count(head)
    health = health_after(board, seat, head, layers)
    if health <= 0:
        return Death(seat, Cause.HAZARD if layers else Cause.STARVED, head)
    if head is None:
        return Death(seat, Cause.WALL)
    vacated = snake.tail if board.covered[seat][snake.tail] == 1 else None
    return Moved(seat, move, head, health, fed, snake.length + fed, vacated)


def _collide(board: Board, me: Moved, moved: list[Moved]) -> Moved | Death:
    """Own body first, then another's, then a head. The longest rival gets the credit."""
    hit = [s for s in moved if me.head in board.covered[s.seat] and me.head != s.vacated]
    if me in hit:
        return Death(me.seat, Cause.SELF, me.head)
    met = [s for s in moved if s is not me and s.head == me.head and s.length >= me.length]
    if not hit and not met:
        return me
    longest = max(hit or met, key=lambda s: s.length)
    return Death(me.seat, Cause.BODY if hit else Cause.HEAD_ON, me.head, longest.seat)


def _new_food(board: Board, eaten: int, survivors: list[Moved], rng: Random) -> tuple[Cell, ...]:
    count = board.settings.food - len(board.food) + eaten
    if count <= 0:
        # The official odds are one point below the setting: 15 means 14%.
        count = int(rng.randrange(100) < board.settings.food_chance - 1)
    if count == 0:
        return ()
    grid = board.grid
    unwrapped = Grid(grid.width, grid.height)
    taken = set(board.food)
    for snake in survivors:
        taken.update(board.covered[snake.seat].keys() - {snake.vacated})
        taken.update((snake.head, *(cell for _, cell in unwrapped.exits(snake.head))))
    return place_food(grid, count, lambda cell: cell not in taken, rng)


def _shrunk(board: Board, rng: Random) -> tuple[Cell, ...]:
    """The hazards after one side of the safe rectangle retreats."""
    grid, hazards = board.grid, set(board.hazards)
    safe = [grid.xy(cell) for cell in grid.cells() if cell not in hazards]
    axis, side = rng.randrange(2), rng.choice((min, max))
    lost = side((point[axis] for point in safe), default=None)
    hazards.update(grid.cell(*point) for point in safe if point[axis] == lost)
    return tuple(sorted(hazards))
