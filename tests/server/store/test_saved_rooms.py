"""Who may take a saved room, and whose writes count."""

import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from tailchase_server.store import saved_rooms
from tailchase_server.store.directory import enrol, heartbeat
from tailchase_server.store.filing import file_result
from tailchase_server.store.messages import SILENCE_SECONDS, Heartbeat, Status
from tailchase_server.store.results import StoreError
from tailchase_server.store.room_messages import (
    KEEP_SECONDS,
    PINNED_SECONDS,
    Checkpoint,
    Elsewhere,
    FindRooms,
    FindSeat,
    KeepRooms,
    NotYet,
    Process,
    ReadCodes,
    Taken,
    TooNew,
    Wanted,
)
from tailchase_server.store.schema import matches, nodes
from tailchase_server.store.schema import saved_rooms as rooms
from tests.stores import person, result

ONE, TWO = Process("first", "ws://one:1"), Process("second", "ws://two:2")
PLAYER = b"a player's hash"
ROOM = Checkpoint("id", "BBBBBC", ONE, 5, 1, b"state", match="key", players=PLAYER.hex())
ON_ONE = Elsewhere(ROOM.code, ONE.address)


def report(database, *processes):
    for one in processes:
        heartbeat(database, Heartbeat(enrol(database, one.address), one.run, Status(), first=True))


def wait(database, seconds):
    with database.writing() as db:
        db.execute(nodes.update().values(seen_at=nodes.c.seen_at - seconds))
        db.execute(rooms.update().values(kept_at=rooms.c.kept_at - seconds))


def save(database, **changes):
    saved_rooms.save(database, [replace(ROOM, **changes)])


def take(database, asker, *, serial=1, space=1, **changes):
    wanted = replace(Wanted(ROOM.id, token=PLAYER), **changes)
    request = FindRooms(asker, serial, 1, space, (wanted,))
    foreseen = saved_rooms.locate(database, request)
    assert saved_rooms.take(database, request) == foreseen
    return foreseen[0]


def taken(state=ROOM.state, *, exact=False, contested=False):
    return Taken(ROOM.id, ROOM.code, state, exact, contested)


def test_only_a_player_takes_a_room_from_a_silent_node_and_its_writes_then_fail(database):
    report(database, ONE, TWO)
    save(database)
    assert take(database, TWO) == take(database, TWO, id="", code=ROOM.code) == ON_ONE
    wait(database, SILENCE_SECONDS)
    assert take(database, TWO, token=b"a spectator's") == NotYet()
    # They may have left the room, which would not have stopped it.
    assert take(database, TWO, token=None, identity=PLAYER) == NotYet()
    assert saved_rooms.find_seat(database, FindSeat(TWO.run, PLAYER)) == ""
    assert take(database, TWO, space=0) == NotYet()
    assert take(database, TWO) == taken(contested=True)

    report(database, ONE, TWO)
    save(database, serial=99, state=None)
    assert saved_rooms.keep(database, KeepRooms(ONE.run, (ROOM.id, "never saved"))) == [ROOM.id]
    assert saved_rooms.keep(database, KeepRooms(TWO.run, (ROOM.id,))) == []
    assert take(database, ONE) == Elsewhere(ROOM.code, TWO.address)
    # The answer may have been lost.
    assert take(database, TWO) == taken()


def test_an_identity_will_do_once_the_node_has_restarted(database):
    save(database)
    report(database, Process("again", ONE.address), TWO)
    assert saved_rooms.find_seat(database, FindSeat(TWO.run, PLAYER)) == ROOM.code
    assert take(database, TWO, token=None, identity=b"a stranger's") == NotYet()
    assert take(database, TWO, token=None, identity=PLAYER) == taken(contested=True)


def test_a_single_server_takes_only_its_own_rooms_and_released_ones(database):
    save(database)
    assert take(database, TWO) is None
    again = Process("again", ONE.address)
    assert take(database, again, token=None) == taken()
    save(database, process=again, released=True)
    assert take(database, TWO, token=None) == taken(exact=True)


def test_a_server_takes_no_more_rooms_at_once_than_it_has_space_for(database):
    saved_rooms.save(database, [replace(ROOM, id=name, released=True) for name in "abc"])
    request = FindRooms(TWO, 1, 1, 2, tuple(map(Wanted, "aaxbca")))
    kinds = list(map(type, saved_rooms.take(database, request)))
    assert kinds == [Taken, Taken, type(None), Taken, NotYet, Taken]
    assert saved_rooms.keep(database, KeepRooms(TWO.run, ("a", "b", "c"))) == ["c"]


def test_a_first_release_players_room_waits_for_its_own_node(database):
    report(database, ONE, TWO)
    save(database, pinned=True, released=True)
    assert take(database, TWO) == NotYet()
    report(database, Process("again", ONE.address))
    assert take(database, TWO) == ON_ONE
    wait(database, PINNED_SECONDS)
    assert take(database, TWO) == taken(exact=True)


def test_a_late_checkpoint_neither_replaces_a_newer_one_nor_reopens_a_room(database):
    save(database)
    save(database, serial=4, state=b"older")
    assert take(database, ONE, serial=6) == taken()
    save(database, serial=8, state=None)
    save(database, serial=7)
    assert take(database, ONE) is None


def test_a_search_for_a_servers_own_room_does_not_outdate_its_closing(database):
    save(database)
    take(database, ONE, serial=7)
    save(database, serial=6, state=None)
    assert take(database, ONE) is None


def test_a_room_expires_unless_it_is_kept_and_a_newer_one_is_left_alone(database):
    saved_rooms.save(database, [ROOM, replace(ROOM, id="new", code="DDDDDC", format=2)])
    assert take(database, ONE, id="new") == TooNew("new", "DDDDDC", 2)
    assert saved_rooms.read_codes(database, ReadCodes(5, "")) == []
    wait(database, KEEP_SECONDS - 60)
    saved_rooms.keep(database, KeepRooms(ONE.run, ("new",)))
    wait(database, 60)
    assert take(database, ONE) is None
    seats = [saved_rooms.find_seat(database, FindSeat(one.run, PLAYER)) for one in (ONE, TWO)]
    assert seats == ["", "DDDDDC"]
    assert saved_rooms.read_codes(database, ReadCodes(6, "C")) == ["DDDDDC"]
    saved_rooms.keep(database, KeepRooms(ONE.run, ()))
    with database.reading() as db:
        assert list(db.scalars(sa.select(rooms.c.id))) == ["new"]


@pytest.mark.parametrize("finishes", [True, False])
def test_a_result_waits_while_its_match_is_played_again_and_counts_once(database, finishes):
    def ended(process, winner, loser):
        after = replace(ROOM, process=process, serial=6, state=b"after", match="")
        return replace(result(person(winner), person(loser, 2), room=after), key=ROOM.match)

    report(database, ONE, TWO)
    save(database)
    wait(database, SILENCE_SECONDS)
    take(database, TWO)
    late = ended(ONE, "ada", "bob")
    with pytest.raises(StoreError, match="again"):
        file_result(database, late)
    if finishes:
        first = file_result(database, ended(TWO, "bob", "ada"))
        assert file_result(database, late) == first
        assert take(database, TWO) == taken(b"after")
    else:
        save(database, process=TWO, state=None, match="")
        file_result(database, late)
    with database.reading() as db:
        assert list(db.scalars(sa.select(matches.c.key))) == [ROOM.match]
