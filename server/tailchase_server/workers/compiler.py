"""The process that compiles the built-in bots before any match needs them."""

import os
import threading

from tailchase_server.bots.catalog import BUILT_IN, BotKind
from tailchase_server.search.cache_folder import mark_complete
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.process import Parent


def compile_all() -> None:
    """Create each bot that has kernels, first those that a person can play against."""
    from tailchase_server.search.kernels import names_in_use

    kinds = [kind for kind in BUILT_IN.values() if kind.kernel is not None]
    for kind in sorted(kinds, key=_snakes, reverse=True):
        kind.create(Game(GameSettings(), _snakes(kind), seed=0).board, seat=0, seed=0)
    mark_complete(names_in_use())


def _snakes(kind: BotKind) -> int:
    return 2 if kind.refusal(GameSettings(), 2) is None else 1


def main() -> None:
    parent = Parent()

    def end_with_input() -> None:
        next(parent.messages(None), None)
        os._exit(1)

    threading.Thread(target=end_with_input, daemon=True).start()
    compile_all()
    # An orderly exit would wait for that thread's read.
    os._exit(0)


if __name__ == "__main__":
    main()
