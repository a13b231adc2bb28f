"""Recording what the client sees. A failing disk costs the recording, never the match."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tailchase_client.model.client_room import MatchRecorder
from tailchase_client.storage import replay_library
from tailchase_shared.formats.replay import GameInfo, Replay, ReplayError, ReplayWriter, open_replay
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.reasoning import Explanation

# A crash loses no more of the recording than this.
_FLUSH_SECONDS = 2.0


class _Memory(io.BytesIO):
    """A file in memory that can still be read after its writer has closed it."""

    def close(self) -> None:
        pass


class Recorder(MatchRecorder):
    """Records each match: into the library if this client plays in it, else into memory, so that
    it can be seen again or kept. Given a file, it records every match there too."""

    def __init__(self, recent_limit: int, file: Path | None = None) -> None:
        self._recent_limit = recent_limit
        self._file_writer = None if file is None else ReplayWriter.create(file)
        # The file, for as long as it holds no game.
        self._empty_file = file
        self._match_writer: ReplayWriter | None = None
        self._match: Path | _Memory | None = None
        self._match_has_ticks = False
        self._flushed_at = 0.0
        self._problem: str | None = None

    def begin_match(self, *, playing: bool) -> None:
        self.end_match()
        self._match, self._match_has_ticks = _Memory(), False
        self._match_writer = ReplayWriter(self._match)
        if playing and self._recent_limit:
            try:
                path, file = replay_library.new_file(replay_library.recent_folder())
                self._match, self._match_writer = path, ReplayWriter(file)
            except (OSError, ReplayError):
                self._problem = f"Replays cannot be saved in {replay_library.recent_folder()}."

    def start_game(self, info: GameInfo, board: Board) -> None:
        self._empty_file, info = None, replace(info, started=int(time.time()))
        self._write(lambda writer: writer.start_game(info, board))

    def skip_to(self, board: Board) -> None:
        self._write(lambda writer: writer.skip_to(board))

    def add(self, diff: Diff, board: Board) -> None:
        if not self._match_has_ticks and isinstance(self._match, Path):
            replay_library.prune(self._recent_limit)
        self._match_has_ticks = True
        self._write(lambda writer: writer.add(diff, board))
        if time.monotonic() - self._flushed_at > _FLUSH_SECONDS:
            self._flushed_at = time.monotonic()
            self._write(ReplayWriter.flush)

    def explain(self, explanation: Explanation) -> None:
        self._write(lambda writer: writer.explain(explanation))

    def end_match(self) -> None:
        """A match that ends before its first tick leaves no replay."""
        self._close(self._match_writer)
        if not self._match_has_ticks and isinstance(self._match, Path):
            with suppress(OSError):
                self._match.unlink()
            self._match = None

    def drop_match(self) -> None:
        """End the match, and keep no replay of it."""
        self._match_has_ticks = False
        self.end_match()

    def forget_match(self) -> None:
        """Call this on entering a room, so that the last room's match is not offered there."""
        self._match = None

    def close(self) -> None:
        self.end_match()
        self._close(self._file_writer)
        # An empty recording would make the next `--record` to this file fail.
        with suppress(OSError):
            if self._empty_file is not None and self._empty_file.is_file():
                self._empty_file.unlink()

    def last_match(self) -> Replay:
        """Raises ReplayError."""
        match = self._recorded()
        return open_replay(match) if isinstance(match, Path) else Replay(match)

    def keep_last_match(self) -> Path:
        """Raises ReplayError."""
        self._match = replay_library.keep(self._recorded())
        return self._match

    def take_problem(self) -> str | None:
        problem, self._problem = self._problem, None
        return problem

    def _recorded(self) -> Path | bytes:
        if self._match is None or self._match_writer is not None:
            raise ReplayError("You have not seen a match end yet.")
        return self._match if isinstance(self._match, Path) else self._match.getvalue()

    def _write(self, action: Callable[[ReplayWriter], None]) -> None:
        """Apply the action to both writers, and drop one that fails."""
        for writer in filter(None, (self._match_writer, self._file_writer)):
            try:
                action(writer)
            except ReplayError as error:
                self._problem = f"Recording stopped. {error}"
                self._close(writer)

    def _close(self, writer: ReplayWriter | None) -> None:
        if writer is self._match_writer:
            self._match_writer = None
        elif writer is self._file_writer:
            self._file_writer = None
        if writer is not None:
            with suppress(ReplayError):
                writer.close()
