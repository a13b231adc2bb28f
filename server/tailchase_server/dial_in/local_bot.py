"""The author's bot, which outlives any one connection."""

import asyncio
from collections.abc import Callable
from contextlib import closing

from tailchase_server.bots.catalog import BotKind
from tailchase_server.bots.faults import BotError, keep_if_new
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.dial_in.replays import RecentReplays
from tailchase_server.dial_in.versions import Version, VersionReader
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings

FILE_POLL_SECONDS = 0.5
# Each look is a line in the Battlesnake's own log.
URL_POLL_SECONDS = 5.0
# An editor may empty a file, or move it away, just before it writes the new text.
_SETTLE_SECONDS = 0.1
_FAULTS_SHOWN = 10


class LocalBot:
    """Knows the newest version of a bot that can play, and tells its author what goes wrong.

    A file that does not load leaves the version before it in play, if its helpers are unchanged.
    """

    def __init__(
        self,
        kind: BotKind,
        factory: BotFactory,
        say: Callable[[str], None],
        *,
        label: str = "",
        replays: RecentReplays | None = None,
        explain: bool = False,
    ) -> None:
        """`label` goes before each version's own. Raises SettingsError if it cannot play a duel."""
        kind.check(GameSettings(), 2)
        self.factory, self.say, self.replays, self.explain = factory, say, replays, explain
        self.poll_seconds = FILE_POLL_SECONDS if kind.url is None else URL_POLL_SECONDS
        self.version: Version | None = None
        self._reader = VersionReader(kind, say, label)
        # What the last `refresh` found: a version, whether or not it loaded, or why there is none.
        self._found: Version | str | None = None
        self._faults: list[str] = []

    def caveat(self, version: Version) -> str:
        """A line to go with that version's result, if it is not what the author last saved."""
        if self.version is None or version == self._found:
            return ""
        why = "What you saved since does not load." if version == self.version else ""
        return f"\nThat was the earlier version {version.label}. {why}".rstrip()

    async def has_changed(self) -> bool:
        """Whether `refresh` has something new to deal with."""
        return await self._look() != self._found

    async def refresh(self) -> None:
        found, earlier = await self._look(), self._found
        while found != earlier:
            await asyncio.sleep(_SETTLE_SECONDS)
            found, earlier = await self._look(), found
        if found == self._found:
            return
        problem = found if isinstance(found, str) else await self._try_loading(found.kind)
        self._found = found
        if problem is not None:
            self._fail(problem)
        elif isinstance(found, Version):
            self.version, self._faults = found, []

    def suspend(self, version: Version) -> None:
        """It could not start a game, so it must load again before it gets another."""
        if version == self.version:
            self.version = self._found = None

    def show_fault(self, version: Version, fault: str, tick: int) -> None:
        """The first of each kind is shown. An older version's would look like the new one's."""
        if version == self.version and keep_if_new(self._faults, fault, _FAULTS_SHOWN):
            self.say(f"A move failed on tick {tick}:\n{fault}")

    async def _look(self) -> Version | str:
        try:
            return await self._reader.read()
        except BotError as error:
            return str(error)

    async def _try_loading(self, kind: BotKind) -> str | None:
        """Why it does not load. A built-in bot is compiled now, and not while a rival waits."""
        if kind.url is not None:
            return None
        with closing(self.factory.create(kind, Game(GameSettings(), 2, 0).board, 0, 0)) as bot:
            await bot.prepare()
        await self.factory.released()
        return bot.given_up and f"{kind.name} does not load:\n{bot.given_up}"

    def _fail(self, problem: str) -> None:
        if self.version is not None and not self.version.can_be_kept():
            self.version = None
        if self.version is None:
            self.say(f"{problem}\nIt plays no games until that is put right, and loses none.")
        else:
            self.say(f"{problem}\nVersion {self.version.label} stays in play.")
