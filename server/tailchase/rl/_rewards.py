"""What a step did to a snake, and what that is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True, kw_only=True)
class Events:
    """One step of one snake. All but `length` are 0 or 1.

    In a batched environment each field is an array of integers with an entry for each snake, so a
    reward that is plain arithmetic serves every environment.
    """

    ate: Any
    died: Any
    # Alone, a snake wins by filling the board.
    won: Any
    # Whether it lived and came nearer to the nearest food, heedless of obstacles.
    closer: Any
    # After the step.
    length: Any


Reward = Callable[[Events], Any]


def default_reward(events: Events) -> Any:
    """1 for a meal, 1 for a win, and -1 for dying."""
    return events.ate + events.won - events.died


def earned(reward: Reward, events: Events) -> Any:
    value = reward(events)
    if value is None:
        raise TypeError("The reward function returned None. It must return a number.")
    return value


def check_reward(reward: object) -> None:
    if not callable(reward):
        raise TypeError(f"reward must be a function of a step's Events, not {reward!r:.60}.")
