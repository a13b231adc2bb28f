"""Your best during a match, and the card and the offer that close it."""

import time

import pytest
from msgspec.structs import replace

from tailchase_client.drawing.match_card import place_card
from tailchase_client.drawing.scene import Scene
from tailchase_client.model import next_match
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.terminal import Scale
from tailchase_shared.game.diff import Cause, Death
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import DIFFICULTIES, Phase, RoomOptions, SeatView
from tests.boards import make_board
from tests.screens import in_room
from tests.stores import FEAST
from tests.wire import until

ADA, BOB, BOT = SeatView("ada", 0, member=1), SeatView("bob", 1, member=2), SeatView("easy", 2)
BODIES = [(2, 1), (1, 1)], [(3, 3), (2, 3), (1, 3)], [(4, 5), (3, 5), (2, 5), (1, 5)]


def joined(features=tuple(m.Feature), sent=None, **options):
    wanted = RoomOptions(make_board(BODIES[0]).settings, **options)
    send = [].append if sent is None else sent.append
    return ClientRoom(m.Joined("BCD34", 1, "", wanted), send, time.monotonic, features=features)


def show(room, phase, seats, *, tick=0, scores=(), owner=1, **state):
    room.follow(m.RoomState(phase, seats, owner, 10, **{"match": 1, "round": 1, **state}))
    board = make_board(*(BODIES[seat.colour] for seat in seats), tick=tick, scores=scores)
    room.follow(m.BoardState(board.snapshot()))


@pytest.mark.usefixtures("data_dir")
async def test_a_game_alone_ends_with_its_figures_and_the_next_shows_the_best(net):
    server = await net.serve(store=True, timing={"first_countdown": 0.3})
    async with in_room(server.port, settings=FEAST, speed=60) as ada:
        await ada.see("New personal best")
        food = ada.room.result.score
        words = " ".join(ada.text.split())
        assert f"Food {food} " in words
        assert f"Board filled {100 * (food + 3) // 64}%" in words
        (room,) = server.lobby.rooms
        room.policy = replace(room.policy, first_countdown=600)
        await ada.press("enter")
        await ada.see(f"0 food, your best is {food}")
        # The card goes with the next layout, which can come after the text has changed.
        await until(lambda: "Board filled" not in ada.text)


async def test_a_void_match_says_why_it_has_no_winner(net, data_dir):
    first = await net.serve(store=True)
    race = GameSettings("race", wrap=True)
    code = await (await net.client("bob")).create(settings=race, people=2, speed=8)
    async with in_room(first.port, code=code) as ada:
        await ada.ticks(1)
        await net.stop(first)
        await net.serve(store=True, port=first.port, timing={"seat_held": 1.5})
        await ada.see("The match is void  A player did not come back.")


async def test_beating_a_level_offers_the_next(net):
    server = await net.serve()
    # With this seed, going straight on eats more than Easy does.
    sprint = {"settings": GameSettings(food=100, max_ticks=3), "seed": 1, "rounds": 1}
    async with in_room(server.port, bots=("easy",), speed=60, **sprint) as ada:
        await ada.see(f"Next level: {DIFFICULTIES[1]}")
        assert "1 round in 0:00" in ada.text
        await ada.press("n")
        await until(lambda: ada.room.state.match == 2)
        assert [seat.name for seat in ada.room.state.seats if not seat.member] == [DIFFICULTIES[1]]
        assert ada.room.options.settings == sprint["settings"]


@pytest.mark.parametrize(
    ("options", "state", "offered"),
    [
        ({"bots": (DIFFICULTIES[-2],)}, {}, DIFFICULTIES[-1]),
        ({"bots": (DIFFICULTIES[-1],)}, {}, None),
        ({"bots": ("greedy",)}, {}, None),
        ({"bots": ("easy", "easy")}, {}, None),
        ({"bots": ("easy",)}, {"champion": 1}, None),
        ({"bots": ("easy",)}, {"owner": 2}, None),
        ({"bots": ("easy",), "features": ()}, {}, None),
    ],
)
def test_when_a_level_is_offered(options, state, offered):
    room = joined(**options)
    show(room, Phase.FINISHED, (ADA, BOT), **{"champion": 0, **state})
    assert next_match.next_level(room) == offered


