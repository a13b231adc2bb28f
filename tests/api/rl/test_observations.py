import numpy as np
import pytest

import tailchase
from tailchase import Board, rl
from tailchase.rl import Feature, Tile

# One letter for each tile, in order.
LETTERS = ".*~#ot^>v<rTRS"


def drawn(tiles):
    return ["".join(LETTERS[tile] for tile in row) for row in tiles]


def by_direction(features, feature):
    return pytest.approx(features[feature : feature + 4].tolist())


@pytest.fixture
def board():
    """Seat 0 heads right, between a shorter rival and one of its own length."""
    snakes = [[(1, 1), (0, 1), (0, 2)], [(3, 0), (4, 0)], [(2, 3), (3, 3), (4, 3)]]
    return Board.build((6, 4), snakes, food=[(1, 0)], walls=[(5, 1)], hazards=[(2, 1), (1, 0)])


def test_the_grid_shows_everything_from_the_boards_own_seat(board):
    assert drawn(rl.observe(board)) == [".*.ST.", "o>~..#", "t.....", "..RrT."]
    assert drawn(rl.observe(board.seen_from(1))) == [".*.<t.", "rR~..#", "T.....", "..RrT."]


def test_the_grid_is_never_turned(board):
    assert np.array_equal(rl.observe(board, actions="relative"), rl.observe(board))


def test_the_view_is_centred_on_the_head_with_walls_beyond_the_edge(board):
    view = rl.observe(board, "view", view_size=5)
    assert drawn(view) == ["#####", "#.*.S", "#o>~.", "#t...", "#..Rr"]


def test_with_relative_actions_the_view_faces_the_way_the_snake_does(board):
    view = rl.observe(board, "view", view_size=5, actions="relative")
    assert drawn(view) == ["#S..r", "#.~.R", "#*^..", "#.ot.", "#####"]
    assert view.flags.c_contiguous


@pytest.mark.parametrize("neck", [(2, 3), (1, 2), (2, 1), (3, 2)])
def test_a_turned_view_is_the_same_for_every_heading(neck):
    board = Board.build((5, 5), [[(2, 2), neck]])
    assert drawn(rl.observe(board, "view", view_size=3, actions="relative")) == [
        "...",
        ".^.",
        ".t.",
    ]


def test_the_view_repeats_a_board_whose_edges_join():
    board = Board.build((4, 4), [[(0, 0), (3, 0)]], food=[(0, 3)], wrap=True)
    assert drawn(rl.observe(board, "view", view_size=3)) == [".*.", "t>.", "..."]
    assert drawn(rl.observe(board, "view", view_size=9))[0] == ">..t>..t>"


def test_a_doubled_tail_is_body_because_it_will_not_move():
    board = Board.build((4, 4), [[(2, 0), (1, 0), (1, 0)]], rules="battlesnake")
    assert drawn(rl.observe(board))[0] == ".o>."


def test_one_hot_has_a_plane_for_each_tile(board):
    planes = rl.observe(board, one_hot=True)
    assert planes.shape == (4, 6, len(Tile))
    assert (planes.sum(axis=-1) == 1).all()
    assert np.array_equal(planes.argmax(axis=-1), rl.observe(board))


def test_features(board):
    features = rl.observe(board, "features")
    assert by_direction(features, Feature.SAFE) == [1, 1, 1, 0]
    assert by_direction(features, Feature.CLEAR) == [1 / 6, 3 / 6, 2 / 6, 0]
    assert by_direction(features, Feature.ROOM) == [1, 1, 1, 0]
    assert by_direction(features, Feature.FOOD) == [1, 0, 0, 0]
    assert by_direction(features, Feature.CONTESTED) == [0, 0, 0, 0]
    assert by_direction(features, Feature.HAZARD) == [1, 1, 0, 0]
    assert features[Feature.FOOD_DISTANCE :].tolist() == pytest.approx([1 / 10, 3 / 23, 1, 1 / 2])


def test_relative_features_start_from_the_heading(board):
    absolute, relative = (
        rl.observe(board, "features", actions=a) for a in ("absolute", "relative")
    )
    directional = absolute[: Feature.FOOD_DISTANCE].reshape(-1, 4)
    assert np.array_equal(relative[: Feature.FOOD_DISTANCE], np.roll(directional, -1, 1).ravel())


def test_room_tells_a_dead_end_from_a_pocket_that_the_tail_opens():
    wall = [(1, 0), (1, 1), (1, 2), (0, 2), (0, 3)]
    dead_end = Board.build((6, 6), [[*wall, (0, 4), (0, 5), (1, 5)]])
    assert by_direction(rl.observe(dead_end, "features"), Feature.ROOM) == [0, 1, 0, 2 / 8]
    pocket = Board.build((6, 6), [wall[:-1]])
    assert by_direction(rl.observe(pocket, "features"), Feature.ROOM) == [0, 1, 0, 1]


def test_features_of_a_duel_with_hunger_across_joined_edges():
    snakes = [[(0, 0), (0, 1)], [(2, 0), (3, 0), (3, 1)]]
    board = Board.build((6, 6), snakes, food=[(5, 5)], health=[40, 90], rules="battlesnake-wrapped")
    features = rl.observe(board, "features")
    assert by_direction(features, Feature.FOOD) == [1, 0, 0, 1]
    assert by_direction(features, Feature.CLEAR) == [4 / 6, 1 / 6, 0, 2 / 6]
    assert by_direction(features, Feature.CONTESTED) == [0, 1, 0, 0]
    assert features[Feature.FOOD_DISTANCE :].tolist() == pytest.approx([2 / 12, 2 / 36, 0.4, 0.4])


def test_with_no_food_no_way_leads_to_it():
    features = rl.observe(Board.build((6, 6), [[(0, 0)]]), "features")
    assert by_direction(features, Feature.FOOD) == [0, 0, 0, 0]
    assert features[Feature.FOOD_DISTANCE] == 1


@pytest.mark.parametrize("observation", ["grid", "view", "features"])
def test_a_dead_snake_sees_nothing(observation):
    dead = Board.build((4, 4), [[(0, 0), (1, 0)]], food=[(2, 2)]).step({0: "left"})
    assert not rl.observe(dead, observation).any()
    assert rl.action_mask(dead).all()


def test_the_mask_and_the_directions_agree():
    board = Board.build((4, 4), [[(1, 0), (0, 0)]])
    assert rl.action_mask(board).tolist() == [0, 1, 1, 0]
    assert [rl.direction(board, action) for action in range(4)] == list(tailchase.Direction)
    assert rl.action_mask(board, actions="relative").tolist() == [0, 1, 1]
    turns = [rl.direction(board, action, actions="relative") for action in range(3)]
    assert turns == ["up", "right", "down"]


def test_a_trapped_snake_may_take_any_action():
    board = Board.build((4, 4), [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 2)]])
    assert rl.action_mask(board).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("action", [2, np.int64(2), np.uint8(2), np.array(2)])
def test_an_action_may_come_from_numpy(board, action):
    assert rl.direction(board, action) == "down"


@pytest.mark.parametrize("action", [-1, 4, 1.0, True, "up", None, [1], np.array([1, 2]), 10**30])
def test_anything_else_is_no_action(board, action):
    with pytest.raises(ValueError, match="The absolute actions are the integers 0 to 3"):
        rl.direction(board, action)
