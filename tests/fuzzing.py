"""Feeds damaged input to one parser, in a process with little memory and time.

    python -m tests.fuzzing TARGET CASES FILE

Each input is written to FILE first, so the one that ends the process is left there.
"""

import faulthandler
import io
import json
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import msgspec

from tailchase_server.bots.safety import safe_move
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats import battlesnake_json as official
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.formats.replay import GameInfo, Player, ReplayWriter, open_replay
from tailchase_shared.formats.replay.format import OPENING, read_blocks, write_block
from tailchase_shared.game.board import Board
from tailchase_shared.game.rules import check_playable
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.reasoning import Explanation
from tests.games import wander
from tests.referee import web_export

MEMORY_BYTES = 512 << 20
SECONDS_PER_CASE = 30
ODD_VALUES = [None, True, -1, 0, 1, 2, 7, 101, 2**31, 2**63, -(2**62), 0.5, "", "\x1b[2J", [], {}]
ODD_BYTES = [b"\n", b"\r", b" ", b"#", b".", b"\0", b"\xff", b"[", b"\\ud83d", b"9", b"\xff\xfe"]
MAP = b"########\n#......#\n#..##..#\n#......#\n#......#\n########\n"


def damage_bytes(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 9, 500])
        piece = rng.choice([*ODD_BYTES, data[start:end], rng.randbytes(1)])
        data = data[:start] + piece * rng.choice([0, 1, 1, 2, 100, 5000]) + data[end:]
    return data


def damage_value(value, rng):
    """A copy with one part replaced, dropped or repeated."""
    if not isinstance(value, list | dict) or not value or rng.random() < 0.1:
        nearby = [value + 1, value - 1] * 4 if isinstance(value, int) else []
        return rng.choice(ODD_VALUES + nearby)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    chance = rng.random()
    if chance < 0.05:
        del copy[key]
    elif chance < 0.1 and isinstance(copy, list):
        copy[key:key] = [copy[key]] * rng.choice([1, 50])
    else:
        copy[key] = damage_value(copy[key], rng)
    return copy


def damage_json(value, rng, write=json.dumps):
    if rng.random() < 0.3:
        return damage_bytes(write(value).encode(), rng)
    for _ in range(rng.randint(1, 3)):
        value = damage_value(value, rng)
    return write(value).encode()


def short_game():
    return wander(3, ticks=12, rules="battlesnake-royale", width=7, height=7, shrink_every=2)


@cache
def requests():
    written = (
        official.write_request(board, 0, official.write_game(board, "game", 500))
        for _, board in short_game()
    )
    return json.loads(msgspec.json.encode(list(written)))


@cache
def blocks():
    file = io.BytesIO()
    writer = ReplayWriter(file)
    for diff, board in short_game():
        if diff is None:
            writer.start_game(GameInfo((Player("bot", 0),) * 3, 8), board)
        else:
            writer.add(diff, board)
        writer.explain(Explanation(0, board.tick, board.snakes[0].heading, "Why not", (1,), 1))
    writer.finish()
    return list(read_blocks(file.getvalue()))


def damaged_replay(rng):
    """Its checksums are right, or the damage would never be read."""
    parts = [[block.kind, block.tick, block.ticks, block.read(object)] for block in blocks()]
    for _ in range(rng.randint(1, 2)):
        part = rng.choice(parts)
        if rng.random() < 0.2:
            part[rng.randrange(3)] = rng.choice([0, 1, 2, 3, 5, 255])
        else:
            part[3] = damage_value(part[3], rng)
    data = OPENING + b"".join(write_block(*part) for part in parts)
    return damage_bytes(data, rng) if rng.random() < 0.1 else data


def damaged_log(rng):
    def write(lines):
        return "\n".join(map(json.dumps, lines if isinstance(lines, list) else [lines]))

    return damage_json([requests()[0]["game"], *requests(), {"isDraw": False}], rng, write)


def play_replay(path):
    replay = open_replay(path)
    for position in range(replay.last + 1):
        replay.seek(position)
        replay.explanations()
        replay.board.checksum()


def read_request(path):
    request = official.decode(path.read_bytes().decode(errors="replace"), official.Request)
    ids = [snake.id for snake in request.board.snakes]
    safe_move(Board(official.read_snapshot(request, ids)), 0)


# How an input is made, and how it is read.
TARGETS = {
    "replay": (damaged_replay, play_replay),
    "log": (damaged_log, play_replay),
    "export": (lambda rng: damage_json(web_export(requests()), rng), play_replay),
    "request": (lambda rng: damage_json(rng.choice(requests()), rng), read_request),
    "reply": (
        lambda rng: damage_json({"move": "up", "shout": "hello"}, rng),
        lambda path: official.decode_reply(path.read_bytes(), official.Reply),
    ),
    "map": (
        lambda rng: damage_bytes(MAP, rng),
        lambda path: check_playable(with_map(GameSettings(), str(path)), 2),
    ),
}


def main(target, cases, file):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    (make, read), path, outcomes = TARGETS[target], Path(file), Counter(read=0, refused=0)
    for seed in range(int(cases)):
        path.write_bytes(make(Random(seed)))
        faulthandler.dump_traceback_later(SECONDS_PER_CASE, exit=True)
        try:
            read(path)
            outcomes["read"] += 1
        except TailchaseError as error:
            assert str(error).isprintable() and len(str(error)) < 500, ascii(error)
            outcomes["refused"] += 1
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
