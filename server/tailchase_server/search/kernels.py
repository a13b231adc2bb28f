"""The `kernel` decorator: numba compilation, with a cache that is safe to rely on.

numba's own cache goes stale when a callee in another file changes, and raises when its folder is
unwritable or a file is damaged. Here each file is named after all that went into it and carries a
checksum, and any fault costs a compilation and nothing more.
"""

import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.extending import is_jitted

from tailchase_shared.files import write_atomically

Function = TypeVar("Function", bound=Callable[..., Any])

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_KEEP_UNUSED_SECONDS = 30 * 24 * 3600


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, signature: object = None, **options: object) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, signature: Any = None, **options: Any) -> Any:
    """Compile a function on its first call: `@kernel`, or `@kernel(inline="always")`.

    `options` go to `numba.njit`. A kernel that calls itself needs a `signature`, or it crashes
    when loaded from the cache; it is then compiled or loaded at once.
    """
    options = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(**options)(function)
        # With NUMBA_DISABLE_JIT=1, for debuggers, it stays a plain function.
        if is_jitted(compiled):
            cast(Any, compiled)._cache = _Cache(function)
            if signature is not None:
                with cast(Any, numba.core.typeinfer).register_dispatcher(compiled):
                    compiled.compile(signature)
                compiled.disable_compile()
        return cast(Function, compiled)

    return decorate if function is None else decorate(function)


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    root = Path(chosen) if chosen else platformdirs.user_cache_path("tailchase", appauthor=False)
    return root / "kernels"


class _Cache(NullCache):
    """One kernel's machine code on disk, a file for each signature. It never loads code that is
    stale or damaged, and a file that cannot be read or written raises nothing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read now: by the first call, the files may no longer be the ones that were imported.
        self._sources = _digest_of_sources(Path(function.__code__.co_filename).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        path = self._path(sig, target_context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        with suppress(OSError):
            path.touch()
        return cast(Any, CompileResult)._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Such code holds addresses that mean nothing in another process.
        if cres.library.has_dynamic_globals:
            return
        path = self._path(sig, cres.codegen)
        payload = cast(Any, dumps)(cres._reduce())
        with suppress(OSError):
            write_atomically(path, hashlib.sha256(payload).digest() + payload)
            _remove_unused(path.parent)

    def _path(self, signature: Any, codegen: Any) -> Path:
        tools = (sys.version, numba.__version__, codegen.magic_tuple())
        switches = sorted(item for item in os.environ.items() if _changes_code(item[0]))
        key = repr((tools, switches, signature, list(self._dependencies(set()))))
        name = hashlib.sha256(key.encode()).hexdigest()[:24]
        return cache_folder() / f"{self._function.__name__}-{name}.kernel"

    def _dependencies(self, seen: set["_Cache"]) -> Iterator[object]:
        """The sources beside this kernel, and the kernels and constants it takes from anywhere."""
        seen.add(self)
        function = self._function
        yield function.__module__, function.__qualname__, self._sources
        for name in function.__code__.co_names:
            value = function.__globals__.get(name)
            callee = getattr(value, "_cache", None)
            if isinstance(value, int | float | tuple):
                yield value
            elif isinstance(callee, _Cache) and callee not in seen:
                yield from callee._dependencies(seen)


def _changes_code(variable: str) -> bool:
    return variable in ("NUMBA_BOUNDSCHECK", "NUMBA_OPT")


@cache
def _digest_of_sources(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in (Path(__file__), *sorted(folder.glob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _remove_unused(folder: Path) -> None:
    for path in folder.glob("*.kernel"):
        if time.time() - path.stat().st_mtime > _KEEP_UNUSED_SECONDS:
            path.unlink()
