"""The client as an ssh session runs it.

It has a lobby and nothing beneath it. There is no menu, so no way to a local server, another
server, the settings or the replays, which would all be the host's.
"""

import getpass
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from tailchase_client.net.session import Session
from tailchase_client.storage.preferences import Preferences, PreferenceStore
from tailchase_client.storage.recorder import Recorder
from tailchase_client.tui.runner import run_app
from tailchase_client.tui.screens.lobby import LobbyScreen
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import ReplayError
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.ssh import OpenSession

_PASSWORD_TRIES = 3
# Someone who does not know the password must not keep one of the server's sessions for long.
_PASSWORD_SECONDS = 60


class _MemoryPreferences(PreferenceStore):
    """Settings that last as long as the session."""

    def save(self, key: str, value: object) -> None:
        self.current = structs.replace(self.current, **{key: value})


class _MemoryRecorder(Recorder):
    """Holds the last match for its recap, and never touches a file."""

    def __init__(self) -> None:
        super().__init__(recent_limit=0)

    def keep_last_match(self) -> Path:
        raise ReplayError("Replays cannot be kept over ssh.")


async def play(order: OpenSession) -> None:
    """Raises TailchaseError."""
    signal.alarm(_PASSWORD_SECONDS)
    session = await _log_in(Login(parse_address(order.server), order.name, relay=order.relay))
    signal.alarm(0)
    store, session.recorder = _MemoryPreferences(Preferences(name=order.name)), _MemoryRecorder()
    if order.relay.secret is None:
        session.tell("You are a guest, so your scores are not kept. An ssh key would keep them.")
    try:
        await run_app(store, lambda: LobbyScreen(session), has_coach=False)
    finally:
        await session.close()


async def _log_in(login: Login) -> Session:
    for _ in range(_PASSWORD_TRIES):
        try:
            return await Session(login).open()
        except RefusedError as refusal:
            if refusal.code != Reason.PASSWORD:
                raise
            print(refusal, flush=True)
        login = replace(login, password=_ask_password())
    return await Session(login).open()


def _ask_password() -> str:
    with suppress(EOFError, UnicodeError, OSError):
        return getpass.getpass()
    raise TailchaseError("No password was read.")
