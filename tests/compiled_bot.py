"""A bot with two small kernels, which can be held up between them."""

import os
import time
from pathlib import Path

from tailchase_server.bots.classic import Classic
from tailchase_server.search.kernels import kernel
from tests.compiling import HOLD


@kernel(signature="int64(int64)")
def first(n):
    return n + 1


@kernel
def second(n):
    return 2 * first(n)


class Compiled(Classic):
    def __init__(self, board, seat, seed):
        super().__init__(board, seat, seed)
        while HOLD in os.environ and Path(os.environ[HOLD]).exists():
            time.sleep(0.01)
        assert second(1) == 4
