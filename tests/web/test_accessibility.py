"""axe-core finds nothing wrong with any screen, in either theme."""

from tests.web.browser import PHONE, link
from tests.web.tools import violations


async def test_every_screen_passes(net, browser, data_dir):
    found = []
    server = await net.serve(store=True)
    await (await net.client("bob")).create(people=2)
    ada = await browser.visit(link(server), PHONE)

    async def check(words):
        await ada.sees(words)
        found.extend(await violations(ada.page))

    await check("1 free")
    for page, words in [("settings", "Identity"), ("watch", "A duel"), ("create", "The game")]:
        await ada.page.goto(link(server, f"#/{page}"))
        await check(words)
    await ada.choose("Rounds", "First to 1")
    await ada.choose("Speed", "20")
    await ada.press("Create the room")
    await check("What is your name?")
    await ada.answer("Your name", "ada")
    await check("Empty seat")
    await ada.press("Start now")
    await check("Play again")
    await ada.press("Room menu")
    await check("Lock the room")
    await ada.page.goto(link(server, "#/scores"))
    await check("Recent matches")
    assert found == []
