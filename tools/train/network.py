"""Fitting the evaluation's network to labelled positions, by Adam on the cross-entropy."""

import numpy as np

from tailchase_server.search.hunter.state import Array, Network
from tailchase_server.search.records import record_type
from tools.train.self_play import Samples

Layers = dict[str, Array]

_NAMES = ("first", "second", "last")
_BATCH = 1024
_LEAST_STEPS = 150
_RATE = 0.003
_DECAY = 0.02
_MOMENTUM, _SMOOTHING, _EPSILON = 0.9, 0.999, 1e-8
# An input that hardly varies is not scaled up beyond this.
_LEAST_SPREAD = 0.1
_FIRST_SCALE = 0.3


def random_layers(rng: np.random.Generator) -> Layers:
    layers = {}
    for name in _NAMES:
        sources, units = record_type(Network)[name].shape
        weights = rng.normal(0, _FIRST_SCALE * (2 / sources) ** 0.5, (sources, units))
        layers[name] = weights.astype(np.float32)
        layers[f"{name}_bias"] = np.zeros(units, np.float32)
    return layers


def logistic(log_odds: Array) -> Array:
    chances: Array = (1 + np.tanh(log_odds / 2)) / 2
    return chances


def activations(layers: Layers, inputs: Array) -> list[Array]:
    """What each layer is given, and then the log-odds."""
    values = [inputs]
    for name in _NAMES:
        sums = values[-1] @ layers[name] + layers[f"{name}_bias"]
        values.append(sums if name == _NAMES[-1] else np.maximum(sums, 0))
    return values


def loss(layers: Layers, samples: Samples) -> float:
    log_odds = activations(layers, samples.inputs)[-1][:, 0]
    return float(np.mean(np.logaddexp(0, log_odds) - samples.labels * log_odds))


def gradients(layers: Layers, batch: Samples) -> Layers:
    *given, log_odds = activations(layers, batch.inputs)
    error = (logistic(log_odds) - batch.labels[:, None]) / len(log_odds)
    slopes = {}
    for name, values in zip(reversed(_NAMES), reversed(given), strict=True):
        slopes[name], slopes[f"{name}_bias"] = values.T @ error, error.sum(axis=0)
        if name != _NAMES[0]:
            error = error @ layers[name].T * (values > 0)
    return slopes


def fit(start: Layers, samples: Samples, epochs: float, rng: np.random.Generator) -> Layers:
    """Descends on standardised inputs, with a rate that falls to zero."""
    mean = samples.inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = np.maximum(samples.inputs.std(axis=0), _LEAST_SPREAD)
    layers = {name: values.copy() for name, values in start.items()}
    layers["first_bias"] += mean @ layers["first"]
    layers["first"] *= spread[:, None]
    velocity = {name: np.zeros_like(values) for name, values in layers.items()}
    power = {name: np.zeros_like(values) for name, values in layers.items()}
    steps = max(round(epochs * len(samples.labels) / _BATCH), _LEAST_STEPS)
    for step in range(1, steps + 1):
        rows = rng.integers(len(samples.labels), size=_BATCH)
        batch = Samples((samples.inputs[rows] - mean) / spread, samples.labels[rows])
        rate = _RATE * (1 - step / steps)
        unbias = (1 - _SMOOTHING**step) ** 0.5 / (1 - _MOMENTUM**step)
        for name, slope in gradients(layers, batch).items():
            velocity[name] += (1 - _MOMENTUM) * (slope - velocity[name])
            power[name] += (1 - _SMOOTHING) * (slope * slope - power[name])
            descent = unbias * velocity[name] / (np.sqrt(power[name]) + _EPSILON)
            layers[name] -= rate * (descent + _DECAY * layers[name])
    layers["first"] /= spread[:, None]
    layers["first_bias"] -= mean @ layers["first"]
    return layers
