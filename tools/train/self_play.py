"""Games of the hunter against itself, turned into positions with labels."""

from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from tailchase_server.bots.safety import open_moves
from tailchase_server.search.hunter.deepening import IterativeDeepening, SearchResult
from tailchase_server.search.hunter.evaluation import (
    DRAW,
    POINTS_PER_LOG_ODDS,
    PROVEN,
    UNDECIDED,
    estimate,
    terminal_score,
)
from tailchase_server.search.hunter.inputs import INPUTS
from tailchase_server.search.hunter.position import Position
from tailchase_server.search.hunter.state import WORD_BITS, Array
from tailchase_server.search.hunter.weights import Weights, logistic
from tailchase_shared.game.board import Board
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.game.settings import MAX_TICKS
from tools.train.families import Family

# Random moves lead to positions that good play would not: at the start, and on this share of ticks.
_RANDOM_OPENING_TICKS = 3
_EXPLORATION = 0.01
# The board as it stands is a sample on this share of searches. The end of the best line always is.
_ROOT_SHARE = 0.3
# Rivals do not really see the hunter's move, so a proven loss is not quite certain.
_LOST = 0.02
# The other cells on which a new food is imagined, to tell how lucky its real one was.
_PLACINGS = 24


class Samples(NamedTuple):
    """A row of inputs for each position, and the chance of winning that it turned out to have."""

    inputs: Array
    labels: Array


class Verdict(NamedTuple):
    move: Direction
    chance: float
    # Each position's inputs, and how far its chance is from the search's, given the way there.
    positions: list[tuple[Array, float]]


class Tick(NamedTuple):
    verdicts: dict[int, Verdict]
    explored: bool
    fed: tuple[int, ...]
    # What each seat's chance gained by where new food then appeared.
    luck: dict[int, float]


def play(family: Family, weights: Weights, nodes: int, seed: int) -> Samples:
    settings, snakes = family.setup(seed)
    # It never sees a tick limit coming, so it cannot learn to wait for one. The game just stops.
    game, rng = Game(replace(settings, max_ticks=MAX_TICKS), snakes, seed), Random(seed)
    board, position, ticks = game.board, Position(game.board), []
    weights.install(position.state)
    while board.outcome is None and board.tick < settings.max_ticks:
        living = board.living()
        verdicts = {seat: _search(position, board, seat, nodes, rng) for seat in living}
        moves = {seat: verdict.move for seat, verdict in verdicts.items()}
        explores = board.tick < _RANDOM_OPENING_TICKS or rng.random() < _EXPLORATION
        if explores and (options := open_moves(board, seat := rng.choice(living))):
            moves[seat] = rng.choice(options)[0]
        diff = game.advance([moves.get(seat) for seat in range(snakes)])
        lucky = board.living() if diff.food_new and board.outcome is None else []
        luck = {seat: _luck(position, board, seat, diff.food_new[0], rng) for seat in lucky}
        ticks.append(Tick(verdicts, explores, diff.scored, luck))
    if board.outcome is None:
        return labelled(ticks, _shares(ticks[-1].verdicts), family)
    return labelled(ticks, points(board, living), family)


def points(board: Board, last_alive: list[int]) -> dict[int, float]:
    """The shares of a finished game's one point, given who was alive before its last tick."""
    longest = max((board.snakes[seat].length for seat in board.living()), default=0)
    winners = [seat for seat in board.living() if board.snakes[seat].length == longest]
    return dict.fromkeys(winners or last_alive, 1 / len(winners or last_alive))


def _shares(verdicts: dict[int, Verdict]) -> dict[int, float]:
    """Each search is too gloomy, since it lets rivals see its move. The chances must sum to 1."""
    total = sum(verdict.chance for verdict in verdicts.values())
    return {seat: verdict.chance / total for seat, verdict in verdicts.items()}


def _search(position: Position, board: Board, seat: int, nodes: int, rng: Random) -> Verdict:
    state, record = position.state, position.record
    position.load(board, position.seats_from(board, seat))
    found = SearchResult(board.snakes[seat].heading)
    if not (moves := position.open_moves(board)):
        return Verdict(found.best, _LOST, [])
    deepening = IterativeDeepening(state, nodes, np.inf)
    found = deepening.best_move(moves)
    if found.score < -PROVEN:
        found.best = deepening.best_gamble(found)
    positions = []
    if rng.random() < _ROOT_SHARE:
        estimate(state, 0)
        positions.append((record["inputs"].copy(), 0.0))
    plies = position.play_line(found.best)
    if abs(found.score) > PROVEN or terminal_score(state, plies) != UNDECIDED:
        chance = max(logistic(found.score / POINTS_PER_LOG_ODDS), _LOST)
        chance = 1 / 2 if found.score == DRAW else chance
        return Verdict(found.best, chance, positions)
    # The position that counts most in the line's score is the one to learn about.
    estimate(state, int(record["frames"]["last_meal"][plies]) or plies)
    chance = logistic(record["line_log_odds"])
    positions.append((record["inputs"].copy(), logistic(record["log_odds"]) - chance))
    return Verdict(found.best, chance, positions)


def _luck(position: Position, board: Board, seat: int, food: Cell, rng: Random) -> float:
    """It averages zero, so taking it off the labels removes much noise and no meaning."""
    position.load(board, position.seats_from(board, seat))
    layout, frame = position.layout, position.record["frames"][0]
    others = layout.bitboard(board.food.keys() - {food})
    taken = board.food.keys() - {food}
    if isinstance(position.rules, Battlesnake):
        heads = (board.snakes[other].head for other in position.seats)
        taken.update(*(board.grid.neighbours[head] for head in heads))
    free = [cell for cell in layout.cells(frame["open"]) if cell not in taken] or [food]

    def chance(cell: Cell) -> float:
        word, bit = divmod(layout.spot_of[cell], WORD_BITS)
        frame["food"][: len(others)] = others
        frame["food"][word] |= 1 << bit
        estimate(position.state, 0)
        return logistic(position.record["log_odds"])

    # Evenly spaced cells give a steadier mean than independent ones.
    stride = max(len(free) // _PLACINGS, 1)
    return chance(food) - fmean(map(chance, free[rng.randrange(stride) :: stride]))


def labelled(ticks: list[Tick], result: dict[int, float], family: Family) -> Samples:
    """TD(lambda), worked out from the result backward."""
    later, goal = dict(result), family.goal
    inputs, labels = [], []
    for verdicts, explored, fed, luck in reversed(ticks):
        shares = _shares(verdicts)
        # What follows a random move says nothing about the position before it.
        fade = 0 if explored else family.fade
        for seat, verdict in verdicts.items():
            label = later.get(seat, 0) - luck.get(seat, 0)
            label += goal.impatience * (1 / len(verdicts) - label)
            label += goal.meal_stake * ((seat in fed) - len(fed) * label)
            later[seat] = label = fade * label + (1 - fade) * shares[seat]
            for position, difference in verdict.positions:
                inputs.append(position)
                labels.append(min(max(label + difference, 0), 1))
    return Samples(np.array(inputs, np.float32).reshape(-1, INPUTS), np.array(labels, np.float32))
