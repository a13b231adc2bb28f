import pytest

from tailchase_client.model.emotes import SHOWN_SECONDS, RecentEmotes, emote_keys
from tailchase_client.model.keys import LAYOUTS, steering_keys
from tailchase_shared.protocol.messages import Emoted


@pytest.mark.parametrize("layout", [*LAYOUTS, "8456", "0abc", "f123"])
@pytest.mark.parametrize("players", [1, 2])
def test_no_emote_key_steers(layout, players):
    keys = emote_keys(layout)
    assert not {*keys.send, keys.mute} & steering_keys(layout, players).keys()


def test_each_members_last_known_emote_is_shown_for_a_while():
    now = 0
    emotes = RecentEmotes(lambda: now)
    hello, oops, nice = (
        Emoted(1, "ada", "hello"),
        Emoted(2, "bob", "oops"),
        Emoted(1, "ada", "nice"),
    )
    emotes.add(hello)
    emotes.add(oops)
    now = 1
    emotes.add(nice)
    emotes.add(Emoted(2, "bob", "from a later server"))
    assert (emotes.shown, emotes.seconds_to_change) == ([nice, oops], SHOWN_SECONDS - 1)
    now = SHOWN_SECONDS
    assert emotes.shown == [nice]
    now += 1
    assert (emotes.shown, emotes.seconds_to_change) == ([], None)
