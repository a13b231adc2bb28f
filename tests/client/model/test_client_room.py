import time

import pytest

from tailchase_client.model.client_room import ClientRoom
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.rooms import RoomOptions


def test_a_room_with_endless_seats_is_refused():
    with pytest.raises(MalformedError):
        ClientRoom(m.Joined("CODE", 1, "token", RoomOptions(people=10**12)), print, time.monotonic)
