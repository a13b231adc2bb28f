import io
import struct
import zlib
from random import Random

import pytest

from tailchase_shared.formats.replay import (
    GameInfo,
    Player,
    Replay,
    ReplayError,
    ReplayWriter,
    open_replay,
)
from tailchase_shared.formats.replay.format import (
    MAX_FILE_BYTES,
    OPENING,
    SIGNATURE,
    Kind,
    write_block,
)
from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol.reasoning import Explanation, Insight, Layer, LayerKind
from tests.games import wander


def info(snakes, name="bot"):
    return GameInfo(tuple(Player(name, seat, bot=True) for seat in range(snakes)), speed=8)


def record(*games, flush_every=50):
    """The file's bytes, and the live board at each position."""
    file, boards = io.BytesIO(), []
    writer = ReplayWriter(file)
    for game in games:
        for diff, board in game:
            if diff is None:
                writer.start_game(info(len(board.snakes)), board)
            else:
                writer.add(diff, board)
            if board.tick % flush_every == 0:
                writer.flush()
            boards.append(board.snapshot())
    writer.finish()
    return file.getvalue(), boards


def long_game():
    return wander(snakes=1, ticks=2500, width=60, height=60, start_length=2)


def block_of(kind, stored, size):
    block = struct.pack("<BIIII", kind, 0, 0, len(stored), size) + stored
    return block + struct.pack("<I", zlib.crc32(block))


def test_every_position_equals_the_live_board_played_forwards_or_sought():
    data, boards = record(wander(4, width=9, height=9, food=5), long_game(), wander(2, seed=5))
    replay = Replay(data)
    assert len(boards) > 2500
    assert (replay.last, len(replay.games), replay.cut_short) == (len(boards) - 1, 3, False)
    for position in [*range(len(boards)), *Random(1).sample(range(len(boards)), 40)]:
        replay.seek(position)
        assert replay.board.snapshot() == boards[position]


def test_marks_are_the_positions_of_deaths_and_endings():
    data, boards = record(wander(4, width=9, height=9, food=9))
    dead = [sum(snake.death is not None for snake in board.snakes) for board in boards]
    assert Replay(data).marks == [at for at in range(1, len(dead)) if dead[at] > dead[at - 1]]
    assert dead[-1] >= 3


def test_missed_ticks_are_stepped_over():
    file, seen = io.BytesIO(), []
    writer = ReplayWriter(file)
    for diff, board in wander(ticks=20):
        if diff is None:
            writer.start_game(info(2), board)
        elif board.tick == 15:
            writer.skip_to(board)
        elif not 5 < board.tick < 15:
            writer.add(diff, board)
    writer.finish()
    replay = Replay(file.getvalue())
    for position in range(replay.last + 1):
        replay.seek(position)
        seen.append(replay.board.tick)
    assert seen == [*range(6), *range(15, 21)]


def test_reasoning_is_found_on_its_tick_even_when_it_spans_blocks():
    def thought(seat, tick):
        area = Layer(LayerKind.AREA, "explored", tuple(range(600)) * 12)
        return Explanation(seat, tick, Direction.UP, f"{seat} on {tick}", (), 1, Insight((area,)))

    file = io.BytesIO()
    writer = ReplayWriter(file)
    for diff, board in wander(ticks=12):
        writer.add(diff, board) if diff else writer.start_game(info(2), board)
        for seat in (0, 1):
            writer.explain(thought(seat, board.tick))
    writer.finish()
    replay = Replay(file.getvalue())
    for tick in (12, *range(12)):
        replay.seek(tick)
        assert replay.explanations() == [thought(0, tick), thought(1, tick)]


def test_a_file_cut_anywhere_plays_up_to_the_cut_or_is_refused():
    data, boards = record(wander(ticks=200))
    reached = set()
    for size in range(0, len(data), 7):
        try:
            replay = Replay(data[:size])
        except ReplayError:
            assert not reached
            continue
        replay.seek(replay.last)
        assert replay.cut_short
        assert replay.board.snapshot() == boards[replay.last]
        reached.add(replay.last)
    assert reached >= {0, 50, 100, 150}


def test_a_changed_byte_never_shows_a_wrong_board():
    data, boards = record(wander(ticks=200))
    rng = Random(2)
    for _ in range(200):
        damaged = bytearray(data)
        damaged[rng.randrange(len(OPENING), len(data))] ^= 1 << rng.randrange(8)
        try:
            replay = Replay(bytes(damaged))
        except ReplayError:
            continue
        replay.seek(replay.last)
        assert replay.cut_short
        assert replay.board.snapshot() == boards[replay.last]


GAME = write_block(Kind.GAME, 0, 0, {"players": [], "speed": 8})
LARGE = write_block(Kind.TICKS, 0, 1, bytes(1_000_000))
BOMB = zlib.compress(bytes(20 << 20))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a Tailchase replay"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not a Tailchase replay"),
        (SIGNATURE + b"\x02\x00", "upgrade Tailchase"),
        (OPENING + GAME + block_of(Kind.SNAPSHOT, BOMB, 20 << 20), "inflates to more than"),
        (OPENING + GAME + block_of(Kind.SNAPSHOT, BOMB, 100), "size it states"),
        (OPENING + GAME + write_block(Kind.SNAPSHOT, 0, 0, {"snakes": 1}), "damaged"),
        (OPENING + GAME + write_block(Kind.SNAPSHOT, 0, 0, {}) + LARGE * 100, "impossible size"),
    ],
    ids=["empty", "picture", "newer", "bomb", "lying bomb", "no board", "many large blocks"],
)
def test_wrong_files_are_refused_by_name(tmp_path, data, words):
    path = tmp_path / "wrong.tailchase"
    path.write_bytes(data)
    with pytest.raises(ReplayError, match=words) as refusal:
        open_replay(path)
    assert str(path) in str(refusal.value)


def test_oversized_and_missing_files_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ReplayError, match="larger than"):
        open_replay(tmp_path / "huge")
    with pytest.raises(ReplayError, match="Cannot read"):
        open_replay(tmp_path / "absent")


def test_names_in_a_replay_reach_no_screen_with_control_characters():
    file = io.BytesIO()
    writer = ReplayWriter(file)
    writer.start_game(info(2, "a\x1b[2Jb"), next(wander())[1])
    assert Replay(file.getvalue()).game.info.players[0].name == "a\ufffd[2Jb"
