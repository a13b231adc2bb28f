from tailchase_server.bots.hunter.explain import move_scores
from tailchase_server.search.hunter.deepening import SearchResult
from tailchase_server.search.hunter.evaluation import DRAW, POINTS_PER_LOG_ODDS, WIN
from tailchase_server.search.hunter.weights import logistic
from tailchase_shared.game.geometry import Direction

UP, RIGHT, DOWN, _ = Direction


def chance(score):
    return logistic(score / POINTS_PER_LOG_ODDS)


def test_no_move_is_shown_as_better_than_the_one_chosen():
    found = SearchResult(DOWN, 5, {UP: -1200, RIGHT: -860, DOWN: -948})
    assert move_scores(found, chance) == (
        (UP, "5% at best"),
        (RIGHT, "not sure"),
        (DOWN, "9% to win"),
    )


def test_only_a_proof_is_shown_as_certain():
    found = SearchResult(UP, 5, {UP: 20_000, RIGHT: -20_000, DOWN: 3 - WIN})
    shown = [text for _, text in move_scores(found, chance)]
    assert shown == ["99% to win", "1% at best", "loses in 3"]


def test_a_ceiling_is_not_shown_as_a_result():
    found = SearchResult(UP, 5, {UP: WIN - 3, RIGHT: WIN - 5, DOWN: DRAW})
    shown = [text for _, text in move_scores(found, chance)]
    assert shown == ["wins in 3", "not sure", "draw at best"]
