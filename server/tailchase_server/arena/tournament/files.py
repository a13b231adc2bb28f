"""The files that authors hand in: which are clutter, which are bots, and which are helpers."""

import ast
import os
from collections.abc import Iterator
from itertools import filterfalse, islice
from pathlib import Path

from tailchase_server.arena.tournament.journal import JOURNAL_NAME
from tailchase_server.bots import sources
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import printable

# More than this below one folder means that the wrong folder was given.
MAX_FILES = 2000
# What archivers, file managers and tools leave among people's work.
_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
# A file by which a virtual environment is known, and one for a tournament's results.
_MADE_BY_A_TOOL = ("pyvenv.cfg", JOURNAL_NAME)


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def is_clutter(path: Path) -> bool:
    """Whether it is hidden, or a tool's by-product."""
    if path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER:
        return True
    made = any(os.path.lexists(path / name) for name in _MADE_BY_A_TOOL)
    # `python -m venv .` makes one of the author's own folder.
    return made and not any(map(is_python, path.glob("*")))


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
    source = sources.read(file) or b""
    if (tree := sources.parse(source)) is None:
        # Without its zero bytes, UTF-16 reads as ASCII.
        return b"def move" in source.replace(b"\0", b"")
    return "move" in _bound_names(tree)


def helpers(file: Path) -> set[Path]:
    """The Python files in its folder and below that it imports, directly or not."""
    return set(sources.with_helpers(file, sources.read(file) or b"")) - {file}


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
