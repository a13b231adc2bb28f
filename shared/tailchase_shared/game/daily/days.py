"""Days, which all begin at midnight UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from tailchase_shared.errors import SettingsError


def day_at(seconds: float) -> date:
    """The day at that Unix time."""
    return datetime.fromtimestamp(seconds, UTC).date()


def parse_day(text: str) -> date:
    # By itself, `fromisoformat` also takes other forms, such as week numbers.
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return date.fromisoformat(text)
    raise SettingsError(f"{text[:32]!r} is not a date. Write YYYY-MM-DD, such as 2026-03-14.")


def check_begun(day: date, now: float) -> None:
    if day > (today := day_at(now)):
        raise SettingsError(f"The run of {day} is not out yet. In UTC, today is {today}.")
