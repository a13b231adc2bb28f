"""The board as a bot's author sees it: points instead of cell numbers, and nothing to break."""

from collections.abc import Callable, Iterable, Mapping
from itertools import compress
from operator import itemgetter
from typing import Any, Generic, Self, TypeVar

from tailchase._api import building, picture, safety, stepping
from tailchase._api import text as drawings
from tailchase._api.position import LiveSnake, Position
from tailchase._api.values import DIRECTIONS, XY, Decision, Direction, Point, Snake, cell_at
from tailchase_server.search.astar import a_star
from tailchase_server.search.bitboard import bit_grid, to_bits
from tailchase_shared.game import board as engine
from tailchase_shared.game.geometry import Cell, Grid
from tailchase_shared.game.settings import GameSettings

T = TypeVar("T")
# A built board gives a bot the time that a move has by default.
_BUILT_SECONDS = 0.5
_HAZARD_DAMAGE = GameSettings().hazard_damage
# Plain attributes since the first release. A bot may list them with `vars`, or assign to them.
_PLAIN = "width", "height", "wraps", "rules", "tick", "food", "hazards", "walls", "snakes", "rivals"


class _lazy(Generic[T]):  # noqa: N801
    """`functools.cached_property` without Python 3.11's lock, which costs a tenth of a step."""

    def __init__(self, compute: Callable[["Board"], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, board: "Board", owner: object = None) -> T:
        if board is None:
            return self
        value = self._compute(board)
        setattr(board, self._name, value)
        return value


class Board:
    """The game on one tick, seen from one seat. It never changes: `step` gives the next one.

    Two boards are equal if they show the same position to the same seat, whatever their `seconds`.
    """

    def __init__(self, board: engine.Board, seat: int, seconds: float) -> None:
        """For Tailchase's own use. To make a board, call `build` or `from_text`."""
        self._position, self._seat = Position.of(board), seat
        # The time you have for this move.
        self.seconds: float = seconds
        # Whether the game has ended. With several rivals it may go on without you.
        self.over: bool = self._position.over
        # A set's order depends on how it was filled, and decides a tie in a bot's `min`.
        vars(self).update(food=self._points(board.food), hazards=self._points(board.hazards))
        for name in _PLAIN:
            getattr(self, name)

    @classmethod
    def build(
        cls,
        size: XY,
        snakes: Iterable[Iterable[XY] | None],
        *,
        food: Iterable[XY] = (),
        walls: Iterable[XY] = (),
        hazards: Iterable[XY] = (),
        health: Iterable[int] | None = None,
        rules: str = "survival",
        wrap: bool = False,
        tick: int = 0,
        scores: Iterable[int] | None = None,
        hazard_damage: int = _HAZARD_DAMAGE,
    ) -> Self:
        """A position of `(width, height)`, seen from seat 0.

        `snakes` has a body for each seat, head first, or None if its snake has died. `health` and
        `scores` have a number for each. Raises ValueError, naming the place, if it is impossible.
        """
        position = building.build(
            size,
            snakes,
            food=food,
            walls=walls,
            hazards=hazards,
            health=health,
            rules=rules,
            wrap=wrap,
            tick=tick,
            scores=scores,
            hazard_damage=hazard_damage,
        )
        return cls._showing(position, 0, _BUILT_SECONDS)

    @classmethod
    def from_text(
        cls,
        text: str,
        *,
        health: Iterable[int] | None = None,
        rules: str = "survival",
        wrap: bool = False,
        tick: int = 0,
        scores: Iterable[int] | None = None,
        hazard_damage: int = _HAZARD_DAMAGE,
    ) -> Self:
        """The position in a drawing such as `print(board)` or `to_text` gives, with Y in seat 0.

        Raises ValueError, naming the place, if the drawing is impossible or ambiguous.
        """
        drawing = drawings.read(text, rules, wrap)
        return cls.build(
            drawing.size,
            drawing.snakes,
            food=drawing.food,
            walls=drawing.walls,
            hazards=drawing.hazards,
            health=health,
            rules=rules,
            wrap=wrap,
            tick=tick,
            scores=scores,
            hazard_damage=hazard_damage,
        )

    @classmethod
    def _showing(cls, position: Position, seat: int, seconds: float) -> Self:
        board = object.__new__(cls)
        board._position, board._seat = position, seat
        board.seconds, board.over = seconds, position.over
        return board

    # A search makes many boards and reads little of each, so these are worked out when first read.
    # Unlike properties, they can be assigned to, which a bot may do on a copy of its board.

    @_lazy
    def width(self) -> int:
        return self._grid.width

    @_lazy
    def height(self) -> int:
        return self._grid.height

    @_lazy
    def wraps(self) -> bool:
        return self._grid.wrap

    @_lazy
    def rules(self) -> str:
        return self._position.setup.rules

    @_lazy
    def tick(self) -> int:
        return self._position.tick

    @_lazy
    def food(self) -> frozenset[Point]:
        return self._points(self._position.food)

    @_lazy
    def hazards(self) -> frozenset[Point]:
        return self._points(self._position.setup.hazards)

    @_lazy
    def walls(self) -> frozenset[Point]:
        return self._position.setup.layout.walls

    @_lazy
    def snakes(self) -> tuple[Snake, ...]:
        """The living snakes, you included."""
        points, snakes = self._position.setup.layout.points, []
        for one in self._position.snakes:
            # This is four times as quick as `map`, but gives no tuple for a single cell.
            body = itemgetter(*one.body)(points) if len(one.body) > 1 else (points[one.body[0]],)
            snakes.append(Snake(one.seat, body, one.heading, one.score, one.health))
        return tuple(snakes)

    @_lazy
    def rivals(self) -> tuple[Snake, ...]:
        """The living snakes but yours."""
        return tuple([snake for snake in self.snakes if snake.seat != self._seat])

    @_lazy
    def seat(self) -> int:
        """The seat from which the board is seen."""
        return self._seat

    @_lazy
    def me(self) -> Snake | None:
        """Your snake, or None once it has died."""
        return self.snake(self._seat)

    @_lazy
    def winner(self) -> int | None:
        """The seat that has won. None while the game goes on, and if nobody won it."""
        return self._position.winner

    @_lazy
    def hazard_damage(self) -> int:
        """The health that a hazard takes from a snake that enters it. 0 under rules without any."""
        return self._position.setup.hazard_damage

    def step(self, moves: Mapping[int, Direction | str | Decision]) -> Self:
        """The board one tick later, given `{seat: move}`. A snake with no move goes straight on.

        Nothing is left to chance: no food appears or moves, and hazards do not spread.
        """
        position = self._position
        if position.over or not position.setup.seats.issuperset(moves):
            self._refuse_step(moves)
        return self._showing(stepping.step(position, moves), self._seat, self.seconds)

    def _refuse_step(self, moves: object) -> None:
        if self._position.over:
            raise ValueError("The game is over. Check board.over before a step.")
        if not isinstance(moves, Mapping):
            raise TypeError(f'Give the moves by seat, such as {{0: "up"}}, not as {moves!r:.40}.')
        for seat in moves:
            self._check_seat(seat)

    def seen_from(self, seat: int) -> Self:
        """The same position as another seat's bot is given it."""
        self._check_seat(seat)
        return self._showing(self._position, seat, self.seconds)

    def snake(self, seat: int) -> Snake | None:
        """The snake in a seat, or None once it has died."""
        for snake in self.snakes:
            if snake.seat == seat:
                return snake
        self._check_seat(seat)
        return None

    def safe_moves(self, snake: Snake) -> dict[Direction, Point]:
        """The moves that hit no wall or body on this tick, each with the point it enters."""
        return safety.safe_moves(self._position, self._live(snake))

    def contested(self, snake: Snake) -> frozenset[Point]:
        """The points that a rival at least as long as this snake can enter on this tick."""
        return self._points(safety.contested(self._position, self._live(snake)))

    def path(self, start: XY, goals: Iterable[XY], avoid: Iterable[XY] = ()) -> list[Point]:
        """A shortest way to the nearest goal (A*), without `start`. Empty if there is none.

        It goes round walls, `avoid` and bodies as they lie now, though it may end on a tail. From
        your own head it always begins with a safe move.
        """
        position, cell, avoided = self._position, self._cell(start), self._cells(avoid)
        tails = {snake.body[-1] for snake in position.snakes}
        targets = self._cells(goals) - (self._obstacles - tails)
        blocked = (self._obstacles - targets) | avoided | {cell}
        me = position.snake(self._seat)
        if me is not None and cell == me.body[0]:
            safe = map(self._cell, safety.safe_moves(position, me).values())
            steps = [to for to in safe if to not in avoided]
        else:
            steps = [to for to in self._grid.neighbours[cell] if to not in blocked]
        points = position.setup.layout.points
        return [points[to] for to in a_star(self._grid, steps, targets, blocked, {}).path]

    def flood(self, start: XY, avoid: Iterable[XY] = ()) -> frozenset[Point]:
        """`start` and every point that can be reached from it, round walls, `avoid` and bodies."""
        bits, blocked = bit_grid(self._grid), to_bits(self._cells(avoid))
        for snake in safety.obstacles(self._position, self._seat):
            blocked |= snake.trunk | 1 << snake.body[-1]
        digits = f"{bits.flood(1 << self._cell(start), bits.playable & ~blocked):b}"
        reached = digits[::-1].encode().replace(b"0", b"\0")
        return frozenset(compress(self._position.setup.layout.points, reached))

    def is_free(self, point: XY) -> bool:
        """Whether the point is on the board, with no wall or body that would stop you."""
        grid = self._grid
        cell = cell_at(grid, point)
        return cell is not None and cell not in grid.walls and cell not in self._obstacles

    def damage(self, point: XY) -> int:
        """The health that hazards take on entering a point, which may lie under several."""
        position, cell = self._position, self._cell(point)
        layers = 0 if cell in position.food else position.setup.hazards.count(cell)
        return layers * position.setup.hazard_damage

    def neighbours(self, point: XY) -> dict[Direction, Point]:
        """Where each direction leads, bodies or not. Walls and edges are left out."""
        points, exits = self._position.setup.layout.points, self._grid.exits(self._cell(point))
        return {DIRECTIONS[move]: points[cell] for move, cell in exits}

    def direction(self, start: XY, end: XY) -> Direction:
        """The way from a point to its neighbour. Raises ValueError if they do not touch."""
        move = self._grid.direction(self._cell(start), self._cell(end))
        if move is None:
            raise ValueError(f"No single move leads from {start} to {end}.")
        return DIRECTIONS[move]

    def distance(self, start: XY, end: XY) -> int:
        """The fewest steps between two points if nothing were in the way."""
        return self._grid.distance(self._cell(start), self._cell(end))

    def to_text(self) -> str:
        """A drawing that `from_text` can always follow: each segment points towards its head."""
        return drawings.write(self._position, self._seat, arrows=True)

    def __str__(self) -> str:
        """The board as text, for `print`. Heads are capitals: Y is you, R a rival."""
        return drawings.write(self._position, self._seat, arrows=False)

    def __repr__(self) -> str:
        return f"<Board: {self._summary()}>"

    def _repr_svg_(self) -> str:
        """Jupyter and IPython show this in place of the text."""
        return picture.svg(self._position, self._seat, self._summary())

    def _summary(self) -> str:
        facts = [f"{self.rules} on {self.width}x{self.height}", f"tick {self.tick}"]
        for snake in self.snakes:
            health = "" if snake.health is None else f", health {snake.health}"
            name = f"snake {snake.seat}{' (you)' if snake.seat == self._seat else ''}"
            facts.append(f"{name} at {tuple(snake.head)}, length {snake.length}{health}")
        if self.over:
            facts.append("nobody won" if self.winner is None else f"snake {self.winner} won")
        return "; ".join(facts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        if self._seat != other._seat or self._position != other._position:
            return False
        # A bot may look ahead by altering copies of its board, and keep those in a cache.
        held = (name for name in _PLAIN if name in vars(self) or name in vars(other))
        return all(getattr(self, name) == getattr(other, name) for name in held)

    def __hash__(self) -> int:
        position = self._position
        return hash((self._seat, position.tick, position.snakes, position.food))

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the private caches, which are large."""
        caches = ("_board", "_obstacles")
        return {name: value for name, value in vars(self).items() if name not in caches}

    @property
    def _grid(self) -> Grid:
        return self._position.setup.layout.grid

    @_lazy
    def _board(self) -> engine.Board:
        """What `tailchase.rl` makes its observations from."""
        return self._position.engine_board()

    @_lazy
    def _obstacles(self) -> frozenset[Cell]:
        snakes = safety.obstacles(self._position, self._seat)
        return frozenset[Cell]().union(*[snake.body for snake in snakes])

    def _live(self, snake: Snake) -> LiveSnake:
        """The snake in cells. A bot may pass an altered one, which stands in for its seat's."""
        # Comparing snakes is slow, and the one passed is nearly always the board's own.
        for own in self.snakes:
            if own is snake and (live := self._position.snake(snake.seat)) is not None:
                return live
        if snake is None:
            raise TypeError("None is not a snake. A seat has none once its snake has died.")
        if not hasattr(snake, "body"):
            raise TypeError(f"{snake!r:.40} is not a snake. Give board.me or board.snake(seat).")
        body = tuple(map(self._cell, snake.body))
        self._check_seat(snake.seat)
        if not body or not self._grid.walls.isdisjoint(body):
            raise ValueError("A snake needs a body, with no part of it on a wall.")
        if snake in self.snakes and (live := self._position.snake(snake.seat)) is not None:
            return live
        # Whoever moves a body seldom sets its heading as well.
        move = self._grid.direction(body[1], body[0]) if len(body) > 1 else None
        heading = Direction(snake.heading) if move is None else DIRECTIONS[move]
        return LiveSnake.of(snake.seat, body, heading, snake.score, snake.health)

    def _check_seat(self, seat: object) -> None:
        if seat not in self._position.setup.seats:
            if isinstance(seat, Snake):
                raise TypeError("Give the snake's number, snake.seat, and not the snake.")
            last = len(self._position.setup.seats) - 1
            raise ValueError(f"There is no seat {seat!r:.40}. Seats are numbers from 0 to {last}.")

    def _points(self, cells: Iterable[Cell]) -> frozenset[Point]:
        return frozenset(map(self._position.setup.layout.points.__getitem__, cells))

    def _cell(self, point: XY) -> Cell:
        cell = cell_at(self._grid, point)
        if cell is None:
            raise ValueError(f"{point} is not on the board.")
        return cell

    def _cells(self, points: Iterable[XY]) -> set[Cell]:
        """Those that are on the board and are not walls."""
        grid = self._grid
        cells = (cell_at(grid, point) for point in points)
        return {cell for cell in cells if cell is not None and cell not in grid.walls}
