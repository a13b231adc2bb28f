import pytest

from tailchase_server.arena.batch import Batch, CutShortError, play_batch
from tailchase_server.arena.game import play_game
from tailchase_server.arena.record import ReplayFolder
from tailchase_server.arena.results import game_result
from tailchase_server.arena.schedule import round_robin, series
from tailchase_server.bots.catalog import built_in
from tailchase_server.bots.faults import keep_if_new
from tailchase_server.bots.specs import resolve
from tailchase_server.controllers.bot import Effort
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.diff import Diff, Ending, Outcome
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.faulty_bots import FAULTY_TICK, faulty

SMALL = GameSettings(width=8, height=8, max_ticks=60)
CLASSIC = built_in("classic")


def test_a_bot_that_raises_makes_some_move_and_the_match_goes_on():
    game = play_game(SMALL, [faulty("Raises"), CLASSIC], 0)
    effort = game.seats[0].effort
    assert effort.failed_moves == game.ticks - FAULTY_TICK > 1
    assert "ValueError" in effort.faults[0]
    assert game.seats[1].effort.failed_moves == 0


def test_a_bot_that_cannot_be_created_fails_every_move():
    game = play_game(SMALL, [CLASSIC, faulty("NeverStarts")], 0)
    assert game.seats[1].effort.failed_moves == game.ticks
    assert "no engine" in game.seats[1].effort.faults[0]


def test_a_lone_bot_that_never_eats_has_stalled():
    game = play_game(SMALL, [faulty("NeverStarts")], 0)
    assert (game.ending, game.winner, game.ticks) == (Ending.STALLED, None, 10 * 64)


def test_a_mirror_match_is_even():
    settings, bots = GameSettings(width=8, height=7), [built_in("greedy")] * 2
    points = sum(play_game(settings, bots, seed).seats[0].points for seed in range(200))
    assert 85 <= points <= 115


def test_only_the_snakes_that_tied_share_a_draw():
    board = make_board([(1, 1), (0, 1)], [(1, 3)], [(1, 5), (0, 5)])
    board.outcome = Outcome(Ending.TIME)
    game = game_result(board, Diff((None,) * 3, outcome=board.outcome), 0, [Effort()] * 3)
    assert [seat.points for seat in game.seats] == [0.5, 0, 0.5]


def test_a_round_robin_plays_each_seed_from_both_sides():
    assert round_robin(2, 4, 7) == [(7, (0, 1)), (7, (1, 0)), (8, (0, 1)), (8, (1, 0))]
    assert [pair for _, pair in round_robin(3, 1, 0)] == [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize(("name", "told"), [("Hangs", "hung for 1 s"), ("Crashes", "status 3")])
def test_a_hang_or_a_crash_costs_only_that_bots_later_moves(name, told, capsys):
    batch = Batch(SMALL, [faulty(name), CLASSIC], series(2, 1, 0), hang_seconds=1)
    ((_, game),) = play_batch(batch, 1)
    as_if_it_raised = play_game(SMALL, [faulty("Raises"), CLASSIC], 0)
    assert (game.ticks, game.winner) == (as_if_it_raised.ticks, as_if_it_raised.winner)
    assert [seat.effort.failed_moves for seat in game.seats] == [game.ticks - FAULTY_TICK, 0]
    assert told in capsys.readouterr().err


def test_a_traceback_is_shown_once_and_as_plain_text(capsys):
    games = play_batch(Batch(SMALL, [faulty("Raises"), CLASSIC], series(2, 3, 0)), 1)
    shown = capsys.readouterr().err
    assert len(games) == 3
    assert shown.count("Traceback") == 1
    assert "[2J[/] on tick 5" in shown
    assert "\x1b" not in shown


def test_one_fault_with_changing_values_does_not_crowd_out_another():
    kept = []
    for fault in [*(f"move() gave <Step at {0xA0 + tick:#x}>" for tick in range(20)), "It hung."]:
        keep_if_new(kept, fault, 3)
    assert kept == ["move() gave <Step at 0xa0>", "It hung."]


def test_bots_that_think_elsewhere_are_asked_at_the_same_time(tmp_path):
    (tmp_path / "waits.py").write_text(
        "from pathlib import Path\n"
        "def move(board, me):\n"
        "    Path(__file__).with_name(f'{board.tick}-{me.seat}').touch()\n"
        "    while not Path(__file__).with_name(f'{board.tick}-{1 - me.seat}').exists(): pass\n"
        "    return me.heading\n"
    )
    bots = [resolve(str(tmp_path / "waits.py"), 5000)] * 2
    game = play_game(SMALL, bots, 0)
    assert [seat.effort.failed_moves for seat in game.seats] == [0, 0]


def test_a_fault_that_ends_the_batch_keeps_the_finished_games(tmp_path, monkeypatch):
    def full_disk_at_seed_two(folder, names, seed, reserve=ReplayFolder.reserve):
        if seed == 2:
            raise TailchaseError("The disk is full.")
        return reserve(folder, names, seed)

    monkeypatch.setattr(ReplayFolder, "reserve", full_disk_at_seed_two)
    with pytest.raises(CutShortError, match="disk is full") as raised:
        play_batch(Batch(SMALL, [CLASSIC] * 2, series(2, 5, 0), record=tmp_path), 1)
    assert [game.result.seed for game in raised.value.games] == [0, 1]
    assert len(list(tmp_path.glob("*.tailchase"))) == 2
