import asyncio
import time

from msgspec.structs import replace

from tailchase_server.bots.roster import Roster
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.play.connected_bots import ConnectedBots
from tailchase_server.play.driver import RoomDriver
from tailchase_server.play.seat_controllers import SeatControllers
from tailchase_server.play.tick_loop import AiBudget
from tailchase_server.workers.pool import WorkerPool
from tailchase_shared.protocol.rooms import Phase
from tests.rooms import ADA, BOB, begin_round, copy_of, open_room, tick
from tests.wire import ENDLESS, PATIENCE


async def test_a_driver_takes_up_a_restored_room_in_mid_round():
    room = open_room(ADA, BOB, people=2, settings=ENDLESS, speed=60)
    room.policy = replace(room.policy, seat_held=0.2, show_plans=True)
    begin_round(room)
    tick(room)
    room.explain(ADA.id, (1,))
    room.drop(BOB.id, time.monotonic())
    copy, gone = copy_of(room), []
    async with BotFactory(WorkerPool()) as bots:
        controllers = SeatControllers(roster := Roster((), 500), ConnectedBots(0, roster), bots)
        driver = RoomDriver(
            copy, controllers, AiBudget(1), lambda _: None, lambda _, members: gone.extend(members)
        )
        driver.drain()
        await asyncio.wait_for(driver.run(), PATIENCE)
    assert (copy.phase, copy.match.champion, gone) == (Phase.FINISHED, 0, [BOB.id])
