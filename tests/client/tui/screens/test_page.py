"""Screens that open and close at the same moment."""

from tailchase_client.tui.screens.settings import SettingsScreen
from tests.screens import in_lobby, in_menu


async def test_a_page_that_closes_as_it_opens_another_takes_nothing_else_along():
    async with in_menu() as ada:
        await ada.press("end", "enter")
        await ada.see("Enter changes it.")
        page = ada.app.screen

        async def close_and_open():
            page.action_back()
            await page.open(SettingsScreen())

        page.attempt(close_and_open)
        await ada.see("Play against the AI")
        await ada.press("home")
        await ada.see("First to three")


async def test_help_asked_for_on_the_way_into_a_room_is_not_left_beneath_it(net):
    server = await net.serve(timing={"start_timer": 600})
    async with in_lobby(server.port) as ada:
        lobby = ada.app.screen
        lobby.action_quick()
        ada.app.action_help()
        await ada.see("Nobody else is here yet")
        assert ada.app.screen_stack[-2] is lobby


async def test_closing_the_help_just_as_the_match_starts_keeps_the_match(net):
    server = await net.serve(timing={"first_countdown": 600})
    bob = await net.client("bob")
    code = await bob.create(people=3)
    async with in_lobby(server.port) as ada:
        await ada.press("j", *code, "enter")
        await ada.see("Waiting for players")
        room_screen = ada.app.screen
        await ada.press("question_mark")
        await ada.see("Watching and replays")
        help_screen = ada.app.screen

        def escape_at_the_start(news):
            if ada.room.is_steering and help_screen.is_active:
                room_screen.call_later(help_screen.action_back)

        ada.session.listeners.append(escape_at_the_start)
        await (await net.client("cy")).join(code)
        await ada.see("YOU")
        await ada.press("up")
        assert ada.app.screen is room_screen
