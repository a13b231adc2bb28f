"""`--record`: a replay for each game."""

import re
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import SUFFIX, GameInfo, Player, ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.reasoning import Explanation
from tailchase_shared.protocol.rooms import watching_speed

_MAX_NAMES_LENGTH = 80


class Recorder:
    """Writes the game that it watches as a replay."""

    def __init__(self, writer: ReplayWriter, names: Sequence[str], seed: int) -> None:
        self._writer = writer
        players = tuple(Player(name, seat, bot=True) for seat, name in enumerate(names))
        self._game = GameInfo(players, watching_speed(len(names)), int(time.time()), seed)

    def start(self, board: Board) -> None:
        self._writer.start_game(self._game, board)

    def tick(self, board: Board, diff: Diff, explanations: Sequence[Explanation]) -> None:
        for explanation in explanations:
            self._writer.explain(explanation)
        self._writer.add(diff, board)


class ReplayFolder:
    """Gives each game a new file. No earlier replay is ever overwritten."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unfinished: set[Path] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._failure(error) from None

    def reserve(self, names: Sequence[str], seed: int) -> Path:
        who = re.sub(r"\W+", "-", "-vs-".join(names), flags=re.ASCII)[:_MAX_NAMES_LENGTH]
        stem = f"{who}-seed-{seed}".lstrip("-")
        path, copies = self._folder / f"{stem}{SUFFIX}", count(2)
        while True:
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                path = self._folder / f"{stem}-{next(copies)}{SUFFIX}"
            except OSError as error:
                raise self._failure(error) from None
            else:
                self._unfinished.add(path)
                return path

    def keep(self, path: Path) -> None:
        self._unfinished.remove(path)

    def close(self) -> None:
        """Remove the files of games that did not finish."""
        for path in self._unfinished:
            path.unlink(missing_ok=True)

    def _failure(self, error: OSError) -> TailchaseError:
        return TailchaseError(f"Cannot record into the folder {self._folder}: {error.strerror}.")
