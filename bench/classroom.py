"""Thirty browsers open one server's page at once, from one address: `python -m bench.classroom`.

Each is a real Chromium page with an empty cache. All must be welcomed, and lose no file on the way.
The browsers share this machine's cores, so one may take far longer to send a request than a class's
device would. The server therefore waits longer for it. Its other limits are the defaults.
"""

import asyncio
import time
from collections import Counter

import typer
from playwright.async_api import async_playwright

from bench.served import serving
from tests.web.browser import PHONE
from tests.web.tools import chromium

_PATIENCE_SECONDS = 90


async def load(port, browsers):
    """The seconds until each page that got in was welcomed, and the requests that failed."""
    waits, failures = [], Counter()

    async def visit(page):
        welcomed = asyncio.Event()
        page.on("websocket", lambda socket: socket.on("framereceived", lambda _: welcomed.set()))
        page.on("requestfailed", lambda request: failures.update([request.failure]))
        page.on("response", lambda answer: answer.ok or failures.update([answer.status]))
        await page.goto(f"http://127.0.0.1:{port}/", wait_until="commit", timeout=0)
        await welcomed.wait()
        waits.append(time.monotonic() - began)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium(), args=["--no-proxy-server"]
        )
        options = {**PHONE, "reduced_motion": "reduce"}
        pages = [await (await browser.new_context(**options)).new_page() for _ in range(browsers)]
        began = time.monotonic()
        visits = [asyncio.create_task(visit(page)) for page in pages]
        await asyncio.wait(visits, timeout=_PATIENCE_SECONDS)
        await browser.close()
    return waits, failures


def main(browsers: int = 30, handshake_seconds: float = 60):
    with serving(f"--handshake-seconds={handshake_seconds}", limits=()) as server:
        waits, failures = asyncio.run(load(server.port, browsers))
    print(
        f"{len(waits)} of {browsers} were welcomed, the last after {max(waits, default=0):.1f} s."
    )
    print(f"Failed requests: {dict(failures) or 'none'}.")
    if len(waits) < browsers or failures:
        raise SystemExit("Missed: every browser must load every file.")


if __name__ == "__main__":
    typer.run(main)
