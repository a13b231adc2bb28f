"""NumPy records for kernels, declared as classes so that mypy checks their fields.

A field is an `int`, a `float`, another such class, or `Annotated[type, NumPy's type, *shape]`.
"""

from typing import Any, cast, get_args, get_type_hints

import numpy as np


def record_type(hint: Any) -> np.dtype[Any]:
    """The layout of such a class, or of one of its fields."""
    if get_args(hint):
        _, item, *shape = get_args(hint)
        return np.dtype((record_type(item), tuple(shape)))
    if hint in (int, float) or issubclass(hint, np.generic):
        return cast("np.dtype[Any]", np.dtype(hint))
    fields = get_type_hints(hint, include_extras=True)
    return np.dtype([(name, record_type(field)) for name, field in fields.items()], align=True)
