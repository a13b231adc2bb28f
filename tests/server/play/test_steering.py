"""Quick, mashed and held keys."""

from itertools import dropwhile

import pytest
from websockets.frames import Frame, Opcode

from tailchase_shared.game.geometry import Direction
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import encode
from tests.wire import ENDLESS

UP, RIGHT, DOWN, LEFT = Direction


async def press(client, *keys):
    """All in one write, so that they arrive within one tick. Returns the next four moves."""
    frames = [Frame(Opcode.BINARY, encode(m.Turn(key))).serialize(mask=True) for key in keys]
    before, start = client.board.snakes[0].heading, len(client.diffs)
    client.socket.transport.write(b"".join(frames))

    def moves():
        played = list(dropwhile(before.__eq__, (diff.moves[0] for diff in client.diffs[start:])))
        return played[:4] if len(played) >= 4 else None

    return await client.until(moves)


@pytest.mark.parametrize("side", [1, 3], ids=["clockwise", "anticlockwise"])
async def test_every_u_turn_takes_two_ticks_and_the_snake_lives(net, side):
    ada, tried = await net.client(), set()
    await ada.create(settings=ENDLESS, speed=60, seed=1)
    await ada.ticks(1)
    for _ in range(2):
        for _ in range(2):
            heading = ada.board.snakes[0].heading
            turn, back = Direction((heading + side) % 4), heading.opposite
            assert await press(ada, turn, back) == [turn, back, back, back]
            tried.add(heading)
        await press(ada, UP if back in (LEFT, RIGHT) else LEFT)
    assert (tried, ada.board.snakes[0].alive) == (set(Direction), True)


async def test_of_twenty_mashed_keys_three_are_played(net):
    ada = await net.client()
    await ada.create(settings=ENDLESS, speed=60, seed=1)
    await ada.ticks(1)
    assert await press(ada, *[UP, RIGHT] * 10) == [UP, RIGHT, UP, UP]


async def test_a_held_key_takes_no_place_and_trips_no_limit(net):
    ada = await net.client()
    await ada.create(settings=ENDLESS, speed=60, seed=1)
    await ada.ticks(1)
    # Five seconds of repeats at 30 Hz, held up by the network and arriving together.
    assert await press(ada, *[UP] * 150, LEFT) == [UP, LEFT, LEFT, LEFT]
    assert not any(isinstance(one, m.Error) for one in ada.heard)


async def test_a_reversal_is_ignored(net):
    ada = await net.client()
    await ada.create(settings=ENDLESS, speed=60, seed=1)
    await ada.ticks(1)
    assert await press(ada, LEFT, UP, DOWN) == [UP] * 4
