"""The batched kernels against the real rules and the public observations."""

from collections import Counter
from dataclasses import astuple
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tailchase.rl._episode import Episode
from tailchase.rl._setup import set_up
from tailchase.rl._vector import TailchaseVectorEnv
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Cause, Ending
from tailchase_shared.game.game import Game
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import RULE_SETS


def every_event(events):
    """A reward from which each event can be read."""
    return sum(2**place * value for place, value in enumerate(astuple(events)))


class Scripted(Random):
    """Gives each (limit, number) to the first draw below that limit. Other draws are random."""

    def __init__(self, draws):
        super().__init__(0)
        self.draws = list(draws)

    def randrange(self, limit):
        for place, (its_limit, _) in enumerate(self.draws):
            if its_limit == limit:
                return self.draws.pop(place)[1]
        return super().randrange(limit)

    def choice(self, options):
        return options[self.randrange(len(options))]


def position(board):
    """All of a board that the kernels keep."""
    snapshot = board.snapshot()
    snakes = [replace(snake, death=snake.death is not None) for snake in snapshot.snakes]
    return replace(snapshot, snakes=snakes, outcome=None)


def matching_luck(before, moves, after):
    """Draws with which the real rules reach the kernels' position, if any do.

    The rules refuse a drawn cell that is not free, and draw on if they want more food.
    """
    cells = [(after.grid.area, cell) for cell, since in after.food.items() if since == after.tick]
    for (axis, side), percent in product(product(range(2), repeat=2), (99, 0, None)):
        draws = [*([] if percent is None else [(100, percent)]), *cells, (2, axis), (2, side)]
        trial = before.copy()
        trial.apply(RULE_SETS[before.settings.rules].step(before, moves, Scripted(draws)))
        if position(trial) == position(after):
            return Scripted(draws)
    raise AssertionError(f"The rules cannot reach {after.snapshot()} from {before.snapshot()}.")


class Twins:
    """A batch of one game, and the same game on the real rules, compared on every step."""

    def __init__(self, snakes, seed, **options):
        self.setup = set_up(snakes, reward=every_event, **options)
        self.envs = TailchaseVectorEnv(snakes, snakes=snakes, reward=every_event, **options)
        self.seats, self.rng = range(snakes), Random(seed)
        self.seen = Counter()
        self._begin(*self.envs.reset(seed=seed))

    def play(self, steps, *, blunders, hunger=0.8):
        for _ in range(steps):
            if self.real.board.outcome is None:
                self._step([self._choose(seat, blunders, hunger) for seat in self.seats])
            else:
                observations, rewards, *ends, infos = self.envs.step([0] * len(self.seats))
                assert not rewards.any() and not np.any(ends)
                self._begin(observations, infos)
        return self.seen

    def _begin(self, observations, infos):
        self.real = Episode(self.setup, 0, {})
        self.real.board = self.real._game.board = self.envs._batch.board(0)
        self._compare(observations, infos)

    def _choose(self, seat, blunders, hunger):
        """Mostly a safe move, towards food or else away from it."""
        board, mask = self.real.board, self.real.mask(seat)
        if self.rng.random() < blunders:
            return self.rng.randrange(len(mask))
        snake, grid = board.snakes[seat], board.grid
        sign = 1 if self.rng.random() < hunger else -1

        def cost(action):
            cell = grid.step(snake.head, self.setup.encoding.move(snake.heading, action)) or 0
            distance = min((grid.distance(cell, food) for food in board.food), default=0)
            return sign * (min(distance, 1) if sign < 0 else distance) + self.rng.random()

        return int(min(np.flatnonzero(mask), key=cost))

    def _step(self, actions):
        observations, *outputs, infos = self.envs.step(actions)
        board, after = self.real.board, self.envs._batch.board(0)
        moves = [
            self.setup.encoding.move(snake.heading, action) if snake.alive else None
            for snake, action in zip(board.snakes, actions, strict=True)
        ]
        self.real._game._rng = matching_luck(board, moves, after)
        steps = self.real.step({seat: actions[seat] for seat in board.living()})
        for seat in self.seats:
            reward, *ends = steps[seat][1:4] if seat in steps else (0, True, False)
            expected = (reward, *ends) if board.outcome else (reward, False, False)
            assert tuple(output[seat] for output in outputs) == expected
        self._compare(observations, infos)
        deaths = [board.snakes[seat].death for seat in steps if not board.snakes[seat].alive]
        self.seen.update(death.cause.name for death in deaths)
        self.seen.update([board.outcome.ending.name] if board.outcome else [])

    def _compare(self, observations, infos):
        assert self.envs.observation_space.contains(observations)
        for seat in self.seats:
            assert observations[seat].tolist() == self.real.observation(seat).tolist()
            if len(self.seats) > 2:
                assert infos["alive"][seat] == self.real.board.snakes[seat].alive
            info = self.real.info(seat)
            for key in ("action_mask", "length", "score"):
                assert np.array_equal(infos[key][seat], info[key]), key


@st.composite
def boards(draw):
    side = st.integers(4, 12)
    size = draw(st.tuples(side, side) | side.map(lambda n: (n, n)))
    return {
        "size": size,
        "map": draw(st.sampled_from([None, None, *MAPS])) if min(size) >= 10 else None,
        "wrap": draw(st.booleans()),
        "start_length": draw(st.sampled_from([3, 3, 1, 2, 5, 12])),
        "food": draw(st.sampled_from([1, 2, 7, 100])),
        "max_ticks": draw(st.sampled_from([1500, 20])),
    }


