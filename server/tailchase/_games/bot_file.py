"""Loading a bot's Python file."""

import inspect
import linecache
import pkgutil
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from tailchase_server.bots.faults import BotError

# The files that asked to stay loaded in this process, with the text that each was loaded from.
_kept: dict[tuple[Path, int], tuple[bytes, ModuleType]] = {}


def load(path: Path, source: bytes, seed: int, copy: int = 0) -> ModuleType:
    """The file's globals for a new game, with `random` seeded for it.

    A file that stays loaded has separate globals for each `copy`, so that it can play itself.
    Raises BotError if it defines no usable `move`, and whatever the file raises.
    """
    kept_source, module = _kept.pop((path, copy), (None, None))
    if module is None or kept_source != source:
        random.seed(seed)
        module = _run(path, source)
    if stays_loaded(module):
        _kept[path, copy] = source, module
        # A game must not depend on whether it was the one that loaded the file.
        random.seed(seed)
    return module


def stays_loaded(module: ModuleType) -> bool:
    return bool(vars(module).get("KEEP_LOADED"))


@contextmanager
def own_neighbours(folder: Path) -> Iterator[None]:
    """Meanwhile, hide the modules from elsewhere that have the names of those in this folder.

    Two versions of a bot may each have a `search.py`, and Python would give both the first.
    """
    names = {module.name for module in pkgutil.iter_modules([str(folder)])}
    names -= {"__main__", "tailchase", *sys.stdlib_module_names}
    clashing = {name for name in names & sys.modules.keys() if not _lies_in(folder, name)}

    def take_out() -> dict[str, ModuleType]:
        keys = [key for key in sys.modules if key.partition(".")[0] in clashing]
        return {key: sys.modules.pop(key) for key in keys}

    hidden = take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(hidden)


def _lies_in(folder: Path, name: str) -> bool:
    file = Path(getattr(sys.modules[name], "__file__", None) or name)
    return file.absolute().parent.resolve() in (folder, folder / name)


def _run(path: Path, source: bytes) -> ModuleType:
    folder = str(path.parent)
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    module = sys.modules["__bot__"] = ModuleType("__bot__")
    module.__file__ = str(path)
    if b"\0" in source:
        raise BotError(f"{path.name} is UTF-16. Save it as UTF-8.")
    code = compile(source, path, "exec")
    # Tracebacks quote the lines that run, even once the file has been edited.
    lines = [f"{line.decode('utf-8-sig', 'replace')}\n" for line in source.splitlines()]
    linecache.cache[code.co_filename] = len(source), None, lines, code.co_filename
    exec(code, vars(module))
    move = vars(module).get("move")
    if not _takes_board_and_snake(move):
        raise BotError(f"{path.name} must define move(board, me).{_hint(move, source)}")
    return module


def _takes_board_and_snake(move: Any) -> bool:
    try:
        inspect.signature(move, follow_wrapped=False).bind("board", "me")
    except TypeError:
        return False
    except ValueError:
        # Compiled functions may have no signature to read.
        return True
    return not inspect.iscoroutinefunction(move)


def _hint(move: object, source: bytes) -> str:
    if inspect.iscoroutinefunction(move):
        return " It cannot be async."
    if b"apiversion" in source:
        return " A Battlesnake server runs by itself: start it, and give its URL."
    return ""
