"""The game that a projector shows."""

from typing import NamedTuple

from tailchase_shared.protocol.ladder import GameRecord, GameReplay

# Viewers who ask within this time of each other see the same game.
HOLD_SECONDS = 5.0
# A game that has waited this long to be shown gives way to any newer one.
STALE_SECONDS = 60.0
# A game that is shorter is over before a viewer has found the snakes.
_WORTH_WATCHING_TICKS = 50


class _Offer(NamedTuple):
    merit: tuple[bool, int]
    at: float
    replay: GameReplay


class Featured:
    """Games end faster than anyone can watch them. Each time a viewer is ready for another, this
    gives the best that has ended since the last: one played out, by the strongest two."""

    def __init__(self) -> None:
        self._shown = GameReplay(problem="No game has been played yet.")
        self._held_until = 0.0
        self._next: _Offer | None = None

    def offer(self, game: GameRecord, replay: bytes, now: float, *, forfeited: bool) -> None:
        played_out = not forfeited and game.ticks >= _WORTH_WATCHING_TICKS
        merit = played_out, min(player.rating for player in game.players)
        if self._next is None or merit >= self._next.merit or now > self._next.at + STALE_SECONDS:
            self._next = _Offer(merit, now, GameReplay(game=game, replay=replay))

    def show(self, now: float) -> GameReplay:
        if self._next is not None and now >= self._held_until:
            self._shown, self._next, self._held_until = self._next.replay, None, now + HOLD_SECONDS
        return self._shown
