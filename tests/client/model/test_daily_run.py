import io
from datetime import timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

from tailchase_client.model.daily.ghosts import GhostChoice
from tailchase_client.model.daily.run import par_run, play_run, replay_of, run_in
from tailchase_client.model.daily.standing import Standing, Streak, streak_of
from tailchase_shared.formats.replay import GameInfo, Player, Replay, ReplayError, ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tests.daily import DAY, slow_moves
from tests.screens import REPLAYS

COURSE = course_of(DAY)
SLOW = play_run("bob", DAY, slow_moves())


def recording(*runs, opening=COURSE.opening, change=lambda diff: diff):
    file = io.BytesIO()
    writer = ReplayWriter(file)
    for moves in runs:
        game, board = Game(COURSE.opening.settings, 1, 0), Board(opening)
        writer.start_game(GameInfo((Player("bob", 0),), 8), board)
        for move in moves:
            if board.outcome is None:
                board.apply(diff := change(game.advance([move])))
                writer.add(diff, board)
    writer.finish()
    return Replay(file.getvalue())


def test_a_ghost_is_where_its_snake_was_on_every_tick():
    replay = Replay(replay_of(SLOW))
    assert run_in(replay, DAY) == SLOW
    for tick in range(SLOW.ticks + 3):
        replay.seek(tick)
        assert list(SLOW.body_at(tick)) == list(replay.board.snakes[0].body)


def test_a_released_replay_can_still_be_raced():
    stored = Path(__file__).with_name("daily-2026-03-14.tailchase")
    assert run_in(Replay(stored.read_bytes()), DAY) == SLOW


def test_the_best_finished_run_of_a_recording_is_taken():
    replay = recording(SLOW.moves, COURSE.par, [Direction.UP] * 20)
    assert run_in(replay, DAY).moves == COURSE.par


def no_growth(diff):
    return replace(diff, grown=())


NO_WALLS = replace(COURSE.opening, settings=replace(COURSE.opening.settings, walls=()))


@pytest.mark.parametrize(
    ("replay", "why"),
    [
        (lambda: Replay((REPLAYS / "greedy.tailchase").read_bytes()), "not a daily run"),
        (lambda: Replay(replay_of(par_run(DAY - timedelta(1)))), "2026-03-13, not of 2026-03-14"),
        (lambda: recording(COURSE.par[:-1]), "after 19 of the 20 food"),
        (lambda: Replay(replay_of(SLOW)[:-60]), "cut short"),
        (lambda: recording([Direction.RIGHT] * 40), "of the 20 food"),
        (lambda: recording(COURSE.par, change=no_growth), "by the rules"),
        (lambda: recording(COURSE.par, opening=NO_WALLS), "by the rules"),
        (lambda: recording(COURSE.par, opening=replace(COURSE.opening, tick=9)), "missing"),
    ],
)
def test_a_replay_is_not_taken_on_trust(replay, why):
    with pytest.raises(ReplayError, match=why):
        run_in(replay(), DAY)


@pytest.mark.parametrize(
    ("days_ago", "expected"),
    [
        ((), (0, 0)),
        ((0, 1, 2), (3, 3)),
        ((1, 2), (2, 2)),
        ((2, 3), (0, 2)),
        ((0, 2, 3, 4), (1, 3)),
    ],
)
def test_a_streak_lasts_until_a_whole_day_is_missed(days_ago, expected):
    assert streak_of([DAY - timedelta(days) for days in days_ago], DAY) == expected


def test_ghosts_take_turns_and_a_missing_one_is_passed_over():
    first = Standing(DAY, par_run(DAY), None, False, Streak(0, 0))
    later, ghosts = first._replace(best=SLOW), GhostChoice()
    assert (ghosts.ghost(first).label, ghosts.ghost(later).label) == ("the AI", "your best")
    ghosts.race(SLOW)
    assert ghosts.ghost(first._replace(par=par_run(DAY - timedelta(1)))).label == "the AI"
    seen = []
    for _ in range(5):
        seen.append((ghost := ghosts.ghost(later)) and ghost.label)
        ghosts.take_next(later)
    assert seen == ["bob", "your best", "the AI", None, "bob"]
