"""Other people's programs that tests need."""

import os
import shutil

import pytest


def require(program):
    """Its path. Without it the test is skipped, except in CI, where that would hide a gap."""
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{program} is not installed")
    return path
