"""How a recorded match went."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from tailchase_shared.formats.replay import Player, Replay
from tailchase_shared.game.diff import Cause
from tailchase_shared.game.placing import points


class ReplaySummary(NamedTuple):
    # Whether the last round was played to its end.
    finished: bool
    winner: str | None
    # Each player's round wins, the winner's first.
    wins: tuple[int, ...]
    # The most eaten in one round by whoever recorded it, or by anyone if they only watched.
    food: int


@dataclass(order=True)
class _Standing:
    stayed: bool = True
    wins: int = 0
    draw_points: float = 0.0


def summarise(replay: Replay) -> ReplaySummary:
    """Places the players as a room does. Raises ReplayError if the replay is damaged."""
    standings: defaultdict[Player, _Standing] = defaultdict(_Standing)
    food = 0
    for game in replay.games:
        replay.seek(game.last)
        board, last, own = replay.board, replay.last_diff, game.info.own_seat
        for player, standing in standings.items():
            standing.stayed = player in game.info.players
        for seat, (player, snake) in enumerate(zip(game.info.players, board.snakes, strict=True)):
            standing = standings[player]
            standing.stayed = snake.death is None or snake.death.cause is not Cause.LEFT
            food = max(food, snake.score if own in (seat, None) else 0)
            if board.outcome is not None and board.outcome.winner is not None:
                standing.wins += board.outcome.winner == seat
            elif last is not None and last.outcome is not None:
                standing.draw_points = round(standing.draw_points + points(board, last)[seat], 9)
    ranked = sorted(standings, key=standings.__getitem__, reverse=True)
    best, *rest = (standings[player] for player in ranked)
    finished = replay.board.outcome is not None
    won = finished and (best > rest[0] if rest else best.wins > 0)
    wins = tuple(standing.wins for standing in (best, *rest))
    return ReplaySummary(finished, ranked[0].name if won else None, wins, food)
