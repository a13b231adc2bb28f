"""Who is told how far a compilation has got. It does not import numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Given a percentage, and only if something has to be compiled.
ProgressHandler = Callable[[int], object]


def ignore(percent: int) -> None:
    pass


_handler: ContextVar[ProgressHandler] = ContextVar("handler", default=ignore)


@contextmanager
def reported_to(handler: ProgressHandler) -> Iterator[None]:
    """The handler hears of each bot that is compiled inside this block."""
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


def report(percent: int) -> None:
    _handler.get()(percent)
