import math
from itertools import combinations

import pytest
from rich.cells import cell_len
from rich.color import Color

from tailchase_client.drawing.overlay import Overlay
from tailchase_client.drawing.painter import paint
from tailchase_client.drawing.palettes import COLOURLESS, DARK, THEMES
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.scoreboard import scoreboard
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.projection import Projection
from tailchase_client.model.terminal import Scale
from tailchase_client.tui.ascii_filter import to_ascii
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.reasoning import Explanation, Insight, Layer, LayerKind
from tailchase_shared.protocol.rooms import SeatView
from tests.boards import make_board
from tests.games import wander

SEATS = [SeatView(f"a long name {seat}", seat, wins=2, tally=3) for seat in range(8)]
BOARD = make_board([(3, 2), (2, 2), (1, 2)], [(3, 6), (2, 6), (1, 6)], food=[(8, 8)])


def without_colour(tile, plain):
    return to_ascii(tile.text) if plain else tile.text, bool(tile.style.reverse)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("own", [0, 1])
def test_you_rivals_heads_and_food_differ_without_colour(own, plain):
    rows = paint(Scene(BOARD, SEATS, [own]), Tileset(COLOURLESS, plain=plain), Scale.FULL)
    things = [rows[y][x] for x, y in [(3, 2), (2, 2), (3, 6), (2, 6), (8, 8), (0, 0)]]
    assert len({without_colour(tile, plain) for tile in things}) == len(things)
    assert rows[(2, 6)[own]][2].style.reverse


