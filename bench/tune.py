"""Tunes the hunter's weights by self-play: `python -m bench.tune [--rules R] [--size WxH]`.

Each round plays the best weights against themselves, fits new ones to how those games went, and
keeps them only if they then win a series of games against the old. Paste what it prints into
search/hunter/weights.py.
"""

from random import Random

import numpy as np
import typer

from tailchase_server.arena.statistics import share
from tailchase_server.bots.base import Limits
from tailchase_server.bots.hunter.bot import Hunter
from tailchase_server.bots.safety import open_moves
from tailchase_server.search.hunter.evaluation import PROVEN, evaluate
from tailchase_server.search.hunter.state import Feature
from tailchase_server.search.hunter.weights import crowding, weights_for
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings, parse_size

POINTS_PER_LOG_ODDS = 100
RANDOM_OPENING_TICKS = 4
# A position's label is a fading mean of the later scores and the result: TD(lambda).
FADE = 0.97
# Each tick draws the label this much toward even, so a quick win is worth more than a slow one.
IMPATIENCE = 0.003
# How firmly a weight is held to its old value, in positions' worth of evidence.
ANCHOR = 3.0
NEWTON_STEPS = 25
# Early food describes the line searched and not the position, so results say nothing about it.
FITTED = [feature for feature in Feature if feature is not Feature.EARLY_FOOD]


def play(settings, pair, seed, nodes, notes=None):
    """Seat 0's points. `notes` gets each seat's (inputs, score) for the end of each best line."""
    game, rng = Game(settings, len(pair), seed), Random(seed)
    board = game.board
    bots = [Hunter(board, seat, seed) for seat in range(len(pair))]
    for bot, weights in zip(bots, pair, strict=True):
        bot.weights = weights
    while board.outcome is None:
        moves = []
        for bot in bots:
            decision = bot.decide(board, Limits(nodes))
            options = open_moves(board, bot.seat) if board.tick < RANDOM_OPENING_TICKS else []
            moves.append(rng.choice(options)[0] if options else decision.move)
            if notes is not None and decision.path:
                notes[bot.seat].append(_note(bot, board, len(decision.path)))
        game.advance(moves)
    return {0: 1.0, 1: 0.0, None: 0.5}[board.outcome.winner]


def _note(bot, board, plies):
    position, score = bot.position, bot.result.score
    if abs(score) > PROVEN or not all(position.lengths(plies)):
        return None, score
    evaluate(position.state, plies)
    features, late = position.record["features"][FITTED], crowding(board)
    # The last input takes up the search's pessimism, which is no feature's doing.
    return np.array([*features * (1 - late), *features * late, 1]), score


def self_play(settings, weights, seeds, nodes):
    """Positions, and the chance of winning that each turned out to have."""
    inputs, labels = [], []
    for seed in seeds:
        notes = [[], []]
        points = play(settings, (weights, weights), seed, nodes, notes)
        for seat_notes, label in zip(notes, (points, 1 - points), strict=True):
            for features, score in reversed(seat_notes):
                if features is not None:
                    inputs.append(features)
                    labels.append(label)
                label = FADE * label + (1 - FADE) * _chance(score / POINTS_PER_LOG_ODDS)
                label += IMPATIENCE * (0.5 - label)
    return np.array(inputs), np.array(labels)


def fit(weights, inputs, labels):
    """Logistic regression by Newton's method, starting from the old weights."""
    old = np.array([weights.get(feature, (0, 0)) for feature in FITTED]).T.ravel()
    old = np.append(old / POINTS_PER_LOG_ODDS, 0)
    new = old.copy()
    for _ in range(NEWTON_STEPS):
        chances = _chance(inputs @ new)
        slope = inputs.T @ (labels - chances) - ANCHOR * (new - old)
        curve = (inputs.T * chances * (1 - chances)) @ inputs + ANCHOR * np.eye(len(new))
        # Every feature is a good thing to have. A negative weight would be a mere correlation,
        # which the search would then chase, so such weights rest at zero.
        free = (new > 0) | (slope > 0)
        free[-1] = True
        new[free] += np.clip(np.linalg.solve(curve[free][:, free], slope[free]), -1, 1)
        new[:-1] = np.maximum(new[:-1], 0)
    pairs = np.rint(new[:-1] * POINTS_PER_LOG_ODDS).astype(int).reshape(2, -1).T.tolist()
    return {**weights, **{f: tuple(pair) for f, pair in zip(FITTED, pairs, strict=True)}}


def _chance(log_odds):
    return (1 + np.tanh(log_odds / 2)) / 2


def challenge(settings, new, old, seeds, nodes):
    """The new weights' score, with each seed played from both seats."""
    points = sum(
        play(settings, (new, old), seed, nodes) + 1 - play(settings, (old, new), seed, nodes)
        for seed in seeds
    )
    return share(points, 2 * len(seeds))


def main(
    rules: str = "battlesnake",
    size: str = "11x11",
    rounds: int = 2,
    games: int = 200,
    nodes: int = 400,
    seed: int = 0,
):
    settings = GameSettings(rules, *parse_size(size))
    best = weights_for(rules)
    for first in range(seed, seed + 2 * games * rounds, 2 * games):
        fitted = fit(best, *self_play(settings, best, range(first, first + games), nodes))
        trial = range(first + games, first + games + games // 2)
        score = challenge(settings, fitted, best, trial, nodes)
        kept = score.low > 0.5
        print(
            f"{score.value:.1%} ({score.low:.1%} to {score.high:.1%}):",
            "kept" if kept else "not kept",
        )
        best = fitted if kept else best
    for feature, pair in sorted(best.items()):
        print(f"    Feature.{feature.name}: {pair},")


if __name__ == "__main__":
    typer.run(main)
