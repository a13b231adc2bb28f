"""The rules again, without their chance, on positions that never change.

The referee's rules describe each tick in a diff and apply it to a board, which a search must first
copy. That is several times too slow for looking ahead, as bench/stepping.py shows. These say only
who lives and who wins, and tests/api/test_stepping.py holds them to every rule set.
"""

# Adding tuples is much quicker than unpacking them.
# ruff: noqa: RUF005

from collections.abc import Mapping, Sequence

from tailchase._api.position import LiveSnake, Position, Setup
from tailchase._api.values import OPPOSITES, Direction, direction_of
from tailchase_server.search.bitboard import Bits
from tailchase_shared.game.geometry import Cell
from tailchase_shared.game.snapshot import MAX_HEALTH

# A snake before its move, its new head, the cells that it covers behind that, and the snake after.
# One that hits a wall has no new head and no after.
Moved = tuple[LiveSnake, Cell | None, Bits, LiveSnake | None]
# The snakes and the food that a tick leaves.
Left = tuple[tuple[LiveSnake, ...], frozenset[Cell]]


def step(position: Position, moves: Mapping[int, object]) -> Position:
    """The next position. A snake that is given no move goes straight on."""
    setup, tick = position.setup, position.tick + 1
    if setup.battlesnake:
        survivors, food = _collide_battlesnake(position, *_move_battlesnake(position, moves))
    else:
        survivors, food = _collide_survival(position, _move_survival(position, moves))
    if len(survivors) > 1 and setup.food_target is None and tick != setup.tick_limit:
        return Position(setup, tick, survivors, food, False, None)
    return Position(setup, tick, survivors, food, *outcome(setup, tick, survivors))


def outcome(setup: Setup, tick: int, snakes: Sequence[LiveSnake]) -> tuple[bool, int | None]:
    """Whether the game is over with these snakes left, and who has won."""
    if not snakes:
        return True, None
    target = setup.food_target
    if target is not None and max([snake.score for snake in snakes]) >= target:
        return True, _sole_best({snake.seat: snake.score for snake in snakes})
    if len(setup.seats) == 1:
        filled = not setup.battlesnake and len(snakes[0].body) == setup.layout.grid.playable
        return filled, 0 if filled else None
    if len(snakes) == 1:
        return True, snakes[0].seat
    if tick == setup.tick_limit:
        return True, _sole_best({snake.seat: len(snake.body) for snake in snakes})
    return False, None


def _move_survival(position: Position, moves: Mapping[int, object]) -> list[Moved]:
    """Each snake's move under `survival`, `race` and the daily rules, as if it hit no snake."""
    layout = position.setup.layout
    bits = layout.bits
    moved: list[Moved] = []
    for snake in position.snakes:
        body, heading, trunk = snake.body, snake.heading, snake.trunk
        move = moves.get(snake.seat, heading)
        if type(move) is not Direction:
            move = direction_of(move)
        head = layout.steps[move][body[0]]
        # A reversal is played as straight on. A starting body may bend at the neck.
        if len(body) > 1 and (head == body[1] or move is OPPOSITES[heading]):
            move, head = heading, layout.steps[heading][body[0]]
        if head is None:
            moved.append((snake, None, trunk, None))
        elif head in position.food:
            score = snake.score + 1
            after = LiveSnake(snake.seat, (head,) + body, move, score, None, trunk | bits[head])
            moved.append((snake, head, trunk | bits[body[-1]], after))
        else:
            body = (head,) + body[:-1]
            new_trunk = (trunk | bits[head]) ^ bits[body[-1]]
            after = LiveSnake(snake.seat, body, move, snake.score, None, new_trunk)
            moved.append((snake, head, trunk, after))
    return moved


def _collide_survival(position: Position, moved: list[Moved]) -> Left:
    """Two heads that swap places meet head-on. Only a survivor's meal takes the food."""
    setup, food, survivors = position.setup, position.food, []
    for snake, head, own_body, after in moved:
        if head is None or after is None:
            continue
        bit = setup.layout.bits[head]
        if bit & own_body:
            continue
        for rival, rival_head, rival_body, _ in moved if setup.solid else ():
            if rival is snake:
                continue
            swapped = head == rival.body[0] and rival_head == snake.body[0]
            if bit & rival_body and not swapped:
                break
            if (swapped or rival_head == head) and len(rival.body) >= len(snake.body):
                break
        else:
            survivors.append(after)
            if head in food:
                food -= {head}
    return tuple(survivors), food


def _move_battlesnake(
    position: Position, moves: Mapping[int, object]
) -> tuple[list[LiveSnake], Bits]:
    """The snakes that neither starve nor hit a wall, moved, and the cells behind their heads."""
    setup, moved, bodies = position.setup, [], 0
    bits = setup.layout.bits
    for snake in position.snakes:
        move = moves.get(snake.seat, snake.heading)
        if type(move) is not Direction:
            move = direction_of(move)
        head = setup.layout.steps[move][snake.body[0]]
        if head is None:
            continue
        body, score = (head,) + snake.body[:-1], snake.score
        if head in position.food:
            body, score, health = (*body, body[-1]), score + 1, MAX_HEALTH
        else:
            health = (snake.health or 0) - 1
            if setup.hazards:
                health = min(health - setup.hazards.count(head) * setup.hazard_damage, MAX_HEALTH)
            if health <= 0:
                continue
        trunk = snake.trunk | bits[head]
        if len(body) == 1 or body[-1] != body[-2]:
            trunk ^= bits[body[-1]]
        moved.append(LiveSnake(snake.seat, body, move, score, health, trunk))
        bodies |= snake.trunk
    return moved, bodies


def _collide_battlesnake(position: Position, moved: list[LiveSnake], bodies: Bits) -> Left:
    """Food is gone even if whoever ate it then dies."""
    survivors, food = [], position.food
    for snake in moved:
        head = snake.body[0]
        if head in food:
            food -= {head}
        if position.setup.layout.bits[head] & bodies:
            continue
        for rival in moved:
            if rival.body[0] == head and rival is not snake and len(rival.body) >= len(snake.body):
                break
        else:
            survivors.append(snake)
    if position.setup.constrictor:
        return tuple(map(_constricted, survivors)), frozenset()
    return tuple(survivors), food


def _constricted(snake: LiveSnake) -> LiveSnake:
    """The snake with full health, and with its tail doubled so that it stays put."""
    body = snake.body
    if len(body) == 1 or body[-1] != body[-2]:
        body = (*body, body[-1])
    trunk = snake.trunk | 1 << body[-1]
    return LiveSnake(snake.seat, body, snake.heading, snake.score, MAX_HEALTH, trunk)


def _sole_best(values: dict[int, int]) -> int | None:
    top = max(values.values())
    best = [seat for seat, value in values.items() if value == top]
    return best[0] if len(best) == 1 else None
