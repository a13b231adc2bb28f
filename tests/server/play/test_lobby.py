"""Finding, entering and leaving rooms, over real sockets."""

import pytest
from msgspec.structs import replace

from tailchase_server.play import broadcaster, listing, seat_controllers
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import ENDLESS, until, workers


def names(client):
    return [seat.name for seat in client.state.seats]


def listed(client):
    lists = [one for one in client.heard if isinstance(one, m.Rooms)]
    return (
        [(room.code, room.players, room.spectators) for room in lists[-1].rooms] if lists else None
    )


async def test_the_list_is_live_and_leaves_out_private_rooms(net):
    browser, ada, bob, cy = [await net.client(name) for name in ("di", "ada", "bob", "cy")]
    await browser.send(m.Browse())
    await bob.create(people=2, private=True)
    code = await ada.create(people=2)
    await cy.join(code.lower(), seats=0)
    await until(lambda: listed(browser) == [(code, ("ada",), 1)])
    await ada.send(m.Leave())
    await cy.socket.close()
    await until(lambda: listed(browser) == [])


async def test_the_list_names_people_before_bots(net):
    browser, ada = await net.client("di"), await net.client("ada")
    await browser.send(m.Browse())
    code = await ada.create(people=2, bots=("greedy",))
    await until(lambda: listed(browser) == [(code, ("ada", "greedy"), 0)])


async def test_guessing_codes_is_throttled_even_when_a_guess_is_right(net):
    owner, guesser, friend = [await net.client(name) for name in ("ada", "eve", "bob")]
    code = await owner.create(people=3, private=True)
    answers = [(await guesser.refused(m.Join(f"AAAA{n}"))).code for n in range(6)]
    assert answers == ["no_room"] * 5 + ["too_fast"]
    assert (await guesser.refused(m.Join(code))).code == "too_fast"
    await friend.join(code)


async def test_guessing_is_throttled_across_connections(net):
    answers = []
    for _ in range(14):
        guesser = await net.client("eve")
        answers += [(await guesser.refused(m.Join("AAAAA"))).code for _ in range(5)]
    assert answers[:60] == ["no_room"] * 60
    assert "too_fast" in answers[60:]


async def test_quick_match_pairs_two_people(net):
    await net.serve(timing={"start_timer": 60})
    ada, bob = await net.client(), await net.client("bob")
    await ada.send(m.Quick())
    await bob.send(m.Quick())
    await bob.phase("playing")
    assert sorted(names(bob)) == ["ada", "bob"]


async def test_quick_match_alone_ends_with_a_bot(net):
    ada = await net.client()
    await ada.send(m.Quick())
    await ada.phase("playing")
    assert [seat.member is None for seat in ada.state.seats] == [False, True]


async def test_an_idle_owner_does_not_block_the_start_and_bots_fill_the_seats(net):
    owner, bob = await net.client(), await net.client("bob")
    await bob.join(await owner.create(settings=ENDLESS, people=4, substitute="greedy"))
    assert (await bob.refused(m.Start())).code == "not_allowed"
    await bob.send(m.Ready())
    await bob.phase("playing")
    assert names(bob) == ["ada", "bob", "greedy", "greedy 2"]
    assert sorted(seat.colour for seat in bob.state.seats) == [0, 1, 2, 3]


async def test_the_owner_can_stop_the_timer_and_start_with_empty_seats(net):
    await net.serve(timing={"start_timer": 60})
    owner, bob = await net.client(), await net.client("bob")
    await bob.join(await owner.create(settings=ENDLESS, people=8))
    await bob.send(m.Ready())
    await owner.until(lambda: owner.state.wait_ms)
    await owner.send(m.Ready(False))
    await owner.phase("waiting", wait_ms=None)
    await owner.send(m.Start())
    await bob.phase("playing")
    assert len(bob.board.snakes) == 2


