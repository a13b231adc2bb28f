from tailchase_client.model.latency import Latency
from tailchase_client.model.tick_clock import TickClock


def test_rivals_catch_up_as_soon_as_a_stall_has_passed():
    latency = Latency()
    for round_trip in [50] * 17 + [2500, 1500, 500]:
        latency.add(round_trip)
    clock = TickClock(8, 0, 0, latency.round_trip)
    for tick in range(1, 54):
        held_up = 40 <= tick <= 52
        clock.observe(tick, 125 * (52 if held_up else tick), latency.round_trip)
    assert (latency.round_trip, clock.behind) == (200, 4)
