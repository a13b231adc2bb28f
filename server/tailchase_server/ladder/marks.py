"""The built-in bots that fix the ladder's scale."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing

from tailchase_server.bots.catalog import RATINGS, BotKind
from tailchase_server.controllers.bot import BotController
from tailchase_server.controllers.factory import BotFactory
from tailchase_server.ladder.table import Competitor
from tailchase_server.search.progress import ignore
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings

log = logging.getLogger(__name__)


class Marks:
    """A mark plays any number of games at once.

    One that needs compiling is not paired until that is done, so that no bot waits for it. And it
    is not compiled until some bot is strong enough to need it.
    """

    def __init__(
        self,
        kinds: Mapping[Competitor, BotKind],
        settings: GameSettings,
        *,
        own: BotFactory,
        background: BotFactory,
    ) -> None:
        """A mark that searches deeply thinks in the `background`. The others cost about what a tick
        does, so the ladder's share bounds them. They have workers of their `own`, since at a low
        priority any other work on the machine would bring the whole ladder to a crawl."""
        self.kinds, self._settings, self._own, self._background = kinds, settings, own, background
        self.ready = [mark for mark, kind in kinds.items() if kind.kernel is None]
        self._asked_for = set(self.ready)

    def seat(self, mark: Competitor, game: Game, seat: int) -> BotController:
        kind = self.kinds[mark]
        factory = self._background if kind.uses_spare_time else self._own
        return factory.create(kind, game.board, seat, game.bot_seed(seat), on_compiling=ignore)

    def newly_wanted(self, rating: float) -> Iterable[Competitor]:
        """The marks to `prepare` for a bot of this rating: the next above it, and all below."""
        for mark in sorted(self.kinds, key=self._rating):
            if mark not in self._asked_for:
                self._asked_for.add(mark)
                yield mark
            if self._rating(mark) >= rating:
                return

    async def prepare(self, mark: Competitor) -> None:
        with closing(self.seat(mark, Game(self._settings, 2, seed=0), 0)) as bot:
            await bot.think()
            bot.move()
        if bot.effort.failed_moves:
            log.error("The mark %s cannot play: %s", mark.name, bot.effort.faults[0])
        else:
            self.ready.append(mark)

    def _rating(self, mark: Competitor) -> int:
        return RATINGS[self.kinds[mark].name]
