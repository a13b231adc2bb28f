"""Where a user's files live. TAILCHASE_HOME puts them all in one folder."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "TAILCHASE_HOME"


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("tailchase", appauthor=False)


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("tailchase", appauthor=False)


def _home() -> Path | None:
    chosen = os.environ.get(HOME_VARIABLE)
    return Path(chosen) if chosen else None
