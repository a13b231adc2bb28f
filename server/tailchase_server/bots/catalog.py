"""The bots there are. Listing them imports none, because some load a compiler."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from tailchase_server.bots.base import Bot
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.settings import GameSettings


def _plays_anything(settings: GameSettings, snakes: int) -> str | None:
    return None


def _filler_refusal(settings: GameSettings, snakes: int) -> str | None:
    if snakes > 1:
        return "it plays alone, since its safety rests on no other snake being in its way"
    if settings.rules not in ("survival", "race"):
        return "it knows only the survival and race rules"
    if settings.food > 1:
        return "it plans for one food at a time"
    if settings.walls:
        return "walls break the one-way streets that keep it safe"
    return None


@dataclass(frozen=True)
class BotKind:
    name: str
    summary: str
    # "module:Class"
    target: str
    # Bots with one kernel share workers, so that compiling it stalls no other bot.
    kernel: str | None = None
    # Given the settings and the number of snakes, why it cannot play, or None.
    refusal: Callable[[GameSettings, int], str | None] = _plays_anything
    # Someone else's code or server. It may block, so it needs a worker of its own.
    external: bool = False
    # What its class is given after the board, the seat and the seed.
    arguments: tuple[object, ...] = ()

    def check(self, settings: GameSettings, snakes: int) -> None:
        """Raise SettingsError if it cannot play such a match."""
        reason = self.refusal(settings, snakes)
        if reason is not None:
            raise SettingsError(f"{self.name} cannot play this match: {reason}.")

    def create(self, board: Board, seat: int, seed: int) -> Bot:
        bot: Bot = pkgutil.resolve_name(self.target)(board, seat, seed, *self.arguments)
        return bot


_KINDS = [
    BotKind(
        "easy",
        "Notices food late, overshoots turns and sometimes fumbles one.",
        "tailchase_server.bots.easy:Easy",
    ),
    BotKind(
        "greedy",
        "Takes the shortest way to food (A*) and never looks further.",
        "tailchase_server.bots.greedy:Greedy",
    ),
    BotKind(
        "classic",
        "Eats only if it could then reach its tail; otherwise follows the tail.",
        "tailchase_server.bots.classic:Classic",
    ),
    BotKind(
        "filler",
        "Plays alone and fills the whole board, in very few steps.",
        "tailchase_server.bots.filler:Filler",
        kernel="filler",
        refusal=_filler_refusal,
    ),
    BotKind(
        "hunter",
        "Searches ahead, takes territory and cuts rivals off.",
        "tailchase_server.bots.hunter.bot:Hunter",
        kernel="hunter",
    ),
    BotKind(
        "normal",
        "A fair fight: plays soundly, but sees food late and sets no traps.",
        "tailchase_server.bots.normal:Normal",
    ),
    BotKind(
        "hard",
        "The hunter, looking only one move ahead.",
        "tailchase_server.bots.hunter.bot:Hard",
        kernel="hunter",
    ),
    BotKind(
        "brutal",
        "The hunter, with all the time it can get.",
        "tailchase_server.bots.hunter.bot:Hunter",
        kernel="hunter",
    ),
]
BUILT_IN = {kind.name: kind for kind in _KINDS}


def built_in(name: str) -> BotKind:
    kind = BUILT_IN.get(name.lower())
    if kind is None:
        raise SettingsError(f"There is no bot called {name!r}. Try {', '.join(BUILT_IN)}.")
    return kind
