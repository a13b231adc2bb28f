"""What a client is told when it enters its room or comes back, or when the options change."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from tailchase_server.play.broadcaster import Broadcaster
from tailchase_server.play.client import Client, Interruption
from tailchase_server.room.room import Room
from tailchase_server.room.views import room_state
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.messages import Configured, Joined, Notice
from tailchase_shared.protocol.rooms import Phase, RoomOptions


def show_room(client: Client, room: Room, broadcaster: Broadcaster) -> None:
    """Tell a client which room it is in, and how things stand there."""
    interruption, client.interruption = client.interruption, None
    client.send(Joined(room.code, client.id, client.token, room.options))
    if interruption is Interruption.CRASH:
        # It may have seen more of the round than was saved. A change of round makes it drop its
        # board, and record the next afresh.
        client.send(replace(room_state(room, time.monotonic()), round=0))
    broadcaster.catch_up(client)
    if client.first_release and room.on_hold:
        # It cannot show the hold, and shows a notice for some seconds whatever happens next.
        client.send(Notice("The server was interrupted. Play goes on once everyone is back."))
    elif interruption is not None:
        client.send(Notice(_what_happens_after(interruption, room)))
    last, match = client.result, room.match
    if last and match and (last.code, last.match) == (room.code, match.number):
        client.send(last)


def show_options(clients: Iterable[Client], options: RoomOptions) -> None:
    frame, settings = encode(Configured(options)), options.settings
    notice = f"The next match is {settings.rules} on {settings.size}, at speed {options.speed}."
    for client in clients:
        client.deliver(frame)
        if client.first_release:
            client.send(Notice(notice))


def _what_happens_after(interruption: Interruption, room: Room) -> str:
    if room.board is None or room.between_matches or room.phase is Phase.ROUND_OVER:
        return "The server was interrupted, and has kept your room."
    if interruption is Interruption.STOP:
        return "The server was interrupted. The round goes on from where it stopped."
    if room.board.tick == 0:
        return "The server went down, so this round is played again."
    return "The server went down. The round goes on from where it was last saved."
