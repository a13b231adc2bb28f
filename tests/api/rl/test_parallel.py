import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

from tailchase import rl
from tailchase_shared.game.rules import RULE_SETS

STRAIGHT_ON, TURN_RIGHT = 1, 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("snakes", [1, 2, 4])
@pytest.mark.parametrize("rules", RULE_SETS)
def test_it_passes_pettingzoos_checkers(rules, snakes):
    def make():
        return rl.parallel_env(snakes, rules=rules, observation="view", actions="relative")

    parallel_api_test(make())
    parallel_seed_test(make)


# It advises on the shapes and values of observations, which Gymnasium's checker accepts.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("observation", ["grid", "view", "features"])
def test_it_converts_to_the_turn_based_api(observation):
    api_test(parallel_to_aec(rl.parallel_env(3, observation=observation)), num_cycles=30)


def test_each_agent_sees_the_board_from_its_own_seat():
    env = rl.parallel_env(3, size=(12, 10), render_mode="ansi")
    observations, infos = env.reset(seed=0)
    assert env.agents == ["snake_0", "snake_1", "snake_2"]
    for seat, agent in enumerate(env.agents):
        board = env.board.seen_from(seat)
        assert np.array_equal(observations[agent], rl.observe(board))
        assert np.array_equal(infos[agent]["action_mask"], rl.action_mask(board))
    assert env.state() in env.state_space
    assert np.array_equal(env.state(), list(observations.values()))
    assert env.render() == str(env.board)


def test_the_dead_leave_and_the_last_alive_wins():
    env = rl.parallel_env(3, size=(20, 20), actions="relative")
    env.reset(seed=0)
    circling = dict.fromkeys(env.agents, TURN_RIGHT)

    def crash(agent):
        while agent in env.agents:
            _, rewards, terminated, truncated, infos = env.step(circling | {agent: STRAIGHT_ON})
        assert infos[agent]["death"] == "wall"
        assert not any(truncated.values())
        return rewards, terminated

    assert crash("snake_1") == (
        {"snake_0": 0, "snake_1": -1, "snake_2": 0},
        {"snake_0": False, "snake_1": True, "snake_2": False},
    )
    assert crash("snake_0") == ({"snake_0": -1, "snake_2": 1}, {"snake_0": True, "snake_2": True})
    assert env.agents == []
    with pytest.raises(ResetNeeded):
        env.step({})


def test_later_episodes_differ_and_follow_from_the_seed():
    def openings():
        env = rl.parallel_env(food=5)
        return [env.reset(seed)[0]["snake_0"].tobytes() for seed in (3, None, None)]

    assert openings() == openings()
    assert len(set(openings())) == 3


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"snake_0": 0}, "snake_1 is alive, and needs an action"),
        ({"snake_0": 0, "snake_1": 0, "snake_2": 0}, "no agent 'snake_2'"),
        ({"snake_0": 0, "snake_1": 9}, "9 is not an action"),
    ],
)
def test_bad_actions_change_nothing(actions, message):
    env = rl.parallel_env()
    env.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    assert env.board.tick == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"snakes": 0}, "from 1 to 8"),
        ({"opponents": ["greedy"]}, "no option 'opponents'"),
        ({"render_mode": "svg"}, "render_mode must be"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rl.parallel_env(**options)
