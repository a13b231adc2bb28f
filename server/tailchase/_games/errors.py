"""The public package raises only Python's own exceptions."""

from collections.abc import Iterator
from contextlib import contextmanager

from tailchase_shared.errors import TailchaseError


@contextmanager
def as_value_error() -> Iterator[None]:
    try:
        yield
    except TailchaseError as error:
        raise ValueError(str(error)) from None
