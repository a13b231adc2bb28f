import asyncio
import io
import pickle
import random
import socket
import subprocess
import sys

import pytest

from tailchase import play, replay
from tailchase_server.arena.game import play_game
from tailchase_server.bots.specs import resolve
from tailchase_shared.formats.replay import GameInfo, Player, ReplayWriter, open_replay
from tailchase_shared.game.game import Game
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings

SMALL = (7, 7)
WANDERER = """
import random
HABIT = random.choice(["up", "down", "left", "right"])
def move(board, me):
    moves = list(board.safe_moves(me)) or ["up"]
    return HABIT if HABIT in moves and random.random() < 0.3 else random.choice(moves)
"""


def wander(board, me):
    return random.choice(list(board.safe_moves(me)) or ["up"])


def drawn(game):
    return [str(board) for board in game]


def test_a_game_has_its_result_and_every_board_that_the_bot_saw():
    seen = []

    def straight(board, me):
        seen.append(board)
        return me.heading

    game = play(straight, "greedy", seed=1, size=(11, 11), seconds=0.25)
    assert (game.names, game.seed) == (("straight", "greedy"), 1)
    assert (game.winner, game.ending, game.deaths) == (1, "last_alive", {0: "wall"})
    assert "greedy won" in repr(game) and "straight died: wall" in repr(game)
    assert drawn(game[:-1]) == drawn(seen)
    assert [board.tick for board in reversed(game)] == list(range(len(game)))[::-1]
    assert (game[2].tick, game[-2].tick, seen[0].seconds) == (2, seen[-1].tick, 0.25)
    with pytest.raises(IndexError, match=f"from tick 0 to {len(seen)}"):
        game[len(game)]


@pytest.mark.parametrize("rules", ["survival", "battlesnake-royale"])
def test_a_seed_gives_the_arenas_game(rules, tmp_path):
    (path := tmp_path / "wanderer.py").write_text(WANDERER)
    ours = play(path, "easy", str(path), seed=5, rules=rules, size=(11, 11))
    kinds = [resolve(spec, 20_000) for spec in (str(path), "easy", str(path))]
    theirs = play_game(GameSettings(rules, 11, 11), kinds, 5)
    assert (ours[-1].tick, ours.winner) == (theirs.ticks, theirs.winner)
    assert ours.lengths == tuple(seat.length for seat in theirs.seats)
    assert ours.names == ("wanderer.py 1", "easy", "wanderer.py 2")


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_seed_repeats_a_game_and_leaves_the_callers_random_alone(rules):
    before = random.getstate()
    first, again, other = (play(wander, seed=seed, rules=rules, size=SMALL) for seed in (1, 1, 2))
    assert drawn(first) == drawn(again) != drawn(other)
    assert random.getstate() == before


def test_two_versions_of_a_bot_each_import_their_own_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for way in ("up", "down"):
        (tmp_path / way).mkdir()
        (tmp_path / way / "bots_habit.py").write_text(f"WAY = {way!r}")
        (tmp_path / way / "bot.py").write_text("import bots_habit as h\nmove = lambda *_: h.WAY")
    entries = len(sys.path)
    for _ in range(2):
        game = play(tmp_path / "up/bot.py", tmp_path / "down/bot.py", start_length=1)
        assert [snake.heading for snake in game[1].snakes] == ["up", "down"]
    assert (len(sys.path), sys.modules.pop("bots_habit").WAY) == (entries + 2, "up")


def test_a_file_that_stays_loaded_shares_no_globals_with_its_twin(tmp_path):
    (path := tmp_path / "bot.py").write_text(
        "KEEP_LOADED, seats = True, set()\n"
        "def move(board, me):\n"
        "    seats.add(me.seat)\n"
        "    assert len(seats) == 1\n"
        "    return me.heading\n"
    )
    assert play(path, path, size=SMALL).ending


def test_it_plays_inside_a_running_loop_as_in_a_notebook():
    async def cell():
        return play("greedy", size=SMALL)

    assert asyncio.run(cell()).lengths[0] > 3


