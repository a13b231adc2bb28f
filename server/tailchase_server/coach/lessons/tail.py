"""The virtual snake, and following the tail."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from tailchase_server.bots.base import Limits
from tailchase_server.bots.classic import Analysis, Classic, Rule
from tailchase_server.coach.lessons.playing import (
    advance,
    create,
    frame,
    guess_replies,
    step_to,
    tail_label,
    until_fed,
)
from tailchase_server.coach.lessons.positions import Placed, Position
from tailchase_server.coach.lessons.search import spreading
from tailchase_server.coach.lessons.trap import COILS, POCKET, traps
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.protocol.coach.lessons import GuessReply, LessonFrame, Step, Tone
from tailchase_shared.protocol.reasoning import Layer, LayerKind
from tailchase_shared.words import counted

BAIT = Position(
    "bait",
    """
    . . . . . . . . . .
    . . . . . . . . . .
    . v < < < . . . . .
    . v . . . . . . . .
    . v . . . . . . . .
    . > > > > > > > > v
    . . . . v < < < < <
    . . . . H . * . . .
    """,
)
_TICKS_OF_FOLLOWING = 30


def the_tail_is_safe(placed: Placed) -> Step:
    board = Board(replace(POCKET.board().snapshot(), food=()))
    bot, frames = create("classic", board), []
    for _ in range(_TICKS_OF_FOLLOWING + 1):
        decision = bot.decide(board, Limits())
        caption = f"Tick {board.tick}. The tail is {counted(len(decision.path), 'step')} ahead."
        frames.append(frame(board, caption, path=decision.path, labels=tail_label(board)))
        advance(board, decision.move)
    return Step(
        "There is one thing that a snake can always chase safely: its own `tail`. The tail "
        "leaves a free cell with every move.\n\n"
        "So a snake that can reach its tail is not trapped. With no food about, it could "
        "follow it for ever.",
        tuple(frames),
        players=("classic",),
    )


def the_virtual_snake(placed: Placed) -> Step:
    board = POCKET.board(placed)
    path, frames = _analysis(board).food_path, []
    real = Layer(LayerKind.GHOST, "real snake", tuple(board.snakes[0].body), seat=1)
    for walked, cell in enumerate(path):
        caption = f"The virtual snake has {counted(len(path) - walked, 'step')} to go."
        frames.append(frame(board, caption, real, path=path[walked:], labels=tail_label(board)))
        step_to(board, cell)
    caption = "The virtual snake has eaten. The real one has not moved yet."
    return Step(
        "The bot `classic` uses that to test each meal before it takes a step.\n\n"
        "It makes a copy of itself, a `virtual snake`. It sends the copy along the shortest "
        "way, and lets it eat.",
        (*frames, frame(board, caption, real, labels=tail_label(board))),
        frames_per_second=2.5,
        players=("virtual snake",),
        virtual=True,
        position=POCKET.name,
    )


def the_test(placed: Placed) -> Step:
    board = POCKET.board(placed)
    analysis = _analysis(board)
    for cell in analysis.food_path:
        step_to(board, cell)
    if analysis.rule is Rule.EAT:
        ending = "The wave reaches the head. The meal is safe."
    elif analysis.escapes:
        ending = "The head is right behind the tail, with no room to spare. The meal fails."
    else:
        ending = "The wave never reaches the head. The meal fails the test."
    *frames, last = spreading(board, "steps to tail", analysis.escape_rings, ending)
    last = replace(last, tone=Tone.GOOD if analysis.rule is Rule.EAT else Tone.BAD)
    return Step(
        "Now comes the test. Can the virtual snake still reach its tail?\n\n"
        "One more wave gives the answer. This one starts at the tail.",
        tuple(replace(one, labels=tail_label(board)) for one in (*frames, last)),
        players=("virtual snake",),
        virtual=True,
    )


def waiting(placed: Placed) -> Step:
    return Step(
        "If the meal passes, the real snake takes one step towards it. If not, it follows its "
        "tail, the long way round.\n\n"
        "It tests again on every tick. As the body moves on, a trap may come open.",
        tuple(_careful_meal(POCKET.board(placed))),
        frames_per_second=3,
        players=("classic",),
        position=POCKET.name,
    )


def guess(placed: Placed) -> Step:
    board = BAIT.board()
    chosen = create("classic", board).decide(board, Limits()).move

    def judge(move: Direction, cell: Cell) -> GuessReply:
        if move == chosen:
            return GuessReply(True, "The meal would cut off its tail, so it follows the tail.")
        return GuessReply(False, f"The meal would cut off its tail, so it goes {chosen.word}.")

    question = frame(board, "Which way will `classic` go?", labels=tail_label(board))
    return Step(
        "Send a virtual snake to this food yourself. Could it still reach its tail?",
        (question, *_careful_meal(BAIT.board())),
        frames_per_second=3,
        players=("classic",),
        guess_replies=guess_replies(board, judge),
    )


def try_a_trap(placed: Placed) -> Step:
    board = COILS.board(placed)
    return Step(
        f"Here is the board where you set a trap. Food on {len(traps(COILS))} of its cells kills "
        "`greedy`. None of them kills `classic`.\n\n"
        "It pays for safety with time. On a crowded board it can wait for ever.",
        tuple(_careful_meal(COILS.board(placed))),
        players=("classic",),
        position=COILS.name,
        task="Put the food where `classic` has to wait.",
        solved=_analysis(board).rule is not Rule.EAT,
    )


def _analysis(board: Board) -> Analysis:
    bot = cast(Classic, create("classic", board))
    bot.decide(board, Limits())
    return bot.analysis


def _careful_meal(board: Board) -> Iterator[LessonFrame]:
    bot, waited = cast(Classic, create("classic", board)), 0
    for decision in until_fed(bot, board):
        if bot.analysis.rule is Rule.EAT:
            caption = f"The meal is safe. It is {counted(len(decision.path), 'step')} away."
        else:
            caption, waited = "No safe meal yet. It follows its tail.", waited + 1
        yield frame(board, caption, path=decision.path, labels=tail_label(board))
    if board.food:
        caption, tone = f"After {board.tick} moves it is alive, and still waiting.", Tone.PLAIN
    else:
        wait = f"It waited for {counted(waited, 'move')}" if waited else "It had no need to wait"
        caption, tone = f"{wait}, and ate safely on move {board.tick}.", Tone.GOOD
    yield frame(board, caption, labels=tail_label(board), tone=tone)


STEPS = (the_tail_is_safe, the_virtual_snake, the_test, waiting, guess, try_a_trap)
