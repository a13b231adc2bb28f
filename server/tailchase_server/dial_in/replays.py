"""Where a connected bot's replays are kept on its author's machine."""

import re
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from tailchase_shared.files import data_folder
from tailchase_shared.formats.replay import SUFFIX, GameInfo, ReplayError, ReplayWriter
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.snapshot import Snapshot
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.reasoning import Explanation

DEFAULT_KEEP = 500
_MAX_WORDS_LENGTH = 60
_OWN_FILE = re.compile(rf"(\d+)-.*{re.escape(SUFFIX)}")


def folder_for(name: str) -> Path:
    key = name_key(name)
    if (slug := _slug(key)) != key:
        # Or "a b" and "a/b" would delete each other's replays.
        slug += f"-{zlib.crc32(key.encode()):08x}"
    # The prefix keeps a name such as "con" from meaning something else.
    return data_folder() / "replays" / f"bot-{slug}"


class RecentReplays:
    """Numbers the replays in a folder, and keeps the newest few. It deletes no file that is named
    otherwise, so renaming a replay keeps it."""

    def __init__(self, folder: Path, keep: int) -> None:
        self.folder, self._keep = folder, keep
        matches = (_OWN_FILE.fullmatch(path.name) for path in folder.glob(f"*{SUFFIX}"))
        found = sorted((int(match[1]), folder / match[0]) for match in matches if match)
        self._files = deque(path for _, path in found)
        self._numbers = count(found[-1][0] + 1 if found else 1)

    def save(
        self,
        words: str,
        info: GameInfo,
        opening: Snapshot,
        diffs: Sequence[Diff],
        explanations: Sequence[Explanation],
    ) -> Path:
        """`words` go in the file's name. Raises ReplayError."""
        path, writer = self._create(words)
        self._files.append(path)
        while len(self._files) > self._keep:
            with suppress(OSError):
                self._files.popleft().unlink()
        board, by_tick = Board(opening), {one.tick: one for one in explanations}
        with writer:
            writer.start_game(info, board)
            for diff in diffs:
                if board.tick in by_tick:
                    writer.explain(by_tick[board.tick])
                board.apply(diff)
                writer.add(diff, board)
        return path

    def _create(self, words: str) -> tuple[Path, ReplayWriter]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            while True:
                path = self.folder / f"{next(self._numbers):06}-{_slug(words)}{SUFFIX}"
                # The same name may be playing on another server too.
                with suppress(FileExistsError):
                    return path, ReplayWriter(path.open("xb"))
        except OSError as error:
            raise ReplayError(f"Cannot write in {self.folder}: {error.strerror}.") from None


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower())[:_MAX_WORDS_LENGTH].strip("-")
