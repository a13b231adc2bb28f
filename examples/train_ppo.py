"""Train a snake with PPO, alone on 11x11, and make a bot of it. It takes a few minutes on one core.

pip install ".[rl]" stable-baselines3 matplotlib
python examples/train_ppo.py
"""

import argparse
import shutil
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

import tailchase
from tailchase import rl

SIZE = (11, 11)
# ppo_bot.py must observe and act in the same way.
ENCODING = {"observation": "features", "actions": "relative"}
CURVE_POINTS = 25
# Far from the seeds that training starts with.
FIRST_TEST_SEED = 1_000_000


def reward(events: rl.Events) -> float:
    """Dying costs more than a meal earns, or the snake would take any risk for food."""
    return events.ate - 3 * events.died


class LearningCurve(BaseCallback):
    """Records the mean final length of the episodes in each stretch of training."""

    def __init__(self, total_steps: int) -> None:
        super().__init__()
        self.steps: list[int] = []
        self.means: list[float] = []
        self._stretch = total_steps / CURVE_POINTS
        self._lengths: list[int] = []

    def _on_step(self) -> bool:
        results = zip(self.locals["infos"], self.locals["dones"], strict=True)
        self._lengths += [info["length"] for info, done in results if done]
        if self._lengths and self.num_timesteps >= (len(self.steps) + 1) * self._stretch:
            self.steps.append(self.num_timesteps)
            self.means.append(fmean(self._lengths))
            self._lengths.clear()
            print(f"{self.steps[-1]:>10,} steps: length {self.means[-1]:.1f}", flush=True)
        return True


def train(steps: int, seed: int, curve: LearningCurve) -> PPO:
    envs = make_vec_env(
        "tailchase.rl:Tailchase-v0",
        n_envs=64,
        seed=seed,
        env_kwargs={"size": SIZE, "reward": reward, **ENCODING},
    )
    model = PPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        learning_rate=lambda remaining: 2e-3 * max(remaining, 0),
        gamma=0.98,
        gae_lambda=0.9,
        seed=seed,
        device="cpu",
    )
    return model.learn(steps, curve)


def save(model: PPO, folder: Path) -> Path:
    """Returns the bot's file. It reads plain arrays, so it starts quickly and needs no PyTorch."""
    model.save(folder / "model.zip")
    weights = {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}
    np.savez(folder / "policy.npz", **weights)
    return Path(shutil.copy(Path(__file__).with_name("ppo_bot.py"), folder))


def mean_length(bot: str | Path, games: int) -> float:
    seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + games)
    return fmean(tailchase.play(bot, size=SIZE, seed=seed).lengths[0] for seed in seeds)


def plot(curve: LearningCurve, greedy: float, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(curve.steps, curve.means, marker=".", label="PPO, while it trains")
    axes.axhline(greedy, color="grey", linestyle="--", label="greedy")
    axes.set(xlabel="Steps", ylabel="Mean final length", xlim=0, ylim=0)
    axes.set_title("Alone on {}x{}".format(*SIZE))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend(loc="lower right")
    figure.savefig(path)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__.splitlines()[0], formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--steps", type=count, default=1_000_000, help="steps to train for")
    parser.add_argument("--games", type=count, default=30, help="games to test each bot on")
    parser.add_argument("--seed", type=int, default=0, help="seed for training")
    parser.add_argument("--out", type=Path, default="trained", help="folder to write over")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    # The network is so small that more threads only get in each other's way.
    torch.set_num_threads(1)
    curve = LearningCurve(args.steps)
    bot = save(train(args.steps, args.seed, curve), args.out)

    greedy = mean_length("greedy", args.games)
    plot(curve, greedy, args.out / "curve.png")
    trained = mean_length(bot, args.games)
    print(f"Mean length over {args.games} new games: {bot} {trained:.1f}, greedy {greedy:.1f}")
    print(f"The learning curve is in {args.out / 'curve.png'}. To see the bot play:")
    print("    tailchase watch {} --size {}x{}".format(bot, *SIZE))


if __name__ == "__main__":
    main()
