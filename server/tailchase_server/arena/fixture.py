"""A game waiting to be played, with the files it should leave."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tailchase_server.arena.game import OWN_BUDGET, Absence, Heartbeat, Watcher, play_game
from tailchase_server.arena.record import Recorder
from tailchase_server.arena.results import GameResult
from tailchase_server.arena.trace import Tracer
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.formats.replay import ReplayWriter
from tailchase_shared.game.settings import GameSettings


@dataclass(frozen=True)
class Fixture:
    # Its place in the batch, from 0.
    number: int
    settings: GameSettings
    bots: tuple[BotKind, ...]
    seed: int
    limits: Limits = OWN_BUDGET
    trace: Path | None = None
    replay: Path | None = None
    explain: bool = False
    # Bots that hung or crashed when this game was tried before, by seat.
    absences: Mapping[int, Absence] = field(default_factory=dict)

    def play(self, heartbeat: Heartbeat) -> GameResult:
        with ExitStack() as files:
            watchers: list[Watcher] = []
            if self.trace is not None:
                watchers.append(Tracer(files.enter_context(self.trace.open("wb")), self.number))
            if self.replay is not None:
                writer = files.enter_context(ReplayWriter.create(self.replay))
                watchers.append(Recorder(writer, [bot.name for bot in self.bots], self.seed))
            return play_game(
                self.settings,
                self.bots,
                self.seed,
                self.limits,
                watchers=watchers,
                explain=self.explain,
                absences=self.absences,
                heartbeat=heartbeat,
            )
