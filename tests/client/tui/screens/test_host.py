"""Hosting from the menu. Guests connect over loopback, whatever address the screen shows."""

import re
import socket
from contextlib import asynccontextmanager

import psutil
import pytest

from tailchase_client.net import hosted_server
from tailchase_client.tui.screens import host
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.local import LAN_SERVER_MODULE
from tests.screens import in_menu
from tests.wire import ENDLESS, is_alive, until

pytestmark = pytest.mark.usefixtures("data_dir")
HOST = ["down", "down", "enter", "down", "enter"]
FAREWELL = m.Error("host_left", "ada has stopped hosting.", fatal=True)


@pytest.fixture(autouse=True)
def usual_port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setattr(hosted_server, "DEFAULT_PORT", port)
    monkeypatch.setattr(host, "lan_address", lambda: "192.168.1.20")
    return port


def servers():
    children = filter(is_alive, psutil.Process().children())
    return [child for child in children if LAN_SERVER_MODULE in child.cmdline()]


@asynccontextmanager
async def hosting():
    """The host at the invitation, with its port and its room's code."""
    async with in_menu() as ada:
        await ada.press(*HOST)
        await ada.see("Open a game to your network?")
        await ada.press("y")
        await ada.see("Rules")
        await ada.see("Enter create")
        await ada.press("enter")
        await ada.see("Scan this")
        port, code = re.search(r"http://192\.168\.1\.20:(\d+)/#(\w+)", ada.text).groups()
        yield ada, int(port), code
    assert not servers()


@pytest.mark.parametrize("key", ["enter", "n", "escape"])
async def test_nothing_starts_without_a_yes(key):
    async with in_menu() as ada:
        await ada.press(*HOST)
        await ada.see("no password")
        await ada.press(key)
        await ada.see("Friends on your network")
        assert not servers()


async def test_with_no_network_it_says_so(monkeypatch):
    monkeypatch.setattr(host, "lan_address", lambda: None)
    async with in_menu() as ada:
        await ada.press(*HOST)
        await ada.see("not on a network")
        assert not servers()


async def test_it_is_a_shared_server_and_leaving_warns_of_guests(net, usual_port):
    async with hosting() as (ada, port, code):
        [server] = servers()
        family = [server, *server.children(recursive=True)]
        bound = [one.laddr for one in server.net_connections() if one.status == "LISTEN"]
        assert bound == [("0.0.0.0", usual_port)]
        opened = {file.path for one in family for file in one.open_files()}
        assert not any(path.endswith("scores.db") for path in opened)
        bob = await net.client("bob", port)
        assert not bob.heard[0].practice
        assert m.Feature.PAGE in bob.heard[0].features
        await bob.join(code, seats=0)
        await ada.see("Watching: 1")
        await ada.press("escape")
        await ada.see(f"http://192.168.1.20:{port}/#{code}")
        await ada.press("escape")
        await ada.see(f"Hosting · 192.168.1.20:{port}")
        await ada.press("i")
        await ada.see(f"tailchase --server 192.168.1.20:{port}")
        await ada.press("escape", "escape")
        await ada.see("1 guest is still connected")
        await ada.press("escape")
        await ada.see("Esc stop hosting")
        await bob.settle()
        await ada.press("escape")
        await ada.see("Stop hosting?")
        await ada.press("y")
        await ada.see("You have stopped hosting.")
        assert await bob.thrown_out() == FAREWELL
        await until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("key", ["ctrl+c", "ctrl+q"])
async def test_quitting_warns_of_those_who_play_and_a_second_press_quits(net, key):
    async with hosting() as (ada, port, code):
        bob, cy = await net.client("bob", port), await net.client("cy", port)
        await bob.create(settings=ENDLESS, people=1)
        await bob.phase("countdown")
        await ada.press(key)
        await ada.see("1 guest is still playing, and 1 more connected.")
        await ada.press("n")
        await ada.see(f"Room {code}")
        await ada.press(key)
        await ada.see("Quit, and stop hosting?")
        ada.type(key)
        await until(lambda: ada.app.return_code == 0)
    assert await bob.thrown_out() == await cy.thrown_out() == FAREWELL


async def test_a_busy_port_is_passed_over_and_a_lone_host_leaves_at_once(usual_port):
    with socket.create_server(("127.0.0.1", usual_port)):
        async with hosting() as (ada, port, _):
            assert port != usual_port
            await ada.press("escape", "escape")
            await ada.see("Esc stop hosting")
            await ada.press("escape")
            await ada.see("You have stopped hosting.")
            assert not servers()
            ada.type("ctrl+c")
            await until(lambda: ada.app.return_code == 0)


async def test_a_server_that_dies_leads_back_to_the_menu():
    async with hosting() as (ada, _, _):
        servers()[0].kill()
        await ada.see("The local server failed.")
        await ada.see("Host a game")


async def test_a_server_that_cannot_start_says_why(data_dir):
    (data_dir / "server.db").write_text("This is no database. " * 10)
    async with in_menu() as ada:
        await ada.press(*HOST)
        await ada.see("no password")
        await ada.press("y")
        await until(lambda: ada.app.screen.news)
        assert "server.db" in ada.app.screen.news.plain
        assert not servers()
