from tailchase_client.tui.frame_timing import FrameTiming


def test_a_key_belongs_to_a_frame_only_once_that_has_been_written():
    timing = FrameTiming()
    timing.drawing(7, now=10.0, last_write=9.0)
    assert timing.counts_as(10.1, last_write=9.0) < 10.0
    assert timing.counts_as(10.1, last_write=10.2) < 10.0
    assert timing.counts_as(10.3, last_write=10.2) == 10.3
    assert timing.counts_as(9.5, last_write=10.2) == 9.5


def test_drawing_the_same_tick_again_does_not_move_its_start():
    timing = FrameTiming()
    timing.drawing(7, now=10.0, last_write=9.0)
    timing.drawing(7, now=10.4, last_write=10.1)
    assert timing.counts_as(10.3, last_write=10.5) == 10.3
