"""axe-core finds nothing wrong with any screen, in either theme."""

from tests.web.browser import PHONE, link
from tests.web.tools import axe

FIND = """async () => (await axe.run()).violations.map(
    ({id, nodes}) => [location.hash, id, nodes.map((node) => node.html)]
)"""


async def test_every_screen_passes(net, browser, data_dir):
    checker, found = axe(), []
    server = await net.serve(store=True)
    await (await net.client("bob")).create(people=2)
    ada = await browser.visit(link(server), PHONE)
    await ada.page.evaluate(checker)

    async def check(words):
        await ada.sees(words)
        for theme in ("dark", "light"):
            await ada.page.emulate_media(color_scheme=theme)
            await ada.page.locator(f"[data-theme={theme}]").wait_for(state="attached")
            found.extend(await ada.page.evaluate(FIND))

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