async def test_an_idle_player_does_not_block_a_rematch_and_a_newcomer_replaces_a_bot(net):
    ada, bob = await net.client(), await net.client("bob")
    small = GameSettings(width=11, height=11, max_ticks=30)
    code = await ada.create(settings=small, people=2, substitute="classic", speed=60, rounds=1)
    await ada.send(m.Start())
    await ada.phase("finished")
    await bob.join(code)
    await ada.send(m.Ready())
    await ada.until(lambda: ada.state.match == 2)
    assert [(seat.name, seat.colour) for seat in ada.state.seats] == [("ada", 0), ("bob", 2)]


async def test_a_spectator_joins_mid_match_and_may_wait_for_a_seat(net):
    ada, late = await net.client(), await net.client("bob")
    code = await ada.create(settings=ENDLESS, people=2, speed=60)
    await ada.send(m.Start())
    await ada.ticks(10)
    await late.join(code, seats=0)
    await late.ticks(70)
    await late.join(code)
    await late.until(lambda: names(late) == ["ada", "bob"])
    await late.send(m.Turn(Direction.UP))
    await late.ticks(3)
    assert [snake.heading for snake in late.board.snakes] == [Direction.RIGHT]


async def test_a_full_or_locked_room_says_so_and_leaves_you_where_you_were(net):
    ada, _ = await net.duel()
    cy = await net.client("cy")
    own = await cy.create(people=2)
    assert (await cy.refused(m.Join(ada.joined.code))).code == "full"
    await ada.send(m.Lock(True))
    await ada.phase("playing", locked=True)
    assert (await cy.refused(m.Join(ada.joined.code, seats=0))).code == "locked"
    assert net.server.lobby.find(own) is not None


async def test_a_kicked_player_cannot_walk_back_in(net):
    owner, eve = await net.client(), await net.client("eve", secret=b"e" * 32)
    code = await owner.create(people=3)
    await eve.join(code)
    assert (await eve.refused(m.Kick(owner.joined.member))).code == "not_allowed"
    await owner.send(m.Kick(eve.joined.member))
    assert (await eve.next(m.Left)).code == "kicked"
    renamed = await net.client("mallory", secret=b"e" * 32)
    reborn = await net.client("EVE", secret=b"n" * 32)
    for client in (eve, renamed, reborn):
        assert (await client.refused(m.Join(code, seats=0))).code == "kicked"
    resumed = await net.client("eve", resume=eve.joined.token)
    assert (await resumed.next(m.Left)).code == "seat_gone"
    await (await net.client("classmate", secret=b"c" * 32)).join(code)


@pytest.mark.parametrize("way", ["leave", "close"])
async def test_leaving_forfeits_at_once_and_ownership_passes_on(net, way):
    ada, bob = await net.duel()
    await (ada.send(m.Leave()) if way == "leave" else ada.socket.close())
    await bob.phase("finished", owner=bob.joined.member, champion=1)
    assert bob.board.snakes[0].death.cause == Cause.LEFT
    await (await net.client("cy")).join(bob.joined.code)


async def test_a_stand_in_steers_until_the_player_is_back(net):
    ada, bob = await net.duel()
    ada.cut()
    await bob.until(lambda: bob.state.seats[0].stand_in and bob.board.snakes[0].score > 0)
    back = await net.client(resume=ada.joined.token)
    await back.phase("playing")
    assert (back.joined.member, names(back)) == (ada.joined.member, ["ada", "bob"])
    await back.ticks(2)
    turn = Direction((back.board.snakes[0].heading + 1) % 4)
    await back.send(m.Turn(turn))
    await bob.until(lambda: bob.board.snakes[0].heading == turn and not bob.state.seats[0].stand_in)


