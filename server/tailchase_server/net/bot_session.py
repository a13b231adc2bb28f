"""What the messages of a bot that dials in do."""

import asyncio
from collections.abc import Callable

from tailchase_server.controllers.bot_link import BotLink
from tailchase_server.net.connection import ClientConnection
from tailchase_server.net.services import Ladder, Scoreboard
from tailchase_server.play.connected_bots import ConnectedBot, ConnectedBots
from tailchase_server.room.seats import Member
from tailchase_server.store.results import NameTakenError, StoreError
from tailchase_shared.protocol.base import Message
from tailchase_shared.protocol.dial_in import MAX_VERSION_LENGTH, NAME_TAKEN, EnterBot, WithdrawBot
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.protocol.names import printable


class BotSession:
    """One connection as a bot. Entering waits for the database, so it is done in the background,
    and the bot's games go on meanwhile. Of the requests that come in that time, the last counts."""

    def __init__(
        self,
        connection: ClientConnection,
        member: Member,
        bots: ConnectedBots,
        scores: Scoreboard,
        ladder: Ladder | None,
        decline: Callable[[Message, str, str], None],
    ) -> None:
        """`decline` answers a request with a reason and a sentence."""
        self.link, self._member, self._decline = BotLink(connection), member, decline
        self._bots, self._scores, self._ladder = bots, scores, ladder
        self._bot: ConnectedBot | None = None
        self._next: EnterBot | WithdrawBot | None = None
        self._task: asyncio.Task[None] | None = None

    def request(self, request: EnterBot | WithdrawBot) -> None:
        if isinstance(request, WithdrawBot) and self._bot is not None:
            self._bot.withdraw()
        self._next = request
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._serve_requests())

    async def close(self) -> None:
        self.link.close()
        if self._bot is not None:
            self._bots.discard(self._bot)
        # It is not cancelled, or the ladder might not learn of an entry that was stored.
        if self._task is not None:
            await self._task

    async def _serve_requests(self) -> None:
        while self._next is not None and not self.link.closed:
            request, self._next = self._next, None
            try:
                if isinstance(request, EnterBot):
                    await self._enter(request)
                elif self._bot is not None:
                    self._bot.withdraw()
            except RefusedError as refusal:
                self._decline(request, refusal.code, str(refusal))

    async def _enter(self, request: EnterBot) -> None:
        login, identity, version = self._member.name, self._member.identity, request.version
        if identity is None:
            raise RefusedError(Reason.NOT_ALLOWED, "A bot's hello needs a secret, to own its name.")
        if not 0 < len(version) <= MAX_VERSION_LENGTH or printable(version) != version:
            problem = f"A version is 1 to {MAX_VERSION_LENGTH} characters, none of them a control."
            raise RefusedError(Reason.SETTINGS, problem)
        self._bots.check_entry(login, identity)
        name = await self._admit(login, identity, version)
        if not self.link.closed:
            on_ladder = self._ladder is not None
            self._bot = self._bot or self._bots.add(login, identity, self.link, on_ladder=on_ladder)
            self._bot.enter(name, version, boards=request.boards)

    async def _admit(self, login: str, identity: bytes, version: str) -> str:
        """The name that it plays under. Raises RefusedError."""
        if self._ladder is not None:
            return await self._ladder.enter(login, identity, version)
        try:
            await self._scores.claim_name(login, identity)
        except NameTakenError:
            raise RefusedError(Reason.NAME, NAME_TAKEN.format(login)) from None
        except StoreError as error:
            raise RefusedError(Reason.FAILED, str(error)) from None
        return login
