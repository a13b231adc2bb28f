"""What a bot is just now, and the label under which a server knows that."""

import os
import time
from collections import deque
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tailchase_server.bots import sources
from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError, one_line
from tailchase_shared.protocol.dial_in import MAX_VERSION_LENGTH

_DIGEST_LENGTH = 8
_UNVERSIONED = "unversioned"
# A Battlesnake that names this many versions so quickly is giving a time or a count.
_UNSTABLE_VERSIONS = 5
_UNSTABLE_SECONDS = 30.0


class Version(NamedTuple):
    label: str
    # It goes on playing this version when its file has changed.
    kind: BotKind

    def can_be_kept(self) -> bool:
        """Whether it would still play as it did. Only a file's own text is held in memory."""
        kind = self.kind
        if kind.file is None or kind.source is None:
            return False
        return _digest(Path(os.fsdecode(kind.file)), kind.source) == kind.version


class VersionReader:
    """A file's version is a digest of it and of the modules beside it that it imports. A
    Battlesnake names its own, and a built-in bot has the package's."""

    def __init__(self, kind: BotKind, say: Callable[[str], None], prefix: str = "") -> None:
        self._kind, self._say, self._prefix = kind, say, prefix
        self._release = metadata.version("tailchase")
        # A Battlesnake's last few versions, and when each was first seen.
        self._named: deque[tuple[str, float]] = deque(maxlen=_UNSTABLE_VERSIONS)
        self._unstable = False

    async def read(self) -> Version:
        """Raises BotError if the file or the URL is not there."""
        kind = self._kind
        if kind.file is not None:
            label, source = _read_file(Path(os.fsdecode(kind.file)))
            kind = replace(kind, source=source, version=label)
        elif kind.url is not None:
            label = self._unless_unstable(await _ask_version(kind.url))
        else:
            label = f"{kind.name} {self._release}"
        return Version(f"{self._prefix} {label}".strip()[:MAX_VERSION_LENGTH], kind)

    def _unless_unstable(self, label: str) -> str:
        """No version would last for long enough to be rated, so from then on all count as one."""
        named, now = self._named, time.monotonic()
        if not self._unstable and (not named or named[-1][0] != label):
            named.append((label, now))
            if len(named) == named.maxlen and now - named[0][1] < _UNSTABLE_SECONDS:
                self._unstable = True
                self._say(
                    'The "version" in its answer to GET / keeps changing, so it is ignored.\n'
                    "To enter a new version, start again with another --label."
                )
        return _UNVERSIONED if self._unstable else label


def _read_file(path: Path) -> tuple[str, bytes]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise BotError(f"Cannot read {path.name}: {error.strerror}.") from None
    return _digest(path, source), source


def _digest(path: Path, source: bytes) -> str:
    return sources.digest(path, source)[:_DIGEST_LENGTH]


async def _ask_version(url: str) -> str:
    from tailchase_server.controllers.http_client import HttpClient

    client = await HttpClient.connect(url)
    await client.close()
    version = client.greeting.version
    return (one_line(str(version)) if version is not None else "") or _UNVERSIONED
