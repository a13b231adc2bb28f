"""The file of finished games from which a tournament resumes.

It is JSON Lines: the conditions of play, then a line for each game. Lines are only ever added, so a
kill can spoil no more than the last, and a bot that is changed back finds its games again.
"""

from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import DecodeError, Struct, json, structs

from tailchase_server.arena.results import GameResult
from tailchase_shared.errors import SettingsError
from tailchase_shared.files import write_atomically
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.names import printable

JOURNAL_NAME = "tournament.jsonl"
_FORMAT = 1
_START_AGAIN = "give --out another folder to start again."


class Conditions(Struct, frozen=True):
    """What must be the same for games to count in one tournament."""

    settings: GameSettings
    timeout_ms: int
    think_nodes: int | None = None
    think_ms: float | None = None

    def flags(self) -> dict[str, object]:
        """Each condition by the flag that sets it."""
        values = structs.asdict(self.settings) | structs.asdict(self)
        for part in ("settings", "width", "height"):
            del values[part]
        values |= {"size": self.settings.size, "map": values.pop("walls")}
        return {f"--{name.replace('_', '-')}": value for name, value in values.items()}


class Version(NamedTuple):
    """A bot as it was when it played."""

    name: str
    digest: str


class Pairing(NamedTuple):
    """What decides a game, given the conditions."""

    seed: int
    # By seat.
    bots: tuple[Version, ...]


class _Header(Struct):
    format: int
    conditions: Conditions


class _Line(Struct):
    bots: tuple[Version, Version]
    result: GameResult


class Journal:
    """Every game that was finished in one folder. Its methods may raise OSError."""

    def __init__(self, path: Path, conditions: Conditions) -> None:
        """Raises SettingsError, and changes nothing, if the file holds games of another kind."""
        self._path = path
        self.games: dict[Pairing, GameResult] = {}
        data = path.read_bytes() if path.exists() else b""
        first, *rest = data.strip().splitlines() or [b""]
        if not first:
            self._begin(conditions)
            return
        stored = self._conditions(first)
        if stored != conditions:
            if rest:
                raise self._refusal(stored, conditions)
            self._begin(conditions)
            return
        decoder = json.Decoder(_Line)
        for text in rest:
            # The game of a damaged line is played again.
            with suppress(DecodeError, UnicodeError):
                line = decoder.decode(text)
                self.games[Pairing(line.result.seed, line.bots)] = line.result
        if not data.endswith(b"\n"):
            self._append(b"")

    def add(self, pairing: Pairing, result: GameResult) -> None:
        first, second = pairing.bots
        self._append(json.encode(_Line((first, second), result)))
        self.games[pairing] = result

    def _begin(self, conditions: Conditions) -> None:
        write_atomically(self._path, json.encode(_Header(_FORMAT, conditions)) + b"\n")

    def _append(self, line: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(line + b"\n")

    def _conditions(self, first: bytes) -> Conditions:
        try:
            header = json.decode(first.removeprefix(BOM_UTF8), type=_Header)
        except (DecodeError, UnicodeError):
            header = None
        if header is None or header.format != _FORMAT:
            raise SettingsError(
                f"{printable(str(self._path))} is damaged, or is from a later Tailchase. "
                f"Restore it, or {_START_AGAIN}"
            )
        return header.conditions

    def _refusal(self, stored: Conditions, wanted: Conditions) -> SettingsError:
        flags = sorted(_as_typed(*flag) for flag in stored.flags().items() - wanted.flags().items())
        played = printable(f"The games in {self._path.parent} were played with {', '.join(flags)}.")
        return SettingsError(f"{played} Use the same again to resume, or {_START_AGAIN}")


def _as_typed(flag: str, value: object) -> str:
    if value is None or value is False or value == ():
        return f"no {flag}"
    if isinstance(value, tuple):
        return f"another {flag}"
    return flag if value is True else f"{flag} {value}"
