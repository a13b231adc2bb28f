"""Bots that go wrong, in a module that worker processes can import."""

import os
import time

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.classic import Classic

FAULTY_TICK = 5


def faulty(name):
    return BotKind(name.lower(), "", f"tests.faulty_bots:{name}")


class Raises(Classic):
    def decide(self, board, limits):
        if board.tick >= FAULTY_TICK:
            raise ValueError(f"\x1b[2J[/] on tick {board.tick}")
        return super().decide(board, limits)


class Hangs(Classic):
    def decide(self, board, limits):
        while board.tick == FAULTY_TICK:
            time.sleep(1)
        return super().decide(board, limits)


class Crashes(Classic):
    def decide(self, board, limits):
        if board.tick == FAULTY_TICK:
            os._exit(3)
        return super().decide(board, limits)


class NeverStarts(Classic):
    def __init__(self, board, seat, seed):
        raise RuntimeError("no engine")


class SaysItHangs(Classic):
    def decide(self, board, limits):
        print("hanging")
        while True:
            time.sleep(1)
