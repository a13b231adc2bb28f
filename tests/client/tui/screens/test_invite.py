"""A room's link and QR code. The codes are read back from pictures of the screen."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import zxingcpp
from PIL import Image, ImageDraw
from rich.style import Style

from tailchase_client.drawing.palettes import THEMES
from tailchase_shared.protocol.address import parse_address
from tests.screens import in_room, preferring

# The longest that a hosted server's address can be.
LAN = "192.168.100.100:54321"
BLACK, WHITE = (20, 20, 20), (230, 230, 230)
# The halves of a character that are in ink. Any other character but a space is a smudge.
INK = {" ": (), "▀": (0,), "▄": (1,)}


def photograph(app, *, dark):
    """The screen on a terminal whose own background is dark or light."""
    strips = app.screen._compositor.render_strips()
    image = Image.new("RGB", (app.size.width * 4, app.size.height * 8))
    draw, defaults = ImageDraw.Draw(image), (WHITE, BLACK) if dark else (BLACK, WHITE)
    for y, strip in enumerate(strips):
        cells = [(one, style or Style()) for text, style, _ in strip for one in text]
        for x, (character, style) in enumerate(cells):
            ink, paper = (
                default if colour is None or colour.is_default else tuple(colour.get_truecolor())
                for colour, default in zip((style.color, style.bgcolor), defaults, strict=True)
            )
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            for half in (0, 1):
                top, inked = y * 8 + half * 4, half in INK.get(character, (0, 1))
                draw.rectangle((x * 4, top, x * 4 + 3, top + 3), ink if inked else paper)
    return image


def scan(app, *, dark=True, inverted=False):
    """Not every phone reads a code that is light on dark, so by default this does not either."""
    codes = zxingcpp.read_barcodes(photograph(app, dark=dark), try_invert=inverted)
    return [code.text for code in codes if code.format == zxingcpp.BarcodeFormat.QRCode]


@asynccontextmanager
async def inviting(net, address=LAN, size=(80, 24), **preferences):
    """The connection is over loopback, and only what the client shows has the other address."""
    port = (net.server or await net.serve()).port
    async with in_room(port, people=2, size=size, store=preferring(**preferences)) as ada:
        connection = ada.session.connection
        connection.login = replace(connection.login, address=parse_address(address))
        await ada.see("I invite")
        await ada.press("i")
        await ada.see(f"Room {ada.room.code}")
        yield ada


@pytest.mark.parametrize("theme", THEMES)
async def test_all_of_it_fits_and_scans_on_a_dark_and_a_light_terminal(net, theme):
    async with inviting(net, theme=theme) as ada:
        link = f"http://{LAN}/#{ada.room.code}"
        await ada.see(link)
        await ada.see(f"tailchase play --server {LAN} --room {ada.room.code}")
        assert scan(ada.app, dark=True) == scan(ada.app, dark=False) == [link]


@pytest.mark.parametrize("theme", ["dark", "light"])
async def test_without_colour_the_theme_says_which_way_round_it_goes(net, monkeypatch, theme):
    monkeypatch.setenv("NO_COLOR", "1")
    async with inviting(net, theme=theme) as ada:
        link, dark = f"http://{LAN}/#{ada.room.code}", theme == "dark"
        assert scan(ada.app, dark=dark) == scan(ada.app, dark=not dark, inverted=True) == [link]


@pytest.mark.parametrize("no_colour", [False, True])
async def test_ascii_names_the_window_that_a_code_needs(net, monkeypatch, no_colour):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")
    async with inviting(net, ascii=True) as ada:
        link = f"http://{LAN}/#{ada.room.code}"
        await ada.see(link)
        await ada.see("needs a window of 80x38")
        await ada.pilot.resize_terminal(80, 38)
        await ada.pilot.pause(0.05)
        ada.app.screen.draw_now()
        assert scan(ada.app) == [link]


async def test_a_long_link_through_a_proxy_still_scans(net):
    async with inviting(net, "wss://games.school.example/classes/computing/snake") as ada:
        link = f"https://games.school.example/classes/computing/snake/#{ada.room.code}"
        await ada.see(link)
        await ada.pilot.resize_terminal(100, 30)
        await ada.see("Scan this")
        assert scan(ada.app) == [link]


async def test_loopback_gets_no_code_and_the_match_closes_the_invitation(net):
    async with inviting(net, "127.0.0.1:8765") as ada:
        await ada.see("Other computers need the address")
        assert not scan(ada.app)
        await (await net.client("bob")).join(ada.room.code)
        await ada.see("bob 3")


async def test_a_server_with_no_page_has_only_the_command(net):
    await net.serve(no_web=True)
    async with inviting(net) as ada:
        await ada.see("no page for browsers")
        assert "http" not in ada.text
        await ada.press("escape")
        await ada.see("Waiting for players")
        assert "http" not in ada.text
