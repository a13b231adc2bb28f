"""The daily courses that a server plays for other people.

Drawing a course takes about as long as a tick, so such a server plays only two, and draws them
before anyone asks.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date, timedelta

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.daily.days import day_at

_CHECK_SECONDS = 3600


def check_recent(day: date, now: float) -> None:
    """Yesterday's is for someone who opened its card before midnight, or whose clock is slow."""
    if (day_at(now) - day).days > 1:
        raise SettingsError(
            f"A server plays no run older than yesterday's. Offline: tailchase daily --date {day}"
        )


@asynccontextmanager
async def drawing_ahead() -> AsyncIterator[None]:
    """Keep the courses from yesterday's to tomorrow's in the cache, until the block ends."""
    await asyncio.to_thread(_draw)
    task = asyncio.create_task(_keep_drawing())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _keep_drawing() -> None:
    while True:
        await asyncio.sleep(_CHECK_SECONDS)
        await asyncio.to_thread(_draw)


def _draw() -> None:
    today = day_at(time.time())
    for days in (-1, 0, 1):
        course_of(today + timedelta(days))
