"""The lessons. Each has a module of its name, whose `STEPS` work out what to show from the bots.

A step's text holds wherever the food is. Whatever depends on the board goes in its captions.
"""

import pkgutil
from collections.abc import Iterator

from tailchase_shared.protocol.coach.lessons import ShowStep, Step


def show_step(request: ShowStep) -> Iterator[Step]:
    # A lesson is imported when it is reached, so the early ones never wait for numba.
    steps = pkgutil.resolve_name(f"{__name__}.{request.lesson}:STEPS")
    yield steps[request.step](request.food)
