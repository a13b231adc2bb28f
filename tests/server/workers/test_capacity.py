import time

import pytest

from tailchase_server.bots.catalog import built_in
from tailchase_server.workers.capacity import Demand, Demands, Slowness, Workload, budget, load
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.game.settings import GameSettings


def demand(bot="brutal", speed=8, **settings):
    return Demand.of(built_in(bot), GameSettings(**settings), speed)


@pytest.mark.parametrize("slowness", [1, 3])
@pytest.mark.parametrize("bots", [1, 30, 300])
def test_a_budget_covers_the_floor_and_all_budgets_fit_a_tick_if_the_floors_do(bots, slowness):
    demands = [demand(width=40, height=40), *[demand()] * bots]
    total = Workload.of(demands)
    budgets = [budget(one, total, slowness, load(total, slowness)) for one in demands]
    assert all(given >= slowness * one.cost for given, one in zip(budgets, demands, strict=True))
    fits = Demands.of(demands).fit(demand().lane, slowness, 1)
    assert (sum(budgets) < 1 / 8) == fits == (bots < 300)


def has_time_for(wanted, others, workers=1):
    return WorkerPool(workers).has_time_for(Demands.of([wanted]), Demands.of(others))


def test_a_fast_room_takes_nothing_from_the_usual_ones():
    assert has_time_for(demand(speed=60), [demand()] * 1000)
    assert has_time_for(demand(), [demand(speed=60)] * 1000)
    assert not has_time_for(demand(speed=60), [demand(speed=16)] * 20)
    assert has_time_for(demand(speed=60), [demand(speed=16)] * 20, workers=2)


def test_large_boards_take_nothing_from_the_usual_ones():
    large = [demand("easy", width=100, height=100)] * 100
    assert has_time_for(demand("easy"), large)
    assert not has_time_for(large[0], large)


def test_spare_time_goes_only_to_bots_that_use_it():
    crowd = [demand(), *[demand("hard")] * 7]
    assert budget(demand(), Workload.of(crowd), 1, load(Workload.of(crowd), 1)) > 0.55 / 8


def test_no_time_is_spare_while_another_worker_needs_it():
    fast = demand(speed=60)
    assert budget(fast, Workload.of([fast]), 1, busiest=0.7) == fast.cost


def test_slowness_follows_what_is_seen_and_is_forgotten(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    slowness = Slowness()
    slowness.note(0.001, 0.01)
    assert slowness.factor < 1.2
    for _ in range(5000):
        slowness.note(0.001, 0.004)
    assert slowness.factor == pytest.approx(4, abs=0.05)
    now[0] += 60
    assert slowness.factor == pytest.approx(1, abs=0.05)
