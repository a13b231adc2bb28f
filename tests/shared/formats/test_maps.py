import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tailchase_shared.cli.flags import GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import GameSettings

DRAWING = "......\n.##...\n....#.\n......\n"
WALLS = (7, 8, 16)
sides = st.integers(11, 24) | st.integers(11, 60)


@pytest.fixture
def read(tmp_path):
    def read(content, size=None, wrap=False):
        path = tmp_path / "map.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return GameFlags("survival", size, wrap, str(path)).settings()

    return read


@given(st.sampled_from(list(MAPS)), sides, sides, st.booleans(), st.integers(1, 8))
@example("rooms", 11, 11, False, 8)
@example("island", 100, 100, True, 8)
def test_built_in_maps_are_fair_open_and_safe_to_start_on(name, width, height, wrap, snakes):
    settings = with_map(GameSettings(width=width, height=height, wrap=wrap), name)
    check_playable(settings, snakes)
    grid = settings.grid
    assert grid.walls == {grid.area - 1 - wall for wall in grid.walls} != set()
    assert all(len(grid.exits(cell)) >= 2 for cell in grid.cells())
    game = Game(settings, snakes, 0)
    assert len({sum(grid.xy(snake.head)) % 2 for snake in game.board.snakes}) == 1
    for _ in range(3):
        assert game.advance([snake.heading for snake in game.board.snakes]).deaths == ()


def test_there_are_at_least_six_different_maps():
    assert len({design.walls(38, 18) for design in MAPS.values()}) == len(MAPS) >= 6


def test_a_board_too_small_for_a_map_is_refused_with_the_size_needed():
    with pytest.raises(SettingsError, match="fort needs a board of at least 11x11, not 20x8"):
        with_map(GameSettings(width=20, height=8), "Fort")


@pytest.mark.parametrize(
    "content",
    [
        DRAWING,
        DRAWING.rstrip(),
        DRAWING.replace("\n", "\r\n"),
        DRAWING.replace("\n", "\r"),
        DRAWING.replace("\n", " \t \n"),
        DRAWING.replace("\n", "\n\n"),
        DRAWING.encode("utf-8-sig"),
        DRAWING.encode("utf-16"),
        "\n\n  " + DRAWING.replace("\n", "\n  "),
        ".\n ##\n    #\n.    .",
    ],
)
def test_a_map_is_read_however_it_was_saved(read, content):
    settings = read(content)
    assert (settings.size, settings.walls) == ("6x4", WALLS)


def test_spaces_are_floor_even_where_an_editor_dropped_them(read):
    settings = read("#    #\n\n  #\n#    #\n")
    assert (settings.size, settings.walls) == ("6x4", (0, 5, 14, 18, 23))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n" + DRAWING.replace("#.\n", "X.\n"), "line 4, column 5: 'X' is neither"),
        (DRAWING.replace("##", "#\t"), "line 2, column 3: a tab"),
        (DRAWING.replace("##", "#\x1b"), r"line 2, column 3: '\\x1b'"),
        (b"....\n.\xff..\n", "line 2, column 2"),
        (DRAWING.replace("##", "#"), "line 2, column 6: this row has 5 cells, and others have 6"),
        ("\n  ....#.\n  .....#\n  ......\n  ......", "line 2, column 8: walls shut this cell in"),
        ("." * 101, "line 1, column 101: a map is at most 100 cells wide"),
        ("....\n" * 101, "line 101, column 1: a map is at most 100 cells high"),
        ("...\n...", "is 3x2, and a map is at least 4x4"),
        ("####\n" * 4, "every cell is a wall"),
        (" \n", "nothing is drawn"),
        pytest.param("." * 2_000_000, "far too large", id="huge"),
    ],
)
def test_a_wrong_map_is_refused_with_the_place(read, content, message):
    with pytest.raises(SettingsError, match=message):
        read(content)


def test_a_map_file_decides_the_size(read):
    assert read(DRAWING, size="6x4").walls == WALLS
    with pytest.raises(SettingsError, match=r"is 6x4\. Leave out --size"):
        read(DRAWING, size="20x20")


def test_a_missing_map_lists_the_built_in_ones(tmp_path):
    with pytest.raises(SettingsError, match=r"no map or file 'frot'\. Try pillars, cross"):
        with_map(GameSettings(), "frot")
    with pytest.raises(SettingsError, match="Cannot read the map"):
        with_map(GameSettings(), str(tmp_path))


@pytest.mark.parametrize(
    ("walls", "place"),
    [(range(4, 144, 12), "row 1, column 1"), (range(96, 108), "row 10, column 1")],
)
def test_walls_from_a_client_may_not_part_the_board_unless_it_wraps(walls, place):
    parted = {"width": 12, "height": 12, "walls": tuple(walls)}
    with pytest.raises(SettingsError, match=f"{place}, so food there could not be reached"):
        check_playable(GameSettings(**parted), 2)
    check_playable(GameSettings(**parted, wrap=True), 2)
    check_playable(GameSettings("battlesnake-wrapped", **parted), 2)


@pytest.mark.parametrize("name", MAPS)
def test_a_duel_on_a_map_starts_from_opposite_places_with_time_to_react(name):
    game = Game(with_map(GameSettings(), name), 2, 0)
    first, second = game.board.snakes
    assert first.head + second.head == game.board.grid.area - 1
    for _ in range(7):
        assert game.advance([first.heading, second.heading]).deaths == ()


def test_no_snake_starts_facing_into_a_blind_alley(read):
    rows = (
        ["." * 16] * 2
        + ["...##########...", "............#...", "...##########..."]
        + ["." * 16] * 2
    )
    (snake,) = Game(read("\n".join(rows)), 1, 0).board.snakes
    assert (snake.head // 16, snake.heading) != (3, Direction.RIGHT)


def test_rules_that_wrap_join_the_parts_of_a_drawn_map(tmp_path):
    path = tmp_path / "map.txt"
    path.write_text("...#...\n" * 7)
    check_playable(GameFlags("battlesnake-wrapped", map_name=str(path)).settings(), 2)
    with pytest.raises(SettingsError, match="walls shut this cell in"):
        GameFlags("battlesnake", map_name=str(path)).settings()
