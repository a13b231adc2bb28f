"""Survival and Race, and the game alone that both become with one snake."""

from collections.abc import Callable, Iterable
from random import Random

from msgspec import Struct

from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Death, Diff, Ending, Outcome
from tailchase_shared.game.geometry import Cell, Direction, Grid
from tailchase_shared.game.rules.base import Moves, RuleSet, outcome_by_survival
from tailchase_shared.game.rules.food import place_food
from tailchase_shared.game.rules.starts import lay_out
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import Snapshot

RACE_TARGET = 20


def food_lifetime(grid: Grid) -> int:
    """Ticks until uneaten food moves, when there are several snakes."""
    return 2 * (grid.width + grid.height)


class Moved(Struct, frozen=True):
    """One snake's move, before deaths are known. `move` is None if its player left."""

    seat: int
    move: Direction | None
    head: Cell | None
    # The cell its tail leaves, or None if it eats.
    vacated: Cell | None


class Survival(RuleSet):
    """The default rules. A reversal is played as straight on. With rivals, the longest snake
    wins at the tick limit."""

    name = "survival"
    summary = "Last alive wins. Bodies kill; head-on, the longer one survives."
    ignores = frozenset({"hazard_damage", "food_chance", "shrink_every"})

    def start(self, settings: GameSettings, snakes: int, rng: Random) -> Snapshot:
        starts = list(lay_out(settings.grid, snakes, settings.start_length))
        # Few layouts are perfectly symmetric, so no seat keeps one start.
        rng.shuffle(starts)
        taken = {cell for start in starts for cell in start.body}
        food = place_food(settings.grid, settings.food, lambda cell: cell not in taken, rng)
        return Snapshot(settings, tuple(starts), tuple((cell, 0) for cell in food))

    def step(self, board: Board, moves: Moves, rng: Random) -> Diff:
        return self._uneventful_step(board, moves) or self._full_step(board, moves, rng)

    def tick_limit(self, board: Board) -> int | None:
        return board.settings.max_ticks if len(board.snakes) > 1 else None

    def _uneventful_step(self, board: Board, moves: Moves) -> Diff | None:
        """A shortcut for most ticks, in which each snake enters an empty cell and that is all."""
        food, step, heads = board.food, board.grid.step, []
        for seat, snake in enumerate(board.snakes):
            move = moves[seat]
            if move is None or snake.death is not None:
                return None
            head = step(snake.body[0], move)
            if head is None or head in food or head in heads or move ^ 2 == snake.heading:
                return None
            for covered in board.covered:
                if head in covered:
                    return None
            heads.append(head)
        tick = board.tick + 1
        if len(food) < board.settings.food or tick == self.tick_limit(board):
            return None
        if food and tick - min(food.values()) >= food_lifetime(board.grid):
            return None
        return Diff(tuple(moves[: len(heads)]))

    def _full_step(self, board: Board, moves: Moves, rng: Random) -> Diff:
        all_moved = [_move(board, seat, moves[seat]) for seat in board.living()]
        played: list[Direction | None] = [None] * len(board.snakes)
        survivors, deaths, fed = [], [], []
        for moved in all_moved:
            death = self._death(board, moved, all_moved)
            if death is not None:
                deaths.append(death)
                continue
            survivors.append(moved)
            played[moved.seat] = moved.move
            if moved.vacated is None:
                fed.append(moved.seat)
        outcome = self._outcome(board, survivors) if deaths or fed else None
        if outcome is None and board.tick + 1 == self.tick_limit(board):
            lengths = {s.seat: board.snakes[s.seat].length + (s.seat in fed) for s in survivors}
            outcome = Outcome(Ending.TIME, _sole_best(lengths))
        gone, new = _food_changes(board, survivors, outcome is not None, rng)
        return Diff(tuple(played), tuple(fed), tuple(fed), gone, new, tuple(deaths), outcome)

    def _death(self, board: Board, me: Moved, all_moved: list[Moved]) -> Death | None:
        if me.move is None:
            return Death(me.seat, Cause.LEFT)
        if me.head is None:
            return Death(me.seat, Cause.WALL)
        if me.head in board.covered[me.seat] and me.head != me.vacated:
            return Death(me.seat, Cause.SELF, me.head)
        return _collision(board, me, all_moved) if self.solid else None

    def _outcome(self, board: Board, survivors: list[Moved]) -> Outcome | None:
        """The ending, if any, that this tick's deaths and meals bring about."""
        if survivors and len(board.snakes) == 1:
            filled = board.snakes[0].length + 1 == board.grid.playable
            return Outcome(Ending.FILLED, 0) if filled else None
        target = self.food_target(board)
        scores = {s.seat: board.snakes[s.seat].score + (s.vacated is None) for s in survivors}
        if survivors and target is not None and max(scores.values()) >= target:
            return Outcome(Ending.TARGET, _sole_best(scores))
        return outcome_by_survival(board, [snake.seat for snake in survivors])


