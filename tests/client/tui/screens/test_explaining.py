"""The reasoning overlay on the room screen, against a real server."""

from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_shared.game.settings import GameSettings
from tests.screens import in_room
from tests.wire import until

SMALL = GameSettings(width=11, height=11)


async def test_watching_keys_set_the_speed_step_and_explain_each_bot(net):
    server = await net.serve()
    options = {"people": 0, "bots": ("greedy", "classic"), "speed": 15, "seed": 4}
    async with in_room(server.port, seats=0, size=(120, 30), **options) as ada:
        await ada.ticks(1)
        await ada.press("plus", "plus", "minus")
        await ada.see("speed 30")
        await ada.press("p", "e")
        await ada.see("explored")
        await ada.see("Length over time")
        tick = ada.room.board.tick
        await ada.press("full_stop", "c")
        await ada.see(f"paused · tick {tick + 1} ")
        await ada.see("0-9 steps to food")
        await ada.press("e")
        await until(lambda: not server.lobby.rooms[0].explaining)


async def test_explain_says_why_it_shows_nothing_on_a_shared_server(net):
    server = await net.serve()
    async with in_room(server.port, people=2, bots=("greedy",), explain=True) as ada:
        await ada.see("plans stay hidden")


async def test_explaining_a_result_looks_back_and_lets_the_rematch_count(net):
    server = await net.serve(practice=True)
    options = {"settings": SMALL, "bots": ("greedy",), "speed": 4, "rounds": 1}
    async with in_room(server.port, **options) as ada:
        await ada.see("E explain AI")
        await ada.press("e")
        await ada.see("R recap")
        await ada.press("e")
        await ada.see("explored")
        assert isinstance(ada.app.screen, ReplayScreen)
        await ada.press("escape", "enter")
        await until(lambda: ada.room.state.match == 2)
        await ada.see("R recap")
        assert not server.lobby.rooms[0].match.explained


async def test_a_match_played_without_the_overlay_is_explained_afterwards(net):
    server = await net.serve(practice=True)
    options = {"settings": SMALL, "bots": ("greedy",), "speed": 4, "rounds": 1}
    async with in_room(server.port, **options) as ada:
        await ada.see("R recap")
        await ada.press("e")
        await ada.see("explored")
        assert not server.lobby.rooms[0].match.explained
