"""The bots that have dialled in to this server."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager

from msgspec.structs import replace

from tailchase_server.bots.roster import Roster
from tailchase_server.controllers.bot_link import BotLink
from tailchase_server.play.bot_schedule import BotSchedule
from tailchase_shared.protocol.dial_in import NAME_TAKEN, BotEntered
from tailchase_shared.protocol.messages import Notice, Reason, RefusedError
from tailchase_shared.protocol.names import name_key
from tailchase_shared.protocol.rooms import ConnectedBotInfo, RoomOptions

log = logging.getLogger(__name__)


class ConnectedBot:
    """One connection's bot. Its name and version can change at any await."""

    def __init__(
        self,
        login: str,
        identity: bytes,
        link: BotLink,
        on_change: Callable[[], None],
        *,
        on_ladder: bool,
    ) -> None:
        # The name in its hello, and the one that it plays under, which the host can change.
        self.login = self.name = login
        self.identity, self.link, self._on_change = identity, link, on_change
        self.schedule = BotSchedule(on_change, on_ladder=on_ladder)
        self._withdrawn = True
        link.on_declined = self.withdraw

    @property
    def version(self) -> str:
        return self.link.version

    @property
    def entered(self) -> bool:
        """Whether it takes new games."""
        return not self._withdrawn and not self.link.closed

    @property
    def available(self) -> bool:
        """Whether the ladder may `reserve` it now."""
        return self.entered and self.schedule.available

    @property
    def challenged(self) -> bool:
        """Whether a challenge has the next claim on it."""
        return self.schedule.wanted

    def reserve(self) -> AbstractContextManager[None]:
        """Keep an available bot from every other game until the block ends."""
        return self.schedule.reserve()

    def enter(self, name: str, version: str, *, boards: bool) -> None:
        self.link.version, self.link.wants_boards, self._withdrawn = version, boards, False
        self.rename(name)

    def withdraw(self) -> None:
        self._withdrawn = True
        self._on_change()

    def rename(self, name: str) -> None:
        self.name = name
        if self.entered:
            self.link.send(BotEntered(name, self.version))
        self._on_change()

    def notify(self, text: str) -> None:
        """Show its author a line."""
        self.link.send(Notice(text))

    def remove(self, text: str) -> None:
        """End its connection, and tell it not to come back."""
        self.link.close(RefusedError(Reason.KICKED, text))
        self._on_change()


class ConnectedBots:
    """Iterating gives those that take games. A name has one connection, which is its latest."""

    def __init__(self, limit: int, roster: Roster) -> None:
        self.limit, self._roster = limit, roster
        # By the key of their logins. Those that have withdrawn are here too.
        self._bots: dict[str, ConnectedBot] = {}
        # The keys of the names of those that left last.
        self._departed: deque[str] = deque(maxlen=limit)
        self._watchers: list[Callable[[], None]] = []
        self._telling: asyncio.Handle | None = None

    def __iter__(self) -> Iterator[ConnectedBot]:
        return iter([bot for bot in self._bots.values() if bot.entered])

    @property
    def connections(self) -> int:
        return len(self._bots)

    def find(self, name: str) -> ConnectedBot | None:
        """The one that plays under this name, unless one of the server's own has it."""
        if name in self._roster:
            return None
        key = name_key(name)
        return next((bot for bot in self if name_key(bot.name) == key), None)

    def has_left(self, name: str) -> bool:
        """Whether it has withdrawn or left lately, so that a client may still be offering it."""
        known = (*self._departed, *(name_key(bot.name) for bot in self._bots.values()))
        return name not in self._roster and name_key(name) in known and self.find(name) is None

    def logged_in_as(self, keys: Iterable[str]) -> list[ConnectedBot]:
        """By the keys of their logins, whether or not they take games."""
        return [self._bots[key] for key in keys if key in self._bots]

    def respell(self, options: RoomOptions) -> RoomOptions:
        """The options with each connected bot's name as its author writes it."""
        bots = (bot.name if (bot := self.find(name)) else name for name in options.bots)
        return replace(options, bots=tuple(bots))

    def describe(self) -> tuple[ConnectedBotInfo, ...]:
        bots = sorted(self, key=lambda bot: name_key(bot.name))
        return tuple(ConnectedBotInfo(bot.name, bot.version) for bot in bots)

    def watch(self, watcher: Callable[[], None]) -> None:
        """Call it soon after any bot enters, leaves, changes or becomes available."""
        self._watchers.append(watcher)

    def check_entry(self, login: str, identity: bytes) -> None:
        """Raise RefusedError unless `add` would take this bot."""
        key = name_key(login)
        if not self.limit:
            raise RefusedError(Reason.NOT_ALLOWED, "This server takes no bots that dial in.")
        if any(name_key(kind.name) == key for kind in self._roster):
            problem = f"One of the server's own bots is called {login}. Choose another name."
            raise RefusedError(Reason.NAME, problem)
        if key in self._bots and self._bots[key].identity != identity:
            raise RefusedError(Reason.NAME, NAME_TAKEN.format(login))
        if key not in self._bots and len(self._bots) >= self.limit:
            raise RefusedError(Reason.FULL, f"The server has its limit of {self.limit} bots.")

    def add(
        self, login: str, identity: bytes, link: BotLink, *, on_ladder: bool = True
    ) -> ConnectedBot:
        """It takes no games until it has entered. Raises RefusedError."""
        self.check_entry(login, identity)
        if (old := self._bots.get(name_key(login))) is not None:
            old.link.close(RefusedError(Reason.REPLACED, f"{login} has connected from elsewhere."))
        bot = ConnectedBot(login, identity, link, self._changed, on_ladder=on_ladder)
        self._bots[name_key(login)] = bot
        log.info("The bot %s has connected.", login)
        return bot

    def discard(self, bot: ConnectedBot) -> None:
        """Its connection has ended."""
        if self._bots.get(name_key(bot.login)) is bot:
            del self._bots[name_key(bot.login)]
            self._departed.append(name_key(bot.name))
            log.info("The bot %s has left.", bot.login)
            self._changed()

    def _changed(self) -> None:
        if self._telling is None:
            self._telling = asyncio.get_running_loop().call_soon(self._tell_watchers)

    def _tell_watchers(self) -> None:
        self._telling = None
        for watcher in self._watchers:
            watcher()
