"""`--out`: the folder that holds a tournament's journal, replays and reports."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import json

from tailchase_server.arena.results import GameResult
from tailchase_server.arena.tournament.journal import JOURNAL_NAME, Conditions, Journal, Pairing
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import write_atomically
from tailchase_shared.formats.replay import SUFFIX
from tailchase_shared.protocol.names import printable

TABLE_NAME = "standings.csv"
REPORT_NAME = "report.html"
_GAMES_NAME = "games"
# Hidden, so that `tailchase replay` passes over it.
_SET_ASIDE_NAME = ".set-aside"
_DRAFT_SUFFIX = ".part"
# Two of these in UTF-8 must fit a file's name.
_NAME_CHARACTERS = 24


class ResultsFolder:
    """Keeps each game as it finishes. Nothing that was finished is ever deleted from it.

    Every method raises TailchaseError if the disk fails.
    """

    def __init__(self, path: Path, conditions: Conditions) -> None:
        self.path = path
        self._journal = Journal(path / JOURNAL_NAME, conditions)
        self.games = self._journal.games
        self._replays = path / _GAMES_NAME
        self._replays.mkdir(exist_ok=True)
        # A killed run leaves some, and its last games may still be writing to them.
        self.remove_drafts()

    def draft(self, pairing: Pairing) -> Path:
        """Where its replay is written while the game is being played."""
        return self._replays / (replay_name(pairing) + _DRAFT_SUFFIX)

    def add(self, pairing: Pairing, result: GameResult) -> None:
        with _writing(self.path):
            # With --record, the replay went there instead.
            if (draft := self.draft(pairing)).exists():
                draft.replace(draft.with_suffix(""))
            self._journal.add(pairing, result)

    def show_only(self, pairings: Iterable[Pairing]) -> None:
        """Leave the replays of these games in view, and set the others aside."""
        wanted, aside = set(map(replay_name, pairings)), self._replays / _SET_ASIDE_NAME
        with _writing(self.path):
            for replay in list(aside.glob(f"*{SUFFIX}")):
                if replay.name in wanted:
                    replay.replace(self._replays / replay.name)
            for replay in list(self._replays.glob(f"*{SUFFIX}")):
                if replay.name not in wanted:
                    aside.mkdir(exist_ok=True)
                    replay.replace(aside / replay.name)

    def write(self, name: str, data: bytes) -> None:
        try:
            write_atomically(self.path / name, data)
        except OSError as error:
            # On Windows, this is what a spreadsheet that has the file open does.
            raise TailchaseError(
                f"Cannot write {printable(str(self.path / name))}: {error.strerror}. "
                "The games are saved, so the same command will only write the reports."
            ) from None

    def remove_drafts(self) -> None:
        for draft in list(self._replays.glob(f"*{SUFFIX}{_DRAFT_SUFFIX}")):
            with suppress(OSError):
                draft.unlink()


@contextmanager
def open_results(path: Path, conditions: Conditions) -> Iterator[ResultsFolder]:
    """The folder, for this process alone. Raises TailchaseError."""
    place = printable(str(path))
    if not os.path.lexists(path / JOURNAL_NAME):
        for name in (TABLE_NAME, REPORT_NAME, _GAMES_NAME):
            if os.path.lexists(path / name):
                raise SettingsError(
                    f"{place} holds no tournament, but has its own {name}. "
                    "Give --out another folder."
                )
    lock = FileLock(path / ".lock", blocking=False)
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise TailchaseError(f"Another tournament is being played into {place}.") from None
    try:
        with _writing(path):
            folder = ResultsFolder(path, conditions)
        try:
            yield folder
        finally:
            folder.remove_drafts()
    finally:
        lock.release()


def replay_name(pairing: Pairing) -> str:
    """The hash keeps apart the games of bots whose names look alike, and of a bot's versions."""
    names = (re.sub(r"\W+", "-", bot.name)[:_NAME_CHARACTERS].strip("-") for bot in pairing.bots)
    code = hashlib.sha256(json.encode(pairing)).hexdigest()[:8]
    return f"{'-vs-'.join(name or 'bot' for name in names)}-seed-{pairing.seed}-{code}{SUFFIX}"


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = printable(str(folder))
        raise TailchaseError(f"Cannot write the results to {place}: {error.strerror}.") from None
