from random import Random

import pytest

from tailchase_client.drawing.outcomes import OutcomeText, match_result
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.rooms import SeatView
from tests.boards import make_board
from tests.games import wander

UP, RIGHT, DOWN, LEFT = Direction
ADA, BOB, LONG_BOB = [(3, 3), (2, 3)], [(5, 3), (6, 3)], [(5, 3), (6, 3), (7, 3)]


@pytest.mark.parametrize(
    ("board", "moves", "you", "words"),
    [
        (
            make_board([(9, 0), (8, 0)]),
            [RIGHT],
            0,
            "Game over: You hit the wall. Food 0, length 2.",
        ),
        (make_board(ADA, BOB), [RIGHT, LEFT], 1, "Draw: You and ada met head-on at equal length."),
        (
            make_board(ADA, BOB),
            [RIGHT, LEFT],
            None,
            "Draw: ada and bob met head-on at equal length.",
        ),
        (
            make_board(ADA, LONG_BOB),
            [RIGHT, LEFT],
            1,
            "You win: ada met you head-on and lost on length.",
        ),
        (make_board([(6, 2), (6, 1)], LONG_BOB), [DOWN, LEFT], 0, "bob wins: You ran into bob."),
        (
            make_board([(0, 0)], [(9, 9)]),
            [UP, DOWN],
            1,
            "Draw: You hit the wall. ada hit the wall.",
        ),
        (make_board(ADA, BOB), [None, UP], 1, "You win: ada left the match."),
        (
            make_board(ADA, LONG_BOB, max_ticks=1),
            [UP, UP],
            0,
            "bob wins: Time ran out, and the longest wins.",
        ),
        (
            make_board(ADA, BOB, rules="race", food=[(3, 2)], scores=(19, 0)),
            [UP, UP],
            0,
            "You win: You reached 20 food.",
        ),
    ],
)
def test_an_ending_in_words(board, moves, you, words):
    diff = rule_set(board.settings.rules).step(board, moves, Random(0))
    board.apply(diff)
    wording = OutcomeText(board, ["ada", "bob"], you)
    assert f"{wording.headline()}: {wording.cause(diff.deaths)}" == words


@pytest.mark.parametrize(
    "rules", ["survival", "race", "battlesnake-royale", "battlesnake-constrictor"]
)
def test_every_ending_has_a_cause_even_for_someone_who_missed_it(rules):
    for seed in range(20):
        *_, (_, board) = wander(1 + seed % 4, seed, rules=rules, width=7, height=7, max_ticks=60)
        assert OutcomeText(board, list("abcd"), None).cause(()).endswith(".")


@pytest.mark.parametrize(
    ("you", "words"),
    [
        (0, "You and bob met head-on at equal length. Your turn reached the server late."),
        (None, "ada and bob met head-on at equal length. ada's turn reached the server late."),
    ],
)
def test_a_death_by_a_late_turn_says_so(you, words):
    board = make_board(ADA, BOB)
    diff = rule_set("survival").step(board, [RIGHT, LEFT], Random(0))
    board.apply(diff)
    assert OutcomeText(board, ["ada", "bob"], you, late=[0]).cause(diff.deaths) == words


FIVE_DRAWS = "A match ends after 5 drawn rounds."
SHARES = "5 draws end it. Shares of them break the tie."


@pytest.mark.parametrize(
    ("wins", "left", "champion", "words"),
    [
        ((3, 1), None, 0, ("ada wins the match 3-1", None)),
        ((1, 2), None, 1, ("bob wins the match 2-1", FIVE_DRAWS)),
        ((1, 1), None, None, ("The match is drawn", FIVE_DRAWS)),
        ((1, 0, 1), None, 2, ("cy wins the match 1-1", SHARES)),
        ((3, 2), 1, 0, ("ada wins the match 3-2", None)),
        ((1, 2), 1, 0, ("ada wins the match 1-2", "bob left the match.")),
        ((1, 1, 0), 1, 0, ("ada wins the match 1-1", FIVE_DRAWS)),
    ],
)
def test_a_match_that_ends_short_of_its_wins_says_why(wins, left, champion, words):
    names = ["ada", "bob", "cy"][: len(wins)]
    seats = [SeatView(one, at, at, wins[at], left=at == left) for at, one in enumerate(names)]
    assert match_result(seats, champion, 3, OutcomeText(make_board(ADA), names, None)) == words
