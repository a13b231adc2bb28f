"""Recording."""

from pathlib import Path
from typing import Any, BinaryIO, Self

from tailchase_shared.formats.replay.format import (
    MAX_BLOCKS,
    MAX_FILE_BYTES,
    OPENING,
    TICKS_PER_SNAPSHOT,
    GameInfo,
    Kind,
    ReplayError,
    write_block,
)
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.packing import plain, plain_diff
from tailchase_shared.protocol.reasoning import Explanation

# Cells in one block. Blocks are inflated whole, so small ones keep seeking quick.
_CELLS_PER_BLOCK = 20_000
_CELLS_PER_SENTENCE = 50


class ReplayWriter:
    """Writes any number of games. Whatever was flushed survives a crash.

    Every method raises ReplayError if the disk fails or the file reaches the format's limits.
    What was written until then still plays.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._bytes = self._blocks = 0
        self._tick = self._snapshot_tick = 0
        self._diffs: list[Any] = []
        self._explanations: list[Explanation] = []
        self._cells = 0
        self._write(OPENING)

    @classmethod
    def create(cls, path: Path) -> Self:
        try:
            return cls(path.open("wb", buffering=0))
        except OSError as error:
            raise ReplayError(f"Cannot write {path}: {error.strerror}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start_game(self, game: GameInfo, board: Board) -> None:
        self.flush()
        self._write(write_block(Kind.GAME, board.tick, 0, plain(game)))
        self.skip_to(board)

    def skip_to(self, board: Board) -> None:
        """Go on from this board of the same game, whatever ticks were missed."""
        self.flush()
        self._tick = self._snapshot_tick = board.tick
        self._write(write_block(Kind.SNAPSHOT, board.tick, 0, plain(board.snapshot())))

    def add(self, diff: Diff, board: Board) -> None:
        """Record a tick. `board` is the one that the diff was just applied to."""
        self._diffs.append(plain_diff(diff))
        self._tick += 1
        if diff.deaths or diff.outcome:
            self._flush_diffs(Kind.FATAL_TICKS)
        if self._tick - self._snapshot_tick >= TICKS_PER_SNAPSHOT:
            self.skip_to(board)
        self._count(len(diff.food_new) + len(diff.hazards or ()))

    def explain(self, explanation: Explanation) -> None:
        self._explanations.append(explanation)
        drawn = sum(len(layer.cells) + len(layer.values) for layer in explanation.insight.layers)
        self._count(_CELLS_PER_SENTENCE + len(explanation.path) + drawn)

    def flush(self) -> None:
        self._flush_diffs(Kind.TICKS)
        explanations, self._explanations, self._cells = self._explanations, [], 0
        if explanations:
            ticks = [explanation.tick for explanation in explanations]
            span = max(ticks) - min(ticks) + 1
            self._write(write_block(Kind.REASONING, min(ticks), span, plain(explanations)))

    def close(self) -> None:
        with self._file:
            self.finish()

    def finish(self) -> None:
        """Mark the replay as complete, leaving the file open."""
        self.flush()
        self._write(write_block(Kind.END, 0, 0, None))

    def _count(self, cells: int) -> None:
        self._cells += cells
        if self._cells >= _CELLS_PER_BLOCK:
            self.flush()

    def _flush_diffs(self, kind: Kind) -> None:
        diffs, self._diffs = self._diffs, []
        if diffs:
            self._write(write_block(kind, self._tick - len(diffs), len(diffs), diffs))

    def _write(self, data: bytes) -> None:
        self._bytes += len(data)
        self._blocks += 1
        if self._bytes > MAX_FILE_BYTES or self._blocks > MAX_BLOCKS:
            raise ReplayError("The replay has reached the largest size that can be played.")
        try:
            self._file.write(data)
        except OSError as error:
            raise ReplayError(f"Cannot write the replay: {error.strerror}.") from None
