"""Matches over real sockets."""

import asyncio
import logging

import pytest

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.wire import ENDLESS, until, workers

UP, RIGHT, DOWN, LEFT = Direction
SMALL = GameSettings(width=11, height=11, max_ticks=120)


def played_here(settings, bots, seed):
    game = Game(settings, len(bots), seed)
    board, diffs = game.board, []
    players = [built_in(name).create(board, i, game.bot_seed(i)) for i, name in enumerate(bots)]
    while board.outcome is None:
        moves = [
            bot.decide(board, Limits()).move if snake.alive else None
            for bot, snake in zip(players, board.snakes, strict=True)
        ]
        diffs.append(game.advance(moves))
    return diffs


async def test_an_idle_player_loses_three_rounds_and_the_tally_survives_a_rematch(net):
    ada = await net.client()
    await ada.create(settings=SMALL, bots=("classic",), speed=60, seed=1)
    await ada.phase("finished")
    assert [(seat.name, seat.wins) for seat in ada.state.seats] == [("ada", 0), ("classic", 3)]
    assert (ada.state.champion, ada.board.snakes[0].death.cause) == (1, Cause.WALL)
    await ada.send(m.Ready())
    await ada.phase("finished", match=2)
    assert [(seat.colour, seat.tally) for seat in ada.state.seats] == [(0, 0), (1, 2)]


async def test_two_idle_players_do_not_draw_for_ever(net):
    ada, bob = await net.client(), await net.client("bob")
    await bob.join(await ada.create(settings=GameSettings(width=8, height=8), people=2, speed=60))
    await bob.phase("finished")
    assert (bob.state.champion, bob.state.round) == (None, 5)


async def test_the_last_key_of_the_countdown_is_the_first_move(net):
    await net.serve(timing={"first_countdown": 0.5})
    ada = await net.client()
    await ada.create(settings=ENDLESS, speed=60)
    await ada.phase("countdown")
    await ada.send(m.Turn(UP), m.Turn(DOWN), m.Turn(LEFT))
    await ada.ticks(3)
    assert [diff.moves[0] for diff in ada.diffs[:3]] == [DOWN, DOWN, DOWN]


async def test_two_people_at_one_keyboard_steer_their_own_snakes(net):
    both = await net.client()
    await both.create(seats=2, settings=ENDLESS, people=2, speed=60)
    await both.ticks(1)
    await both.send(m.Turn(UP), m.Turn(DOWN, player=1))
    await both.until(lambda: [snake.heading for snake in both.board.snakes] == [UP, DOWN])
    assert [seat.name for seat in both.state.seats] == ["ada", "ada 2"]


async def test_only_someone_playing_alone_can_pause(net):
    ada, _ = await net.duel()
    assert (await ada.refused(m.Pause(True))).code == "not_allowed"
    cy = await net.client("cy")
    await cy.create(settings=ENDLESS, speed=60)
    await cy.ticks(1)
    await cy.send(m.Pause(True))
    await cy.phase("playing", paused=True)
    tick = cy.board.tick
    await ada.ticks(10)
    assert cy.board.tick == tick
    await cy.send(m.Pause(False))
    await cy.ticks(2)


async def test_a_pause_ends_when_its_player_leaves_someone_waiting(net):
    ada, bob = await net.client(), await net.client("bob")
    code = await ada.create(settings=ENDLESS, people=2, speed=60)
    await ada.send(m.Start())
    await ada.ticks(1)
    await ada.send(m.Pause(True))
    await bob.join(code)
    await bob.phase("playing", paused=True)
    await ada.send(m.Leave())
    await bob.phase("finished", paused=False)


async def test_a_room_that_has_starts_for_four_has_them_for_three(net):
    cramped = GameSettings(width=4, height=5, start_length=1, wrap=True, walls=(8,))
    with pytest.raises(SettingsError):
        Game(cramped, 3, 0)
    ada = await net.client()
    await ada.create(settings=cramped, people=2, bots=("easy", "easy"), speed=60)
    await ada.send(m.Start())
    await ada.ticks(1)
    assert len(ada.board.snakes) == 3


async def test_a_solo_game_can_speed_up(net):
    ada = await net.client()
    crowded = GameSettings(width=14, height=5, food=100)
    await ada.create(settings=crowded, speed=40, speed_up=True)
    await ada.phase("finished")
    assert ada.state.speed == 40 + ada.board.snakes[0].score // 3 > 40


@pytest.mark.parametrize("bots", [("classic", "easy", "greedy"), ("greedy",)])
async def test_a_seed_gives_the_same_match_in_a_room_as_anywhere(net, bots):
    watcher = await net.client()
    await watcher.create(seats=0, settings=SMALL, people=0, bots=bots, speed=1000, seed=7)
    await watcher.until(lambda: watcher.state and watcher.state.match > 1)
    expected = played_here(SMALL, bots, 7)
    assert watcher.diffs[: len(expected)] == expected


