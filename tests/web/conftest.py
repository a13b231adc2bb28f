import pytest
from playwright.async_api import async_playwright

from tests.web.browser import Browser
from tests.web.tools import chromium

# A page from this name is not a secure context, just as one from a LAN address is not.
FLAGS = ["--host-resolver-rules=MAP games.test 127.0.0.1", "--no-proxy-server"]


@pytest.fixture
async def browser(net):
    """It closes before the servers do, and fails the test if a page reported a fault."""
    program = chromium()
    async with async_playwright() as playwright:
        browser = Browser(await playwright.chromium.launch(executable_path=program, args=FLAGS))
        yield browser
        await browser.chromium.close()
    assert browser.faults == []
