"""Describes a real rule set to the kernels."""

import numpy as np

from tailchase.rl._setup import Setup
from tailchase.rl._vector.state import NEVER, Point, Rules
from tailchase_server.search.records import record_type
from tailchase_shared.game.game import STALL_TICKS_PER_CELL, Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.rules.battlesnake import Battlesnake, Constrictor, Royale, Wrapped
from tailchase_shared.game.rules.standard import Race, Survival, food_lifetime

# Exactly these classes. A subclass may change anything, and the kernels would not follow it.
_KNOWN = (Survival, Race, Battlesnake, Wrapped, Constrictor, Royale)
_POINT = record_type(Point)


def describe_rules(setup: Setup, max_episode_steps: int | None) -> Rules:
    """Raises ValueError for a rule set that the kernels cannot play."""
    settings, encoding, alone = setup.settings, setup.encoding, setup.snakes == 1
    rules, grid = rule_set(settings.rules), settings.grid
    if type(rules) not in _KNOWN:
        raise ValueError(
            f"The batched environment cannot play the {rules.name} rules. "
            'Pass vectorization_mode="sync".'
        )
    battlesnake, constricts = isinstance(rules, Battlesnake), isinstance(rules, Constrictor)
    opening = Game(settings, setup.snakes, 0).board
    steps = ([grid.step(cell, way) for way in DIRECTIONS] for cell in range(grid.area))
    return Rules(
        snakes=setup.snakes,
        width=grid.width,
        height=grid.height,
        outside=grid.area,
        playable=grid.playable,
        wraps=grid.wrap,
        solid=rules.solid,
        battlesnake=battlesnake,
        constricts=constricts,
        food=0 if constricts else settings.food,
        # The official odds are one point below the setting.
        food_percent=max(settings.food_chance - 1, 0) if battlesnake and not constricts else 0,
        hazard_damage=settings.hazard_damage,
        food_lifetime=NEVER if battlesnake or alone else food_lifetime(grid),
        food_target=rules.food_target(opening) or NEVER,
        shrink_every=settings.shrink_every if isinstance(rules, Royale) else NEVER,
        tick_limit=rules.tick_limit(opening) or NEVER,
        stall_ticks=STALL_TICKS_PER_CELL * grid.playable if alone else NEVER,
        episode_ticks=min(max_episode_steps or NEVER, NEVER),
        egocentric=encoding.relative and encoding.observation != "grid",
        points=np.array([grid.xy(cell) for cell in range(grid.area)], _POINT),
        neighbours=np.array(
            [[grid.area if to is None else to for to in row] for row in steps], np.uint16
        ),
        ways=np.array([encoding.moves(heading) for heading in DIRECTIONS], np.uint8),
    )
