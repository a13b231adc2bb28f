"""A game waiting to be played, with the files it should leave."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tailchase_server.arena.game import OWN_BUDGET, Absence, Heartbeat, Watcher, play_game
from tailchase_server.arena.results import GameResult
from tailchase_server.arena.trace import Tracer
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import BotKind
from tailchase_shared.settings import MatchSettings


@dataclass(frozen=True)
class Fixture:
    # Its place in the batch, from 0.
    number: int
    settings: MatchSettings
    bots: tuple[BotKind, ...]
    seed: int
    limits: Limits = OWN_BUDGET
    trace: Path | None = None
    # Bots that hung or crashed when this game was tried before, by seat.
    absences: Mapping[int, Absence] = field(default_factory=dict)

    def play(self, heartbeat: Heartbeat) -> GameResult:
        with ExitStack() as files:
            watchers: list[Watcher] = []
            if self.trace is not None:
                watchers.append(Tracer(files.enter_context(self.trace.open("wb")), self.number))
            return play_game(
                self.settings,
                self.bots,
                self.seed,
                self.limits,
                watchers=watchers,
                absences=self.absences,
                heartbeat=heartbeat,
            )
