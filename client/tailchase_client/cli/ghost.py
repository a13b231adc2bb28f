"""Reading the daily run's --ghost."""

import os
from datetime import date
from pathlib import Path

from tailchase_client.model.daily.ghosts import GhostChoice, GhostKind
from tailchase_client.storage.daily_progress import read_run
from tailchase_shared.errors import SettingsError


def chosen_ghost(typed: str, day: date) -> GhostChoice:
    """Raises TailchaseError unless it is a kind of ghost, or the path of a run of that day."""
    if typed.lower() in (GhostKind.BEST, GhostKind.AI, GhostKind.NONE):
        return GhostChoice(GhostKind(typed.lower()))
    if not os.path.lexists(typed):
        raise SettingsError(f"--ghost takes best, ai, none or a replay. There is no {typed!r}.")
    ghosts = GhostChoice()
    ghosts.race(read_run(Path(typed), day))
    return ghosts
