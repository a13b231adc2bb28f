"""The bots there are. Listing them imports none, because some load a compiler."""

import pkgutil
from typing import cast

from msgspec import Struct

from tailchase_server.bots.base import Bot
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.board import Board
from tailchase_shared.game.settings import MAX_SIDE, GameSettings

_FILLER = "tailchase_server.bots.filler:Filler"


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


class BotKind(Struct, frozen=True):
    """A bot that can be given a seat. It is plain data, so that a child process can be sent it."""

    name: str
    summary: str
    # "module:Class" for a built-in bot, the path of a Python file, or the URL of a Battlesnake.
    # Exactly one is set, unless the bot has dialled in.
    target: str | None = None
    file: bytes | None = None
    url: str | None = None
    # Bots with one kernel share workers, so that compiling it stalls no other bot.
    kernel: str | None = None
    # The most that a file or URL may take over a move.
    timeout_ms: int | None = None
    # About what a move at its floor takes on a fast, idle core: on the smallest board, and more on
    # the largest. A server scales these by what it measures.
    floor_ms: tuple[float, float] = (0.1, 0.2)
    # Whether it thinks beyond its floor when it has the time.
    uses_spare_time: bool = False
    # A file's text, to play in place of what the file holds by now.
    source: bytes | None = None
    # Tells apart two states of a file and of the modules that it imports.
    version: str = ""
    # One of a class's files in a tournament. It runs in its own folder, and its prints are dropped.
    handed_in: bool = False

    @property
    def connected(self) -> bool:
        """Whether it has dialled in, and so thinks on its author's machine."""
        return self.target is None and self.file is None and self.url is None

    @property
    def label(self) -> str:
        """Its name in metrics, where anyone's choice of names must not add series."""
        return "connected" if self.connected else self.name

    @property
    def external(self) -> bool:
        """Whether it is someone else's code or server."""
        return self.target is None

    def floor_seconds(self, settings: GameSettings) -> float:
        least, more = self.floor_ms
        return (least + more * settings.width * settings.height / MAX_SIDE**2) / 1000

    def refusal(self, settings: GameSettings, snakes: int) -> str | None:
        """Why it cannot play such a game, if it cannot."""
        return _filler_refusal(settings, snakes) if self.target == _FILLER else None

    def check(self, settings: GameSettings, snakes: int) -> None:
        """Raise SettingsError if it cannot play such a game."""
        if (reason := self.refusal(settings, snakes)) is not None:
            raise SettingsError(f"{self.name} cannot play this match: {reason}.")

    def create(self, board: Board, seat: int, seed: int) -> Bot:
        """A built-in bot, in this process. Its kernels are compiled unless they are cached."""
        assert self.target is not None
        if self.kernel is None:
            return cast(Bot, pkgutil.resolve_name(self.target)(board, seat, seed))
        from tailchase_server.search import compilation

        return cast(Bot, compilation.create(self.kernel, self.target, board, seat, seed))


_KINDS = [
    BotKind(
        "easy",
        "Notices food late, overshoots turns and sometimes fumbles one.",
        "tailchase_server.bots.easy:Easy",
        floor_ms=(0.15, 1.3),
    ),
    BotKind(
        "greedy",
        "Takes the shortest way to food (A*) and never looks further.",
        "tailchase_server.bots.greedy:Greedy",
        floor_ms=(0.1, 0.6),
    ),
    BotKind(
        "classic",
        "Eats only if it could then reach its tail; otherwise follows the tail.",
        "tailchase_server.bots.classic:Classic",
    ),
    BotKind(
        "filler",
        "Plays alone and fills the whole board, in very few steps.",
        _FILLER,
        kernel="filler",
    ),
    BotKind(
        "hunter",
        "Searches ahead, takes territory and cuts rivals off.",
        "tailchase_server.bots.hunter.bot:Hunter",
        kernel="hunter",
        floor_ms=(0.7, 0.7),
        uses_spare_time=True,
    ),
    BotKind(
        "normal",
        "A fair fight: plays soundly, but sees food late and sets no traps.",
        "tailchase_server.bots.normal:Normal",
    ),
    BotKind(
        "tricky",
        "Looks one move ahead now and then, and otherwise plays as Normal.",
        "tailchase_server.bots.levels:Tricky",
        kernel="hunter",
        floor_ms=(0.25, 0.7),
    ),
    BotKind(
        "tough",
        "Looks one move ahead, but has lapses.",
        "tailchase_server.bots.levels:Tough",
        kernel="hunter",
        floor_ms=(0.25, 0.7),
    ),
    BotKind(
        "hard",
        "The hunter, looking only one move ahead.",
        "tailchase_server.bots.levels:Hard",
        kernel="hunter",
        floor_ms=(0.25, 0.7),
    ),
    BotKind(
        "fierce",
        "The hunter, looking a few moves ahead.",
        "tailchase_server.bots.levels:Fierce",
        kernel="hunter",
        floor_ms=(0.3, 0.7),
    ),
    BotKind(
        "brutal",
        "The hunter, with all the time it can get.",
        "tailchase_server.bots.hunter.bot:Hunter",
        kernel="hunter",
        floor_ms=(0.7, 0.7),
        uses_spare_time=True,
    ),
]
BUILT_IN = {kind.name: kind for kind in _KINDS}
# The first release let a host list bots under these names. Such a bot takes the built-in's place.
REPLACEABLE = frozenset({"tricky", "tough", "fierce"})

# The fixed rating of each that plays rivals, from `python -m bench.ratings fit` on the first
# release. The levels added since are spaced evenly between their neighbours.
RATINGS = {
    "brutal": 6080,
    "hunter": 6080,
    "fierce": 5350,
    "hard": 4610,
    "tough": 3950,
    "tricky": 3280,
    "normal": 2620,
    "classic": 2490,
    "greedy": 2080,
    "easy": 1000,
}


def connected_kind(name: str, timeout_ms: int) -> BotKind:
    return BotKind(name, "It has dialled in.", timeout_ms=timeout_ms)


def built_in(name: str) -> BotKind:
    return BUILT_IN[name.lower()]