async def test_a_killed_worker_is_replaced_and_the_match_is_unchanged(net):
    watcher, settings = await net.client(), GameSettings(width=8, height=8)
    await watcher.create(seats=0, settings=settings, people=0, bots=("classic",), speed=300, seed=2)
    await watcher.ticks(20)
    (worker,) = workers()
    worker.kill()
    await watcher.ticks(100)
    assert watcher.diffs[:120] == played_here(settings, ("classic",), 2)[:120]


async def test_a_bot_that_is_stuck_delays_no_tick_and_is_replaced(net):
    (await net.serve()).pool.hang_seconds = 0.5
    ada = await net.client()
    await ada.create(settings=ENDLESS, bots=("greedy",), speed=60)
    await ada.ticks(5)
    (worker,) = workers()
    worker.suspend()
    await ada.until(lambda: ada.state.seats[1].faults >= 10)
    assert ada.board.snakes[1].alive
    assert ada.state.seats[1].fault == ()
    await until(lambda: not worker.is_running() and workers())


async def test_the_owner_pauses_steps_and_sets_the_speed_of_an_ai_room(net):
    owner, guest = await net.client(), await net.client("bob")
    code = await owner.create(seats=0, people=0, bots=("classic",), speed=100)
    await guest.join(code, seats=0)
    for request in (m.Pause(True), m.Step(), m.Speed(5)):
        assert (await guest.refused(request)).code == "not_allowed"
    assert (await owner.refused(m.Speed(1001))).code == "settings"
    await owner.ticks(1)
    await owner.send(m.Pause(True))
    await owner.phase("playing", paused=True)
    await owner.send(m.Explain((0,)))
    tick = (await owner.next(m.Reasoning)).explanation.tick
    assert tick == owner.board.tick
    await owner.send(m.Step())
    await guest.until(lambda: guest.board.tick > tick)
    await asyncio.sleep(0.1)
    assert guest.board.tick == tick + 1
    await owner.send(m.Speed(1000), m.Pause(False))
    await guest.ticks(200)
    assert any(isinstance(one, m.Ticks) and len(one.diffs) > 1 for one in guest.heard)
    assert not any(isinstance(one, m.Reasoning) for one in guest.heard)


async def test_each_path_shown_starts_with_the_move_then_played(net):
    watcher, bots = await net.client(), ("classic", "greedy", "easy")
    await watcher.create(seats=0, people=0, bots=bots, speed=60, seed=3)
    await watcher.send(m.Explain((0, 1, 2)))
    await watcher.ticks(25)
    game, checked = Game(GameSettings(), 3, 3), set()
    thoughts = [one.explanation for one in watcher.heard if isinstance(one, m.Reasoning)]
    for diff in watcher.diffs[:25]:
        tick = game.board.tick
        game.board.apply(diff)
        for thought in (thought for thought in thoughts if thought.tick == tick):
            assert thought.move == diff.moves[thought.seat]
            assert thought.path[0] == game.board.snakes[thought.seat].head
            checked.add(thought.seat)
    assert checked == {0, 1, 2}


async def test_plans_are_hidden_from_everyone_while_a_person_plays_on_a_shared_server(net):
    ada, friend = await net.client(), await net.client("bob")
    await friend.join(await ada.create(settings=ENDLESS, bots=("greedy",), speed=60), seats=0)
    for client in (ada, friend):
        assert (await client.refused(m.Explain((1,)))).code == "not_allowed"
    await friend.ticks(10)
    assert not any(isinstance(one, m.Reasoning) for one in ada.heard + friend.heard)


async def test_plans_are_shown_in_practice(net):
    await net.serve(practice=True)
    ada = await net.client()
    await ada.create(settings=ENDLESS, bots=("greedy",), speed=20)
    await ada.send(m.Explain((1,)))
    assert (await ada.next(m.Reasoning)).explanation.seat == 1


@pytest.mark.parametrize("spec", ["bot.py", "http://127.0.0.1:9/", "../classic"])
async def test_a_client_cannot_name_a_file_or_url_as_a_bot(net, spec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text("open('loaded', 'w')\ndef move(board, me): return 'up'")
    ada = await net.client()
    for options in (RoomOptions(bots=(spec,)), RoomOptions(people=2, substitute=spec)):
        assert "There is no bot called" in (await ada.refused(m.Create(options))).message
    assert not (tmp_path / "loaded").exists()


async def test_an_exception_ends_its_room_alone(net, caplog):
    ada, _ = await net.duel()
    cy, _ = await net.duel(("cy", "di"))
    with caplog.at_level(logging.ERROR):
        net.server.lobby.find(cy.joined.code).board.apply = None
        assert (await cy.next(m.Left)).code == "failed"
    assert "TypeError" in caplog.text
    await ada.ticks(5)
    assert [room.code for room in net.server.lobby.rooms] == [ada.joined.code]


async def test_ai_only_rooms_share_their_moves_equally(net):
    server = await net.serve(max_ai_moves=120)
    for name, bots in (("ada", ("classic",)), ("bob", ("classic", "classic"))):
        watcher = await net.client(name)
        await watcher.create(seats=0, settings=ENDLESS, people=0, bots=bots, speed=1000)
        await watcher.ticks(1)
    assert [server.lobby.budget.pace(bots) for bots in (1, 2)] == [60, 30]
