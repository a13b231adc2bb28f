"""How the hunter's kernels are compiled. None allocates, so none needs reference counts."""

from collections.abc import Callable
from typing import Any, get_type_hints

import numba

from tailchase_server.search.kernels import Function, kernel
from tailchase_server.search.records import record_type

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def inner(function: Function) -> Function:
    """A kernel that only other kernels call."""
    return kernel(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """For a small kernel that calls large ones, which compiling it apart would compile again."""
    return kernel(inline="always", **_OPTIONS)(function)


def outer(function: Function) -> Function:
    """A kernel that Python calls too. It is compiled at once, for its annotated types alone,
    so it must stand below the kernels that it calls."""
    return kernel(signature=_parameters(function), **_OPTIONS)(function)


def _parameters(function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = get_type_hints(function)
    from_dtype: Any = numba.from_dtype
    return tuple(from_dtype(record_type(hints[name])) for name in hints if name != "return")
