"""The prompts that lead from the menu to a server's lobby."""

from typing import Any

from tailchase_client.net.connector import Connector
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_client.tui.screens.page import Page
from tailchase_client.tui.screens.prompt import PromptScreen
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.address import Address, parse_address
from tailchase_shared.protocol.messages import DEFAULT_PORT, Reason, RefusedError


async def go_online(menu: Page[Any], connector: Connector) -> None:
    """An address that fails stays in its prompt, with the reason, to be corrected or retried."""
    recent = menu.app.preferences.servers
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
            return await _log_in(menu, connector, address)
        except TailchaseError as error:
            typed, problem = str(address), str(error)
    return None


async def _log_in(menu: Page[Any], connector: Connector, address: Address) -> None:
    """Raises TailchaseError if the server cannot be joined."""
    password = None
    while True:
        try:
            menu.wait_for(f"Connecting to {address}…")
            async with connector.session(address, password) as session:
                menu.app.store.remember(address)
                problem = await menu.open(LobbyScreen(session))
                return menu.say(problem or "")
        except RefusedError as refusal:
            if refusal.code != Reason.PASSWORD:
                raise
            about = "That password is wrong." if password else f"{address} asks for a password."
        prompt = PromptScreen("Password", about, str, secret=True, failed=bool(password))
        if (password := await menu.open(prompt)) is None:
            return None
