import io
from random import Random

import pytest

from tailchase_client.model.replay_summary import ReplaySummary, summarise
from tailchase_shared.formats.replay import GameInfo, Player, Replay, ReplayWriter
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tests.boards import make_board

PLAYERS = Player("ada", 0), Player("bob", 1), Player("cy", 2)
# Each snake lies along the top wall: it crashes, goes on, or leaves.
MOVES = {"x": Direction.UP, ".": Direction.DOWN, "-": None}


def recorded(*rounds):
    writer = ReplayWriter(file := io.BytesIO())
    for fates in rounds:
        bodies = [[(3 * seat + 1, 0), (3 * seat, 0)] for seat in range(len(fates))]
        board = make_board(*bodies, scores=(4, 7, 0))
        writer.start_game(GameInfo(PLAYERS[: len(fates)], 8, own_seat=0), board)
        diff = rule_set("survival").step(board, [MOVES[fate] for fate in fates], Random(0))
        board.apply(diff)
        writer.add(diff, board)
    writer.finish()
    return Replay(file.getvalue())


@pytest.mark.parametrize(
    ("rounds", "finished", "winner", "wins"),
    [
        (["x"], True, None, (0,)),
        ([".x", "x.", "x."], True, "bob", (2, 1)),
        ([".x", "x.", "xx"], True, None, (1, 1)),
        ([".x", ".."], False, None, (1, 0)),
        (["x.", "x.", ".-"], True, "ada", (1, 2)),
        (["xx.", "xx.", ".x-", ".x"], True, "ada", (2, 0, 2)),
    ],
)
def test_the_winner_is_placed_as_in_a_room(rounds, finished, winner, wins):
    assert summarise(recorded(*rounds)) == ReplaySummary(finished, winner, wins, food=4)
