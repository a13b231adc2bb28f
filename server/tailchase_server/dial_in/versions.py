"""What a bot is just now, and the label under which a server knows that."""

import ast
import codecs
import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError, one_line
from tailchase_shared.protocol.dial_in import MAX_VERSION_LENGTH

_DIGEST_LENGTH = 8
_UNVERSIONED = "unversioned"


class Version(NamedTuple):
    label: str
    # It goes on playing this version when its file has changed.
    kind: BotKind


class VersionReader:
    """A file's version is a digest of it and of the modules beside it that it imports. A
    Battlesnake names its own, and a built-in bot has the package's."""

    def __init__(self, kind: BotKind, prefix: str = "") -> None:
        self._kind, self._prefix = kind, prefix
        # Each file's text and the modules that it names, so that it is parsed once for each edit.
        self._imports: dict[Path, tuple[bytes, list[str]]] = {}
        self._release = metadata.version("tailchase")

    async def read(self) -> Version:
        """Raises BotError if the file or the URL is not there."""
        kind = self._kind
        if kind.file is not None:
            label, source = self._read_file(Path(os.fsdecode(kind.file)))
            kind = replace(kind, source=source, version=label)
        elif kind.url is not None:
            label = await _ask_version(kind.url)
        else:
            label = f"{kind.name} {self._release}"
        return Version(f"{self._prefix} {label}".strip()[:MAX_VERSION_LENGTH], kind)

    def _read_file(self, path: Path) -> tuple[str, bytes]:
        try:
            texts = {path: path.read_bytes()}
        except OSError as error:
            raise BotError(f"Cannot read {path.name}: {error.strerror}.") from None
        unread = [path]
        while unread:
            file = unread.pop()
            for module in self._modules(file, texts[file], path.parent):
                with suppress(OSError, ValueError):
                    if module not in texts:
                        texts[module] = module.read_bytes()
                        unread.append(module)
        code = b"\0".join(map(_plain, texts.values()))
        return hashlib.sha256(code).hexdigest()[:_DIGEST_LENGTH], texts[path]

    def _modules(self, file: Path, text: bytes, root: Path) -> Iterator[Path]:
        """The files that this one may import, if `root` comes first in the path."""
        if file not in self._imports or self._imports[file][0] != text:
            self._imports[file] = text, list(_imported_names(text))
        for name in self._imports[file][1]:
            relative = name.lstrip(".")
            level = len(name) - len(relative)
            place = file.parents[min(level, len(file.parents)) - 1] if level else root
            for part in filter(None, relative.split(".")):
                yield place / f"{part}.py"
                place /= part
                yield place / "__init__.py"


def _plain(text: bytes) -> bytes:
    """The same code is the same version, whichever system's editor saved it."""
    return b"\n".join(text.removeprefix(codecs.BOM_UTF8).splitlines())


def _imported_names(text: bytes) -> Iterator[str]:
    """Dotted names, with a leading dot for each level of a relative import."""
    try:
        # Loading the file will say what is wrong with it.
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (package + alias.name for alias in node.names)


async def _ask_version(url: str) -> str:
    from tailchase_server.controllers.http_client import HttpClient

    client = await HttpClient.connect(url)
    await client.close()
    version = client.greeting.version
    return (one_line(str(version)) if version is not None else "") or _UNVERSIONED
