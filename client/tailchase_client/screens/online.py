"""From the menu to a server's lobby."""

from contextlib import suppress
from typing import Any

from tailchase_client.address import Address, parse_address
from tailchase_client.screens.lobby import LobbyScreen
from tailchase_client.screens.page import Page
from tailchase_client.screens.prompt import PromptScreen
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.messages import DEFAULT_PORT, Reason, RefusedError


async def go_online(menu: Page[Any]) -> None:
    """An address that fails stays in its prompt, with the reason, to be mended or tried again."""
    recent = menu.tailchase.launcher.preferences.servers
    typed, problem = recent[0] if recent else f"localhost:{DEFAULT_PORT}", ""
    while address := await menu.open(
        PromptScreen(
            "Play online",
            problem or "The server's address, as tailchase-server printed it.",
            parse_address,
            value=typed,
            suggestions=[server for server in recent if server != typed],
            failed=bool(problem),
        )
    ):
        try:
            return await _log_in(menu, address)
        except TailchaseError as error:
            typed, problem = str(address), str(error)
    return None


async def _log_in(menu: Page[Any], address: Address) -> None:
    """Raises TailchaseError if the server cannot be joined."""
    password = None
    while True:
        try:
            return await _visit(menu, address, password)
        except RefusedError as refusal:
            if refusal.code != Reason.PASSWORD:
                raise
            about = "That password is wrong." if password else f"{address} asks for a password."
        prompt = PromptScreen("Password", about, str, secret=True, failed=bool(password))
        if (password := await menu.open(prompt)) is None:
            return None


async def _visit(menu: Page[Any], address: Address, password: str | None) -> None:
    launcher = menu.tailchase.launcher
    menu.wait_for(f"Connecting to {address}…")
    async with launcher.visit(address, password) as session:
        with suppress(SettingsError):
            launcher.remember(address)
        problem = await menu.open(LobbyScreen(session))
        menu.say(problem or "")
