"""The built-in bots' fixed ratings: `python -m bench.ratings fit | steps | floor | people`.

Games are seeded and searches have node budgets, so every figure repeats.
"""

import math
import random
from itertools import combinations, pairwise
from statistics import fmean, stdev

import typer

from tailchase_server.arena import statistics
from tailchase_server.arena.batch import Batch, play_batch
from tailchase_server.arena.game import OWN_BUDGET
from tailchase_server.arena.schedule import round_robin
from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import RATINGS, built_in
from tailchase_server.store.rating_scale import POINTS_PER_LOG_ODDS
from tailchase_server.store.ratings import Skill, rate, settled
from tailchase_server.store.results import Entrant
from tailchase_shared.game.game import Game
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol.rooms import DEFAULT_ROUNDS, DIFFICULTIES, MAX_DRAWS

SETTINGS, SEED = GameSettings(), 100_000
BOTS = (*reversed(DIFFICULTIES), "classic", "greedy")
# Each level, and the one below it.
STEPS = list(pairwise(reversed(DIFFICULTIES)))
STEP_GAMES, STEP_TARGET = 200, (0.7, 0.9)
# Levels that are further apart seldom take a game from each other, and so tell little.
GAMES = dict.fromkeys([*STEPS, *combinations(("classic", "normal", "greedy", "easy"), 2)], 100)
# The fit adds one draw to each pair's matches. That bounds a gap which is too wide to measure.
MATCHES_A_PAIR = 1000
FLOOR_GAMES, FLOOR_TARGET = 100, 0.65
PLAYERS, CHECKED_AFTER, FARMED = 200, (10, 30, 50, 300), 100_000

app = typer.Typer(add_completion=False, help=__doc__)


def duel(bot, rival, games, limits=OWN_BUDGET):
    batch = Batch(SETTINGS, [built_in(bot), built_in(rival)], round_robin(2, games, SEED), limits)
    summary = batch.summary(play_batch(batch, jobs=1))
    if summary.interrupted:
        raise typer.Abort
    own = summary.standings()[0]
    score = "{:.1%} ({:.1%} to {:.1%})".format(*own.score)
    print(f"{bot} against {rival}: {own.wins}-{own.draws}-{own.losses}, {score}", flush=True)
    return own


def match_score(own, won=0, drawn=0, lost=0):
    """The expected score in a match whose rounds go as these games did, from this point in it."""
    if DEFAULT_ROUNDS in (won, lost) or drawn == MAX_DRAWS:
        return 0.5 if won == lost else float(won > lost)
    return (
        own.wins * match_score(own, won + 1, drawn, lost)
        + own.draws * match_score(own, won, drawn + 1, lost)
        + own.losses * match_score(own, won, drawn, lost + 1)
    ) / own.games


@app.command()
def fit():
    """Measure the ratings. The catalog's stay put, since people's stored ratings rest on them,
    but its levels must be in the same order."""
    points = [[0.0] * len(BOTS) for _ in BOTS]
    for (bot, rival), games in GAMES.items():
        score = match_score(duel(bot, rival, games))
        print(f"  in a match: {score:.2%}")
        points[BOTS.index(bot)][BOTS.index(rival)] = MATCHES_A_PAIR * score
        points[BOTS.index(rival)][BOTS.index(bot)] = MATCHES_A_PAIR * (1 - score)
    # For two players, Plackett-Luce is the arena's Bradley-Terry model on another scale.
    elo = {bot: one.value for bot, one in zip(BOTS, statistics.ratings(points), strict=True)}
    scale = POINTS_PER_LOG_ODDS * math.log(10) / 400
    fitted = {bot: Skill().rating + round(scale * (elo[bot] - elo["easy"])) for bot in BOTS}
    fitted = {bot: round(rating, -1) for bot, rating in fitted.items()}
    fitted["hunter"] = fitted["brutal"]
    print(fitted)
    if any(fitted[level] <= fitted[below] for level, below in STEPS):
        raise SystemExit(f"Missed: the catalog has another order, {RATINGS}.")


@app.command()
def steps(games: int = STEP_GAMES):
    """Play each level against the one below. It must score 70% to 90%."""
    least, most = STEP_TARGET
    missed = [
        f"{level} against {below}"
        for level, below in reversed(STEPS)
        if not least <= duel(level, below, games).score.value <= most
    ]
    if missed:
        raise SystemExit(f"Missed {least:.0%} to {most:.0%}: {', '.join(missed)}.")


@app.command()
def floor():
    """Play Brutal at its floor against Hard. It must score 65%."""
    hunter = built_in("brutal").create(Game(SETTINGS, 2, SEED).board, 0, SEED)
    own = duel("brutal", "hard", FLOOR_GAMES, Limits(hunter.floor_nodes, floor=True))
    if own.score.value < FLOOR_TARGET:
        raise SystemExit(f"Missed: Brutal must score {FLOOR_TARGET:.0%} at its floor.")


def career(bot, wins):
    """A newcomer's rating after each match against a bot, given whether they won it."""
    skill = Skill()
    for won in wins:
        entrants = Entrant("person", 1 if won else 2), Entrant(bot, 2 if won else 1, bot=True)
        skill, _ = rate(entrants, [skill, settled(RATINGS[bot])])
        yield skill.rating


@app.command()
def people():
    """Simulate newcomers who win half their matches with a level, and one who only beats Easy."""
    luck = random.Random(SEED)
    for level in DIFFICULTIES:
        careers = [
            list(career(level, luck.choices((True, False), k=max(CHECKED_AFTER))))
            for _ in range(PLAYERS)
        ]
        print(f"As strong as {level}, which has {RATINGS[level]}:")
        for matches in CHECKED_AFTER:
            shown = [ratings[matches - 1] for ratings in careers]
            print(f"  after {matches}: mean {fmean(shown):.0f}, deviation {stdev(shown):.0f}")
        step = fmean(abs(ratings[-1] - ratings[-2]) for ratings in careers)
        print(f"  the last match moves it by {step:.0f}")
    farmed = list(career("easy", [True] * FARMED))
    for wins in (1, 10, 100, 1000, FARMED):
        print(f"After {wins:,} wins over easy: {farmed[wins - 1]}")


if __name__ == "__main__":
    app()