async def test_a_turn_sent_before_the_stand_in_has_gone_is_played(net):
    server = await net.serve()
    ada = await net.client()
    room = server.lobby.find(await ada.create(settings=ENDLESS, speed=60))
    await ada.ticks(1)
    ada.cut()
    await until(lambda: room.seats[0].performance.stand_in_seconds)
    # No tick may fall between her return and her key.
    room.paused = True
    back = await net.client(resume=ada.joined.token)
    await back.until(lambda: back.board)
    turn = Direction((back.board.snakes[0].heading + 1) % 4)
    await back.send(m.Pause(False), m.Turn(turn))
    await back.until(lambda: back.board.snakes[0].heading == turn)


async def test_stand_ins_beyond_their_allowance_steer_without_a_worker(net, monkeypatch):
    monkeypatch.setattr(seat_controllers, "STAND_IN_MOVES_PER_SECOND", 0)
    ada, bob = await net.duel(settings=replace(ENDLESS, width=20, wrap=False), speed=30)
    await bob.send(m.Turn(Direction.UP))
    ada.cut()
    await bob.ticks(20)
    assert (bob.state.round, bob.board.snakes[0].alive, workers()) == (1, True, [])


async def test_toggling_ready_does_not_flood_the_room(net, monkeypatch):
    monkeypatch.setattr(broadcaster, "_STATE_GAP_SECONDS", 60)
    await net.serve(timing={"start_timer": 60})
    ada, bob = await net.client(), await net.client("bob")
    await bob.join(await ada.create(people=2), seats=0)
    for ready in (True, False) * 5:
        await ada.send(m.Ready(ready))
        await ada.settle()
    await bob.settle()
    assert sum(isinstance(one, m.RoomState) for one in bob.heard) == 1


async def test_a_new_socket_takes_the_seat_from_a_half_open_one(net):
    ada, bob = await net.duel()
    back = await net.client(resume=ada.joined.token)
    assert (await ada.next(m.Error)).code == "replaced"
    await ada.reader
    await back.ticks(10)
    assert [(seat.name, seat.stand_in) for seat in bob.state.seats] == [("ada", 0), ("bob", 0)]


async def test_a_seat_is_not_held_for_ever_and_the_empty_room_is_freed(net):
    server = await net.serve(timing={"seat_held": 0.1})
    ada, bob = await net.duel()
    ada.cut()
    await bob.phase("finished", champion=1)
    bob.cut()
    await until(lambda: not server.lobby.rooms)
    late = await net.client(resume=bob.joined.token)
    assert (await late.next(m.Left)).code == "seat_gone"


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ({"max_rooms": 2}, "limit of 2 rooms"),
        ({"max_rooms_per_address": 2}, "Your address"),
        ({"max_rooms_per_client": 2}, "You have your limit"),
        ({"max_bots": 2}, "no AI time"),
    ],
)
async def test_room_limits(net, limit, words):
    await net.serve(**limit)
    clients = [await net.client(secret=b"s" * 32) for _ in range(3)]
    for client in clients[:2]:
        await client.create(people=2, bots=("easy",))
    refusal = await clients[2].refused(m.Create(RoomOptions(people=2, bots=("easy",))))
    assert (refusal.code, words in refusal.message) == ("full", True)
    await clients[0].socket.close()
    await clients[2].create(people=2, bots=("easy",))


@pytest.mark.parametrize("limit", ["max_rooms_per_client", "max_rooms_per_address"])
async def test_only_rooms_that_you_still_own_count_against_you(net, limit):
    await net.serve(**{limit: 1}, trusted_proxy=("127.0.0.1",))
    ada = await net.client(secret=b"a" * 32)
    squatter = await net.dial(additional_headers={"X-Forwarded-For": "192.0.2.1"})
    await squatter.send(m.Hello(1, "eve"))
    await squatter.join(await ada.create(people=2), seats=0)
    for _ in range(2):
        await ada.create(people=2)
    assert len(net.server.lobby.rooms) == 2


