"""From a bot's `Board` to a policy's input, and from its output back to a move."""

from typing import SupportsIndex

from tailchase._api import Board, Direction
from tailchase.rl import _observations
from tailchase.rl._encoding import (
    DEFAULT_VIEW_SIZE,
    ActionKind,
    Encoding,
    Mask,
    Observation,
    ObservationKind,
)


def observe(
    board: Board,
    observation: ObservationKind = "grid",
    *,
    actions: ActionKind = "absolute",
    view_size: int = DEFAULT_VIEW_SIZE,
    one_hot: bool = False,
) -> Observation:
    """What an environment with the same options would show the snake in the board's own seat."""
    encoding = Encoding(observation, actions, view_size, one_hot)
    return _observations.observation(board._board, board._seat, encoding)


def action_mask(board: Board, *, actions: ActionKind = "absolute") -> Mask:
    """1 for each action that hits no wall or body, or all ones if there is no such action."""
    return _observations.mask(board._board, board._seat, Encoding(actions=actions))


def direction(
    board: Board, action: SupportsIndex, *, actions: ActionKind = "absolute"
) -> Direction:
    """The move that an action stands for. Raises ValueError if it is no action."""
    heading = board._board.snakes[board._seat].heading
    return Direction(Encoding(actions=actions).move(heading, action).word)
