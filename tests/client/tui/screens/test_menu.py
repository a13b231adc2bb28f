"""The menu, and the way from it to a server."""

import socket

import pytest

from tailchase_client.storage.preferences import load_preferences, preferences_file
from tailchase_client.storage.puzzle_progress import save_blunder
from tailchase_shared.files import data_folder
from tests.puzzles import at_a_wall
from tests.screens import in_menu

ONLINE = ["down", "down", "enter", "down", "down"]


async def test_the_mouse_works_in_the_menu():
    async with in_menu() as ada:
        await ada.click("Race")
        await ada.see("● Race")
        await ada.click("Easy")
        await ada.click("‹ Normal ›")
        await ada.see("‹ Easy ›")
        await ada.click("Settings")
        await ada.click("Difficulty")
        await ada.see("A fair fight")
    assert load_preferences().difficulty == "normal"


@pytest.mark.parametrize("size", [(40, 15), (60, 18)])
async def test_a_small_terminal_shows_whatever_is_chosen_and_its_note(size):
    async with in_menu(size) as ada:
        await ada.press("right", "tab")
        for words in ("● Race", "First to 20 food", "‹ Easy ›", "Notices food late"):
            await ada.see(words)
        await ada.press("tab", "end")
        await ada.see("Settings")
        await ada.press("enter")
        await ada.see("Enter changes it.")
        await ada.press("end")
        await ada.see("0 remembered")
        await ada.see("servers you joined")


async def test_an_address_that_fails_can_be_mended_and_a_password_tried_again(net):
    server = await net.serve(password="sesame")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        wrong = str(deaf.getsockname()[1])
        async with in_menu(servers=(f"127.0.0.1:{wrong}",)) as ada:
            await ada.press(*ONLINE, "enter")
            await ada.see("The server's address")
            await ada.press("enter")
            await ada.see("no server is listening")
            await ada.press(*["backspace"] * len(wrong), *str(server.port), "enter")
            await ada.see("asks for a password")
            await ada.press("x", "enter")
            await ada.see("That password is wrong.")
            await ada.press(*"sesame", "enter")
            await ada.see("No public rooms yet")


async def test_escape_gives_up_on_a_server_that_does_not_answer():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        async with in_menu(servers=(f"127.0.0.1:{mute.getsockname()[1]}",)) as ada:
            await ada.press(*ONLINE, "enter")
            await ada.see("The server's address")
            await ada.press("enter")
            await ada.see("Esc cancel")
            await ada.press("escape")
            await ada.see("Esc back")
            await ada.press("escape")
            await ada.see("Esc quit")
            await ada.press("end", "enter")
            await ada.see("Theme")


async def test_a_password_from_the_command_line_is_not_asked_for_again(net):
    server = await net.serve(password="sesame")
    async with in_menu(password="sesame", servers=(f"127.0.0.1:{server.port}",)) as ada:
        await ada.press(*ONLINE, "enter")
        await ada.see("The server's address")
        await ada.press("enter")
        await ada.see("No public rooms yet")


async def test_choices_are_remembered_outside_the_settings_until_a_setting_changes():
    async with in_menu() as ada:
        await ada.press("right", "tab", "right", "down", "down", "right")
        await ada.see("‹ Normal ›")
        options = ada.app.screen._room_options()
    assert (options.settings.rules, options.bots) == ("race", ("normal",))
    assert options.settings.walls
    assert not preferences_file().exists()
    async with in_menu() as ada:
        assert ada.app.screen._room_options() == options
    async with in_menu(difficulty="hard") as ada:
        await ada.see("‹ Hard ›")
        await ada.see("● Race")


@pytest.mark.parametrize(
    "data", [b"\xff{", b"[]", b'{"opponent": {"default": "Easy", "chosen": "Retired"}}']
)
async def test_choices_that_cannot_be_used_give_the_defaults(data):
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / "menu.json").write_bytes(data)
    async with in_menu() as ada:
        await ada.see("‹ Easy ›")


async def test_food_grows_with_the_snakes_unless_it_is_chosen():
    async with in_menu() as ada:
        menu = ada.app.screen
        assert menu._room_options().settings.food == 1
        await ada.press("end", "up", "up", "enter", "down", "tab", "left")
        assert (menu._room_options().snakes, menu._room_options().settings.food) == (8, 4)
        await ada.press("end", "right", "right")
        assert menu._room_options().settings.food == 2


async def test_battlesnake_brings_its_own_size_and_only_the_options_that_it_heeds():
    async with in_menu() as ada:
        await ada.press("right", "right", "tab", "down", "right", "right")
        await ada.see("‹ Constrictor ›")
        settings = ada.app.screen._room_options().settings
        assert (settings.rules, settings.size) == ("battlesnake-constrictor", "11x11")
        assert "Food" not in ada.text


async def test_a_submenu_shows_its_modes_in_advance_and_leads_back():
    async with in_menu() as ada:
        await ada.press("down", "down")
        await ada.see("Host a game")
        await ada.press("enter", "tab")
        await ada.see("‹ Back")
        assert ada.app.screen._room_options().people == 2
        await ada.press("escape")
        await ada.see("At one keyboard, on your network")
        await ada.click("Watch...")
        await ada.click("‹ Back")
        await ada.see("See bots play")


async def test_only_a_game_alone_speeds_up():
    async with in_menu() as ada:
        await ada.press("down", "tab", "end", "right")
        assert ada.app.screen._room_options().speed_up
        await ada.press("tab", "home")
        assert not ada.app.screen._room_options().speed_up


async def test_puzzles_open_as_chosen_and_their_badge_follows(data_dir):
    await save_blunder(at_a_wall(), pytest.fail)
    async with in_menu() as ada:
        await ada.see("1 new blunder")
        await ada.press(*["down"] * 4, "tab", "left")
        await ada.see("‹ Your blunders ›")
        await ada.press("enter")
        await ada.see("Find a move")
        await ada.press("right")
        await ada.see("1 of 1 solved")
        await ada.press("escape")
        await ada.see(" 1 solved")
        await ada.press("tab", "down", "enter")
        await ada.see("How snake bots think")
        await ada.press("escape", "up", "up", "enter")
        await ada.see("Par")


async def test_the_help_explains_the_hunters_figures():
    async with in_menu(size=(100, 50)) as ada:
        await ada.press("question_mark")
        await ada.see("Steer with")
        await ada.press("end")
        for words in ("% to win", "% at best", "not sure", "depth, nodes"):
            await ada.see(words)
