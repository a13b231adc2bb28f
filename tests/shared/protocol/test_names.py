import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.names import (
    MAX_NAME_WIDTH,
    clean_name,
    fit_name,
    name_key,
    printable,
)
from tailchase_shared.protocol.rooms import BotInfo

AWKWARD = "aＡ蛇ش👩❤ \t\n\x00\x1b\x85\xa0\u0301\u200d\u2028\u202e\ufe0f\ufb2c"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "name", ["Zoë", "Влад", "小蛇" * 4, "مريم", "می\u200cنا", "श्रेया", "뱀", "👩\u200d🚀", "[/]"]
)
def test_names_in_any_script_are_kept(name):
    assert clean_name(name) == name


@pytest.mark.parametrize("name", ["Mia\U0001fa77", "\U00031350", f"Rab {SCOTLAND}"], ids=ascii)
def test_regions_flags_and_characters_newer_than_python_are_kept(name):
    assert clean_name(name) == fit_name(name) == name


def test_a_name_has_one_form():
    assert clean_name("  Zoe\u0308 \u3000 B ") == "Zoë B"
    assert name_key("ＡＤＡ") == name_key("a\u200dda") != name_key("adá")
    assert name_key(f"Rab {SCOTLAND}") == name_key(f"Rab {SCOTLAND[0]}")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *((name, "control") for name in ("a\x1b[2J", "a\n", "a\x9b", "a\u202eb", "a\ud800")),
        *((name, "control") for name in ("a\u2065", "a\uffff", "a\U000e0200", "a\ue000")),
        *((name, "control") for name in ("a" + SCOTLAND[1:], SCOTLAND[:-1])),
        *((name, "16 letters") for name in ("x" * 17, "蛇" * 9, "a" + "\u0301" * 60)),
        *((name, "visible") for name in ("", "   ", "\u200d", "\u0301a", "\u3164", "\u2800")),
    ],
    ids=ascii,
)
def test_an_unusable_name_is_refused_with_the_reason(name, words):
    with pytest.raises(TailchaseError, match=words):
        clean_name(name)


@given(st.lists(st.sampled_from(AWKWARD), max_size=24).map("".join))
def test_any_text_comes_out_safe_and_narrow_enough(text):
    names = [fit_name(text)]
    with suppress(TailchaseError):
        names.append(clean_name(text))
    assert all(cell_len(name) <= MAX_NAME_WIDTH for name in names)
    assert "Cc" not in map(unicodedata.category, "".join([*names, printable(text)]))


def test_a_servers_text_loses_its_control_characters_at_any_depth():
    welcome = decode_from_server(encode(m.Welcome(1, "a\x1b", (BotInfo("b\x07", "c\r\n"),))))
    assert welcome == m.Welcome(1, "a\ufffd", (BotInfo("b\ufffd", "c\ufffd\ufffd"),))
