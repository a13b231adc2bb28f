import copy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import tailchase
from tailchase import rl
from tailchase_shared.game.rules import RULE_SETS

UP = 0
TURN_RIGHT = 2
ENCODINGS = [
    {"observation": observation, "actions": actions}
    for observation in ("grid", "view", "features")
    for actions in ("absolute", "relative")
] + [{"observation": "view", "view_size": 5, "one_hot": True}]

# The checkers report most faults as warnings.
pytestmark = pytest.mark.filterwarnings("error")


def make(**options):
    return gymnasium.make("tailchase.rl:Tailchase-v0", **options)


def hungry(board, me):
    path = board.path(me.head, board.food)
    moves = [board.direction(me.head, path[0])] if path else [*board.safe_moves(me), me.heading]
    return moves[0]


def straight_on(board, me):
    return me.heading


def play(env, move, seed=0):
    """Each step's results, for a bot that steers through absolute actions."""
    env.reset(seed=seed)
    steps = []
    while not steps or not any(steps[-1][2:4]):
        board = env.unwrapped.board
        steps.append(env.step(list(tailchase.Direction).index(move(board, board.me))))
    return steps


@pytest.mark.parametrize("options", ENCODINGS, ids=str)
def test_every_encoding_passes_gymnasiums_checker(options):
    check_env(make(size=(9, 7), **options).unwrapped)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_every_rule_set_passes_gymnasiums_checker(rules):
    check_env(make(rules=rules, opponents=["greedy", hungry]).unwrapped, skip_render_check=True)


def test_the_default_is_one_snake_on_11x11(tmp_path):
    env = make(opponents=None)
    env.reset()
    assert env.observation_space.shape == (11, 11)
    assert len(env.unwrapped.board.snakes) == 1
    assert make(map="pillars").observation_space.shape == (11, 11)
    (tmp_path / "map.txt").write_text("#.......\n" + "........\n" * 5)
    assert make(map=tmp_path / "map.txt").observation_space.shape == (6, 8)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_seed_gives_the_game_that_play_gives(rules):
    env = make(rules=rules, opponents=["greedy"])
    steps = play(env, hungry, seed=5)
    game = tailchase.play(hungry, "greedy", rules=rules, size=(11, 11), seed=5)
    assert env.unwrapped.board == game[-1]
    for (observation, *_), board in zip(steps, game[1:], strict=True):
        assert np.array_equal(observation, rl.observe(board))


@pytest.mark.parametrize("options", ENCODINGS, ids=str)
@pytest.mark.parametrize("rules", ["race", "battlesnake-royale"])
def test_a_bot_is_shown_what_the_policy_was(options, rules):
    env = make(rules=rules, opponents=["greedy"], **options)
    env.action_space.seed(0)
    (observation, info), done = env.reset(seed=1), False
    while not done:
        board = env.unwrapped.board
        assert observation in env.observation_space
        assert np.array_equal(observation, rl.observe(board, **options))
        mask = rl.action_mask(board, actions=options.get("actions", "absolute"))
        assert mask.tolist() == info["action_mask"].tolist()
        assert mask.tolist() == env.unwrapped.action_masks().tolist()
        observation, _, done, _, info = env.step(env.action_space.sample(mask))


def test_later_episodes_differ_and_follow_from_the_seed():
    def openings():
        env = make(food=5)
        return [env.reset(seed=seed)[0].tobytes() for seed in (3, None, None)]

    assert openings() == openings()
    assert len(set(openings())) == 3


def test_a_meal_is_worth_one_and_death_minus_one():
    steps = play(make(), hungry)
    *rewards, last = (reward for _, reward, *_ in steps)
    _, _, terminated, truncated, info = steps[-1]
    assert (last, terminated, truncated) == (-1, True, False)
    assert sum(rewards) == info["score"] == info["length"] - 3 > 0
    assert info["death"] in ("self", "wall")


def test_a_win_is_worth_one():
    _, reward, terminated, _, info = play(make(opponents=straight_on), hungry)[-1]
    assert (reward, terminated, "death" in info) == (1, True, False)


def test_filling_the_board_is_a_win():
    games = (tailchase.play("classic", size=(4, 4), seed=seed) for seed in range(20))
    game = next(game for game in games if game.ending == "filled")
    steps = play(make(size=(4, 4)), lambda board, me: game[board.tick + 1].me.heading, game.seed)
    assert steps[-1][1:4] == (2, True, False)


def test_the_episode_ends_with_the_learner_though_rivals_play_on():
    env = make(opponents=["greedy", "greedy"], size=(20, 20))
    assert play(env, straight_on)[-1][1:4] == (-1, True, False)
    assert not env.unwrapped.board.over


def test_the_rules_tick_limit_terminates():
    steps = play(make(opponents=["greedy"], max_ticks=2), hungry)
    assert [step[2:4] for step in steps] == [(False, False), (True, False)]


