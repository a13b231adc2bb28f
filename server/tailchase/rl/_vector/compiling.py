"""How these kernels are compiled. None allocates, so none needs reference counts."""

from functools import wraps
from typing import Any, cast

import numba
from numba.extending import is_jitted

from tailchase_server.search.kernels import Function, kernel

# A kernel that only other kernels call. A real call would copy every array's description.
inner = kernel(_nrt=False, error_model="numpy", no_cpython_wrapper=True, forceinline=True)


def outer(function: Function) -> Function:
    """A kernel that Python calls, once for the whole batch.

    Every call must have the types of the first, with contiguous arrays. Looking them up each time
    would take a sixth of a step.
    """
    dispatcher: Any = kernel(_nrt=False, error_model="numpy")(function)
    if not is_jitted(dispatcher):
        return function
    compiled: Any = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            compiled = dispatcher.compile(tuple(map(cast(Any, numba).typeof, arguments)))
        return compiled(*arguments)

    return cast(Function, call)
