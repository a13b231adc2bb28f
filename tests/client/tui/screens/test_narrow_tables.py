"""Tables in narrow terminals and with long names."""

import re
import shutil

from tailchase_client.storage import replay_library
from tailchase_client.tui.screens.replay_list import ReplayListScreen
from tailchase_client.tui.screens.scores import ScoresScreen
from tailchase_shared.protocol.messages import Scores
from tailchase_shared.protocol.scores import Rating
from tests.screens import REPLAYS, in_lobby, opened
from tests.wire import until


async def test_a_narrow_lobby_keeps_each_rooms_code_and_seats(net):
    server = await net.serve()
    code = await (await net.client("Wolfgang-Amadeus")).create(people=3, bots=("easy",) * 2)
    async with in_lobby(server.port) as ada:
        await ada.see("Watching")
        await ada.pilot.resize_terminal(40, 15)
        await until(lambda: re.search(rf"{code}  .*Wolf.*…  1/3", ada.text))


async def test_a_lobby_scrolled_with_the_wheel_stays_put_when_a_room_opens(net):
    server = await net.serve()
    for name in "bcd":
        await (await net.client(name)).create(people=2)
    async with in_lobby(server.port) as ada:
        await until(lambda: ada.text.count("1/2") == 3)
        await ada.pilot.resize_terminal(80, 10)
        ada.app.focused.scroll_end(animate=False)
        await until(lambda: ada.text.count("1/2") == 3 and "Quick match" not in ada.text)
        await (await net.client("e")).create(people=2)
        await until(lambda: ada.app.focused.option_count == 11)
        await ada.pilot.pause(0.05)
        assert "Quick match" not in ada.text


async def test_a_narrow_list_of_replays_shows_which_are_kept_and_heeds_explain():
    replay_library.kept_folder().mkdir(parents=True)
    shutil.copy(REPLAYS / "hunter.tailchase", replay_library.kept_folder())
    async with opened(lambda: ReplayListScreen(explain=True), size=(40, 15)) as ada:
        await ada.see("  kept")
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("Rounds")
        await ada.press("enter")
        await ada.see("hide AI")


async def test_narrow_scores_name_their_page_and_keep_a_rating_beside_its_name():
    scores = Scores(ratings=(Rating(name="Wolfgang-Amadeus", rank=1, rating=1234, matches=5),))
    async with opened(lambda: ScoresScreen("Scores", scores), size=(40, 15)) as ada:
        await ada.press("left")
        await ada.see("Recent matches")
        await ada.press("left")
        await ada.see("Wolfgang-Amadeus    1234")
