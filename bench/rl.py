"""The batched environment's speed: `python -m bench.rl [--pufferlib FOLDER]`.

FOLDER holds the package `pufferlib`, release 3.0, with its C snake built. The target is then to be
at least as fast as that, alone and in self-play, with the same observation: an 11x11 view of bytes.

Everything is timed through its public `step`, in turns, so that a busy machine slows all alike.
Only moves count: a row that resets, or waits for its game to end, makes none.
"""

import argparse
import sys
from statistics import median
from time import process_time

import gymnasium
import numpy as np

ROWS = 1024
STEPS = 200
ROUNDS = 9
SAME_STEP = {"autoreset_mode": "SameStep"}
DUEL, BATTLESNAKE = {"snakes": 2}, {"rules": "battlesnake"}
# Those that the target is for.
LIKE_FOR_LIKE = {
    "view, alone": {},
    "view, duel": DUEL,
    "view, battlesnake alone": BATTLESNAKE,
    "view, battlesnake duel": BATTLESNAKE | DUEL,
}
OTHERS = {
    "view, duel, relative actions": DUEL | {"actions": "relative"},
    "view, duel, same-step reset": DUEL | SAME_STEP,
    "view, 4 snakes, 38x18": {"snakes": 4, "size": (38, 18)},
    "grid, alone": {"observation": "grid"},
    "grid, duel": DUEL | {"observation": "grid"},
    "features, alone": {"observation": "features"},
    "features, duel": DUEL | {"observation": "features"},
}
PEERS = {
    "PufferLib, its defaults": {},
    "PufferLib, 1,024 snakes": {"num_envs": 4},
    # Its walls are as thick as its view is far.
    "PufferLib, 11x11 alone": {
        "num_envs": ROWS,
        "width": 21,
        "height": 21,
        "num_snakes": 1,
        "num_food": 1,
    },
}


def ours(options, *, masked):
    """Random actions, or random safe ones, recorded first so that choosing them is not timed."""
    options = {"observation": "view", **options}
    envs = gymnasium.make_vec("tailchase.rl:Tailchase-v0", ROWS, **options)
    rng, script, moves, done = np.random.default_rng(0), [], 0, np.zeros(ROWS, bool)
    _, infos = envs.reset(seed=0)
    for _ in range(STEPS):
        mask = infos["action_mask"]
        script.append((rng.random(mask.shape) + masked * mask).argmax(axis=1))
        resets = done & ("autoreset_mode" not in options)
        moves += np.count_nonzero(infos.get("alive", True) & ~resets)
        _, _, terminated, truncated, infos = envs.step(script[-1])
        done = terminated | truncated
    return envs, script, moves


def peer(options):
    from pufferlib.ocean.snake.snake import Snake

    envs = Snake(**options)
    script = np.random.default_rng(0).integers(4, size=(STEPS, envs.num_agents), dtype=np.int32)
    envs.reset(seed=0)
    return envs, script, script.size


def millions_a_second(envs, script, moves):
    # PufferLib's reset adds to the food on its board, and its snakes begin anew by themselves.
    if isinstance(envs, gymnasium.vector.VectorEnv):
        envs.reset(seed=0)
    started = process_time()
    for actions in script:
        envs.step(actions)
    return moves / (process_time() - started) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pufferlib", metavar="FOLDER")
    folder = parser.parse_args().pufferlib
    runs = {
        (name, masked): ours(options, masked=masked)
        for name, options in (LIKE_FOR_LIKE | OTHERS).items()
        for masked in (False, True)
    }
    if folder:
        sys.path.insert(0, folder)
        runs |= {(name, False): peer(options) for name, options in PEERS.items()}
    rounds = [{key: millions_a_second(*run) for key, run in runs.items()} for _ in range(ROUNDS)]
    rates = {key: median(one[key] for one in rounds) for key in runs}

    print(f"{'Million moves a CPU second':32}{'random':>8}{'safe':>8}")
    for name in dict.fromkeys(name for name, _ in rates):
        print(
            f"{name:32}" + "".join(f"{rate:8.1f}" for key, rate in rates.items() if key[0] == name)
        )
    if folder:
        slowest = min(rate for (name, _), rate in rates.items() if name in LIKE_FOR_LIKE)
        ratio = slowest / max(rates[name, False] for name in PEERS)
        print(f"The slowest of the first four is {ratio:.2f} times PufferLib's fastest.")
        if ratio < 1:
            raise SystemExit("Missed: at least as fast as PufferLib.")


if __name__ == "__main__":
    main()
