"""What can be told about Python files without running them."""

import ast
import hashlib
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import printable

# More than this below one folder means that the wrong folder was given.
MAX_FILES = 2000
# A larger file is still played. It is only not searched for its imports.
_MAX_PARSED_BYTES = 1 << 20
# What archivers, file managers and tools leave among people's work.
_CLUTTER = {"__macosx", "__pycache__", "node_modules", "thumbs.db", "desktop.ini"}


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def is_clutter(path: Path) -> bool:
    """Whether it is hidden, a tool's by-product or a virtual environment."""
    hidden = path.name.startswith((".", "~$"))
    return hidden or path.name.lower() in _CLUTTER or os.path.lexists(path / "pyvenv.cfg")


def walk(folder: Path) -> Iterator[Path]:
    """Every file at any depth, clutter aside. Links to folders are not followed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(Path(parent, name))]
        yield from filterfalse(is_clutter, (Path(parent, name) for name in names))


def files_below(folder: Path) -> list[Path]:
    """The same in order. Raises SettingsError if there are too many."""
    found = sorted(islice(walk(folder), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise SettingsError(f"{printable(folder.name)} holds more than {MAX_FILES:,} files.")
    return found


def defines_move(file: Path) -> bool:
    """Whether its top level gives `move` a meaning or, if it is not valid Python, seems to."""
    source = _read(file)
    if (tree := _parse(source)) is None:
        # Without its zero bytes, UTF-16 reads as ASCII.
        return b"def move" in source.replace(b"\0", b"")
    return "move" in _bound_names(tree)


def helpers(file: Path) -> set[Path]:
    """The Python files in its folder and below that it imports, directly or not."""
    found, unread = {file}, [file]
    while unread:
        for name in _imported_names(unread.pop()):
            new = set(_module_files(file.parent, name)) - found
            found |= new
            unread += new
    return found - {file}


def digest(file: Path) -> str:
    """It changes with the file or its helpers, but not with their place.

    Other files do not count, because a bot may write to them as it plays.
    """
    parts = (hashlib.sha256(_read(part)).digest() for part in (file, *sorted(helpers(file))))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _module_files(folder: Path, name: str) -> Iterator[Path]:
    with suppress(OSError, SettingsError):
        if (folder / f"{name}.py").is_file():
            yield folder / f"{name}.py"
        yield from filter(is_python, files_below(folder / name))


def _imported_names(file: Path) -> set[str]:
    tree, names = _parse(_read(file)), list[str]()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _bound_names(tree: ast.Module) -> Iterator[str]:
    unseen: list[ast.AST] = list(tree.body)
    while unseen:
        match unseen.pop():
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name
            case ast.Assign(targets=targets):
                yield from (target.id for target in targets if isinstance(target, ast.Name))
            case ast.AnnAssign(target=ast.Name(id=name)):
                yield name
            case ast.ImportFrom(names=aliases):
                yield from (alias.asname or alias.name for alias in aliases)
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With() as block:
                unseen += ast.iter_child_nodes(block)


def _read(file: Path) -> bytes:
    """Empty if it cannot be read. Loading it will say why."""
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


def _parse(source: bytes) -> ast.Module | None:
    if len(source) > _MAX_PARSED_BYTES:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    # The last two are how the parser refuses deep nesting.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
