"""Trains the hunter's evaluation by self-play: `python -m tools.train`."""

import os

# The matrices are small, and threads would make the sums depend on the number of cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
