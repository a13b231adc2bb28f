from tailchase_client.storage.preferences import (
    load_preferences,
    save_preference,
)
from tailchase_client.tui.screens.settings import SettingsScreen
from tests.screens import opened, preferring


async def test_the_settings_screen_saves_each_change():
    async with opened(SettingsScreen) as ada:
        await ada.press("enter", "ctrl+e", "ctrl+u", *"[/]x", "enter")
        await ada.see("[/]x")
        await ada.press("down", "right", "down", "right")
        assert ada.app.theme == "light"
        await ada.press("up", "enter", "ctrl+e", "ctrl+u", *"aaaa", "enter")
        await ada.see("four different keys")
    saved = load_preferences()
    assert (saved.name, saved.keys, saved.theme) == ("[/]x", "zqsd", "light")


async def test_keys_of_your_own_are_still_there_after_a_look_at_the_others():
    save_preference("keys", "8456")
    async with opened(SettingsScreen, store=preferring(keys="8456")) as ada:
        await ada.press("down", "right")
        await ada.see("WASD")
        await ada.press("left")
    assert load_preferences().keys == "8456"
