import pytest

from tailchase_client.storage.preferences import (
    Preferences,
    load_preferences,
    preferences_file,
    save_preference,
)
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.address import parse_address
from tests.screens import preferring

SAMPLE = '# mine\nname = "Zoë"\nkeys = "zqsd"\ntheme = "light"\nsize = "20x12"\nspeed = 10\n'
EXPECTED = Preferences(name="Zoë", keys="zqsd", theme="light", size="20x12", speed=10)


def write(data):
    preferences_file().parent.mkdir(parents=True, exist_ok=True)
    preferences_file().write_bytes(data if isinstance(data, bytes) else data.encode())


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE,
        "\ufeff" + SAMPLE.replace("\n", "\r\n"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("keys", "Keys").replace("zqsd", "ZQSD").replace("light", "Light"),
        SAMPLE.replace("20x12", "20×12").replace("10", '"10"').replace("zqsd", "\uff5aqsd"),
    ],
    ids=["plain", "bom and crlf", "utf-16", "letter case", "typed loosely"],
)
def test_the_file_is_read_however_it_was_saved_and_keeps_its_comments(data):
    write(data)
    assert load_preferences() == EXPECTED
    save_preference("keys", "wasd")
    save_preference("servers", ("example.org:8765",))
    assert (load_preferences().keys, load_preferences().name) == ("wasd", "Zoë")
    assert preferences_file().read_text(encoding="utf-8").startswith("# mine")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ('theme = "neon"', "theme in .*not one of"),
        ("speed = 0", "speed in "),
        ('size = "2x2"', "size in .*4x4"),
        ('keys = "wwsd"', "keys in .*four different"),
        ('name = "a\\u001bb"', "name in .*control"),
        ('servers = ["a b"]', "servers in "),
        ("sped = 3", "sped in .*Did you mean speed"),
        ('speed = 3\nname = "open', "line 2|end of document"),
        ("speed = 3\nSpeed = 4", "set twice"),
        (b'speed = 3\nname = "Zo\xeb"', "line 2"),
    ],
)
def test_a_wrong_value_names_its_place_and_is_never_overwritten(data, words):
    write(data)
    before = preferences_file().read_bytes()
    with pytest.raises(SettingsError, match=words):
        load_preferences()
    with pytest.raises(SettingsError):
        save_preference("motion", False)
    assert preferences_file().read_bytes() == before


def test_two_clients_keep_each_others_recent_servers():
    first, second = preferring(), preferring()
    first.remember(parse_address("one.example:1"))
    second.remember(parse_address("two.example:2"))
    assert load_preferences().servers == ("two.example:2", "one.example:1")
