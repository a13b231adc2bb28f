"""Turns and logs from the official Battlesnake referee, where they lie beside the checkout."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "battlesnake"
needs_referee_data = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="the official referee's data is not beside the checkout"
)
