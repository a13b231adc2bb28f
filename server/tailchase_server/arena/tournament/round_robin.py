"""Which of a tournament's games are still to be played, and what the finished ones add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tailchase_server.arena.batch import Batch, play_batch
from tailchase_server.arena.results import GameResult
from tailchase_server.arena.schedule import Slot, round_robin
from tailchase_server.arena.summary import Played, Summary
from tailchase_server.arena.tournament.entrants import Entrant, Problem
from tailchase_server.arena.tournament.folder import ResultsFolder
from tailchase_server.arena.tournament.journal import Pairing, Version
from tailchase_server.bots.faults import NO_ANSWER

# A URL that fails to start this many games in a row is asked for no more.
MAX_MISSES = 3


class Tournament:
    """Plays every pair that can play, and no game that the folder already holds.

    A bot that is absent loses nothing by it. Its earlier games count, and the rest wait for a run
    in which it is there.
    """

    def __init__(
        self,
        entrants: Sequence[Entrant],
        template: Batch,
        games: int,
        seed: int,
        folder: ResultsFolder | None = None,
    ) -> None:
        """`template` says how games are played. Its bots and its schedule are not used."""
        self._folder = folder
        stored = folder.games if folder else {}
        known = {version for pairing in stored for version in pairing.bots}
        versions = {one.name: Version(one.name, one.digest()) for one in entrants if one.kind}
        # By name, in the order given.
        self.entrants = {one.name: one for one in entrants}
        self._players = [
            versions[one.name]
            for one in entrants
            if one.problem is None or versions.get(one.name) in known
        ]
        # The names of bots whose stored games are all those of another version.
        self.changed = sorted(
            {version.name for version in known} & {v.name for v in set(versions.values()) - known}
        )
        self.batch = replace(
            template,
            bots=[kind for one in self._players if (kind := self.entrants[one.name].kind)],
            schedule=round_robin(len(self._players), games, seed),
        )
        self._results = {
            slot: stored[pairing]
            for slot in self.batch.schedule
            if (pairing := self._pairing(slot)) in stored
        }
        self._misses = Counter[int]()
        self._missed: set[Slot] = set()

    @property
    def finished(self) -> int:
        return len(self._results)

    def remaining(self) -> list[Slot]:
        """The games that could be played now."""
        return list(filter(self.wants, self.batch.schedule))

    def play(self, jobs: int) -> None:
        """Returns early on Ctrl+C. Raises TailchaseError. What was finished is kept either way."""
        if self._folder:
            self._folder.show_only(map(self._pairing, self._results))
        if remaining := self.remaining():
            play_batch(replace(self.batch, schedule=remaining), jobs, self)

    def summary(self) -> Summary:
        batch, results = self.batch, self._results
        games = [Played(slot[1], results[slot]) for slot in batch.schedule if slot in results]
        return replace(batch.summary(games, rated=True), interrupted=bool(self.remaining()))

    def incomplete(self) -> set[str]:
        """The names of the bots that still have a game to play against a bot that is there."""
        slots = (*self.remaining(), *filter(self._present, self._missed))
        return {self._players[bot].name for _, lineup in slots for bot in lineup}

    # What follows makes it the batch's `Tracker`.

    def wants(self, slot: Slot) -> bool:
        return self._present(slot) and slot not in self._results and slot not in self._missed

    def replay_path(self, slot: Slot) -> Path | None:
        return self._folder.draft(self._pairing(slot)) if self._folder else None

    def finish(self, slot: Slot, result: GameResult) -> None:
        for bot, seat in zip(slot[1], result.seats, strict=True):
            entrant, fault = self._entrant(bot), next(iter(seat.effort.faults), "")
            if entrant.kind and entrant.kind.url and fault.startswith(NO_ANSWER):
                self._missed.add(slot)
                self._misses[bot] += 1
                if self._misses[bot] >= MAX_MISSES:
                    self.entrants[entrant.name] = replace(entrant, problem=Problem("absent", fault))
            else:
                self._misses[bot] = 0
        if slot not in self._missed:
            if self._folder:
                self._folder.add(self._pairing(slot), result)
            self._results[slot] = result

    def _present(self, slot: Slot) -> bool:
        return all(self._entrant(bot).problem is None for bot in slot[1])

    def _entrant(self, bot: int) -> Entrant:
        return self.entrants[self._players[bot].name]

    def _pairing(self, slot: Slot) -> Pairing:
        seed, lineup = slot
        return Pairing(seed, tuple(self._players[bot] for bot in lineup))