@st.composite
def encodings(draw):
    observation = draw(st.sampled_from(["grid", "view", "features"]))
    return {
        "observation": observation,
        "actions": draw(st.sampled_from(["absolute", "relative"])),
        "view_size": draw(st.sampled_from([11, 3, 7, 9, 17, 27])) if observation == "view" else 11,
    }


@pytest.mark.parametrize("rules", RULE_SETS)
# Shrinking would take minutes, and a failure names its position anyway.
@settings(max_examples=12, phases=[Phase.generate])
@given(boards(), encodings(), st.sampled_from([1, 2, 2, 3, 4, 8]), st.integers(0, 999))
def test_every_step_is_one_that_the_real_rules_could_play(rules, board, encoding, snakes, seed):
    try:
        set_up(snakes, rules=rules, **board)
    except ValueError:
        assume(False)
    Twins(snakes, seed, rules=rules, **board, **encoding).play(40, blunders=0.03)


@pytest.mark.parametrize(
    ("expected", "snakes", "options", "style"),
    [
        ({Ending.FILLED}, 1, {"size": (4, 4), "food": 100, "wrap": True}, {}),
        ({Ending.STALLED}, 1, {"size": (4, 4), "start_length": 1}, {"hunger": 0}),
        ({Ending.TIME}, 3, {"max_ticks": 50, "food": 3}, {"hunger": 0.1}),
        ({Ending.TARGET}, 3, {"rules": "race", "size": (6, 6), "food": 4}, {}),
        ({Cause.HEAD_ON, Ending.ALL_DIED}, 2, {"size": (5, 5), "start_length": 1}, {}),
        ({Cause.BODY, Cause.SELF, Cause.WALL}, 4, {"size": (8, 8)}, {"blunders": 0.2}),
        ({Cause.STARVED}, 1, {"rules": "battlesnake", "size": (19, 19)}, {"hunger": 0}),
        ({Cause.HAZARD}, 2, {"rules": "battlesnake-royale"}, {"hunger": 0.2}),
        ({Cause.HEAD_ON, Cause.BODY}, 4, {"rules": "battlesnake", "size": (7, 7)}, {}),
    ],
)
@pytest.mark.parametrize("observation", ["grid", "features"])
def test_the_rarer_ends_agree_too(expected, snakes, options, style, observation):
    twins = Twins(snakes, 1, observation=observation, **options)
    for _ in range(100):
        if {end.name for end in expected} <= twins.play(50, **{"blunders": 0, **style}).keys():
            return
    pytest.fail(f"The games only came to {twins.seen}.")


def test_no_food_comes_back_where_two_snakes_died_eating():
    Twins(8, 298, rules="battlesnake", size=(6, 10), start_length=5, food=100).play(
        4, blunders=0.03
    )


def test_the_largest_board_and_view_agree():
    options = {"size": (100, 100), "start_length": 600, "observation": "view", "view_size": 199}
    Twins(2, 0, actions="relative", **options).play(3, blunders=0)


def test_one_hot_tiles_agree():
    Twins(2, 0, one_hot=True).play(30, blunders=0.2)


def assert_alike(ours, real):
    """Two samples could be from one distribution: each count is within 5 standard errors."""
    ours, real = Counter(ours), Counter(real)
    assert len(real) > 1
    for key in ours | real:
        assert abs(ours[key] - real[key]) <= 5 * (ours[key] + real[key]) ** 0.5, key
        assert min(ours[key], real[key]) or max(ours[key], real[key]) < 12, key


def sample(games, snakes, steps, **options):
    """Boards after some steps straight on: from the kernels, and from the real rules."""
    envs = TailchaseVectorEnv(games * snakes, snakes=snakes, actions="relative", **options)
    envs.reset(seed=0)
    real = [Game(set_up(snakes, **options).settings, snakes, seed) for seed in range(games)]
    for _ in range(steps):
        envs.step(np.ones(envs.num_envs, int))
        for game in real:
            game.advance([snake.heading for snake in game.board.snakes])
    return [envs._batch.board(game) for game in range(games)], [game.board for game in real]


def facts(boards: list[Board]):
    for board in boards:
        yield "amount", len(board.food)
        yield "hazards", board.hazards
        yield "pair", board.snakes[0].head, board.snakes[-1].head
        yield from (("food", cell) for cell in board.food)
        yield from enumerate(board.snapshot().snakes)


@pytest.mark.parametrize(
    ("snakes", "steps", "options"),
    [
        (3, 0, {"size": (8, 7), "food": 2}),
        (1, 0, {"size": (4, 4), "start_length": 8, "food": 7}),
        (2, 0, {"rules": "battlesnake"}),
        (6, 0, {"rules": "battlesnake", "size": (8, 8)}),
        (3, 0, {"rules": "battlesnake", "size": (6, 5)}),
        (2, 0, {"rules": "battlesnake-constrictor"}),
        (1, 3, {"rules": "battlesnake", "size": (7, 7)}),
        (1, 25, {"rules": "battlesnake-royale", "size": (5, 4), "wrap": True}),
    ],
)
def test_chance_falls_as_in_the_real_rules(snakes, steps, options):
    ours, real = sample(100 if steps > 3 else 500, snakes, steps, **options)
    assert_alike(facts(ours), facts(real))
