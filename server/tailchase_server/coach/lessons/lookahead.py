"""Minimax, searching deeper, and proving a win."""

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING, cast

from tailchase_server.bots.base import Limits
from tailchase_server.bots.safety import open_moves
from tailchase_server.coach.lessons.playing import SEED, advance, create, frame, guess_replies
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.coach.lessons.territory import PLAYERS, shares, territories
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.coach.lessons import GuessReply, LessonFrame, Step, Tone
from tailchase_shared.protocol.reasoning import LayerKind
from tailchase_shared.words import counted

# The kernels are imported when the bot is created, which reports any compiling.
if TYPE_CHECKING:
    from tailchase_server.bots.hunter.bot import Hunter

CROSSROADS = Position(
    "crossroads",
    """
    * . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . H < < < < < . .
    . . . . . . . ^ . .
    . . . . R < < < < <
    . . . . . . . . . .
    """,
)
START = Position(
    "start",
    """
    . . . . . . . . . .
    > > > H . . . . . .
    . . . . . . . . . .
    . . . . . . * . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . R < < <
    . . . . . . . . . .
    """,
)
EDGE = Position(
    "edge",
    """
    . . > > > > R . . .
    . . . . . . . . . .
    . > > > > > H . * .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    """,
)
_DEPTHS = range(1, 7)
# Enough for every depth above, and little enough that a whole duel is ready at once.
_THOROUGH, _QUICK = Limits(nodes=50_000), Limits(nodes=1000)
_DUEL_TICKS = 150


def the_worst_reply(placed: Placed) -> Step:
    start = CROSSROADS.board(placed)
    hunter = create("hunter", start)
    now = territories(hunter, start)
    frames = [frame(start, shares(now), *now)]
    worst: dict[Direction, int] = {}
    for move, _ in open_moves(start, 0):
        for reply, _ in open_moves(start, 1):
            advance(board := Board(start.snapshot()), move, reply)
            layers = territories(hunter, board)
            held = len(layers[0].cells)
            worst[move] = min(held, worst.get(move, held))
            caption = f"If it goes {move.word} and the rival {reply.word}, it holds {held} cells."
            frames.append(frame(board, caption, *layers))
    listed = ", ".join(f"{move.word} {held}" for move, held in worst.items())
    best = " or ".join(move.word for move, held in worst.items() if held == max(worst.values()))
    caption = f"Cells held at worst: {listed}. By territory, {best} is best."
    return Step(
        "Every move shifts the border, and the rival moves too.\n\n"
        "So try each move against each reply. Judge a move by its worst case, and take the move "
        "whose worst case is best. This is `minimax`.",
        (*frames, frame(start, caption, *now)),
        frames_per_second=0.8,
        players=PLAYERS,
        position=CROSSROADS.name,
    )


def deeper(placed: Placed) -> Step:
    board = CROSSROADS.board(placed)
    hunter, frames = cast("Hunter", create("hunter", board)), []
    for depth in _DEPTHS:
        hunter.max_depth = depth
        decision = hunter.decide(board, _THOROUGH)
        replies = [one for one in hunter.explain(board).layers if one.kind is LayerKind.TRAIL]
        caption = (
            f"Looking {counted(hunter.result.depth, 'move')} ahead, it searches "
            f"{counted(hunter.nodes, 'position')} and goes {decision.move.word}."
        )
        frames.append(frame(board, caption, *replies, path=decision.path))
    return Step(
        "Then `hunter` looks one move deeper, and deeper again, until its time is up. It drops "
        "a move as soon as one reply refutes it.\n\n"
        "At the end of each line, a small neural network weighs territory, length and food.",
        tuple(frames),
        frames_per_second=0.8,
        players=PLAYERS,
        position=CROSSROADS.name,
    )


def guess(placed: Placed) -> Step:
    board = EDGE.board()
    hunter = create("hunter", board)
    chosen = hunter.decide(board, _THOROUGH).move

    def judge(move: Direction, cell: Cell) -> GuessReply:
        reason = f"It goes {chosen.word}, and then no reply can save the rival."
        return GuessReply(move == chosen, reason)

    return Step(
        "Sometimes every reply loses. Then the search is no longer a guess. It is a `proof`.\n\n"
        "Here one move wins by force.",
        (frame(board, "Which way will `hunter` go?"), *_duel(EDGE.board(), _THOROUGH)),
        frames_per_second=1,
        players=PLAYERS,
        guess_replies=guess_replies(board, judge),
    )


def a_duel(placed: Placed) -> Step:
    return Step(
        "Here it all is at once, against `classic`.\n\n"
        "`classic` plans as if its rival stood still. `hunter` plans for the worst that its "
        "rival can do, and says what it thinks.",
        tuple(_duel(START.board(placed), _QUICK, Random(SEED))),
        frames_per_second=3,
        players=("hunter", "classic"),
        position=START.name,
    )


def _duel(board: Board, limits: Limits, new_food: Random | None = None) -> Iterator[LessonFrame]:
    hunter, rival = create("hunter", board), create("classic", board, seat=1)
    while board.outcome is None and board.tick < _DUEL_TICKS:
        decision = hunter.decide(board, limits)
        yield frame(board, f'"{decision.reason}."', *territories(hunter, board), path=decision.path)
        advance(board, decision.move, rival.decide(board, limits).move, new_food=new_food)
    if board.outcome is None:
        yield frame(board, f"Both are still alive after {board.tick} moves.")
    elif board.outcome.winner == 0:
        yield frame(board, f"`hunter` wins on move {board.tick}.", tone=Tone.GOOD)
    else:
        yield frame(board, f"`hunter` crashes on move {board.tick}.", tone=Tone.BAD)


STEPS = (the_worst_reply, deeper, guess, a_duel)
