from tailchase_server.bots.hunter.explain import move_scores
from tailchase_server.search.hunter.deepening import SearchResult
from tailchase_shared.game.geometry import Direction

UP, RIGHT, DOWN, _ = Direction


def test_no_move_is_shown_as_better_than_the_one_chosen():
    found = SearchResult(DOWN, 5, {UP: -300, RIGHT: -215, DOWN: -237})
    assert move_scores(found, alone=False) == ((UP, "<=-300"), (RIGHT, "?"), (DOWN, "-237"))
