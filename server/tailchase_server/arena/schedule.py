"""Who plays whom, on which seed. A game is its seed and, for each seat, a bot's number."""

from itertools import combinations

Slot = tuple[int, tuple[int, ...]]
Schedule = list[Slot]


def series(bots: int, games: int, seed: int) -> Schedule:
    """Every bot in every game, seated in the order given."""
    lineup = tuple(range(bots))
    return [(seed + game, lineup) for game in range(games)]


def round_robin(bots: int, games: int, seed: int) -> Schedule:
    """Each pair plays each seed twice, with seats, and so starts, swapped.

    Pairs take turns, so a tournament that is cut short is still balanced.
    """
    pairs = [(pair, pair[::-1]) for pair in combinations(range(bots), 2)]
    return [(seed + game // 2, pair[game % 2]) for game in range(games) for pair in pairs]
