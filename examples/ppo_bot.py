"""A bot that plays the policy in model.zip, which train_ppo.py saves beside a copy of this file."""

from pathlib import Path

from stable_baselines3 import PPO

from tailchase import Board, Direction, Snake, rl

KEEP_LOADED = True
model = PPO.load(Path(__file__).with_name("model.zip"), device="cpu")


def move(board: Board, me: Snake) -> Direction:
    action, _ = model.predict(rl.observe(board, "features", actions="relative"), deterministic=True)
    return rl.direction(board, action, actions="relative")
