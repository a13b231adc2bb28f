from rich.style import Style
from textual import events

from tests.screens import in_lobby, in_menu


async def test_page_keys_work_also_in_a_list_with_no_room(net):
    server = await net.serve()
    async with in_lobby(server.port) as ada:
        await ada.press("pagedown")
        await ada.see("High scores, ratings")
        await ada.pilot.resize_terminal(3, 3)
        await ada.press("pageup", "home", "pagedown")
        await ada.pilot.resize_terminal(80, 24)
        await ada.see("Play whoever else")


async def test_a_click_on_a_row_that_has_just_gone_does_nothing():
    async with in_menu() as ada:
        modes = ada.app.focused
        gone = Style.from_meta({"option": modes.option_count})
        modes.post_message(events.Click(modes, 1, 1, 0, 0, 1, False, False, False, style=gone))
        await ada.press("down")
        await ada.see("Grow for as long")
