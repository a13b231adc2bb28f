"""The batched environment as Gymnasium's users meet it. test_kernel.py checks its games."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from tailchase.rl import Tile
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.rules.standard import Race

UP, RIGHT, DOWN, LEFT = range(4)
STRAIGHT = 1


def make(num_envs=4, **options):
    return gymnasium.make_vec("tailchase.rl:Tailchase-v0", num_envs, **options)


def started(num_envs=4, **options):
    envs = make(num_envs, **options)
    envs.reset(seed=0)
    return envs


def play(envs, steps=40):
    """Each step's outputs, for actions that do not depend on the number of rows."""
    actions = np.random.default_rng(0).integers(3, size=(steps, 16))
    return [envs.step(some[: envs.num_envs]) for some in actions]


def kinds(value):
    if isinstance(value, dict):
        return {key: kinds(one) for key, one in value.items() if "death" not in key}
    return value.dtype, value.shape


@pytest.mark.parametrize("observation", ["grid", "view", "features"])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_has_the_spaces_and_outputs_of_a_sync_environment(observation, mode):
    ours = make(observation=observation, autoreset_mode=mode)
    sync = make(
        observation=observation, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}
    )
    assert (ours.observation_space, ours.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    assert kinds(ours.reset(seed=0)[1]) == kinds(sync.reset(seed=0)[1])
    for _ in range(8):
        (seen, _, *ends, infos), (_, _, *real_ends, real_infos) = (
            envs.step([UP] * 4) for envs in (ours, sync)
        )
        assert ours.observation_space.contains(seen)
        assert data_equivalence(ends, real_ends)
        assert kinds(infos) == kinds(real_infos)
        assert np.array_equal(ours.action_masks(), infos["action_mask"])


@pytest.mark.parametrize("observation", ["grid", "view", "features"])
@pytest.mark.parametrize("snakes", [1, 2, 4])
def test_a_game_depends_on_its_seed_and_not_on_its_batch(snakes, observation):
    options = {"snakes": snakes, "observation": observation, "rules": "battlesnake"}
    many, one = make(3 * snakes, **options), make(snakes, **options)
    many.reset(seed=7)
    one.reset(seed=7 + snakes)
    rows = slice(snakes, 2 * snakes)
    for actions in np.random.default_rng(0).integers(4, size=(40, 3 * snakes)):
        outputs = tuple(output[rows] for output in many.step(actions)[:4])
        assert data_equivalence(outputs, one.step(actions[rows])[:4], exact=True)


def test_seeds_repeat_and_a_reset_without_one_goes_on():
    envs = make(food=5)
    first, again, listed, onward = (envs.reset(seed=one)[0] for one in (3, 3, [3, 4, 5, 6], None))
    assert np.array_equal(first, again) and np.array_equal(first, listed)
    assert len({seen.tobytes() for seen in (*first, *onward)}) == 8
    assert not np.array_equal(make(food=5).reset()[0], make(food=5).reset()[0])


def test_a_pickled_batch_plays_on_alike():
    envs = started(snakes=2, observation="view")
    play(envs, 5)
    twin = pickle.loads(pickle.dumps(envs))
    assert data_equivalence(play(envs), play(twin))


def test_what_a_step_returns_is_the_callers_to_keep():
    envs = started()
    outputs = envs.step([UP] * 4)
    kept = pickle.loads(pickle.dumps(outputs))
    play(envs)
    assert data_equivalence(outputs, kept)


def test_the_step_that_resets_has_no_reward():
    envs = started(1, reward=lambda events: -0.5)
    steps = [envs.step([UP]) for _ in range(8)]
    assert [step[1][0] for step in steps] == [-0.5] * 6 + [0, -0.5]
    assert [step[2][0] for step in steps] == [False] * 5 + [True, False, False]


def test_a_same_step_reset_keeps_the_last_observation_and_info():
    plain, same = (
        started(max_episode_steps=3, food=60, autoreset_mode=mode)
        for mode in ("NextStep", "SameStep")
    )
    for _ in range(3):
        last, _, _, _, last_infos = plain.step([RIGHT] * 4)
        first, _, terminated, truncated, infos = same.step([RIGHT] * 4)
    assert truncated.all() and not terminated.any()
    assert np.array_equal(np.stack(infos["final_obs"]), last)
    assert data_equivalence(infos["final_info"], last_infos) and last_infos["score"].any()
    assert np.array_equal(first, plain.step([RIGHT] * 4)[0]) and not infos["score"].any()


def test_without_autoreset_only_the_named_rows_begin_anew():
    envs = started(2, autoreset_mode="Disabled")
    for _ in range(6):
        before, _, terminated, _, _ = envs.step([UP, RIGHT])
    assert terminated.tolist() == [True, False]
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([UP, UP])
    after, _ = envs.reset(options={"reset_mask": terminated})
    assert Tile.HEAD_RIGHT in after[0] and np.array_equal(after[1], before[1])
    assert not envs.step([UP, UP])[2].any()


def test_a_dead_snakes_episode_ends_with_its_game():
    envs = started(3, snakes=3, rules="battlesnake", actions="relative", max_episode_steps=13)
    # The first runs into the wall, while the others circle.
    *steps, last = (envs.step([STRAIGHT, 2, 2]) for _ in range(13))
    assert not np.any([step[2:4] for step in steps])
    waiting = [step for step in steps if not step[4]["alive"][0]]
    assert [rewards[0] for _, rewards, *_ in waiting][:3] == [-1, 0, 0]
    assert not any(seen[0].any() for seen, *_ in waiting)
    # A learner must not bootstrap from a dead snake.
    assert last[2].tolist() == [True, False, False] and last[3].all()


def test_a_game_is_reset_whole_or_not_at_all():
    with pytest.raises(ValueError, match="every row of a game"):
        started(snakes=2).reset(options={"reset_mask": np.array([True, True, True, False])})


def test_episode_statistics_count_each_snake_once_a_game():
    envs = RecordEpisodeStatistics(
        make(4, snakes=4, reward=lambda events: events.died + events.won)
    )
    envs.reset(seed=0)
    play(envs, 60)
    assert envs.episode_count % 4 == 0 and set(envs.return_queue) == {1}


def test_gymnasiums_wrappers_work_on_it():
    envs = RecordEpisodeStatistics(make(2))
    envs.reset(seed=0)
    infos = [envs.step([UP, RIGHT])[4] for _ in range(6)][-1]
    assert infos["episode"]["l"][0] == 6 and infos["_episode"].tolist() == [True, False]
    assert [info["length"] for info in DictInfoToList(make(2)).reset(seed=0)[1]] == [3, 3]


def test_each_row_is_rendered_from_its_own_seat(capsys):
    envs = make(snakes=2, render_mode="ansi")
    seen, _ = envs.reset(seed=0)
    for text, tiles in zip(envs.render(), seen, strict=True):
        marks = np.array([line.split() for line in text.splitlines()])
        assert np.array_equal(marks == "R", tiles == Tile.RIVAL_HEAD)
    assert [frame.shape for frame in started(2, render_mode="rgb_array").render()] == [
        (176, 176, 3)
    ] * 2
    started(snakes=2, render_mode="human")
    assert capsys.readouterr().out.count("Y") == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"opponents": ["greedy"]}, 'vectorization_mode="sync"'),
        ({"snakes": 3}, "multiple of 3, not 4"),
        ({"snakes": 0}, "number of snakes"),
        ({"num_envs": 0}, "num_envs must be"),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"autoreset_mode": "never"}, "'NextStep' or 'SameStep'"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        make(**options)


