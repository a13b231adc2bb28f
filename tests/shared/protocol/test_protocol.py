"""The protocol page against the schemas, and version 1's recorded frames against today's code."""

import asyncio
import json
import re
from enum import Enum
from functools import cache
from pathlib import Path
from random import Random

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import NODEFAULT, Struct, inspect

from tailchase_server.bots.safety import open_moves
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import (
    decode_frequent,
    decode_from_client,
    decode_from_server,
    encode,
)

PAGE = (Path(__file__).parents[3] / "docs/internals/protocol.md").read_text(encoding="utf-8")
# A line is the sender and a frame in hex. Lines are only ever added.
RECORDED = Path(__file__).with_name("protocol_1.txt")
MESSAGES = m.FROM_CLIENT | m.FROM_SERVER


def spell(kind, named):
    """A type as the page writes it. The structs and enums it mentions are added to `named`."""
    match kind:
        case inspect.StructType() | inspect.EnumType():
            named[kind.cls.__name__] = kind.cls
            return kind.cls.__name__
        case inspect.VarTupleType():
            return f"[{spell(kind.item_type, named)}...]"
        case inspect.TupleType():
            return f"[{', '.join(spell(item, named) for item in kind.item_types)}]"
        case inspect.UnionType():
            return " or ".join(spell(option, named) for option in kind.types)
        case inspect.NoneType():
            return "nil"
    return type(kind).__name__.removesuffix("Type").lower()


def spell_default(value):
    if value is NODEFAULT or value is None:
        return "required" if value is NODEFAULT else "nil"
    if isinstance(value, Struct):
        return "{}"
    return json.dumps(value.decode() if isinstance(value, bytes) else value)


def schemas():
    """The leading cells of each row that each heading should have."""
    named, rows = dict(MESSAGES), {}
    while missing := [name for name in named if name not in rows]:
        for name in missing:
            if issubclass(kind := named[name], Enum):
                rows[name] = [[json.dumps(one.value)] for one in kind]
            else:
                rows[name] = [
                    [field.name, spell(field.type, named), spell_default(field.default)]
                    for field in inspect.type_info(kind).fields
                ]
    return rows, named


def sections():
    return dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", PAGE, re.M | re.S))


def table(text):
    rows = re.findall(r"^\| (`.*) \|$", text, re.M)
    return [[cell.strip("`") for cell in row.split(" | ")] for row in rows]


def recorded():
    lines = [line.split() for line in RECORDED.read_text().splitlines()]
    return [(sender, bytes.fromhex(frame)) for sender, frame in lines]


@cache
def example_client():
    """The functions that the page's code defines."""
    names = {"__name__": "page"}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)), names)
    return names


