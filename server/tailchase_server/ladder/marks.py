"""The built-in bots that fix the ladder's scale."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing

from tailchase_server.bots.catalog import RATINGS, BotKind
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.ladder.table import Competitor
from tailchase_server.search.progress import ignore
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings

log = logging.getLogger(__name__)


class Marks:
    """A mark plays any number of games at once, in workers of low priority.

    One that needs compiling is not paired until that is done, so that no bot waits for it. And it
    is not compiled until some bot is strong enough to need it.
    """

    def __init__(
        self, kinds: Mapping[Competitor, BotKind], factory: BotFactory, settings: GameSettings
    ) -> None:
        self.kinds, self._factory, self._settings = kinds, factory, settings
        self.ready = [mark for mark, kind in kinds.items() if kind.kernel is None]
        self._asked_for = set(self.ready)

    def newly_wanted(self, rating: float) -> Iterable[Competitor]:
        """The marks to `prepare` for a bot of this rating: the next above it, and all below."""
        for mark in sorted(self.kinds, key=self._rating):
            if mark not in self._asked_for:
                self._asked_for.add(mark)
                yield mark
            if self._rating(mark) >= rating:
                return

    async def prepare(self, mark: Competitor) -> None:
        board = Game(self._settings, 2, seed=0).board
        bot = self._factory.create(self.kinds[mark], board, 0, 0, on_compiling=ignore)
        with closing(bot):
            await bot.think()
            bot.move()
        if bot.effort.failed_moves:
            log.error("The mark %s cannot play: %s", mark.name, bot.effort.faults[0])
        else:
            self.ready.append(mark)

    def _rating(self, mark: Competitor) -> int:
        return RATINGS[self.kinds[mark].name]
