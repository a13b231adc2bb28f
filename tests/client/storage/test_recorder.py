import os

from tailchase_client.storage import replay_library
from tailchase_client.storage.recorder import Recorder
from tailchase_shared.formats.replay import open_replay
from tests.screens import record_match


def test_only_the_latest_matches_are_stored_but_a_kept_one_stays():
    recorder = Recorder(recent_limit=3)
    record_match(recorder, ticks=1)
    kept = recorder.keep_last_match()
    for ticks in range(2, 8):
        record_match(recorder, ticks)
        # File times can be coarser than these matches are long.
        os.utime(replay_library.all_replays()[0], (ticks, ticks))
        os.utime(kept, (0, 0))
    assert [open_replay(path).last for path in replay_library.all_replays()] == [7, 6, 5, 1]


def test_a_folder_that_cannot_be_written_costs_only_the_file():
    replay_library.recent_folder().parent.mkdir(parents=True)
    replay_library.recent_folder().write_text("in the way")
    recorder = Recorder(recent_limit=3)
    record_match(recorder)
    assert "cannot be saved" in recorder.take_problem()
    assert recorder.last_match().last == 5


def test_a_recording_that_never_got_a_game_leaves_no_file(tmp_path):
    Recorder(0, tmp_path / "refused.tailchase").close()
    record_match(recorder := Recorder(0, tmp_path / "played.tailchase"))
    recorder.close()
    assert [path.name for path in tmp_path.glob("*.tailchase")] == ["played.tailchase"]


def test_a_match_without_a_tick_leaves_no_replay_and_pushes_none_out():
    recorder = Recorder(recent_limit=1)
    record_match(recorder, ticks=4)
    record_match(recorder, ticks=0)
    assert [open_replay(path).last for path in replay_library.all_replays()] == [4]
