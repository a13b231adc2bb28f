import pytest

from tailchase_client.drawing.ladder_text import ending, game_rows, standing_rows
from tailchase_client.drawing.palettes import DARK
from tailchase_shared.protocol.ladder import Contestant, GameRecord, Standing, Standings

ROWS = [
    Standing(1, "蛇" * 8, 1900, 100, 123456, 100000, 3456, 20000, 98765, 312, connected=True),
    Standing(None, "classic", 1500, 0, 9, 3, 3, 3, 0, mark=True),
    Standing(None, "new", 1200, 700, 2, 0, 0, 2, 4, provisional=True),
    Standing(None, "unplayed", 1000, 700, 0, 0, 0, 0, 0, provisional=True),
]


@pytest.mark.parametrize("width", [35, 36, 55, 75, 95])
def test_standings_fit_and_always_give_ratings_with_their_margins(width):
    heading, lines = standing_rows(Standings(1, ROWS), width, DARK)
    assert all(line.cell_len <= width for line in (heading, *lines))
    assert "1900 ±100" in lines[0].plain
    assert ("Games" in heading.plain and "Failed" in heading.plain) == (width >= 55)


def test_marks_newcomers_and_intervals_are_told_apart():
    _, lines = standing_rows(Standings(1, ROWS), 120, DARK)
    assert [line.plain.split()[:4] for line in lines] == [
        ["1.", "●", "蛇" * 8, "1900"],
        ["▪", "classic", "1500", "9"],
        ["?", "○", "new", "1200"],
        ["?", "○", "unplayed", "-"],
    ]
    bars = [line.plain[-16:] for line in lines]
    assert bars == ["            ─●──", "       ●        ", "──●───────────  ", " " * 16]


def test_ratings_line_up_and_nobody_is_away_from_an_ended_season():
    rows = ROWS[2], Standing(1, "broken", -1511, 90, 9, 0, 0, 9, 90)
    _, (first, second) = standing_rows(Standings(1, rows, ended_at=1), 75, DARK)
    assert first.plain.index("±") == second.plain.index("±")
    assert "○" not in first.plain


def test_a_game_is_told_from_the_bots_own_side():
    players = Contestant("ada", 3, 1500), Contestant("bob", 7, 1400, failed_moves=2)
    games = [GameRecord(1, 10**18, players, winner, "", 40) for winner in (0, 1, None)]
    _, lines = game_rows("Bob", games, 75, DARK)
    assert lines[0].plain.split() == ["lost", "ada", "7", "1400", "40", "2", "?"]
    assert [line.plain.split()[0] for line in lines[1:]] == ["won", "drew"]


@pytest.mark.parametrize(
    ("winner", "words", "told"),
    [
        (0, "hit a wall", "bob hit a wall."),
        (1, "time ran out", "Time ran out."),
        (None, "failed 10 moves in a row", "ada and bob failed 10 moves in a row."),
    ],
)
def test_an_ending_names_whoever_it_is_about(winner, words, told):
    players = Contestant("ada", 1, 1500), Contestant("bob", 1, 1400)
    assert ending(GameRecord(1, 0, players, winner, words, 40)) == told
