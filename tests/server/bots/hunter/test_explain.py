from tailchase_server.bots.hunter.explain import move_scores
from tailchase_server.search.hunter.deepening import SearchResult
from tailchase_server.search.hunter.evaluation import WIN
from tailchase_shared.game.geometry import Direction

UP, RIGHT, DOWN, _ = Direction


def test_no_move_is_shown_as_better_than_the_one_chosen():
    found = SearchResult(DOWN, 5, {UP: -300, RIGHT: -215, DOWN: -237})
    assert move_scores(found, alone=False) == (
        (UP, "5% at best"),
        (RIGHT, "not sure"),
        (DOWN, "9% to win"),
    )


def test_only_a_proof_is_shown_as_certain():
    found = SearchResult(UP, 5, {UP: 20_000, RIGHT: -20_000, DOWN: 3 - WIN})
    shown = [text for _, text in move_scores(found, alone=False)]
    assert shown == ["99% to win", "1% at best", "loses in 3"]
