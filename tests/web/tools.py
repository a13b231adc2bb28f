"""The programs and packages that only these tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STATIC = ROOT / "client" / "tailchase_web" / "static"
_FIND = """async () => (await axe.run()).violations.map(
    ({id, nodes}) => [location.hash, id, nodes.map((node) => node.html)]
)"""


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


async def violations(page):
    """What axe-core finds wrong with the page as it is now, in either theme."""
    source, found = ROOT / "node_modules" / "axe-core" / "axe.min.js", []
    require(source.exists(), "axe-core, which `npm ci` installs")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(source.read_text(encoding="utf-8"))
    for theme in ("dark", "light"):
        await page.emulate_media(color_scheme=theme)
        await page.locator(f"[data-theme={theme}]").wait_for(state="attached")
        found += await page.evaluate(_FIND)
    return found