def test_a_rule_set_that_the_kernels_do_not_know_is_refused(monkeypatch):
    monkeypatch.setitem(RULE_SETS, "sprint", type("Sprint", (Race,), {"name": "sprint"})())
    with pytest.raises(ValueError, match=r'sprint rules.*vectorization_mode="sync"'):
        make(rules="sprint")


def test_a_refused_call_changes_nothing():
    envs, twin = started(), started()
    for actions in ([0, 0, 0, 4], [0, -1, 0, 0], [0] * 3, [0.0] * 4, [[0]] * 4, None, [2**70] * 4):
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    for seed in (-1, [1, 2], [1, 2, 3, -4]):
        with pytest.raises(ValueError, match="seed must be"):
            envs.reset(seed=seed)
    with pytest.raises(ValueError, match="4 booleans"):
        envs.reset(seed=1, options={"reset_mask": [0, 1]})
    assert data_equivalence(play(envs), play(twin))


def test_it_must_be_reset_first():
    envs = make(2)
    with pytest.raises(ResetNeeded):
        envs.step([UP, UP])
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})


def test_a_reward_that_branches_is_told_about_arrays():
    envs = started(reward=lambda events: -1 if events.died else 0)
    with pytest.raises(ValueError, match=r"numpy\.where"):
        envs.step([UP] * 4)
