"""How filler cuts the cycle short."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.coach.lessons.cycle import (
    LOOP,
    game_on_cycle,
    steps_on_cycle,
    streets_and_cycle,
    whole_game,
)
from tailchase_server.coach.lessons.playing import (
    create,
    frame,
    guess_replies,
    step_to,
    tail_label,
    until_fed,
)
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.coach.lessons import GuessReply, LessonFrame, Step, Tone
from tailchase_shared.words import counted

WRONG_WAY = Position(
    "wrong way",
    """
    . . . . . . . . . .
    . . . . . * . . . .
    > > > > > H . . . .
    ^ . . . . . . . . .
    ^ . . . . . . . . .
    ^ < . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    """,
)
_ARROWS = "↑→↓←"
_TICKS_OF_TURNING = 24


def the_streets(placed: Placed) -> Step:
    board = LOOP.board(placed)
    choices = sum(len(_exits(cell)) > 1 for cell in board.grid.cells())
    caption = f"{choices} of the {board.grid.playable} cells have two ways out. The rest have one."
    return Step(
        "The bot `filler` is as safe as the cycle, and much faster.\n\n"
        "It keeps to `one-way streets`. Rows run right and left in turn, and columns run up and "
        "down in turn. The cycle was just one route along them.",
        (frame(board, caption, labels=_signs(board)),),
        players=("filler",),
        position=LOOP.name,
    )


def always_a_way_out(placed: Placed) -> Step:
    board, frames = Board(replace(LOOP.board().snapshot(), food=())), []
    snake = board.snakes[0]
    for _ in range(_TICKS_OF_TURNING):
        exits = _exits(snake.head)
        free = [cell for cell in exits if not board.occupied(cell) or cell == snake.tail]
        ways = " or ".join(_way(board, snake.head, cell).word for cell in free)
        blocked = "The body blocks one exit. " * (len(free) < len(exits))
        twins = (cell for cell in board.grid.cells() if set(_exits(cell)) == set(exits))
        labels = _signs(board) | dict.fromkeys(free, "exit")
        labels |= {cell: "twin" for cell in twins if cell != snake.head}
        frames.append(frame(board, f"{blocked}It can go {ways}.", labels=labels))
        step_to(board, min(free, key=partial(_distance_from_body, board)))
    return Step(
        "Why is that safe? Only one other cell, marked `twin`, leads into the head's two exits. "
        "The body left it one way, so it blocks one exit at most.\n\n"
        "This snake tries to tie itself in a knot. It always has a way on.",
        tuple(frames),
        frames_per_second=2,
    )


def guess(placed: Placed) -> Step:
    board = WRONG_WAY.board()
    chosen = create("filler", board).decide(board, Limits()).move

    def judge(move: Direction, cell: Cell) -> GuessReply:
        if cell not in _exits(board.snakes[0].head):
            return GuessReply(False, "That is against the street. It has to go round the block.")
        also = "" if move == chosen else f" So is {chosen.word}, which it takes this time."
        return GuessReply(True, f"That way is with the street.{also}")

    frames = [
        replace(one, layers=(), labels=_signs(Board(one.snapshot)))
        for one in _meal(WRONG_WAY.board())
    ]
    return Step(
        "The food is right beside the head. But mind the streets.",
        (frame(board, "Which way can `filler` go?", labels=_signs(board)), *frames),
        frames_per_second=2,
        players=("filler",),
        guess_replies=guess_replies(board, judge),
    )


def the_shortcut(placed: Placed) -> Step:
    *frames, last = _meal(LOOP.board(placed))
    caption = f"{last.caption} The fixed cycle takes {steps_on_cycle(LOOP.board(placed))}."
    return Step(
        "Any route along the streets is safe, so `filler` can cut across to the food. It then "
        "lies on a new cycle, which is drawn here.\n\n"
        "It tries many routes, and may take a longer one to be better placed for the next meal.",
        (*frames, replace(last, caption=caption)),
        frames_per_second=3,
        players=("filler",),
        position=LOOP.name,
    )


def a_whole_game(placed: Placed) -> Step:
    board = LOOP.board()
    bot = create("filler", board)
    *frames, last = whole_game(board, lambda board: bot.decide(board, Limits()).path[0])
    slow = game_on_cycle()[-1].snapshot.tick
    caption = f"It filled the board in {board.tick:,} steps. The fixed cycle took {slow:,}."
    return Step(
        "Here is a whole game again, from the same start.\n\n"
        "The shortcuts add up. On a larger board they save even more.",
        (*frames, replace(last, caption=caption, tone=Tone.GOOD)),
        frames_per_second=8,
        players=("filler",),
    )


def _exits(cell: Cell) -> list[Cell]:
    return sorted(set(streets_and_cycle()[0].exits[cell].tolist()))


def _distance_from_body(board: Board, cell: Cell) -> int:
    return sum(board.grid.distance(cell, part) for part in board.snakes[0].body)


def _way(board: Board, cell: Cell, to: Cell) -> Direction:
    way = board.grid.direction(cell, to)
    assert way is not None
    return way


def _signs(board: Board) -> dict[Cell, str]:
    """Arrows for the ways out of each empty cell."""
    return {
        cell: "".join(_ARROWS[_way(board, cell, to)] for to in _exits(cell))
        for cell in board.grid.cells()
        if not board.occupied(cell) and cell not in board.food
    }


def _meal(board: Board) -> Iterator[LessonFrame]:
    bot = create("filler", board)
    for decision in until_fed(bot, board):
        cycle, caption = bot.explain(board).layers, f"{counted(len(decision.path), 'step')} to go."
        yield frame(board, caption, *cycle, path=decision.path, labels=tail_label(board))
    caption = f"It ate after {counted(board.tick, 'step')}."
    yield frame(board, caption, *cycle, labels=tail_label(board), tone=Tone.GOOD)


STEPS = (the_streets, always_a_way_out, guess, the_shortcut, a_whole_game)
