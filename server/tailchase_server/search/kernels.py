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
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast, overload

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from numba.extending import is_jitted

from tailchase_server.search.cache_folder import cache_folder
from tailchase_shared.files import write_atomically

Function = TypeVar("Function", bound=Callable[..., Any])

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_KEEP_UNUSED_SECONDS = 30 * 24 * 3600
# Compiling even an empty kernel takes about as long as this many more bytes of bytecode do.
_FIXED_WORK = 600
# Files that shape the machine code of kernels in any folder.
_SHARED_SOURCES = (Path(__file__), Path(__file__).with_name("simd.py"))


class Observer(Protocol):
    """Is told of each kernel that is not in the cache."""

    def before_compiling(self) -> None:
        """It may wait for another process, since the cache is then tried again."""

    def after_compiling(self) -> None: ...


_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)
_postponing = ContextVar("postponing", default=False)
# The kernels with a signature that have yet to be compiled for it, in the order of definition.
_pending: deque[tuple[Any, Any]] = deque()
# Those of all kernels that have machine code of their own, and are not merely inlined.
_caches: list["_Cache"] = []


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, signature: object = None, **options: object) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, signature: Any = None, **options: Any) -> Any:
    """Compile a function on its first call: `@kernel`, or `@kernel(inline="always")`.

    `options` go to `numba.njit`. A kernel that calls itself needs a `signature`, or it crashes
    when loaded from the cache; it is then compiled or loaded at once, unless that is `postponed`.
    """
    options = {"nogil": True, "no_cfunc_wrapper": True, **options}

    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(**options)(function)
        # With NUMBA_DISABLE_JIT=1, for debuggers, it stays a plain function.
        if is_jitted(compiled):
            own_cache = cast(Any, compiled)._cache = _Cache(function)
            if options.get("inline") != "always":
                _caches.append(own_cache)
            if signature is not None and _postponing.get():
                _pending.append((compiled, signature))
            elif signature is not None:
                _compile_only_for(compiled, signature)
        return cast(Function, compiled)

    return decorate if function is None else decorate(function)


@contextmanager
def postponed() -> Iterator[None]:
    """Kernels with a signature that are defined in this block are compiled at its end."""
    token = _postponing.set(True)
    try:
        yield
    finally:
        _postponing.reset(token)
    with global_compiler_lock:
        while _pending:
            _compile_only_for(*_pending[0])
            _pending.popleft()


@contextmanager
def observed_by(observer: Observer) -> Iterator[None]:
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


def share_compiled(stored: Iterable[str]) -> float:
    """How much of the work on the kernels defined so far is done, from 0 to 1: here, or by
    whichever process wrote the files with the `stored` names."""
    stems = {name.rpartition("-")[0] for name in stored if name.endswith(".kernel")}
    done = sum(one.work for one in _caches if one.names or one.stem in stems)
    return done / sum(one.work for one in _caches)


def names_in_use() -> set[str]:
    """The names of the files for all that this process has loaded or compiled."""
    return {name for one in _caches for name in one.names}


def _compile_only_for(compiled: Any, signature: Any) -> None:
    with cast(Any, numba.core.typeinfer).register_dispatcher(compiled):
        compiled.compile(signature)
    compiled.disable_compile()


class _Cache(NullCache):
    """One kernel's machine code on disk, a file for each signature. It never loads code that is
    stale or damaged, and a file that cannot be read or written raises nothing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read now: by the first call, the files may no longer be the ones that were imported.
        self._sources = _digest_of_sources(Path(function.__code__.co_filename).parent)
        # The files for the signatures that have been loaded or compiled.
        self.names: set[str] = set()

    @cached_property
    def stem(self) -> str:
        """What the names of its files start with, whatever their signatures are."""
        tools = sys.version, numba.__version__
        switches = sorted(item for item in os.environ.items() if _changes_code(item[0]))
        return f"{self._function.__name__}-{_digest(tools, switches, *self._dependencies(set()))}"

    @cached_property
    def work(self) -> int:
        """In proportion to its compile time. Its callees count, as they are optimised again."""
        reached: set[_Cache] = set()
        list(self._dependencies(reached))
        return _FIXED_WORK + sum(len(one._function.__code__.co_code) for one in reached)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        path = self._path(sig, target_context.codegen())
        if (payload := _read(path)) is None and (observer := _observer.get()) is not None:
            observer.before_compiling()
            payload = _read(path)
        if payload is None:
            return None
        self.names.add(path.name)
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
        self.names.add(path.name)
        if (observer := _observer.get()) is not None:
            observer.after_compiling()

    def _path(self, signature: Any, codegen: Any) -> Path:
        return cache_folder() / f"{self.stem}-{_digest(codegen.magic_tuple(), signature)}.kernel"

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


def _read(path: Path) -> bytes | None:
    """What was saved, unless it is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _changes_code(variable: str) -> bool:
    return variable in ("NUMBA_BOUNDSCHECK", "NUMBA_OPT")


@cache
def _digest_of_sources(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in (*_SHARED_SOURCES, *sorted(folder.glob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _remove_unused(folder: Path) -> None:
    # A process that is killed while it writes leaves a ".part" file.
    for path in folder.iterdir():
        ours = path.suffix in (".kernel", ".manifest", ".part")
        if ours and time.time() - path.stat().st_mtime > _KEEP_UNUSED_SECONDS:
            path.unlink()
