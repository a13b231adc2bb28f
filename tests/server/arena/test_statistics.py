import pytest

from tailchase_server.arena.statistics import Estimate, mean, ratings, share


def test_a_share_has_wilsons_interval():
    assert share(81, 263) == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert share(20, 20) == pytest.approx((1, 0.8389, 1), abs=1e-4)


def test_a_mean_has_students_interval():
    assert mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.04, 4.96), abs=0.01)
    assert mean([7]) == Estimate(7, None, None)


def test_odds_of_ten_to_one_are_four_hundred_points():
    strong, middle, weak = ratings([[0, 10_000, 100_000], [1000, 0, 10_000], [1000, 1000, 0]])
    assert [strong.value, middle.value, weak.value] == pytest.approx([1900, 1500, 1100], abs=1)


def test_a_bot_that_won_everything_has_a_finite_rating_that_more_games_raise():
    few, many = ratings([[0, 4], [0, 0]])[0], ratings([[0, 400], [0, 0]])[0]
    assert 1500 < few.value < many.value < 2100
    assert few.low < 1500 < many.low
