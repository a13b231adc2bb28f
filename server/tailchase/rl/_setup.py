"""The keywords that every environment takes, read and checked in one place."""

import os
from dataclasses import dataclass
from operator import index
from typing import TypedDict

from tailchase._games.settings import DEFAULTS, game_settings
from tailchase.rl._encoding import DEFAULT_VIEW_SIZE, ActionKind, Encoding, ObservationKind
from tailchase.rl._rendering import check_render_mode
from tailchase.rl._rewards import Reward, check_reward, default_reward
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.settings import GameSettings

DEFAULT_SIZE = (11, 11)


class Options(TypedDict, total=False):
    """The keywords of `set_up`, for the signatures that pass them on."""

    size: tuple[int, int] | None
    rules: str
    wrap: bool
    map: str | os.PathLike[str] | None
    start_length: int
    food: int
    max_ticks: int
    observation: ObservationKind
    actions: ActionKind
    view_size: int
    one_hot: bool
    reward: Reward
    render_mode: str | None


@dataclass(frozen=True)
class Setup:
    """All that stays the same from one episode to the next. It is known to be playable."""

    snakes: int
    settings: GameSettings
    encoding: Encoding
    reward: Reward
    render_mode: str | None


def set_up(
    snakes: int,
    other_keywords: tuple[str, ...] = (),
    /,
    *,
    size: tuple[int, int] | None = None,
    rules: str = DEFAULTS.rules,
    wrap: bool = False,
    map: str | os.PathLike[str] | None = None,
    start_length: int = DEFAULTS.start_length,
    food: int = DEFAULTS.food,
    max_ticks: int = DEFAULTS.max_ticks,
    observation: ObservationKind = "grid",
    actions: ActionKind = "absolute",
    view_size: int = DEFAULT_VIEW_SIZE,
    one_hot: bool = False,
    reward: Reward = default_reward,
    render_mode: str | None = None,
    **unknown: object,
) -> Setup:
    """Raises ValueError or TypeError, naming the keyword that is wrong.

    `other_keywords` are those that the caller reads itself, to offer in place of an unknown one.
    """
    if unknown:
        known = ", ".join((*other_keywords, *Options.__annotations__))
        raise TypeError(f"There is no option {next(iter(unknown))!r} here. Try {known}.")
    check_reward(reward)
    check_render_mode(render_mode)
    snakes = index(snakes)
    # A map's file has a size of its own, while a built-in map fits any.
    if size is None and (map is None or os.fspath(map).strip().lower() in MAPS):
        size = DEFAULT_SIZE
    settings = game_settings(
        snakes,
        rules=rules,
        size=size,
        wrap=wrap,
        map=map,
        start_length=start_length,
        food=food,
        max_ticks=max_ticks,
    )
    encoding = Encoding(observation, actions, view_size, one_hot)
    return Setup(snakes, settings, encoding, reward, render_mode)
