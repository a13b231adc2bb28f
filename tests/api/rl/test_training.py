"""Runs the code of docs/bots/training.md and the example. `.ci/example` runs what needs PyTorch."""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import pytest
from PIL import Image
from typer.testing import CliRunner

import tailchase
from tailchase import rl
from tailchase.rl._setup import Options
from tailchase_server.cli.arena import app

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/bots/training.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
TRAINING, BOT = (block for block in BLOCKS if "stable_baselines3" in block)

needs_torch = pytest.mark.skipif(
    find_spec("stable_baselines3") is None, reason="needs Stable-Baselines3: run .ci/example"
)


@pytest.mark.parametrize(
    "block", [block for block in BLOCKS if block not in (TRAINING, BOT)], ids=lambda _: "block"
)
def test_the_pages_code_runs(block, capsys):
    exec(block, {})
    assert re.search(r"\d", capsys.readouterr().out)


def test_the_page_names_all_that_is_public():
    members = [*rl.Tile.__members__, *rl.Feature.__members__, *rl.Events.__annotations__]
    names = [*rl.__all__, *Options.__annotations__, *members]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", PAGE)] == []


@needs_torch
def test_the_tutorial_ends_with_a_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(TRAINING.replace("200_000", "1"), {})
    Path("ppo_bot.py").write_text(BOT)
    assert tailchase.play("ppo_bot.py", "greedy").ending is not None


@needs_torch
def test_the_example_learns_to_eat(tmp_path):
    from stable_baselines3 import PPO

    options = ["--steps", "60000", "--games", "1", "--out", tmp_path]
    subprocess.run([sys.executable, ROOT / "examples/train_ppo.py", *options], check=True)
    with Image.open(tmp_path / "curve.png") as curve:
        curve.verify()

    flags = ["--size", "11x11", "--games", "5", "--jobs", "1", "--timeout-ms", "60000", "--json"]
    result = CliRunner().invoke(app, ["run", str(tmp_path / "ppo_bot.py"), *flags])
    (bot,) = json.loads(result.stdout)["summary"]["bots"]
    assert bot["failed_moves"] == 0
    # An untrained snake stays near its starting length of 3.
    assert bot["length"]["value"] > 10

    model = PPO.load(tmp_path / "model.zip", device="cpu")
    for board, after in pairwise(tailchase.play(tmp_path / "ppo_bot.py", size=(11, 11))[:-1]):
        observation = rl.observe(board, "features", actions="relative")
        action, _ = model.predict(observation, deterministic=True)
        assert after.me.heading == rl.direction(board, action, actions="relative")


@needs_torch
def test_stable_baselines_trains_on_a_batch():
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecMonitor

    from examples.sb3_batch import Batch

    # On a busy machine, its threads spend minutes waiting for each other.
    torch.set_num_threads(1)
    batch = Batch(64, observation="features", actions="relative", max_episode_steps=100)
    envs = VecMonitor(batch, info_keywords=("length",))
    model = PPO("MlpPolicy", envs, n_steps=64, batch_size=512, learning_rate=2e-3, seed=0)
    episodes = model.learn(50_000).ep_info_buffer
    assert max(episode["l"] for episode in episodes) == 100
    assert fmean(episode["length"] for episode in episodes) > 8
    assert [mask.shape for mask in envs.env_method("action_masks")] == [(3,)] * 64
