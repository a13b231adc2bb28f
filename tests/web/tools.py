"""The programs and packages that only these tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STATIC = ROOT / "client" / "tailchase_web" / "static"


def require(found, what):
    """Skip the test if something is missing, except in CI, which must run every test."""
    if not found:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"This test needs {what}.")
    return found


def node():
    return require(shutil.which("node"), "Node.js on the PATH")


def chromium():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    return require(next(found, None), "Chromium on the PATH")


def axe():
    source = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    require(source.exists(), "axe-core, which `npm ci` installs")
    return source.read_text(encoding="utf-8")
