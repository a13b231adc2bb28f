"""From the menu to a server's lobby."""

from contextlib import suppress
from typing import Any

from tailchase_client.address import Address, parse_address
from tailchase_client.screens.lobby import LobbyScreen
from tailchase_client.screens.page import Page
from tailchase_client.screens.prompt import PromptScreen
from tailchase_shared.errors import SettingsError
from tailchase_shared.messages import DEFAULT_PORT, Reason, RefusedError


async def go_online(menu: Page[Any]) -> None:
    """Raises TailchaseError if the server cannot be joined."""
    app, launcher = menu.tailchase, menu.tailchase.launcher
    recent = launcher.preferences.servers
    address = await app.push_screen_wait(
        PromptScreen(
            "Play online",
            "The server's address, as tailchase-server printed it.",
            parse_address,
            value=recent[0] if recent else f"localhost:{DEFAULT_PORT}",
            suggestions=recent[1:],
        )
    )
    password = None
    while address is not None:
        try:
            return await _visit(menu, address, password)
        except RefusedError as refusal:
            if refusal.code != Reason.PASSWORD:
                raise
            prompt = PromptScreen("Password", str(refusal), str, secret=True)
        if (password := await app.push_screen_wait(prompt)) is None:
            break
    return menu.say("")


async def _visit(menu: Page[Any], address: Address, password: str | None) -> None:
    launcher = menu.tailchase.launcher
    menu.say(f"Connecting to {address}…", good=True)
    async with launcher.visit(address, password) as session:
        with suppress(SettingsError):
            launcher.remember(address)
        problem = await menu.app.push_screen_wait(LobbyScreen(session))
        menu.say(problem or "")