def test_a_bots_exception_comes_straight_through():
    with pytest.raises(ZeroDivisionError):
        play(lambda board, me: 1 / 0)


@pytest.mark.parametrize(
    ("bots", "options", "error", "words"),
    [
        ([lambda board, me: "north"], {}, ValueError, "gave 'north'"),
        ([], {}, ValueError, "number of snakes"),
        (["gredy"], {}, ValueError, "no bot called 'gredy'"),
        ([["greedy"]], {}, TypeError, "is no bot"),
        (["filler", "greedy"], {}, ValueError, "plays alone"),
        (["greedy"], {"rules": "chess"}, ValueError, "no rules called"),
        (["greedy"], {"size": "11x11"}, TypeError, r"such as \(11, 11\)"),
        (["greedy"], {"size": (2, 2)}, ValueError, "The size must be"),
        (["greedy"], {"seed": None}, TypeError, "The seed must be a whole number"),
        (["greedy"], {"food": [(1, 1)]}, TypeError, "amount of food must be a whole number"),
        (["greedy"], {"seed": -1}, ValueError, "The seed must be"),
        (["greedy"], {"map": "nowhere"}, ValueError, "no map or file"),
    ],
)
def test_what_cannot_be_played_is_named(bots, options, error, words):
    with pytest.raises(error, match=words):
        play(*bots, **options)


def test_a_url_is_sent_to_the_arena():
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(ValueError, match="arena"):
        play(f"http://127.0.0.1:{own.getsockname()[1]}")


def test_a_saved_game_reads_back_from_any_seat_with_its_reasons(tmp_path):
    game, path = play(wander, "greedy", size=SMALL), tmp_path / "new" / "loss.tailchase"
    game.save(path)
    again = replay(str(path))
    assert (drawn(again), repr(again)) == (drawn(game), repr(game))
    assert [replay(path, seat=seat)[0].rivals[0].seat for seat in (0, 1, "greedy")] == [1, 0, 0]
    assert [one.reason[:8] for one in open_replay(path).explanations()] == ["It chose"]
    for options in ({"seat": 2}, {"seat": "nobody"}):
        with pytest.raises(ValueError, match="1: 'greedy'"):
            replay(path, **options)
    with pytest.raises(ValueError, match="no round 2"):
        replay(path, round=2)


def test_ticks_count_from_the_games_start_whatever_was_recorded(tmp_path):
    players = (Player("ada", 0), Player("bob", 1))
    writer = ReplayWriter(file := io.BytesIO())
    for first in (0, 3):
        game = Game(GameSettings(wrap=True), 2, 0)
        for tick in range(9):
            if tick == first:
                writer.start_game(GameInfo(players, 10, own_seat=1), game.board)
            if tick == 7:
                writer.skip_to(game.board)
            diff = game.advance([snake.heading for snake in game.board.snakes])
            if tick >= first and tick not in (5, 6):
                writer.add(diff, game.board)
    writer.flush()
    (path := tmp_path / "joined-late.tailchase").write_bytes(file.getvalue())
    second = pickle.loads(pickle.dumps(replay(path, round=2)))
    assert [board.tick for board in second] == [3, 4, 5, 7, 8, 9]
    assert [board.tick for board in (second[7], second[-1], *second[:8])] == [7, 9, 3, 4, 5, 7]
    assert (second.ending, second.winner, second[3].rivals[0].seat) == (None, None, 0)
    for missing in (2, 6, 10, -11):
        with pytest.raises(IndexError, match="from tick 3 to 9"):
            second[missing]


def test_a_file_that_is_no_replay(tmp_path):
    with pytest.raises(FileNotFoundError):
        replay(tmp_path / "none")
    (tmp_path / "notes").write_text("hello")
    with pytest.raises(ValueError, match="not a Tailchase replay"):
        replay(tmp_path / "notes")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, tailchase; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tailchase" in loaded
    assert not {"numba", "numpy", "gymnasium", "asyncio", "typer"} & set(loaded)
