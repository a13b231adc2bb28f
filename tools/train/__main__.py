"""Trains the hunter's evaluation from nothing, and writes its data files.

Each generation plays the networks against themselves, and fits them to the latest games. The same
seed gives the same files on one machine, with any number of jobs.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum
from functools import partial
from itertools import count, islice
from typing import Annotated, Any

import msgspec
import numpy as np
import typer
from msgspec.structs import replace

from tailchase_server.search.hunter.inputs import INPUT_NAMES, JOINT, JointInput
from tailchase_server.search.hunter.weights import Model, Weights, load_weights, path_of
from tailchase_shared.files import write_atomically
from tools.train import calibration, network, self_play
from tools.train.families import FAMILIES, Family, Series
from tools.train.self_play import Samples

# Each generation's games and nodes, as a share of the last one's.
_GENERATIONS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.0)
_GENERATIONS_AFTER_PARENT = 4
_GENERATIONS_KEPT = 3
# In the last generation. Fitted that closely, an early one's few games would be learned by heart.
_EPOCHS = 7
_DECIMALS = 5
_SEEDS_APART = 1 << 32

FamilyName = StrEnum("FamilyName", list(FAMILIES))  # type: ignore[misc]


# `map`, or a pool's.
Map = Callable[..., Iterable[Any]]


def _joined(parts: Iterable[Samples]) -> Samples:
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _split(samples: Samples) -> list[Samples]:
    """Those from duels, and those from crowds."""
    crowd = samples.inputs[:, JOINT + JointInput.RIVALS] > 0
    return [Samples(samples.inputs[rows], samples.labels[rows]) for rows in (~crowd, crowd)]


def _weights(family: Family, networks: list[network.Layers]) -> Weights:
    def model(layers: network.Layers) -> Model:
        rounded = {name: values.astype(float).round(_DECIMALS) for name, values in layers.items()}
        return Model({name: values.tolist() for name, values in rounded.items()}, [])

    return Weights(INPUT_NAMES, family.goal, *map(model, networks))


def _layers(model: Model) -> network.Layers:
    return {name: np.array(values, np.float32) for name, values in model.layers.items()}


def train(family: Family, shares: Sequence[float], seeds: Iterator[int], run: Map) -> Weights:
    rng = np.random.default_rng(next(seeds))
    if family.parent is None:
        networks = [network.random_layers(rng), network.random_layers(rng)]
    else:
        parent, shares = load_weights(family.parent), shares[-_GENERATIONS_AFTER_PARENT:]
        networks = [_layers(parent.duel), _layers(parent.crowd)]
    recent: deque[list[Samples]] = deque(maxlen=_GENERATIONS_KEPT)
    for number, share in enumerate(shares, 1):
        games, nodes = round(family.games * share), round(family.nodes * share)
        stage = family._replace(fade=family.early_fade + (family.fade - family.early_fade) * share)
        play = partial(self_play.play, stage, _weights(family, networks), nodes)
        recent.append(_split(_joined(run(play, islice(seeds, games)))))
        report = f"  Generation {number} of {len(shares)}, {games} games."
        for index, name in enumerate(("Duels", "Crowds")):
            if len((new := recent[-1][index]).labels):
                loss = network.loss(networks[index], new)
                report += f" {name}: {len(new.labels):,} positions, loss {loss:.4f}."
                samples = _joined(parts[index] for parts in recent)
                networks[index] = network.fit(networks[index], samples, _EPOCHS * share, rng)
        print(report, flush=True)
    return _weights(family, networks)


def calibrate(family: Family, weights: Weights, seeds: Iterator[int], run: Map) -> Weights:
    """Leaves out the games that only prepare the networks for another family's rules."""
    own = next(iter(family.setups)).settings.rules
    chosen = [
        (series.nodes, setup, seed)
        for series in family.calibration or [Series(family.games, 2 * family.nodes)]
        for seed in islice(seeds, series.games)
        if (setup := series.setup or family.setup(seed)).settings.rules == own
    ]
    games = run(partial(calibration.play, weights), *zip(*chosen, strict=True))
    terms, rivals, points = map(np.concatenate, zip(*games, strict=True))
    duel, crowd = (calibration.fit(terms[rows], points[rows]) for rows in (rivals == 1, rivals > 1))
    return replace(
        weights,
        duel=replace(weights.duel, calibration=duel),
        crowd=replace(weights.crowd, calibration=crowd),
    )


def main(
    families: Annotated[list[FamilyName] | None, typer.Argument(help="All by default.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    jobs: Annotated[int | None, typer.Option(min=1, help="One a core by default.")] = None,
    scale: Annotated[float, typer.Option(min=0.1, help="Multiplies the games played.")] = 1.0,
    learn: Annotated[bool, typer.Option(help="With --no-learn, only calibrate again.")] = True,
) -> None:
    first = seed * _SEEDS_APART
    with ProcessPoolExecutor(jobs) as pool:
        for name in families or FAMILIES:
            family = FAMILIES[name].scaled(scale)
            if learn:
                print(f"Training {name}", flush=True)
                weights = train(family, _GENERATIONS, count(first), pool.map)
            else:
                weights = load_weights(name)
            print(f"Calibrating {name}", flush=True)
            weights = calibrate(family, weights, count(first + _SEEDS_APART // 2), pool.map)
            write_atomically(path_of(name), msgspec.json.encode(weights) + b"\n")
            load_weights.cache_clear()


if __name__ == "__main__":
    typer.run(main)
