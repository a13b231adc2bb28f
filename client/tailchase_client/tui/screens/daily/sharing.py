"""Handing a day's result to friends."""

from contextlib import suppress
from datetime import date
from typing import Any

from tailchase_client.drawing.daily_text import share_line
from tailchase_client.model.daily.standing import Standing
from tailchase_client.storage.daily_progress import best_file
from tailchase_client.tui.screens.page import Page
from tailchase_shared.protocol.names import printable


def copy_line(page: Page[Any], standing: Standing) -> None:
    """A terminal does not say whether it took the text."""
    if (line := share_line(standing)) is None:
        page.say("Finish a run first.")
    else:
        page.app.copy_to_clipboard(line)
        page.say("Copied, if your terminal allows it. It is also printed when you quit.", good=True)


def print_on_exit(page: Page[Any], standing: Standing) -> None:
    if (line := share_line(standing)) is not None:
        page.app.parting_words = "\n".join(filter(None, [line, file_note(standing.day)]))


def file_note(day: date) -> str | None:
    with suppress(OSError):
        if best_file(day).is_file():
            return f"Friends can race your replay: {printable(str(best_file(day)))}"
    return None