class Race(Survival):
    """Survival in which only a snake's own body is solid, and a food target wins."""

    name = "race"
    summary = "First to 20 food wins. Snakes pass through each other."
    solid = False

    def food_target(self, board: Board) -> int | None:
        return min(RACE_TARGET, board.grid.playable // 4) if len(board.snakes) > 1 else None


def _move(board: Board, seat: int, move: Direction | None) -> Moved:
    snake = board.snakes[seat]
    if move is None:
        return Moved(seat, None, None, snake.tail)
    if move != snake.heading and board.is_reversal(seat, move):
        move = snake.heading
    head = board.grid.step(snake.body[0], move)
    return Moved(seat, move, head, None if head in board.food else snake.body[-1])


def _collision(board: Board, me: Moved, all_moved: list[Moved]) -> Death | None:
    """A body in the way comes first; then the longest rival met head-on."""
    snakes, met = board.snakes, []
    for other in all_moved:
        if other is me:
            continue
        swapped = other.head == snakes[me.seat].body[0] and me.head == snakes[other.seat].body[0]
        if not swapped and me.head in board.covered[other.seat] and me.head != other.vacated:
            return Death(me.seat, Cause.BODY, me.head, other.seat)
        if swapped or other.head == me.head:
            met.append(other.seat)
    if met:
        longest = max(met, key=lambda seat: snakes[seat].length)
        if snakes[longest].length >= snakes[me.seat].length:
            return Death(me.seat, Cause.HEAD_ON, me.head, longest)
    return None


def _sole_best(values: dict[int, int]) -> int | None:
    top = max(values.values())
    best = [seat for seat, value in values.items() if value == top]
    return best[0] if len(best) == 1 else None


def _food_changes(
    board: Board, survivors: list[Moved], ended: bool, rng: Random
) -> tuple[tuple[Cell, ...], tuple[Cell, ...]]:
    """The food that goes and the food that comes."""
    eaten = [moved.head for moved in survivors if moved.vacated is None]
    stale = [] if ended else _stale_food(board, eaten)
    if not eaten and not stale and len(board.food) >= board.settings.food:
        return (), ()
    gone = [cell for cell in board.food if cell in eaten]
    missing = board.settings.food - len(board.food) + len(gone)
    new = place_food(board.grid, missing + len(stale), _free_after(board, survivors), rng)
    # Stale food with nowhere to go stays.
    return (*gone, *stale[: max(0, len(new) - missing)]), new


def _stale_food(board: Board, eaten: Iterable[Cell | None]) -> list[Cell]:
    if len(board.snakes) == 1:
        return []
    oldest = board.tick + 1 - food_lifetime(board.grid)
    return [cell for cell, since in board.food.items() if since <= oldest and cell not in eaten]


def _free_after(board: Board, survivors: list[Moved]) -> Callable[[Cell], bool]:
    """A test for cells that hold no snake or food once the survivors have moved."""
    taken = {moved.head for moved in survivors} | board.food.keys()
    bodies = [(board.covered[moved.seat], moved.vacated) for moved in survivors]

    def is_free(cell: Cell) -> bool:
        for covered, vacated in bodies:
            if cell in covered and cell != vacated:
                return False
        return cell not in taken

    return is_free