async def test_kicking_a_namesake_bars_nobody_who_is_in_the_room(net):
    ada, namesake = await net.client(), await net.client()
    code = await ada.create(seats=0, people=2)
    await namesake.join(code)
    await ada.send(m.Kick(namesake.joined.member))
    await ada.join(code)


async def test_a_bot_in_a_fast_room_counts_for_more(net):
    await net.serve(max_bots=5)
    ada = await net.client()
    assert (
        await ada.refused(m.Create(RoomOptions(people=2, bots=("easy",), speed=60)))
    ).code == "full"
    await ada.create(people=2, bots=("easy",), speed=50)


async def test_browsers_beyond_one_batch_get_the_list_too(net, monkeypatch):
    monkeypatch.setattr(listing, "_SENDS_AT_ONCE", 2)
    monkeypatch.setattr(listing, "_GAP_SECONDS", 0.01)
    browsers = [await net.client() for _ in range(5)]
    for browser in browsers:
        await browser.send(m.Browse())
        await browser.next(m.Rooms)
    code = await (await net.client()).create(people=2)
    await until(lambda: all(listed(browser) == [(code, ("ada",), 0)] for browser in browsers))


async def test_ai_only_rooms_leave_bots_for_people(net):
    await net.serve(max_bots=4)
    ada, bob = await net.client(), await net.client("bob")
    await ada.create(seats=0, people=0, bots=("easy", "easy"))
    assert (await bob.refused(m.Create(RoomOptions(people=0, bots=("easy",)), 0))).code == "full"
    await bob.create(bots=("easy", "easy"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (RoomOptions(speed=61), "from 1 to 60"),
        (RoomOptions(people=0), "number of snakes"),
        (RoomOptions(people=8, bots=("easy",)), "number of snakes"),
        (RoomOptions(GameSettings(width=4, height=4), people=4), "fits"),
        (RoomOptions(GameSettings(width=10**9)), "size must be"),
        (RoomOptions(GameSettings(rules="chess")), "no rules called"),
        (RoomOptions(bots=("filler",)), "filler cannot play"),
        (RoomOptions(seed=-1), "seed"),
    ],
)
async def test_unplayable_options_are_refused_with_the_reason(net, options, words):
    refusal = await (await net.client()).refused(m.Create(options))
    assert (refusal.code, refusal.fatal) == ("settings", False)
    assert words in refusal.message


async def test_quick_match_pairs_nobody_with_a_player_who_has_dropped(net):
    server = await net.serve(timing={"start_timer": 60})
    ada, bob = await net.client(), await net.client("bob")
    await ada.send(m.Quick())
    room = server.lobby.find((await ada.next(m.Joined)).code)
    ada.cut()
    await until(lambda: room.held_until)
    await bob.send(m.Quick())
    assert (await bob.next(m.Joined)).code != room.code


async def test_a_client_is_kept_out_of_rules_that_it_does_not_know(net, monkeypatch):
    monkeypatch.setitem(RULE_SETS, "sprint", RULE_SETS["race"])
    new, old = await net.client(rules=tuple(RULE_SETS)), await net.client("bob")
    code = await new.create(settings=GameSettings("sprint"), people=2)
    for request, name in ((m.Join(code, 0), "join"), (m.Create(new.joined.options), "create")):
        error = await old.refused(request)
        assert (error.code, error.fatal, error.request) == ("version", False, name)
    assert (await old.refused(m.Turn(Direction.UP))).request == "turn"


async def test_a_room_whose_bots_would_not_get_their_floor_is_refused(net):
    await net.serve(workers=1)
    heavy = RoomOptions(ENDLESS, people=2, bots=("brutal",) * 6, speed=60)
    ada, bob = await net.client(), await net.client("bob")
    await ada.send(m.Create(heavy))
    await ada.next(m.Joined)
    refusal = await bob.refused(m.Create(heavy))
    assert (refusal.code, "full strength" in refusal.message) == ("full", True)
    await bob.create(settings=ENDLESS, people=2, bots=heavy.bots)