@pytest.mark.parametrize("plain", [False, True])
def test_they_differ_at_half_scale_too(plain):
    rows = paint(Scene(BOARD, SEATS, [0]), Tileset(COLOURLESS, plain=plain), Scale.HALF)
    things = [rows[y // 2][x] for x, y in [(3, 2), (2, 2), (2, 6), (8, 8), (0, 0)]]
    for one, other in combinations(things, 2):
        assert without_colour(one, plain) != without_colour(other, plain)


def facing(way):
    return Scene(BOARD, SEATS, [0], projected={0: Projection(BOARD.snakes[0].body, way)})


def test_a_head_shows_its_direction():
    tileset = Tileset(DARK, plain=False)
    scenes = [facing(way) for way in Direction]
    heads = [paint(scene, tileset, Scale.FULL)[2][3].text for scene in scenes]
    assert heads == ["▲▲", "►►", "▼▼", "◄◄"]


def test_a_crash_does_not_hide_the_head_that_survived_it():
    tileset = Tileset(DARK, plain=False)
    crash = Scene(BOARD, SEATS, fallen=[Death(1, Cause.HEAD_ON, BOARD.grid.cell(3, 2), 0)])
    calm, rows = (paint(scene, tileset, Scale.FULL) for scene in (Scene(BOARD, SEATS), crash))
    assert (rows[2][3], rows[6][3]) == (calm[2][3], tileset.fatal)


def test_the_fatal_cell_is_marked_and_a_meal_flashes():
    tileset = Tileset(DARK, plain=False)
    crash = Scene(BOARD, SEATS, fallen=[Death(1, Cause.BODY, BOARD.grid.cell(2, 2), 0)], fed=[0])
    calm, rows = (paint(scene, tileset, Scale.FULL) for scene in (Scene(BOARD, SEATS), crash))
    assert rows[2][2] == tileset.fatal != calm[2][2]
    assert rows[2][3].style != calm[2][3].style


@pytest.mark.parametrize("size", [(4, 4), (11, 7), (38, 18), (99, 99)])
def test_cells_are_square_and_the_countdown_points_at_you_on_any_board(size):
    _, board = next(wander(1, width=size[0], height=size[1], start_length=1))
    scene = Scene(board, SEATS, [0], countdown=3, pointers=["YOU"])
    for scale, cells_across, cells_down in zip(
        Scale, (1 / 6, 0.25, 0.5, 1), (1 / 3, 0.5, 1, 2), strict=True
    ):
        rows = [
            "".join(tile.text for tile in row)
            for row in paint(scene, Tileset(DARK, plain=False), scale)
        ]
        assert {cell_len(row) for row in rows} == {round(size[0] / cells_across)}
        assert len(rows) == math.ceil(round(size[1] / cells_down, 6))
        assert any("↓" in row or "↑" in row for row in rows)


@pytest.mark.parametrize("rules", ["survival", "race", "battlesnake"])
@pytest.mark.parametrize("snakes", range(1, 9))
def test_the_scoreboard_fits_80_columns(rules, snakes):
    _, board = next(wander(snakes, rules=rules, width=19, height=19))
    lines = scoreboard(Scene(board, SEATS, [0], 3), Tileset(DARK, plain=False), [80, 74])
    assert all(line.cell_len <= width for line, width in zip(lines, (80, 74), strict=False))
    assert sum(line.plain.count("a l") for line in lines) == snakes


@pytest.mark.parametrize(
    ("rules", "snakes", "words"),
    [("survival", 1, "food 0 · length 3"), ("survival", 2, "Length:"), ("race", 2, "Food:")],
)
def test_the_scoreboard_says_what_its_numbers_count(rules, snakes, words):
    _, board = next(wander(snakes, rules=rules))
    (line,) = scoreboard(Scene(board, SEATS), Tileset(DARK, plain=False), [80, 80])
    assert words in line.plain


def test_a_large_snake_is_one_unbroken_outline():
    board = make_board([(2, 1), (1, 1), (1, 0), (0, 0)])
    rows = paint(Scene(board, SEATS), Tileset(COLOURLESS, plain=False), Scale.DOUBLE)
    assert ["".join(tile.text for tile in row[:3]) for row in rows[:4]] == [
        "┏━━━━━━┓    ",
        "┗━━━┓  ┃    ",
        "    ┃  ┗►►►►",
        "    ┗━━━►►►►",
    ]


@pytest.mark.parametrize("palette", [one for one in THEMES.values() if not one.basic])
def test_at_half_scale_a_head_is_far_in_colour_from_food_and_from_every_body(palette):
    def apart(one, other):
        return math.dist(*(Color.parse(colour).get_truecolor() for colour in (one, other)))

    tileset = Tileset(palette, plain=False)
    for colour in range(8):
        snake = tileset.snake(colour, None)
        assert apart(snake.heads[0].pixel, tileset.food.pixel) > 150
        assert apart(snake.heads[0].pixel, snake.body[0].pixel) > 60


@pytest.mark.parametrize(("scale", "tiles"), [(Scale.FULL, 11), (Scale.HALF, 22)])
def test_the_countdown_is_whole_over_walls_at_either_scale(scale, tiles):
    wall = tuple(30 * y + 15 for y in range(8, 22))
    board = make_board([(3, 2), (2, 2)], size=(30, 30), walls=wall)
    rows = paint(Scene(board, SEATS, countdown=3), Tileset(DARK, plain=True), scale)
    assert sum("3" in tile.text for row in rows for tile in row) == tiles


def test_a_name_that_ends_in_a_number_stands_apart_from_the_length():
    scene = Scene(BOARD, [SeatView("easy", 0), SeatView("easy 2", 1)])
    line = scoreboard(scene, Tileset(DARK, plain=False), [80])[0].plain
    assert "easy 3" in line
    assert "easy 2: 3" in line


@pytest.mark.parametrize(("wrap", "last_line"), [(False, "▄"), (True, " ")])
def test_the_spare_half_line_is_a_wall_unless_the_edges_wrap(wrap, last_line):
    board = make_board([(3, 2), (2, 2)], size=(10, 9), wrap=wrap)
    rows = paint(Scene(board, SEATS), Tileset(DARK, plain=False), Scale.HALF)
    assert {tile.text for tile in rows[-1]} == {last_line}


def pixels(scene, palette):
    """The colour of each cell at half scale."""
    colours = {}
    for y, row in enumerate(paint(scene, Tileset(palette, plain=False), Scale.HALF)):
        for x, (text, style, *_) in enumerate(row):
            colours[x, 2 * y] = style.color if text in "▀█" else style.bgcolor
            colours[x, 2 * y + 1] = style.color if text in "▄█" else style.bgcolor
    return colours


@pytest.mark.parametrize("palette", THEMES.values(), ids=THEMES)
@pytest.mark.parametrize(("turn", "ahead"), [(Direction.RIGHT, (4, 2)), (Direction.UP, (3, 1))])
def test_at_half_scale_a_head_shows_its_turn_and_only_rivals_are_striped(palette, turn, ahead):
    colours = pixels(facing(turn), palette)
    assert [cell for cell in ((4, 2), (3, 1), (3, 3)) if colours[cell] != colours[0, 0]] == [ahead]
    assert colours[2, 2] == colours[1, 2]
    assert colours[2, 6] != colours[1, 6]


@pytest.mark.parametrize(("palette", "legend"), [(DARK, ["█ path"]), (COLOURLESS, ["+ path"])])
def test_the_legend_at_half_scale_lists_only_what_shows_there(palette, legend):
    insight = Insight((Layer(LayerKind.CYCLE, "cycle", (0, 1)),))
    thought = Explanation(0, 0, Direction.UP, "", (5,), 1, insight)
    overlay = Overlay(Scene(BOARD, SEATS), thought, Tileset(palette, plain=False))
    assert [entry.plain for entry in overlay.legend(Scale.HALF)] == legend


def test_without_colour_at_half_scale_the_ground_never_hides_your_body():
    board = make_board([(3, 2), (2, 2), (1, 2)])
    board.hazards = tuple(range(board.grid.area))
    rows = paint(Scene(board, SEATS, [0]), Tileset(COLOURLESS, plain=False), Scale.HALF)
    assert "".join(tile.text for tile in rows[1][:5]) == "░▀▀►░"


def test_a_tail_that_looks_as_the_body_did_needs_no_redrawing():
    rows = paint(Scene(BOARD, SEATS), Tileset(DARK, plain=False), Scale.FULL)
    assert rows[2][1] == rows[2][2]


@pytest.mark.parametrize(
    ("scale", "plain", "expected"),
    [(Scale.FULL, False, "────› "), (Scale.FULL, True, "----> "), (Scale.HALF, False, "···")],
)
def test_a_ghost_is_no_block_like_a_wall(scale, plain, expected):
    scene = Scene(BOARD, SEATS, [0], ghost=[BOARD.grid.cell(x, 0) for x in (2, 1, 0)])
    row = paint(scene, Tileset(COLOURLESS, plain=plain), scale)[0]
    assert "".join(without_colour(tile, plain)[0] for tile in row[:3]) == expected
