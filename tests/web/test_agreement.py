"""Where the page repeats something of the Python code, the two give the same answers."""

import io
import json
import subprocess
from itertools import product
from pathlib import Path
from random import Random

import msgspec
import pytest

from tailchase_client.drawing.outcomes import OutcomeText, match_result
from tailchase_shared.formats.replay import GameInfo, Player, Replay, ReplayWriter
from tailchase_shared.game.maps import MAPS, MIN_MAP_SIDE
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import MAX_SIDE, GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.rooms import Phase, RoomOptions, SeatView
from tests.games import wander
from tests.web.tools import node


def page_answers(question, cases):
    command = [node(), Path(__file__).with_name("answer.js")]
    given = json.dumps([question, cases]).encode()
    return json.loads(subprocess.check_output(command, input=given))


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def test_maps_have_the_same_walls():
    sides = [*range(MIN_MAP_SIDE, 42), 57, 64, 83, MAX_SIDE]
    sizes = [size for side in sides for size in ((side, 11 + side % 9), (11 + side % 7, side))]
    cases = [(name, *size) for name, size in product(MAPS, [*sizes, (76, 36)])]
    for (name, *size), walls in zip(cases, page_answers("walls", cases), strict=True):
        assert tuple(walls) == MAPS[name].walls(*size), (name, size)


def test_a_form_that_is_not_touched_changes_no_option():
    fort = GameSettings(width=20, height=12, walls=MAPS["fort"].walls(20, 12), food=5)
    rooms = [
        RoomOptions(fort, people=3, substitute="hard", rounds=7, winner_stays=True),
        RoomOptions(GameSettings(walls=(3, 4), wrap=True), bots=("easy", "greedy"), speed=33),
        RoomOptions(speed_up=True, private=True),
    ]
    answers = page_answers("unchanged", [[as_json(room)] for room in rooms])
    assert msgspec.convert(answers, list[RoomOptions]) == rooms


def long_replay():
    """It has more than one snapshot."""
    file = io.BytesIO()
    writer = ReplayWriter(file)
    for diff, board in wander(2, rules="race", wrap=True, width=60, height=60, max_ticks=1100):
        if diff is None:
            writer.start_game(GameInfo((Player("ada", 0), Player("bob", 1)), 8), board)
        else:
            writer.add(diff, board)
    writer.finish()
    assert board.tick == 1100
    return file.getvalue()


def test_replays_give_the_same_boards_in_any_order_and_a_damaged_one_is_refused():
    four = (Path(__file__).parents[1] / "client" / "replays" / "four.tailchase").read_bytes()
    cases, expected = [], []
    for replay in map(Replay, (four, long_replay())):
        positions = [*Random(1).sample(range(1, 80), 30), 1090, *replay.marks, -1, 9999, 64, 63]
        cases.append((replay.data.hex(), positions))
        expected.append([])
        for position in positions:
            replay.seek(position)
            deaths = replay.last_diff.deaths if replay.last_diff else ()
            expected[-1].append([replay.board.checksum(), len(deaths)])
    damaged = [b"", four[:20], four[:40] + b"?" + four[41:], four[:10] + b"\2" + four[11:]]
    cases += [(data.hex(), [0]) for data in damaged]
    assert page_answers("replay", cases) == expected + [None] * len(damaged)


def finished_room(names, rng):
    seats = tuple(
        SeatView(name, 0, rng.choice([None, 1]), rng.randrange(4), left=rng.random() < 0.2)
        for name in names
    )
    champion = rng.choice([None, *range(len(names))])
    return m.RoomState(
        Phase.FINISHED, seats, 1, 8, wins_needed=rng.choice([1, 3]), champion=champion
    )


def recorded(rules, snakes, seed):
    """A game as the page is sent it, and what Python makes of it."""
    game = wander(snakes, seed, rules=rules, width=11, height=11, food=6, max_ticks=40 * seed)
    _, board = next(game)
    opening = m.BoardState(board.snapshot())
    diffs, checksums = zip(*((diff, board.checksum()) for diff, _ in game), strict=True)
    names, rng = ["ada", "bob", "cy", "di"][:snakes], Random(seed)
    rooms = [finished_room(names, rng) for _ in range(4 * (snakes > 1))]
    texts = [OutcomeText(board, names, you, late=[0]) for you in (None, *range(snakes))]
    wording = OutcomeText(board, names, 0)
    expected = {
        "checksums": checksums,
        "words": [(text.headline(), text.cause(diffs[-1].deaths)) for text in texts],
        "results": [match_result(r.seats, r.champion, r.wins_needed, wording) for r in rooms],
        "target": RULE_SETS[rules].food_target(board),
        "limit": RULE_SETS[rules].tick_limit(board),
    }
    frames = [encode(one).hex() for one in (opening, m.Ticks(board.tick, diffs), *rooms)]
    return (*frames[:2], frames[2:], names), as_json(expected)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_games_have_the_same_checksums_and_end_in_the_same_words(rules):
    games = [recorded(rules, snakes, seed) for snakes in (1, 2, 4) for seed in range(1, 13)]
    cases, expected = zip(*games, strict=True)
    assert tuple(page_answers("game", cases)) == expected
