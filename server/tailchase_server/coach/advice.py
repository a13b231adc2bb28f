"""A built-in bot's move on any board."""

from collections.abc import Iterator

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BUILT_IN
from tailchase_shared.game.board import Board
from tailchase_shared.protocol.coach.advice import Advice, Advise


def advise(request: Advise) -> Iterator[Advice]:
    board = Board(request.snapshot)
    decision = BUILT_IN[request.bot].create(board, request.seat, seed=0).decide(board, Limits())
    yield Advice(decision.move, decision.reason)
