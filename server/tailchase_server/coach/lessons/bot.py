"""Writing a bot."""

from textwrap import indent

from tailchase_server.coach.lessons.positions import Placed
from tailchase_shared.protocol.coach.lessons import Step

EXAMPLE = """\
def move(board, me):
    path = board.path(me.head, board.food)
    if path:
        return board.direction(me.head, path[0])
    moves = list(board.safe_moves(me))
    return moves[0] if moves else me.heading"""


def one_function(placed: Placed) -> Step:
    return Step(
        "You now know how the bots here think. Yours can be next.\n\n"
        "A bot is a Python file with one function. It is given the board, and returns a move. "
        "This is a whole bot:\n\n"
        f"{indent(EXAMPLE, '    ')}\n\n"
        "It takes a shortest way to the food. So you know how to trap it."
    )


def the_tools(placed: Placed) -> Step:
    return Step(
        "The board does the searching for you.\n\n"
        "A shortest way, by A*:\n"
        "    board.path(me.head, board.food)\n\n"
        "The room that a step leaves you:\n"
        "    len(board.flood(step))\n\n"
        "The way to your tail, if there is one:\n"
        "    board.path(me.head, [me.tail])\n\n"
        "The cells where a rival could meet you head-on:\n"
        "    board.contested(me)"
    )


def start_yours(placed: Placed) -> Step:
    return Step(
        "Write a first bot into mybot.py:\n"
        "    tailchase-arena new mybot\n\n"
        "Watch it think. Each game plays your latest edit:\n"
        "    tailchase watch mybot.py greedy --explain\n\n"
        "Measure it after each change:\n"
        "    tailchase-arena run mybot.py greedy --games 100\n\n"
        "Beat `greedy` first, then `classic`, and then try `hunter`."
    )


STEPS = (one_function, the_tools, start_yours)
