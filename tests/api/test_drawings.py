import re
from collections import Counter
from itertools import product
from random import Random
from xml.etree import ElementTree

import pytest

from tailchase import Board

CLEAN = "# . . r r\n. Y . R .\n. y ~ . .\n. y . . *"
BUILT = Board.build(
    (5, 4),
    [[(1, 1), (1, 2), (1, 3)], [(3, 1), (3, 0), (4, 0)]],
    food=[(4, 3)],
    walls=[(0, 0)],
    hazards=[(2, 2)],
)


def read(rows, **options):
    return Board.from_text(rows.replace("/", "\n"), **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(" ", ""),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace(".", "·"),
        CLEAN.replace("y", "^"),
        CLEAN.replace("y", "↑"),
        CLEAN.replace("r r", "v r"),
        CLEAN.translate(str.maketrans("YyRr", "AaBb")),
        CLEAN.translate(str.maketrans("Rr", "Aa")),
        "\N{BYTE ORDER MARK}" + CLEAN.replace("\n", "  \r\n") + "\r\n",
        "\n    " + CLEAN.replace("\n", "\n\n    ") + "\n  ",
        "+---------+\n|" + CLEAN.replace("\n", "|\n|") + "|\n+---------+",
        "┌─────────┐\n│" + CLEAN.replace("\n", "│\n│") + "│\n└─────────┘",
    ],
)
def test_a_drawing_reads_the_same_however_it_is_typed(text):
    assert Board.from_text(text) == BUILT


def test_the_options_are_those_of_build():
    board = read(
        "Y..y/..../R.../r...",
        rules="battlesnake-wrapped",
        health=[5, 6],
        scores=[1, 2],
        tick=9,
        hazard_damage=3,
    )
    assert [(s.heading, s.health, s.score) for s in board.snakes] == [("right", 5, 1), ("up", 6, 2)]
    assert (board.tick, board.hazard_damage) == (9, 3)


def test_seats_go_by_letter_and_then_by_place():
    board = read("R..B/r.../.R../A..Y")
    assert [snake.head for snake in board.snakes] == [(3, 3), (0, 3), (3, 0), (0, 0), (1, 2)]


def test_a_board_printed_after_your_death_reads_back():
    lost = BUILT.step({0: "left", 1: "right"}).step({0: "up", 1: "down"})
    board = Board.from_text(str(lost), tick=2)
    assert (board, board.me, board.winner) == (lost, None, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("..../Yyy./.yy./....", "The body at (1, 1) can be read in more than one way"),
        ("Y.../..../RrrR/....", "The body at (1, 2) can be read in more than one way"),
        ("..y./Yyy./..y./....", "The body forks at (2, 1)"),
        ("yYy./..../..../....", "The body forks at (1, 0)"),
        ("Yy.y/..../..../....", "The segment at (3, 0) is joined to no head"),
        ("Hoo./..../..../....", "The segment at (1, 0) is joined to no head"),
        ("Y.../.>v./.^<./....", "The segment at (1, 1) is joined to no head"),
        ("Y>../..../..../....", "The arrow at (1, 0) points to no snake"),
        ("Y..^/..../..../....", "The arrow at (3, 0) points to no snake"),
        ("Y<../^.../..../....", "Two arrows point to (0, 0)"),
        ("Y.../..Y./..../....", "a second Y at (2, 1)"),
        ("Y.../..@./..../....", "'@' at (2, 1) means nothing"),
        ("Y.../V.../..../....", "'V' at (0, 1) means nothing"),
        ("####/#Y #/#  #/####", "Row 1 is 3 wide, but row 0 is 4"),
        ("yy../..../..../....", "no head"),
        ("RRRR/RRRR/Y.../....", "9 heads"),
        ("Y../.../...", "from 4x4 to 100x100, not 3x3"),
        pytest.param("/".join(["y" * 1000] * 1000), "not 1000x1000", id="huge"),
        (" / ", "empty"),
    ],
)
def test_a_faulty_drawing_is_refused_with_its_place(rows, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(rows)


def test_a_board_full_of_letters_is_refused_but_its_arrows_are_read():
    body = [(x if y % 2 else 39 - x, y) for y in range(40) for x in range(40)]
    board = Board.build((40, 40), [body])
    with pytest.raises(ValueError, match=r"The body at \(39, 0\) is too coiled"):
        Board.from_text(str(board))
    assert Board.from_text(board.to_text()) == board


def random_board(rng):
    """Up to three snakes that crowd one another on 4x4."""
    empty = Board.build((4, 4), [[(0, 0)]], wrap=rng.random() < 0.3)
    free, bodies = set(product(range(4), repeat=2)), []
    for _ in range(rng.randint(1, 3)):
        body, onward = [], sorted(free)
        for _ in range(rng.randint(1, 7)):
            if onward:
                body.append(rng.choice(onward))
                free.remove(body[-1])
                onward = [to for to in empty.neighbours(body[-1]).values() if to in free]
        bodies += [body] if body else []
    return Board.build((4, 4), bodies, wrap=empty.wraps)


def readings(board, bodies, left):
    """By brute force, every way to share out the segments among bodies that have begun."""
    if not bodies:
        return int(not left)
    onward = left.intersection(board.neighbours(bodies[0]).values())
    longer = sum(readings(board, [to, *bodies[1:]], left - {to}) for to in onward)
    return longer + readings(board, bodies[1:], left)


def test_a_printed_board_is_read_exactly_when_it_has_one_reading():
    rng, seen = Random(0), Counter()
    for _ in range(300):
        board = random_board(rng)
        assert Board.from_text(board.to_text(), wrap=board.wraps) == board
        counts = [
            readings(board, [s.head for s in team], {at for s in team for at in s.body[1:]})
            for team in ([board.me], board.rivals)
        ]
        if counts == [1, 1]:
            again = Board.from_text(str(board), wrap=board.wraps)
            assert again.me == board.me
            assert {s.body for s in again.rivals} == {s.body for s in board.rivals}
        else:
            with pytest.raises(ValueError, match="more than one way"):
                Board.from_text(str(board), wrap=board.wraps)
        seen[counts == [1, 1]] += 1
    assert min(seen[True], seen[False]) > 50


def test_a_notebook_gets_a_picture_of_everything():
    picture = ElementTree.fromstring(BUILT._repr_svg_())
    discs = {(float(c.get("cx")), float(c.get("cy"))) for c in picture.findall("{*}circle")}
    squares = {(r.get("x"), r.get("y")) for r in picture.findall("{*}rect[@width='1']")}
    assert discs == {(1.5, 1.5), (3.5, 1.5), (4.5, 3.5)}
    assert squares == {("0", "0"), ("2", "2")}
    assert picture.find("{*}title").text in repr(BUILT)
