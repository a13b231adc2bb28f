"""Getting in: passwords, identities, proxies, TLS and sites."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

import pytest
import trustme
from msgspec.structs import replace
from websockets.exceptions import InvalidStatus

from tailchase_server.cluster import site
from tailchase_shared.game.daily.days import day_at
from tailchase_shared.game.rules import known_rules
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions, daily_options
from tests.stores import free_port
from tests.web.browser import link


@asynccontextmanager
async def proxy_at(prefix, port, target):
    """Passes on the requests under a path, without that path."""

    async def carry(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        method, found, rest = (await reader.readline()).partition(f" {prefix}".encode())
        if not found:
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
        far_writer.write(method + b" /" + rest)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    proxy = await asyncio.start_server(serve, "127.0.0.1", port)
    yield
    proxy.close()


def secret_of(visitor):
    return [sent.secret for sent in visitor.sent if isinstance(sent, m.Hello)][-1]


async def test_a_password_and_a_name_over_plain_http_under_a_path(net, browser):
    port = free_port()
    origin = f"http://games.test:{port}"
    server = await net.serve(password="sesame", allow_origin=(origin,))
    bob = await net.client("bob", password="sesame")
    code = await bob.create(people=3)
    async with proxy_at("/snake/", port, server.port):
        ada = await browser.visit(f"{origin}/snake/#{code.lower()}")
        assert not await ada.page.evaluate("isSecureContext")
        await ada.answer("Password", "barley")
        await ada.sees("password is wrong")
        await ada.answer("Password", "sesame")
        await ada.answer("Your name", "a name that is far too long")
        await ada.sees("at most 16 letters")
        await ada.answer("Your name", "ada")
        await bob.until(lambda: [seat.name for seat in bob.state.seats] == ["bob", "ada"])
        await ada.press("Copy")
        await ada.sees("Link copied.")
        assert await ada.page.get_by_label("link").input_value() == f"{origin}/snake/#{code}"
        await ada.page.close()


async def test_an_identity_is_carried_to_another_browser_over_tls(net, browser, tmp_path):
    pem = str(tmp_path / "server.pem")
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    server = await net.serve(tls_cert=pem, tls_key=pem)
    first = await browser.visit(f"https://127.0.0.1:{server.port}/#/settings")
    await first.sees("You play as Guest")
    second = await browser.visit(await first.page.get_by_label("Your identity").input_value())
    await second.sees("You play as Guest")
    assert secret_of(second) != secret_of(first)
    assert second.code == "/settings"
    await second.press("Use it")
    await second.sees("This server keeps no scores.")
    assert secret_of(second) == secret_of(first)


async def test_a_link_reaches_another_node_and_outlives_it(net, browser, data_dir):
    here, there = await asyncio.gather(
        *(
            net.serve(
                store=True,
                port=port,
                public_url=f"ws://127.0.0.1:{port}",
                timing={"start_timer": 600},
            )
            for port in (free_port(), free_port())
        )
    )
    bob, probe = (
        await net.client("bob", there.port, rules=("survival",)),
        await net.client("cy", here.port),
    )
    await bob.send(m.Create(RoomOptions(people=3), stay=True))
    code = (await bob.next(m.Joined)).code
    while len((await probe.next(m.Nodes)).urls) < 2:
        pass
    ada = await browser.visit(link(here, f"#{code}"))
    await ada.answer("Your name", "ada")
    await ada.sees("I am ready")
    await ada.page.reload()
    await ada.press("I am ready")
    await bob.until(lambda: [seat.ready for seat in bob.state.seats] == [False, True])
    await net.stop(there)
    await ada.sees("Waiting up to 30 s for bob to come back.")
    bob = await net.come_back(bob, here.port)
    await bob.until(lambda: bob.state and [seat.ready for seat in bob.state.seats] == [False, True])


async def test_a_page_that_loses_a_file_loads_itself_again(net, browser):
    ada = await browser.visit(link(await net.serve()))
    lost = asyncio.Event()

    async def lose(route):
        await route.abort()
        lost.set()

    await ada.page.route("**/model/board.js", lose, times=1)
    await ada.page.reload()
    await lost.wait()
    await ada.sees("1 online")


async def test_a_link_opens_in_a_tab_that_still_holds_a_seat_elsewhere(net, browser):
    server = await net.serve()
    bob = await net.client("bob")
    code = await bob.create(people=3)
    ada = await browser.visit(link(server, "#/create"))
    await ada.press("Create the room")
    await ada.answer("Your name", "ada")
    await ada.sees("I am ready")
    # This changes the address without the running page hearing of it.
    await ada.page.evaluate(f"history.replaceState(null, '', '#{code}')")
    await ada.page.reload()
    await bob.until(lambda: [seat.name for seat in bob.state.seats] == ["bob", "ada"])


async def test_servers_under_two_paths_do_not_share_a_password_or_a_seat(net, browser):
    port = free_port()
    first, second = await net.serve(password="sesame"), await net.serve()
    async with proxy_at("/a/", port, first.port):
        ada = await browser.visit(f"http://127.0.0.1:{port}/a/")
        await ada.answer("Password", "sesame")
        await ada.sees("1 online")
        await ada.press("Play the AI")
        await ada.sees("Round")
    async with proxy_at("/b/", port, second.port):
        await ada.page.goto(f"http://127.0.0.1:{port}/b/")
        await ada.sees("1 online")
        hello = [sent for sent in ada.sent if isinstance(sent, m.Hello)][-1]
        assert (hello.password, hello.resume) == (None, None)
        await ada.page.close()


async def test_an_identity_link_is_not_taken_for_a_room_code(net, browser):
    ada = await browser.visit(link(await net.serve()))
    await ada.answer("Room code", f"http://games.test/#/settings/{'ab' * 32}")
    await ada.sees("That is an identity")
    assert ada.code == ""


async def test_settings_refuse_a_bad_name_and_another_servers_identity(net, browser):
    ada = await browser.visit(link(await net.serve(), "#/settings"))
    await ada.answer("Your name", "ada")
    await ada.sees("You play as ada.")
    for name, reason in (("  ", "cannot be blank"), ("a" * 17, "at most 16 letters")):
        await ada.answer("Your name", name)
        await ada.sees(reason)
    await ada.answer("An identity link", f"http://games.test/#/settings/{'ab' * 32}")
    await ada.sees("from another address")
    await ada.page.reload()
    await ada.sees("You play as ada.")
    assert secret_of(ada) != b"\xab" * 32


async def test_the_first_screen_says_that_the_server_has_stopped(net, browser):
    server = await net.serve()
    await (await net.client("bob")).create(people=3)
    ada = await browser.visit(link(server))
    await ada.sees("2 free")
    await net.stop(server)
    await ada.sees("Not connected to the server")
    await ada.sees("Rooms are listed once")
    await ada.press("Quick match")
    await ada.sees("does not answer")


async def test_scores_load_once_the_password_is_given(net, browser):
    ada = await browser.visit(link(await net.serve(password="sesame"), "#/scores"))
    await ada.answer("Password", "sesame")
    await ada.sees("This server keeps no scores.")


async def test_two_tabs_keep_each_others_preferences(net, browser):
    ada = await browser.visit(link(await net.serve(), "#/settings"))
    await ada.sees("You play as Guest")
    other = await ada.page.context.new_page()
    await other.goto(ada.page.url)
    await other.get_by_role("switch", name="Sound").click()
    await other.close()
    await ada.choose("Theme", "Light")
    await ada.page.reload()
    assert await ada.page.get_by_role("switch", name="Sound").is_checked()


async def test_a_room_opens_on_a_node_that_is_newer_than_the_page(net, browser, data_dir):
    def node(port):
        return net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}")

    here = await node(free_port())
    ada = await browser.visit(link(here))
    await ada.sees("online")
    there = await node(free_port())
    bob, probe = await net.client("bob", there.port), await net.client("cy", here.port)
    await bob.send(m.Create(RoomOptions(people=3), stay=True))
    code = (await bob.next(m.Joined)).code
    while len((await probe.next(m.Nodes)).urls) < 2:
        pass
    await ada.answer("Room code", code)
    await ada.sees("What is your name?")
    assert browser.faults
    assert all("Policy" in fault for fault in browser.faults)
    browser.faults.clear()


async def test_a_daily_room_is_listed_and_its_link_is_explained(net, browser):
    server = await net.serve()
    ada = await net.client(rules=known_rules())
    await ada.send(m.Create(replace(daily_options(day_at(time.time())), private=False), seats=0))
    code = (await ada.next(m.Joined)).code
    bob = await browser.visit(link(server))
    await bob.sees("Daily 35×16")
    await bob.page.goto(link(server, f"#{code}"))
    await bob.sees("That is a daily run")


async def test_a_page_goes_on_at_another_node_when_its_own_has_left_the_site(
    net, browser, data_dir, monkeypatch
):
    def node(port):
        return net.serve(store=True, port=port, public_url=f"ws://127.0.0.1:{port}")

    there, here = await node(free_port()), await node(free_port())
    probe = await net.client("cy", there.port)
    while len((await probe.next(m.Nodes)).urls) < 2:
        pass
    bob = await net.client("bob", here.port, rules=known_rules())
    await bob.send(m.Create(RoomOptions(people=3), stay=True))
    ada = await browser.visit(link(here, f"#{(await bob.next(m.Joined)).code}"))
    await ada.answer("Your name", "ada")
    await ada.sees("I am ready")
    await net.stop(here)
    while len((await probe.next(m.Nodes)).urls) > 1:
        pass
    origin = link(here).rstrip("/")
    await net.dial(there.port, origin=origin)
    await ada.sees("Waiting up to 30 s for bob to come back.")
    monkeypatch.setattr(site, "KEEP_SECONDS", 0)
    with pytest.raises(InvalidStatus, match="403"):
        await net.dial(there.port, origin=origin)
