import numba
import numpy as np

from tailchase_server.search.simd import load, store, union, window


def on_words(words):
    first, second = load(words, 1, 4), load(words, 5, 4)
    store(words, 2, (window(first, second, 3) << 1 | first >> 1) & second ^ 5)
    return union(first)


def on_floats(floats):
    store(floats, 3, load(floats, 0, 16) + load(floats, 16, 16) * floats[7])
    return 0


def test_compiled_vectors_do_as_numpy_does():
    rng = np.random.default_rng(0)
    cases = (on_words, rng.integers(1 << 62, size=9)), (on_floats, rng.random(32, np.float32))
    for function, values in cases:
        plain, compiled = values.copy(), values.copy()
        assert numba.njit(function)(compiled) == function(plain)
        assert compiled.tolist() == plain.tolist() != values.tolist()
