from itertools import product
from random import Random

import pytest

from tailchase_shared.game.geometry import Grid
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.rules.food import place_food
from tests.games import wander


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("name", MAPS)
def test_food_never_lies_on_a_wall(rules, name):
    # The most food nearly fills the small board, where guessing gives way to listing.
    sizes, amounts, placed_later = [(11, 11), (20, 13)], [3, 100], 0
    for seed, ((width, height), food, snakes) in enumerate(product(sizes, amounts, [1, 2])):
        walls = MAPS[name].walls(width, height)
        settings = {"width": width, "height": height, "walls": walls, "wrap": name == "portals"}
        for diff, board in wander(snakes, seed, 80, rules=rules, food=food, **settings):
            assert board.food.keys().isdisjoint(walls)
            placed_later += len(diff.food_new) if diff else 0
    assert placed_later or "food" in RULE_SETS[rules].ignores


@pytest.mark.parametrize("name", MAPS)
def test_more_food_than_fits_covers_the_floor_and_no_wall(name):
    grid = Grid(11, 11, walls=frozenset(MAPS[name].walls(11, 11)))
    placed = place_food(grid, grid.area, lambda cell: True, Random(0))
    assert sorted(placed) == sorted(set(range(grid.area)) - grid.walls)
