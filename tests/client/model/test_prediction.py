import json
from itertools import pairwise
from random import Random

import msgpack
import pytest

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.latency import Latency
from tailchase_client.model.projection import project
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.turns import QueuedTurn
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.rooms import RoomOptions
from tests.prediction_cases import CASES, FILE, UP, alone, pair, record, weave

# The cases in which the server does something that the client cannot foresee.
CORRECTED = {
    "key_handled_after_the_next_frame",
    "food_taken_by_a_rival",
    "pause",
    "late_turn",
    "death_by_a_late_turn",
    "lost_turn",
}


def wrong_ticks(game):
    """The ticks at which a snake was drawn otherwise than the server played it."""
    return {
        frame["tick"]
        for frame in game.frames
        for snake in frame["snakes"]
        if frame["tick"] in game.bodies
        and snake["body"] != game.bodies[frame["tick"]][snake["seat"]]
    }


def stamps(game):
    sent = [message for event in game.events for message in event.get("sent", ())]
    return [payload.get("tick") for kind, payload in sent if kind == "turn"]


def gaps(game, field):
    """The times between steps of that field, once the clock has settled."""
    steps = [b["at"] for a, b in pairwise(game.frames) if b[field] != a[field]]
    return [after - before for before, after in pairwise(steps[32:])]


def test_the_recorded_cases_are_up_to_date():
    assert FILE.read_text(encoding="utf-8") == record(), "Run python -m tests.prediction_cases"


@pytest.mark.parametrize("case", json.loads(FILE.read_bytes()), ids=lambda case: case["name"])
def test_a_recorded_case_holds_all_that_a_client_needs(case):
    latency, sent, event = Latency(), [], {}
    joined = m.Joined("CODE", case["member"], "token", RoomOptions())
    room = ClientRoom(
        joined, sent.append, lambda: event["at"] / 1000, latency=latency, stamps=case["stamps"]
    )
    for event in case["events"]:
        if "round_trip" in event:
            latency.add(event["round_trip"])
        elif "message" in event:
            room.follow(decode_from_server(msgpack.packb(event["message"])))
        elif key := event.get("key"):
            ago = (event["at"] - key["pressed_at"]) / 1000
            room.steer(key["player"], Direction(key["direction"]), ago)
            assert [msgpack.unpackb(encode(message)) for message in sent] == event["sent"]
            sent.clear()
        else:
            frame, expected = room.frame(), event["frame"]
            assert (frame.tick, frame.next_at) == (expected["tick"], expected["next_at"])
            bodies = [list(snake.body) for snake in frame.snakes.values()]
            assert bodies == [snake["body"] for snake in expected["snakes"]]


@pytest.mark.parametrize("name", CASES)
def test_what_is_drawn_is_what_the_server_plays_and_only_a_late_turn_is_blamed(name):
    game = CASES[name]()
    assert bool(wrong_ticks(game)) == (name in CORRECTED)
    assert game.frames[-1]["died_late"] == ([0] if name == "death_by_a_late_turn" else [])
    confirmed = game.room.board
    assert [list(snake.body) for snake in confirmed.snakes] == game.bodies[confirmed.tick]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("u_turns", [3, 4, 7, 8, 11, 12]),
        ("mashed_keys", [3, 4, 5]),
        ("held_key", [3]),
        ("key_handled_after_the_next_frame", [4]),
        ("countdown", [None] * 3),
        ("near_server", [None] * 2),
        ("released_server", [None] * 3),
    ],
)
def test_a_turn_is_stamped_with_the_tick_after_the_one_on_screen(name, expected):
    assert stamps(CASES[name]()) == expected


@pytest.mark.parametrize("name", ["near_server", "released_server"])
def test_without_prediction_a_tick_is_drawn_as_it_arrives(name):
    for event, following in pairwise(CASES[name]().events):
        if event.get("message", [""])[0] == "ticks":
            assert following["at"] == event["at"]
            assert following["frame"]["tick"] == event["message"][1][0]


@pytest.mark.parametrize("speed", [8, 20, 60])
@pytest.mark.parametrize("round_trip", [50, 150, 300, 600])
def test_turns_land_and_frames_are_even_despite_jitter(speed, round_trip):
    game = alone(wrap=True, speed=speed, round_trip=round_trip, jitter=round_trip // 5)
    weave(game, *range(40, 200, 3)).run(210)
    assert len(stamps(game)) == 54
    assert not wrong_ticks(game)
    assert all(abs(gap - 1000 / speed) <= max(150 / speed, 10) for gap in gaps(game, "tick"))


@pytest.mark.parametrize("own", [(), (0,)])
def test_rivals_move_evenly_for_players_and_spectators(own):
    even = [110 <= gap <= 135 for gap in gaps(pair(own=own, jitter=80).run(300), "board_tick")]
    assert sum(even) >= 0.98 * len(even)


def test_a_head_stops_at_a_wall_and_only_the_server_kills():
    *_, waiting, dead = CASES["wall"]().frames
    assert waiting["tick"] > 15
    assert waiting["snakes"] == [{"seat": 0, "body": [219, 218, 217], "facing": Direction.RIGHT}]
    assert dead["snakes"] == []


def test_food_goes_at_once_and_the_score_waits():
    game = alone(food=((9, 10),), round_trip=300).run(2)
    frame = game.room.frame()
    assert (len(frame.snakes[0].body), frame.food, frame.board.snakes[0].score) == (4, set(), 0)


def test_a_late_turn_that_was_played_is_blamed_for_the_crash_that_follows():
    game = alone()
    game.showing(13, game.stall, game.up, 250, after=5)
    game.keys(13, UP, Direction.RIGHT)
    assert game.run(30).frames[-1]["died_late"] == [0]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_projection_agrees_with_the_rules(rules):
    rng, compared, food = Random(1), 0, 1 if "battlesnake" in rules else 12
    for seed in range(150):
        settings = GameSettings(rules, width=7, height=7, food=food, wrap=seed % 2 == 0)
        game = Game(settings, 1, seed)
        board, turns = game.board, []
        heading, old_food = board.snakes[0].heading, set(board.food)
        for tick in range(1, 9):
            heading = rng.choice([way for way in Direction if way != heading.opposite])
            turns.append(QueuedTurn(heading, tick))
        projected = project(board, 0, turns, len(turns))
        for turn in turns:
            if board.outcome is None:
                game.advance([turn.direction])
        # Food that appears on the way cannot be foreseen.
        if board.snakes[0].score == len(old_food - board.food.keys()):
            compared += 1
            assert list(projected.body) == list(board.snakes[0].body)
    assert compared > 100


def test_a_room_that_has_ended_shows_the_confirmed_board_and_stays_still():
    game = alone()
    game.keys(4, UP)
    room = game.run(3).room
    assert room.frame().tick > room.board.tick
    room.end("You were removed from the room.")
    game.now += 1000
    frame = room.frame()
    assert (frame.tick, frame.next_at) == (room.board.tick, None)
    assert list(frame.snakes[0].body) == list(room.board.snakes[0].body)
