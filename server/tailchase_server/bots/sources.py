"""A bot's code: its file, and the modules beside it that it imports. Nothing is run."""

import ast
import codecs
import hashlib
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

# A larger file is still played. It is only not searched for its imports.
_MAX_PARSED_BYTES = 1 << 20
# `connect` looks at the same texts twice a second.
_TEXTS_REMEMBERED = 256


def read(file: Path) -> bytes | None:
    """None if it cannot be read. Loading it will say why."""
    try:
        # Opening a pipe or a device could wait for ever.
        return file.read_bytes() if file.is_file() else None
    except OSError:
        return None


def parse(source: bytes) -> ast.Module | None:
    """None if it is not valid Python, or is very large."""
    if len(source) > _MAX_PARSED_BYTES:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    # The last two are how the parser refuses deep nesting.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def with_helpers(file: Path, source: bytes) -> dict[Path, bytes]:
    """The text of the file, then of each module in its folder or below that it comes to import."""
    texts, unread = {file: source}, [file]
    while unread:
        importer = unread.pop()
        for name in _imported_names(texts[importer]):
            for module in _module_files(name, importer, file.parent):
                if module not in texts and (text := read(module)) is not None:
                    texts[module] = text
                    unread.append(module)
    return texts


def digest(file: Path, source: bytes) -> str:
    """It changes with the file or its helpers, but not with their place or their line endings.

    Other files do not count, because a bot may write to them as it plays.
    """
    parts = (hashlib.sha256(_plain(text)).digest() for text in with_helpers(file, source).values())
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _plain(text: bytes) -> bytes:
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


@lru_cache(_TEXTS_REMEMBERED)
def _imported_names(source: bytes) -> Iterable[str]:
    """Dotted names, with a leading dot for each level of a relative import."""
    tree, names = parse(source), list[str]()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            names += [package + alias.name for alias in node.names]
    return names


def _module_files(name: str, importer: Path, root: Path) -> Iterator[Path]:
    """The files that importing `name` may run, if `root` comes first in the path."""
    relative = name.lstrip(".")
    level = len(name) - len(relative)
    place = importer.parents[min(level, len(importer.parents)) - 1] if level else root
    for part in filter(None, relative.split(".")):
        yield place / f"{part}.py"
        place /= part
        yield place / "__init__.py"