def holds(new, old):
    """Whether the new value says all that the old one did."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) >= len(old) and all(map(holds, new, old))
    return new == old


def test_the_page_has_every_field_with_its_type_and_default():
    (wanted, named), written = schemas(), sections()
    assert written.keys() == wanted.keys()
    for name, rows in wanted.items():
        assert [row[: len(rows[0])] for row in table(written[name])] == rows, name
        is_array = issubclass(named[name], Struct) and named[name].__struct_config__.array_like
        assert ("An array" in written[name]) == is_array, name


def test_the_page_has_every_reason():
    text = PAGE.partition("## Errors")[2].partition("\n## ")[0]
    assert [row[0] for row in table(text)] == list(m.Reason)


def test_every_message_has_a_recorded_frame():
    assert {msgpack.unpackb(frame)[0] for _, frame in recorded()} == MESSAGES.keys()


def test_recorded_frames_are_still_read_and_written_alike():
    for sender, frame in recorded():
        message = (decode_from_client if sender == "client" else decode_from_server)(frame)
        assert holds(msgpack.unpackb(encode(message)), msgpack.unpackb(frame)), message


def test_recorded_matches_still_give_their_checksums():
    checked = 0
    for message in (decode_from_server(frame) for by, frame in recorded() if by == "server"):
        if isinstance(message, m.BoardState):
            board = Board(message.snapshot)
        elif isinstance(message, m.Ticks):
            for diff in message.diffs:
                board.apply(diff)
            assert (board.tick, board.checksum()) == (message.tick, message.checksum)
            checked += 1
    assert checked >= len(RULE_SETS)


def test_unknown_fields_and_messages_are_ignored():
    assert decode_from_client(msgpack.packb(["ping", {"id": 1, "new": [2]}])) == m.Ping(1)
    assert decode_from_server(msgpack.packb(["weather", {}])) is None
    later_diff = [[1], [], [], [], [], [], None, [], [], None, "new"]
    ticks = decode_from_server(msgpack.packb(["ticks", [1, [later_diff], None, "new"]]))
    assert ticks.diffs[0].moves == (Direction.RIGHT,)


def wander(game, rng):
    """A move for each snake: mostly to food or to safety, and now and then anywhere."""
    board, moves = game.board, []
    for seat in range(len(board.snakes)):
        options = open_moves(board, seat) if rng.random() > 0.01 else []
        meals = [move for move, cell in options if cell in board.food]
        moves.append(rng.choice(meals or [move for move, _ in options] or [*Direction, None]))
    return game.advance(moves)


@pytest.mark.parametrize("rules", RULE_SETS)
@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(1, 4), st.booleans(), st.sampled_from([None, "pillars"]))
def test_a_board_rebuilt_from_frames_is_the_servers(rules, seed, snakes, wrap, map_name):
    chosen = GameSettings(rules, 11, 11, food=4, max_ticks=50, wrap=wrap, shrink_every=6)
    game = Game(with_map(chosen, map_name) if map_name else chosen, snakes, seed)
    rng, truth = Random(seed), game.board
    for _ in range(rng.randrange(8)):
        if truth.outcome is None:
            wander(game, rng)
    frame = encode(m.BoardState(truth.snapshot()))
    ours, theirs = Board(decode_from_server(frame).snapshot), msgpack.unpackb(frame)[1]["snapshot"]
    while truth.outcome is None and truth.tick < 30:
        diffs = [wander(game, rng) for _ in range(rng.randint(1, 6)) if truth.outcome is None]
        frame = encode(m.Ticks(truth.tick, tuple(diffs)))
        for diff in decode_from_server(frame).diffs:
            ours.apply(diff)
        for diff in msgpack.unpackb(frame)[1][1]:
            example_client()["apply"](theirs, diff)
        assert ours.snapshot() == truth.snapshot()
        assert example_client()["checksum"](theirs) == truth.checksum()
    assert tuple(theirs.get("hazards", ())) == truth.hazards


@pytest.mark.parametrize("rules", ["survival", "race"])
@pytest.mark.parametrize(("side", "length"), [(6, 3), (100, 3), (100, 1000)])
def test_a_tick_of_two_snakes_takes_at_most_48_bytes(rules, side, length):
    for seed in range(3 if side == 100 else 40):
        game, rng = Game(GameSettings(rules, side, side, length), 2, seed), Random(seed)
        while game.board.outcome is None and game.board.tick < 450:
            # The widest tick number and checksum there can be.
            frame = encode(m.Ticks(1_000_000, (wander(game, rng),), 2**32 - 1))
            assert len(frame) <= 48


def test_the_pages_client_needs_no_field_that_may_be_left_out():
    corner = GameSettings().grid.area - 1
    board = {"settings": {}, "snakes": [{"body": [corner], "heading": 0}]}
    example_client()["apply"](board, [[Direction.UP]])
    assert board["snakes"][0]["body"] == [corner - GameSettings().width]


async def test_the_pages_client_watches_a_match(net):
    server = await net.serve()
    ending, _ = await asyncio.to_thread(example_client()["watch"], f"ws://127.0.0.1:{server.port}")
    assert ending in list(Ending)


@pytest.mark.parametrize("message", [m.Ping(2**40), m.Turn(Direction.UP), m.Turn(3, 1, 700)])
def test_the_quick_decoder_takes_only_what_the_full_one_does(message):
    frame = encode(message)
    assert decode_frequent(frame) == message
    for place in range(len(frame)):
        for byte in range(256):
            changed = frame[:place] + bytes([byte]) + frame[place + 1 :]
            for other in (changed, changed[: place + 1], frame + bytes([byte])):
                if (quick := decode_frequent(other)) is not None:
                    assert quick == decode_from_client(other)
