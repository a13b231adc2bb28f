"""A bot that plays policy.npz, which train_ppo.py saves beside a copy of this file."""

from pathlib import Path

import numpy as np

from tailchase import Board, Direction, Snake, rl

KEEP_LOADED = True
net = dict(np.load(Path(__file__).with_name("policy.npz")))


def move(board: Board, me: Snake) -> Direction:
    values = rl.observe(board, "features", actions="relative")
    for layer in ("mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2"):
        values = np.tanh(net[f"{layer}.weight"] @ values + net[f"{layer}.bias"])
    logits = net["action_net.weight"] @ values + net["action_net.bias"]
    return rl.direction(board, logits.argmax(), actions="relative")
