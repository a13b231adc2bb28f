"""Refusing rooms for lack of time. The tests say how busy the loop is, and own the clock."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from tailchase_server.play import overload
from tailchase_server.play.overload import SAMPLES, Overload, busy_seconds
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.rooms import ADA, BOB, begin_round, open_room
from tests.stores import free_port
from tests.wire import metric, until


class Machine:
    """Each sample finds that `step` seconds have passed, with the loop busy for `share` of them."""

    def __init__(self):
        self.now = self.busy = self.share = 0.0
        self.step, self.samples = 0.25, 0

    def busy_seconds(self):
        self.now += self.step
        self.busy += self.share * self.step
        self.samples += 1
        return self.busy

    async def run(self, share, samples=SAMPLES):
        self.share, goal = share, self.samples + samples
        while self.samples < goal:  # noqa: ASYNC110
            await asyncio.sleep(0)


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(overload, "time", SimpleNamespace(monotonic=lambda: machine.now))
    monkeypatch.setattr(overload, "busy_seconds", machine.busy_seconds)
    monkeypatch.setattr(overload, "SAMPLE_SECONDS", 0.001)
    return machine


def guard(size=250):
    """One that is taking samples, and has no new room to allow for."""
    watching = Overload(lambda: size)
    watching.opened(open_room(people=0, bots=("easy",)))
    return watching


async def test_it_refuses_above_90_percent_until_below_80_and_logs_once_an_episode(machine, caplog):
    watching = guard()
    for share, refusing in (0.89, False), (0.91, True), (0.81, True), (0.79, False), (0.95, True):
        await machine.run(share)
        assert watching.refusing == metric("overloaded") == refusing
        assert metric("loop_busy_ratio") == pytest.approx(share)
    assert caplog.text.count("Refusing new rooms") == 1
    machine.step = 10
    await machine.run(0)
    await machine.run(1)
    assert caplog.text.count("Refusing new rooms") == 2


async def test_a_few_rooms_are_never_refused(machine):
    few = guard(size=249)
    await machine.run(1)
    assert not few.refusing


async def test_one_long_stall_is_no_overload(machine):
    many = guard()
    await machine.run(0.5)
    machine.step = 3600
    await machine.run(1, samples=1)
    assert not many.refusing


async def test_a_burst_counts_until_it_shows_in_the_load_or_closes_or_stays_idle(machine):
    def burst():
        rooms = []
        while not watching.refusing:
            rooms.append(open_room(ADA, BOB, people=2, speed=10))
            watching.opened(rooms[-1])
        return rooms

    watching = guard()
    await machine.run(0.7005)
    rooms = burst()
    assert len(rooms) == 200
    for room in rooms:
        watching.closed(room)
    assert not watching.refusing

    rooms = burst()
    await machine.run(0.7005)
    assert watching.refusing
    for room in rooms:
        begin_round(room)
    await machine.run(0.7005)
    assert len(burst()) == 200
    await machine.run(0.7005, samples=int(overload.EXPECTED_SECONDS / machine.step) + SAMPLES)
    assert not watching.refusing


async def test_an_overloaded_server_refuses_only_new_rooms(net, machine, monkeypatch):
    monkeypatch.setattr(overload, "LEAST_SIZE", 1)
    ada, bob = await net.client("ada"), await net.client("bob")
    code = await ada.create(people=3)
    await machine.run(1)
    before = metric("rooms_refused_total", limit="busy")
    for request in m.Create(RoomOptions()), m.Quick():
        refusal = await bob.refused(request)
        assert (refusal.code, refusal.fatal) == ("full", False)
        assert "too busy" in refusal.message
    assert metric("rooms_refused_total", limit="busy") == before + 2
    await bob.join(code)
    bob.cut()
    back = await net.client("bob", resume=bob.joined.token)
    assert (await back.next(m.Joined)).code == code
    await machine.run(0.5)
    assert await back.create() != code


@pytest.mark.usefixtures("data_dir")
async def test_an_overloaded_node_sends_rooms_to_a_fuller_one(net, machine, monkeypatch):
    machine.step = 1e-6
    monkeypatch.setattr(overload, "LEAST_SIZE", 1)
    monkeypatch.setattr(overload, "MOVE_SECONDS", 0.01)
    ports = free_port(), free_port()
    urls = [f"ws://127.0.0.1:{port}" for port in ports]
    nodes = zip(ports, urls, strict=True)
    await asyncio.gather(*(net.serve(store=True, port=port, public_url=url) for port, url in nodes))
    for port, speed in (ports[0], 60), (ports[1], 1), (ports[1], 1):
        owner = await net.client(port=port)
        await owner.send(m.Create(RoomOptions(people=2, speed=speed), stay=True))
        await owner.next(m.Joined)
    bob = await net.client("bob", ports[0])
    await bob.send(m.Browse())
    await until(lambda: any(isinstance(one, m.Rooms) and one.total == 3 for one in bob.heard))
    await bob.send(m.Create(RoomOptions()))
    assert (await bob.next(m.Redirect)).url == urls[1]


@pytest.mark.parametrize(("figures", "waited"), [(b"7 2500000000 9\n", 2.5), (b"", 0), (None, 0)])
def test_waiting_for_a_processor_counts_where_it_is_known(monkeypatch, tmp_path, figures, waited):
    if figures is not None:
        (tmp_path / "schedstat").write_bytes(figures)
    monkeypatch.setattr(overload, "_SCHEDULER_FIGURES", tmp_path / "schedstat")
    assert time.thread_time() + waited <= busy_seconds() <= time.thread_time() + waited
