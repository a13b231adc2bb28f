from msgspec.structs import replace

from tailchase_shared.game.puzzle import Goal, position_id
from tests.boards import make_board

START = make_board([(1, 1), (0, 1)], [(5, 5), (5, 6)], food=[(3, 3), (7, 2)]).snapshot()


def test_an_id_is_the_same_in_every_release():
    assert position_id(Goal.TRAP, START) == "d81d481054"


def test_an_id_depends_on_the_goal_and_the_position_alone():
    later = replace(START, tick=40, food=START.food[::-1], settings=replace(START.settings, food=2))
    assert position_id(Goal.TRAP, later) == position_id(Goal.TRAP, START)
    others = replace(START, food=()), replace(START, snakes=START.snakes[::-1])
    ids = {position_id(goal, start) for goal in Goal for start in (START, *others)}
    assert len(ids) == 6
