import pytest

from tailchase_shared.game.geometry import DIRECTIONS, Grid


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("walls", [(), (0, 7, 14, 19)])
def test_the_tables_agree_with_single_steps(wrap, walls):
    grid = Grid(5, 4, wrap, frozenset(walls))
    for cell in range(grid.area):
        assert [row[cell] for row in grid.steps] == [grid.step(cell, way) for way in DIRECTIONS]
        assert list(grid.neighbours[cell]) == [to for _, to in grid.exits(cell)]