@pytest.mark.parametrize(("limit", "steps"), [(None, 10 * 6 * 6), (7, 7)])
def test_a_snake_that_circles_is_truncated(limit, steps):
    env = make(size=(6, 6), actions="relative", max_episode_steps=limit)
    env.reset(seed=0)
    results = [env.step(TURN_RIGHT) for _ in range(steps)]
    assert [step[1:4] for step in results[-2:]] == [(0, False, False), (0, False, True)]
    # A learner bootstraps from the last observation.
    assert results[-1][0].any()


def test_a_reward_of_ones_own_is_told_each_steps_events():
    seen = []

    def reward(events):
        seen.append(events)
        return events.length

    steps = play(make(reward=reward), hungry)
    assert [step[1] for step in steps] == [step[4]["length"] for step in steps]
    meal = next(index for index, events in enumerate(seen) if events.ate)
    assert seen[meal] == rl.Events(ate=1, died=0, won=0, closer=1, length=4)
    assert seen[-1] == rl.Events(ate=0, died=1, won=0, closer=0, length=seen[-2].length)
    assert {events.closer for events in seen[:-1]} == {0, 1}


def test_a_reward_that_returns_nothing_is_named():
    with pytest.raises(TypeError, match="reward function returned None"):
        play(make(reward=lambda events: None), hungry)


def test_a_bad_action_changes_nothing():
    env = make(opponents=["greedy"]).unwrapped
    env.reset(seed=0)
    before = env.board
    with pytest.raises(ValueError, match="4 is not an action"):
        env.step(4)
    assert env.board == before


def test_stepping_needs_an_episode():
    env = make().unwrapped
    with pytest.raises(ResetNeeded):
        env.step(UP)
    play(env, straight_on)
    with pytest.raises(ResetNeeded, match="over"):
        env.step(UP)


def test_a_copy_plays_on_by_itself():
    env = make(opponents=["greedy", hungry]).unwrapped
    _, info = env.reset(seed=0)
    twin, action = copy.deepcopy(env), info["action_mask"].argmax()
    env.step(action)
    assert twin.board.tick == 0
    twin.step(action)
    assert twin.board == env.board


def test_an_opponent_may_be_a_file(tmp_path):
    (tmp_path / "rival.py").write_text("def move(board, me):\n    return me.heading\n")
    assert play(make(opponents=[tmp_path / "rival.py"]), hungry)[-1][1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "pixels"}, "'grid' or 'view' or 'features', not 'pixels'"),
        ({"actions": "turns"}, "'absolute' or 'relative'"),
        ({"view_size": 4}, "odd number from 3 to 199"),
        ({"view_size": 5.0}, "odd number"),
        ({"observation": "features", "one_hot": True}, "one_hot is for"),
        ({"size": (3, 3)}, "from 4x4"),
        ({"size": 11}, "not a size"),
        ({"rules": "chess"}, "no rules called 'chess'"),
        ({"opponents": ["gredy"]}, "gredy"),
        ({"opponents": ["greedy"] * 8}, "number of snakes"),
        ({"reward": 1}, "reward must be a function"),
        ({"opponents": 2}, "2 is no bot"),
        ({"opponent": "greedy"}, "no option 'opponent' here. Try opponents, size"),
        ({"view_size": 7}, "view_size is for"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(**options)


def test_text_is_returned_or_printed(capsys):
    text, shown = make(render_mode="ansi"), make(render_mode="human")
    text.reset(seed=0)
    shown.reset(seed=0)
    assert text.render() == str(text.unwrapped.board) == capsys.readouterr().out.rstrip()
    shown.step(UP)
    assert "Y" in capsys.readouterr().out


def test_a_picture_has_a_colour_for_each_kind_of_tile():
    env = make(size=(12, 9), opponents=["greedy"], render_mode="rgb_array")
    tiles, _ = env.reset(seed=0)
    picture = env.render()
    assert picture.shape == (9 * 16, 12 * 16, 3)
    colours = [tuple(colour) for colour in picture[8::16, 8::16].reshape(-1, 3)]
    pairs = set(zip(tiles.flat, colours, strict=True))
    assert len(pairs) == len(set(colours)) == len(np.unique(tiles)) == 8


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_without_the_extra_the_error_says_how_to_get_it():
    result = run_python("import sys; sys.modules['gymnasium'] = None; import tailchase.rl")
    assert 'needs gymnasium. Install the rl extra with: pip install ".[rl]"' in result.stderr


def test_one_environment_loads_no_compiler():
    result = run_python(
        "import sys, gymnasium\n"
        "gymnasium.make('tailchase.rl:Tailchase-v0', opponents=['greedy']).reset()\n"
        "print('numba' in sys.modules)"
    )
    assert (result.stdout, result.stderr) == ("False\n", "")