def test_totals_follow_a_player_whose_seat_moves_up():
    room = joined(people=2, bots=("easy",))
    show(room, Phase.PLAYING, (BOB, ADA, BOT), tick=100, scores=(1, 2, 3))
    show(room, Phase.PLAYING, (ADA, BOT), tick=20, scores=(5, 5), round=2)
    show(room, Phase.PLAYING, (ADA, BOT), tick=50, scores=(10, 20), round=2)
    figures = room.figures
    assert (figures.rounds, figures.seconds) == (2, 15)
    assert (figures.totals(ADA), figures.totals(BOT)) == ((12, 2), (23, 4))
    show(room, Phase.PLAYING, (ADA, BOT), match=2)
    assert (room.figures.rounds, room.figures.totals(ADA).food) == (1, 0)


def test_a_resumed_game_counts_from_where_play_resumed():
    room = joined(bots=("easy",))
    show(room, Phase.COUNTDOWN, (ADA, BOT), tick=200, scores=(7, 9))
    show(room, Phase.PLAYING, (ADA, BOT), tick=230, scores=(9, 9))
    figures = room.figures
    assert (figures.ticks, figures.seconds) == (30, 3)
    assert (figures.totals(ADA).food, figures.totals(BOT).food) == (2, 0)


def test_no_best_is_asked_for_with_another_person_in_the_match():
    show(joined(sent=(sent := []), people=2), Phase.PLAYING, (ADA, BOB))
    assert sent == []
    show(joined(sent=sent, people=2), Phase.PLAYING, (ADA, BOT))
    assert sent == [m.AskBest()]


def test_a_best_belongs_to_one_match():
    room = joined(sent=(sent := []))
    show(room, Phase.PLAYING, (ADA,))
    room.follow(m.Best("BCD34", 1, 7))
    assert room.best == 7
    show(room, Phase.PLAYING, (ADA,), match=2)
    assert (room.best, sent) == (None, [m.AskBest()] * 2)


def test_the_first_release_is_not_asked_and_tells_the_best_with_a_result():
    room = joined(features=(), sent=(sent := []))
    show(room, Phase.PLAYING, (ADA,))
    room.follow(m.Result("BCD34", 1, best=7))
    show(room, Phase.PLAYING, (ADA,), match=2)
    assert (room.best, sent) == (7, [])


@pytest.mark.parametrize("head", [(1, 0), (37, 0), (1, 17), (37, 17), (19, 9)])
def test_the_card_never_hides_the_crash(head):
    x, y = head
    scene = Scene(make_board([head, (x - 1, y)], size=(38, 18)), [ADA])
    scene.fallen = [Death(0, Cause.WALL)]
    left, top = place_card((30, 7), scene, Scale.FULL, margin=1)
    assert not (left <= 2 * x < left + 30 and top <= y < top + 7)
    assert place_card((76, 18), scene, Scale.FULL, margin=1) is None
    assert place_card((30, 7), scene, Scale.FULL, margin=30) == (77, -1)
    assert place_card((30, 7), scene, Scale.FULL, margin=4) == (left, top)


async def test_a_card_that_lies_across_the_frame_is_joined_to_it(net):
    server = await net.serve()
    small = {"settings": GameSettings(width=16, height=13), "seed": 1, "rounds": 1}
    async with in_room(server.port, bots=("easy",), speed=60, **small) as ada:
        await ada.see("┴")
        lines = ada.text.splitlines()
        top, bottom = (next(y for y, line in enumerate(lines) if it in line) for it in "┴┬")
        column = lines[top].index("┴")
        assert lines[bottom][column] == "┬"
        assert {lines[top - 1][column], lines[bottom + 1][column]} <= set("│╭╮╰╯")
