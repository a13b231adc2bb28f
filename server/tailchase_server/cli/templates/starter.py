"""A Tailchase bot. Edit it, and the next game plays the new version.

help(Board) lists what the board can tell you. (0, 0) is its top left.
"""

from tailchase import Board, Decision, Snake


def move(board: Board, me: Snake) -> Decision:
    """Called once a tick. Returning just "up", "down", "left" or "right" works too."""
    # The moves that hit no wall or body, each with the point it enters.
    moves = board.safe_moves(me)
    if not moves:
        return Decision(me.heading, "Trapped")

    path = board.path(me.head, board.food)
    if path:
        return Decision(board.direction(me.head, path[0]), f"Food is {len(path)} away", path)

    return Decision(next(iter(moves)), "No way to food: taking any safe move")
