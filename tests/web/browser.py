"""People in a real Chromium."""

from urllib.parse import urlsplit

from playwright.async_api import expect

from tailchase_shared.protocol.codec import decode_from_client
from tests.wire import PATIENCE

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE * 1000)


def link(server, ending=""):
    return f"http://127.0.0.1:{server.port}/{ending}"


class Browser:
    def __init__(self, chromium):
        self.chromium = chromium
        # Exceptions, breaches of the page's policy, and requests to another host.
        self.faults = []

    async def visit(self, url, device=PHONE, **options):
        """Someone new opens a link. Little moves on their screen, which keeps the tests quick."""
        options = {"reduced_motion": "reduce", "ignore_https_errors": True, **device, **options}
        page = await (await self.chromium.new_context(**options)).new_page()
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", lambda line: "Policy" in line.text and self.faults.append(line.text))
        page.on("request", lambda request: self._check_host(request.url, url))
        visitor = Visitor(page)
        await page.goto(url)
        return visitor

    def _check_host(self, requested, visited):
        if urlsplit(requested).netloc != urlsplit(visited).netloc:
            self.faults.append(requested)


class Visitor:
    """Finds things as a person does, by their words. It keeps every message that its page sent."""

    def __init__(self, page):
        self.page, self.sent = page, []
        page.on("websocket", lambda socket: socket.on("framesent", self._note))

    @property
    def code(self):
        return urlsplit(self.page.url).fragment

    def button(self, name):
        return self.page.get_by_role("button", name=name).or_(
            self.page.get_by_role("link", name=name)
        )

    async def press(self, name):
        await self.button(name).last.click()

    async def sees(self, text):
        await expect(self.page.get_by_text(text).first).to_be_visible()

    async def answer(self, field, text):
        await self.page.get_by_placeholder(field).last.fill(text)
        await self.page.keyboard.press("Enter")

    async def choose(self, field, option):
        await self.page.get_by_role("combobox", name=field).select_option(label=option)

    async def switch(self, name):
        await self.page.get_by_role("switch", name=name).click()

    async def swipe(self, *steps):
        """One stroke of a finger, with a leg for each change of x and y."""
        touch = await self.page.context.new_cdp_session(self.page)
        points = [{"x": 200, "y": 400}]
        for dx, dy in steps:
            points.append({"x": points[-1]["x"] + 50 * dx, "y": points[-1]["y"] + 50 * dy})
        events = [("touchStart", points[:1]), *(("touchMove", [one]) for one in points[1:])]
        for kind, fingers in [*events, ("touchEnd", [])]:
            await touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    def _note(self, frame):
        self.sent.append(decode_from_client(frame))
