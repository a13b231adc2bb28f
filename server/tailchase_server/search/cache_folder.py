"""Where compiled kernels are kept, and whether all are there. It does not import numba."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

import platformdirs

from tailchase_shared.files import write_atomically


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(chosen) if chosen else platformdirs.user_cache_path("tailchase", appauthor=False)
    return root / "kernels"


def check_writable() -> None:
    """Raises OSError if nothing can be stored."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=cache_folder(), buffering=0) as trial:
        trial.write(b"\0")


def is_complete() -> bool:
    """Whether `mark_complete` was called for this installation, and its files are still there.

    This only saves work. Each kernel checks its own file when it is loaded.
    """
    try:
        names = _manifest().read_bytes().splitlines()
        return set(map(os.fsdecode, names)) <= stored_names()
    except OSError:
        return False


def mark_complete(names: Iterable[str]) -> None:
    """Record that these files hold every kernel. Raises OSError."""
    write_atomically(_manifest(), b"\n".join(map(os.fsencode, sorted(names))))


def stored_names() -> set[str]:
    try:
        return {path.name for path in cache_folder().iterdir()}
    except OSError:
        return set()


def _manifest() -> Path:
    """Its name changes with the machine, Python, numba and its settings, and the kernels' files."""
    numba = find_spec("numba")
    assert numba is not None and numba.origin is not None
    files = [Path(numba.origin), *sorted(Path(__file__).parent.rglob("*.py"))]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    key = platform.node(), sys.version, settings, [(one, one.stat().st_mtime_ns) for one in files]
    return cache_folder() / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.manifest"
