"""One game in a learner's terms. The Gymnasium and PettingZoo environments both play through it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from tailchase._games.players import Bot, seat_player
from tailchase.rl._encoding import Mask, Observation
from tailchase.rl._observations import food_distance, mask, observation
from tailchase.rl._rewards import Events, earned
from tailchase.rl._setup import Setup
from tailchase_shared.game.diff import Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.settings import MAX_SEED

Info = dict[str, Any]


class Transition(NamedTuple):
    """What a step gives one snake, in Gymnasium's order."""

    observation: Observation
    reward: float
    terminated: bool
    truncated: bool
    info: Info


class Episode:
    """A `Game` in which bots steer the seats in `opponents`, and actions steer the others.

    It is the game that the arena plays on the same seed. A step with a bad action changes nothing.
    """

    def __init__(self, setup: Setup, seed: int, opponents: Mapping[int, Bot]) -> None:
        self._encoding, self._reward = setup.encoding, setup.reward
        self._game = Game(setup.settings, setup.snakes, seed)
        self._players = {
            seat: seat_player(bot, self._game, seat) for seat, bot in opponents.items()
        }
        self.board = self._game.board

    def is_playing(self, seat: int) -> bool:
        return self.board.outcome is None and self.board.snakes[seat].alive

    def observation(self, seat: int) -> Observation:
        return observation(self.board, seat, self._encoding)

    def mask(self, seat: int) -> Mask:
        return mask(self.board, seat, self._encoding)

    def info(self, seat: int) -> Info:
        snake = self.board.snakes[seat]
        info = {"action_mask": self.mask(seat), "length": snake.length, "score": snake.score}
        if snake.death is not None:
            info["death"] = snake.death.cause.name.lower()
        return info

    def step(self, actions: Mapping[int, SupportsIndex]) -> dict[int, Transition]:
        """Play a tick, given an action for each living seat that has no bot."""
        board = self.board
        moves: list[Direction | None] = [None] * len(board.snakes)
        for seat, action in actions.items():
            moves[seat] = self._encoding.move(board.snakes[seat].heading, action)
        for seat, player in self._players.items():
            if board.snakes[seat].alive:
                moves[seat] = player.decide(board).move
        food = tuple(board.food)
        distances = {seat: self._food_distance(seat, food) for seat in actions}
        diff = self._game.advance(moves)
        return {
            seat: self._transition(
                seat, ate=seat in diff.scored, closer=self._food_distance(seat, food) < distance
            )
            for seat, distance in distances.items()
        }

    def _transition(self, seat: int, *, ate: bool, closer: bool) -> Transition:
        snake, outcome = self.board.snakes[seat], self.board.outcome
        won = outcome is not None and outcome.winner == seat
        events = Events(
            ate=int(ate),
            died=int(not snake.alive),
            won=int(won),
            closer=int(closer),
            length=snake.length,
        )
        # The rules would let a snake that circles go on for ever, so stopping it is no ending.
        truncated = outcome is not None and outcome.ending is Ending.STALLED
        terminated = not truncated and not self.is_playing(seat)
        reward = float(earned(self._reward, events))
        return Transition(self.observation(seat), reward, terminated, truncated, self.info(seat))

    def _food_distance(self, seat: int, food: tuple[Cell, ...]) -> int:
        grid = self.board.grid
        return food_distance(grid, food, *grid.xy(self.board.snakes[seat].head))


def game_seed(seed: int | None, rng: np.random.Generator) -> int:
    """The seed that `reset` was given, or else the next from the environment's generator."""
    return int(rng.integers(MAX_SEED)) if seed is None else seed
